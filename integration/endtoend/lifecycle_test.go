//go:build integration

package endtoend

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"testing"

	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
)

func TestAWorkflowIsSuspendedResumedRetriedAndRerun(t *testing.T) {
	onBothRuntimes(t, nil, func(d *deployment) {
		var heard sync.Map
		listener := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { heard.Store(r.URL.Path, true) }))
		defer listener.Close()
		id := d.start(wt.App(
			wt.Action("first", d.sh("echo first >> runs; "+untilOpen), "f", "fail"),
			wt.Fork("f", "end", "steady", "flaky"),
			wt.Action("steady", d.sh("echo steady >> runs; touch steadied"), "f-join", "mail"),
			wt.Action("flaky", d.sh("echo flaky >> runs; echo no input >&2; test -e mended"), "f-join", "mail", `retry-max="1" retry-interval="0"`),
			wt.Action("mail", d.sh("echo mail >> runs; until [ -e go-on ]; do sleep 0.1; done"), "fail", "fail"),
		), "oozie.wf.workflow.notification.url="+listener.URL+"/$status")

		d.awaitNode(id, "first", "RUNNING")
		d.howdah("job", "-suspend", id)
		d.write("gate", "")
		d.awaitNode(id, "f", "PREP")
		d.howdah("job", "-resume", id)
		d.awaitNode(id, "steady", "OK")
		d.write("go-on", "")
		d.awaitStatus(id, "KILLED")
		mustMention(d.t, string(d.node(id, "flaky").ErrorMessage), "exit code 1", "no input")
		mustMention(d.t, d.howdah("job", "-log", id), "no input", "retry 1 of 1")

		d.write("mended", "")
		d.howdah("job", "-rerun", id, "-Doozie.wf.rerun.failnodes=true")
		d.awaitStatus(id, "SUCCEEDED")
		if runs := slices.Sorted(slices.Values(d.lines("runs"))); !slices.Equal(runs, []string{"first", "flaky", "flaky", "flaky", "mail", "steady"}) {
			d.t.Errorf("ran %v", runs)
		}
		for _, status := range []string{"RUNNING", "SUSPENDED", "KILLED", "SUCCEEDED"} {
			d.await("the notification of "+status, func() bool { _, ok := heard.Load("/" + status); return ok })
		}
	})
}

func TestKillingAParentEndsItsSubWorkflowsProcesses(t *testing.T) {
	onBothRuntimes(t, nil, func(d *deployment) {
		d.write("child/workflow.xml", wt.App(wt.Action("a", d.sh("sleep 600 & echo $! > pid; wait"), "end", "fail")))
		id := d.start(wt.App(wt.Action("s", `<sub-workflow><app-path>${root}/child</app-path></sub-workflow>`, "end", "fail")))
		d.await("the script", func() bool { return len(d.lines("pid")) == 1 })
		pid, err := strconv.Atoi(d.lines("pid")[0])
		must(d.t, err)
		d.howdah("job", "-kill", id)
		d.awaitNode(id, "s", "KILLED")
		d.awaitStatus(string(d.node(id, "s").ExternalID), "KILLED")
		d.await("the script's child to end", func() bool { return syscall.Kill(pid, 0) != nil })
	})
}

func TestAnActionThatCannotStartSuspendsItsJobUntilResumed(t *testing.T) {
	// Nothing listens on port 1.
	config := map[string]any{
		"clusters": map[string]any{"down": map[string]any{"name_nodes": []string{"127.0.0.1:1"}}},
		"limits":   map[string]any{"transient_retries": 1, "transient_retry_interval": "1s"},
	}
	onBothRuntimes(t, config, func(d *deployment) {
		id := d.start(wt.App(wt.Action("a", `<fs><delete path="hdfs://127.0.0.1:1/data"/></fs>`, "end", "end")))
		for range 2 {
			d.awaitStatus(id, "SUSPENDED")
			if a := d.node(id, "a"); a.Status != "START_MANUAL" {
				d.t.Errorf("got %+v", a)
			}
			d.howdah("job", "-resume", id)
		}
	})
}

func TestAScriptSurvivesACrashOfTheServerAndRunsOnce(t *testing.T) {
	t.Parallel()
	for _, endsWhileDown := range []bool{true, false} {
		s := serve(t, nil)
		id := s.start(wt.App(wt.Action("a", s.sh("echo a >> runs; "+untilOpen+"; echo a-ends >> runs"), "b", "fail"), wt.Action("b", s.sh("echo b >> runs"), "end", "fail")))
		s.await("the script", func() bool { return len(s.lines("runs")) == 1 })
		s.crash()
		if endsWhileDown {
			s.write("gate", "")
			s.await("the script's end", func() bool { return len(s.lines("runs")) == 2 })
		}
		s.restart()
		s.write("gate", "")
		s.awaitStatus(id, "SUCCEEDED")
		if runs := s.lines("runs"); !slices.Equal(runs, []string{"a", "a-ends", "b"}) {
			t.Errorf("ran %v", runs)
		}
	}
}
