package coordinator

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/hpdl/coordinatordef"
	"github.com/howdah/howdah/hpdl/diag"
)

var errNotCleanedUp = errors.New("the last run still has something running")

// cleanUp deletes the outputs of an action that is rerun, provided that its last run has left
// nothing running. It returns lines for the action's log.
func (s *Service) cleanUp(ctx context.Context, user string, a *Action) (lines []string, err error) {
	if len(a.Runs) > 0 {
		cleanedUp, err := s.workflows.CleanedUp(ctx, a.Runs[len(a.Runs)-1])
		if !cleanedUp && !diag.IsNoJob(err) {
			return nil, errors.Join(errNotCleanedUp, err)
		}
	}
	for _, uri := range a.Delete {
		line, err := removeOutput(ctx, s.p.Files.As(user), uri)
		if filesystem.IsAnswer(err) {
			return lines, diag.Errorf("E0907", "Failed to delete uri : %s: %v", uri, err)
		} else if err != nil {
			return lines, fmt.Errorf("delete %s: %w", uri, err)
		}
		lines = append(lines, line)
		// An action's own log keeps only its latest lines.
		s.p.Log.InfoContext(ctx, "clean-up for a rerun", "job", a.Job, "action", a.ID(), "result", line)
	}
	return lines, nil
}

// removeOutput uses the trash where the cluster has one. It returns a line for the log.
func removeOutput(ctx context.Context, files filesystem.Files, uri string) (line string, err error) {
	if coordinatordef.IsPartition(uri) {
		return "Dropped the output " + uri, files.DropPartitions(ctx, uri)
	}
	found, err := filesystem.Exists(ctx, files, uri)
	if !found {
		return "There is nothing to delete at the output " + uri, err
	}
	minutes, _ := strconv.ParseFloat(files.Property(uri, "fs.trash.interval"), 64) // Unset is 0.
	err = files.Trash(ctx, uri, minutes > 0)
	if errors.Is(err, filesystem.ErrTrashOff) {
		return "Deleted the output " + uri, files.Delete(ctx, uri)
	}
	return "Moved the output " + uri + " to the trash", err
}
