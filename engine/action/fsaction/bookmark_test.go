package fsaction

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/engine/action"
)

// hurried has time for only so many changes.
type hurried struct {
	filesystem.Files
	left    *int
	changed map[string]bool
}

func (h hurried) Chmod(_ context.Context, uri string, _ fs.FileMode) error {
	if *h.left--; *h.left < 0 {
		return errCrash
	}
	h.changed[uri] = true
	return nil
}

func TestAWalkThatOutlastsEveryStartStillEnds(t *testing.T) {
	s := localSite(t)
	// By whole URIs, a-b/x would come before a/x.
	for _, folder := range []string{"m/a", "m/a-b", "m/a/deep", "m-2/a"} {
		for i := range bookmarkEvery * 3 / 4 {
			s.fill(fmt.Sprintf("%s/f%d", folder, i))
		}
	}
	s.fill("other/x")
	var saved action.Progress
	changed := map[string]bool{}
	for starts := 1; ; starts++ {
		a := s.attempt(`<chmod path="ROOT/m*" permissions="700"><recursive/></chmod><chmod path="ROOT/other" permissions="700"/>`)
		a.Files, a.Progress = hurried{s.files, new(bookmarkEvery + 20), changed}, saved
		a.Save = func(context.Context) error {
			saved = a.Progress
			return nil
		}
		if _, err := Type.New(nil).Start(t.Context(), a); err == nil {
			break
		} else if !errors.Is(err, errCrash) || starts == 5 {
			t.Fatalf("start %d: %v", starts, err)
		}
	}
	s.walk(s.root, func(name string, info filesystem.Info, _ bool) {
		if !changed[info.URI] {
			t.Errorf("%s was left out", name)
		}
	})
}
