package fsaction

import (
	"context"
	"errors"
	"testing"

	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/hpdl/paths"
)

func TestARepeatedCommandSparesWhatCameAfterItsGlob(t *testing.T) {
	for command, want := range map[string]string{
		`<delete path="ROOT/in/*"/>`: "in/a0 in/a3 out/",
		move("in/*", "out"):          "in/a0 in/a3 out/a1 out/a2",
	} {
		s := localSite(t)
		s.fill("in/a1 in/a2 out/")
		var saved action.Progress
		left := 1
		a := s.attempt(command)
		a.Files = crashing{s.files, &left}
		a.Save = func(context.Context) error {
			saved = a.Progress
			return nil
		}
		if _, err := Type.New(nil).Start(t.Context(), a); !errors.Is(err, errCrash) {
			t.Fatalf("got %v", err)
		}

		s.fill("in/a0 in/a3")
		again := s.attempt(command)
		again.Recovering = true
		again.Progress = saved
		if got := s.run(again) + s.tree(); got != want {
			t.Errorf("%s: got %s, want %s", command, got, want)
		}
	}
}

func TestACommandThatReachesTheDataFolderChangesNothing(t *testing.T) {
	for command, want := range map[string]string{
		`<delete path="ROOT/srv/*"/>`:                  "FS005",
		`<delete path="ROOT/srv" skip-trash="false"/>`: "FS005",
		move("srv/*", "out"):                           "FS008",
		move("srv/a", "srv/data/store"):                "IOException",
	} {
		s := localSite(t)
		dir := paths.Parse(s.root).Path
		s.files = filesystem.New(&settings.Settings{LocalDir: dir, DataDir: dir + "/srv/data", Admins: []string{"ann"}}).As("ann")
		s.fill("srv/a srv/data/store out/")
		if got := s.run(s.attempt(command)) + " " + s.tree(); got != want+" out/ srv/a srv/data/store" {
			t.Errorf("%s: got %s", command, got)
		}
	}
}
