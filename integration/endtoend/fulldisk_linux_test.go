//go:build integration

package endtoend

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/howdah/howdah/hpdl/props"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
)

// A limit on the size of the server's files stands for a full disk, since mounting one needs privileges.
func TestAFullDiskRefusesWorkAndLosesNone(t *testing.T) {
	t.Parallel()
	s := serve(t, nil)
	app := s.installLedger()
	waiting := s.start(wt.App(wt.Action("a", s.sh("echo early/a >> runs; "+untilOpen+"; touch ended"), "b", "fail"), wt.Action("b", s.sh("echo early/b >> runs"), "end", "fail")))
	s.await("the script", func() bool { return len(s.lines("runs")) == 1 })
	limit := func(bytes uint64) {
		must(t, unix.Prlimit(s.process.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
	}

	limit(0)
	s.write("gate", "")
	s.await("the script's end", func() bool { _, err := os.Stat(filepath.Join(s.dir, "ended")); return err == nil })
	for i := range 3 {
		if id := s.offer(s.url, props.Map{"oozie.wf.application.path": app, "key": fmt.Sprint("refused", i)}); id != "" {
			t.Errorf("%s was acknowledged with no room to store it", id)
		}
	}
	output, err := s.command("job", "-kill", waiting).CombinedOutput()
	if err == nil {
		t.Errorf("a kill was acknowledged with no room to store it: %s", output)
	}
	s.awaitStatus(waiting, "RUNNING")

	limit(unix.RLIM_INFINITY)
	if s.offer(s.url, props.Map{"oozie.wf.application.path": app, "key": "later"}) == "" {
		t.Error("a submission is refused although there is room again")
	}
	s.awaitStatus(waiting, "SUCCEEDED")
	s.crash()
	s.restart()
	s.expectRunOnce([]string{"later"})
	if runs := s.lines("runs"); !slices.Contains(runs, "early/b") || strings.Contains(strings.Join(runs, " "), "refused") {
		t.Errorf("ran %v", runs)
	}
}
