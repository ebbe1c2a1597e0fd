package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/launcher"
)

// gated notes each run and its launcher's pid, and ends once the file "go" is there.
const gated = `echo waiting; echo $PPID >> SCRATCH/runs; until [ -e SCRATCH/go ] || [ ! -d SCRATCH ]; do sleep 0.1; done; echo answer=42`

func (r *rig) pids(file string, count int) (pids []int) {
	r.t.Helper()
	r.await(fmt.Sprint(count, " lines in ", file), func() bool { return strings.Count(r.scratchFile(file), "\n") >= count })
	for line := range strings.FieldsSeq(r.scratchFile(file)) {
		pid, err := strconv.Atoi(line)
		r.must(err)
		pids = append(pids, pid)
	}
	if len(pids) != count {
		r.t.Fatalf("%s has %v, want %d lines", file, pids, count)
	}
	return pids
}

func (r *rig) openGate() { r.must(os.WriteFile(filepath.Join(r.scratch, "go"), nil, 0o644)) }

// alive is false for a zombie, which an orphan stays where nothing reaps it.
func alive(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) == nil && !strings.Contains(string(stat), ") Z ")
}

// testStartIsRepeatable starts an attempt again at each point where a server can die.
func testStartIsRepeatable(r *rig) {
	x := r.script(gated, "<capture-output/>")
	x.Save = func(context.Context) error { return errors.New("stored, but timed out") }
	if fault := x.refusal(); fault.Severity != action.Transient {
		r.t.Fatalf("got %v", fault)
	}
	id := x.Progress.ExternalID
	x.Save = func(context.Context) error { return nil }
	x.restart().restart()
	r.pids("runs", 1)
	r.await("the log of the running script", func() bool { return strings.Contains(x.restart().log(), "waiting") })
	r.openGate()
	x.wait()
	if result := x.restart().wait(); result.Data["answer"] != "42" || id == "" || x.Progress.ExternalID != id {
		r.t.Errorf("got %+v under id %q, after %q", result, x.Progress.ExternalID, id)
	}
	r.pids("runs", 1)
}

func TestStartIsRepeatable(t *testing.T) {
	t.Parallel()
	testStartIsRepeatable(localRig(t))
}

// The test runs itself as a server, which dies with its whole process group.
func TestALauncherOutlivesItsServer(t *testing.T) {
	t.Parallel()
	const scratchVariable = "SERVER_SCRATCH"
	r := localRig(t)
	r.scratch = cmp.Or(os.Getenv(scratchVariable), r.scratch)
	r.settings.LocalDir = filepath.Join(r.scratch, "data")
	x := r.script(gated, "<capture-output/>")
	if os.Getenv(scratchVariable) != "" {
		x.Save = func(context.Context) error {
			return os.WriteFile(filepath.Join(r.scratch, "state"), x.Progress.State, 0o600)
		}
		x.start()
		r.must(syscall.Kill(0, syscall.SIGKILL))
	}
	server := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	server.Env = append(os.Environ(), scratchVariable+"="+r.scratch, "TMPDIR="+r.scratch)
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if out, err := server.CombinedOutput(); fmt.Sprint(err) != "signal: killed" {
		t.Fatalf("the server ended with %v: %s", err, out)
	}
	x.Progress.State = []byte(r.scratchFile("state"))
	x.restart()
	r.openGate()
	if result := x.wait(); result.Data["answer"] != "42" {
		t.Errorf("got %+v", result)
	}
	r.pids("runs", 1)
}

func TestALostLauncherIsNotReplacedAndItsScriptIsEnded(t *testing.T) {
	t.Parallel()
	r := localRig(t)
	x := r.script("echo $$ > SCRATCH/script; " + gated).start()
	r.must(syscall.Kill(r.pids("runs", 1)[0], syscall.SIGKILL))
	x.fails("JA017", "lost")
	x.restart().fails("JA017", "lost")
	x.release()
	if alive(r.pids("script", 1)[0]) {
		t.Error("the script outlives its action")
	}
	r.pids("runs", 1)
}

func TestASecondLauncherRunsNothing(t *testing.T) {
	t.Parallel()
	for _, firstEnds := range []bool{true, false} {
		r := localRig(t)
		x := r.script(gated, `<prepare><delete path="APP/out"/></prepare>`).start()
		pid := r.pids("runs", 1)[0]
		r.write("out", "")
		if firstEnds {
			r.openGate()
		} else {
			r.must(syscall.Kill(pid, syscall.SIGKILL))
		}
		<-x.woken
		folder := launcher.Local(strings.TrimPrefix(x.stored().Dir, fileScheme))
		r.must(folder.Kill())
		_, err := folder.Start(x.Wake)
		r.must(err)
		<-x.woken
		if ok := x.check().State == action.OK; ok != firstEnds || !r.exists("APP/out") {
			t.Errorf("first ends %v: the second launcher prepared, or changed the result", firstEnds)
		}
		r.pids("runs", 1)
	}
}

func TestKillEndsTheWholeTree(t *testing.T) {
	t.Parallel()
	r := localRig(t)
	script, count := `echo begun; (sleep 300 & echo $! >> SCRATCH/pids); env -i sleep 300 & echo $! >> SCRATCH/pids
		(trap '' TERM; exec sleep 300) & echo $! >> SCRATCH/pids; echo $$ >> SCRATCH/pids; echo $PPID >> SCRATCH/pids`, 5
	if runtime.GOOS == "linux" {
		script, count = script+"; (setsid sleep 300 & echo $! >> SCRATCH/pids)", 6
	}
	x := r.script(script + "; wait").start()
	pids := r.pids("pids", count)
	x.release()
	for i, pid := range pids {
		if alive(pid) {
			t.Errorf("process %d of %v is alive", i, pids)
		}
	}
	x.release()
	wantAll(t, x.log(), "begun")
}

func TestAReusedPidIsNeitherTrustedNorKilled(t *testing.T) {
	t.Parallel()
	r := localRig(t)
	x := r.script("echo $$ > SCRATCH/script; " + gated).start()
	r.must(syscall.Kill(r.pids("runs", 1)[0], syscall.SIGKILL))
	stranger := exec.CommandContext(t.Context(), "sleep", "300")
	stranger.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	r.must(stranger.Start())
	t.Cleanup(func() { _ = stranger.Wait() })
	r.must(os.WriteFile(strings.TrimPrefix(x.stored().Dir, fileScheme)+"/family", fmt.Appendln(nil, stranger.Process.Pid), 0o600))

	x.fails("JA017")
	x.release()
	if !alive(stranger.Process.Pid) {
		t.Error("a stranger was killed")
	}
	r.openGate()
}

func TestOldLogsArePruned(t *testing.T) {
	t.Parallel()
	r := localRig(t)
	logs := fileScheme + r.settings.LocalDir + "/logs/"
	recent := time.Now().AddDate(0, 0, -20).Format(time.DateOnly)
	for _, name := range []string{"2001-01-01", recent, "1-of-mine"} {
		r.must(r.files.Mkdir(t.Context(), logs+name, 0o700))
	}
	x := r.script("true")
	x.succeed()
	x.release()
	if r.exists(logs+"2001-01-01") || !r.exists(logs+recent) || !r.exists(logs+"1-of-mine") {
		t.Error("pruning did not take just the old day")
	}
}

func TestStateOfANewerFormatIsRefused(t *testing.T) {
	t.Parallel()
	x := localRig(t).script("true")
	x.Progress.State = []byte(`{"Format":2}`)
	wantAll(t, x.refusal().Message, "format 2")
	x.Progress.State = nil
}
