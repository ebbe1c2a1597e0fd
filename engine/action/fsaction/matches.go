package fsaction

import (
	"context"
	"slices"

	"github.com/howdah/howdah/connectors/filesystem"
)

// matchToRemove returns what a delete or a move is to take away. A command that is
// repeated after a crash takes only what it matched at first, and so spares what has
// arrived since. The caller saves the progress before it changes anything.
func (r *run) matchToRemove(ctx context.Context, pattern string) ([]filesystem.Info, error) {
	matches, err := r.Files.Glob(ctx, pattern)
	if err != nil {
		return nil, err
	}
	if r.progress.Matched != nil {
		return slices.DeleteFunc(matches, func(match filesystem.Info) bool {
			_, known := slices.BinarySearch(r.progress.Matched, match.URI)
			return !known
		}), nil
	}
	err = filesystem.CheckRemoveMatches(ctx, r.Files, pattern, matches)
	if filesystem.IsRefusal(err) {
		return nil, protectedError{err}
	}
	if err != nil {
		return nil, err
	}
	if filesystem.IsGlob(pattern) {
		for _, match := range matches {
			r.progress.Matched = append(r.progress.Matched, match.URI)
		}
		slices.Sort(r.progress.Matched)
	}
	return matches, nil
}

// protectedError is a refusal of what a glob matched, as against one of the glob itself.
type protectedError struct{ error }
