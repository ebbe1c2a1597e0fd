package oneshot_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/howdah/howdah/cli/checkout"
	"github.com/howdah/howdah/cli/checkout/checkouttest"
	"github.com/howdah/howdah/cli/oneshot"
	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/launcher"
)

// TestMain lets the test binary be the local launcher, as howdah is.
func TestMain(m *testing.M) {
	launcher.RunIfAsked()
	os.Exit(m.Run())
}

// screen is output that calls a function with each line.
type screen struct {
	strings.Builder
	see func(line string)
}

func (s *screen) Write(p []byte) (int, error) {
	if s.see != nil {
		s.see(string(p))
	}
	return s.Builder.Write(p)
}

func run(ctx context.Context, t *testing.T, dir string, conf props.Map, see func(string), want job.Status, lines ...string) {
	t.Helper()
	app, err := checkout.Locate(dir, conf)
	if err != nil {
		t.Fatal(err)
	}
	app.Point(conf, "file://"+app.Path)
	out := &screen{see: see}
	err = oneshot.With(settings.Default(), "tester", func(e *engine.Engine) error {
		status, err := oneshot.Run(ctx, e, oneshot.Job{Kind: app.Kind, User: "tester", Conf: conf}, out)
		if status != want {
			t.Errorf("the job is %s, want %s:\n%s", status, want, out.String())
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	checkouttest.InOrder(t, out.String(), lines...)
}

func script(t *testing.T, text string) string {
	return checkouttest.Write(t, map[string]string{
		"run.sh":       "#!/bin/sh\n" + text,
		"workflow.xml": checkouttest.Workflow("one", "work", `<shell xmlns="uri:oozie:shell-action:1.0"><exec>run.sh</exec><file>run.sh</file></shell>`),
	})
}

func TestExample(t *testing.T) {
	t.Parallel()
	out := t.TempDir()
	run(t.Context(), t, "../../examples/word-count", props.Map{"text": "poem.txt", "top": "1", "out": "file://" + out}, nil, job.Succeeded,
		"OK           any-words  (decision, to rank)", "6 the", "word-count SUCCEEDED in")
	if _, err := os.Stat(filepath.Join(out, "4-lines")); err != nil {
		t.Error(err)
	}
}

func TestFailingScript(t *testing.T) {
	t.Parallel()
	run(t.Context(), t, script(t, "echo no such table >&2; exit 7"), props.Map{}, nil, job.Killed,
		"ERROR        work  (shell", "code 7", "| no such table", "Shell action work failed:", "no such table", "one KILLED")
}

func TestLastNotificationIsSent(t *testing.T) {
	t.Parallel()
	var received sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { received.Store(r.URL.Path, true) }))
	defer server.Close()
	run(t.Context(), t, script(t, "true"), props.Map{"oozie.wf.workflow.notification.url": server.URL + "/$status"}, nil, job.Succeeded)
	if _, ok := received.Load("/SUCCEEDED"); !ok {
		t.Error("the run ended before its last notification")
	}
}

func TestInterruptKillsThePrograms(t *testing.T) {
	t.Parallel()
	pidFile := filepath.Join(t.TempDir(), "pid")
	ctx, interrupt := context.WithCancel(t.Context())
	pids := make(chan int, 1)
	go func() {
		defer interrupt()
		for pid := 0; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
			text, _ := os.ReadFile(pidFile)
			if pid, _ = strconv.Atoi(strings.TrimSpace(string(text))); pid > 0 {
				pids <- pid
				return
			}
		}
	}()
	run(ctx, t, script(t, "sleep 600 & echo $! > "+pidFile+"; wait"), props.Map{}, nil, job.Killed, "KILLED       work", "one KILLED")
	pid := <-pids
	// Where no process reaps orphans, a killed one stays as a zombie.
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err := syscall.Kill(pid, 0); !errors.Is(err, syscall.ESRCH) && !strings.Contains(string(stat), ") Z") {
		t.Errorf("the script's child %d is still there: %v", pid, err)
	}
}

func TestSuspendedJobIsExplainedAndKilled(t *testing.T) {
	t.Parallel()
	run(t.Context(), t, script(t, "true"), props.Map{"oozie.suspend.on.nodes": "work"}, nil, job.Killed, "is suspended before work", "killing the job")
}

func TestCoordinatorShowsWhatItWaitsFor(t *testing.T) {
	t.Parallel()
	dir := checkouttest.Write(t, map[string]string{
		"wf/workflow.xml": checkouttest.Workflow("one", "work", "<fs/>"),
		"coordinator.xml": checkouttest.Coordinator("${root}/wf", "${root}/in"),
		"in/01/_SUCCESS":  "",
	})
	flag := dir + "/in/02/_SUCCESS"
	supply := func(line string) {
		if strings.Contains(line, "SUCCEEDED    daily@1") {
			if err := errors.Join(os.Mkdir(filepath.Dir(flag), 0o755), os.WriteFile(flag, nil, 0o644)); err != nil {
				t.Error(err)
			}
		}
	}
	run(t.Context(), t, dir, props.Map{"root": "file://" + dir}, supply, job.Succeeded,
		"daily  (coordinator, from 2024-01-01T00:00Z until 2024-01-03T00:00Z)", "WAITING      daily@2  (2024-01-02T00:00Z, waits for file://"+flag+")",
		"OK           daily@2 / work  (fs", "SUCCEEDED    daily@2", "daily SUCCEEDED")
}

func TestBundle(t *testing.T) {
	t.Parallel()
	dir := checkouttest.Write(t, map[string]string{
		"wf/workflow.xml": checkouttest.Workflow("one", "work", `<fs><move source="${root}/absent" target="${root}/x"/></fs>`),
		"coordinator.xml": checkouttest.Coordinator("${root}/wf", ""),
		"bundle.xml":      checkouttest.Bundle("${root}"),
	})
	run(t.Context(), t, dir, props.Map{"root": "file://" + dir}, nil, job.Killed,
		"RUNNING      first@1", "ERROR        first@1 / work  (fs", "KILLED       first@2", "KILLED       first  (coordinator)",
		"In first > @2 > one, fs action work", "FS006", "all KILLED")
}
