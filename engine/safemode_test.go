package engine_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/howdah/howdah/engine/access"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/settings"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	et "github.com/howdah/howdah/localstack/testbed/enginetest"
)

func setMode(w *et.World, mode string) {
	w.Must(w.SetMode(w.Ctx, mode, et.User))
	w.Pass(0)
}

func expectCount(w *et.World, what string, got, want int) {
	w.T.Helper()
	if got != want {
		w.T.Errorf("%s: %d, want %d", what, got, want)
	}
}

func exists(w *et.World, name string) bool {
	_, err := os.Stat(filepath.Join(w.Dir, name))
	return err == nil
}

// after is a workflow whose second action has the given body, and comes after five minutes.
func after(body string) string {
	return wt.App(wt.Action("first", et.Do("ok 5m"), "second", "fail"), wt.Action("second", body, "end", "fail"))
}

func quickWorkflow(w *et.World) string {
	return w.Write("quick/workflow.xml", wt.App(wt.Action("quick", et.Do("ok"), "end", "fail")))
}

func TestSafeModeStartsNoNodeOfAnyType(t *testing.T) {
	et.Run(t, func(w *et.World) {
		ids := []string{
			w.Start(after(et.Do("ok"))),
			w.Start(after(`<fs><mkdir path="${root}/made"/></fs>`)),
			w.Start(after("<sub-workflow><app-path>" + quickWorkflow(w) + "</app-path></sub-workflow>")),
		}
		setMode(w, access.SafeMode)
		w.Pass(time.Hour)
		w.Restart()
		w.Pass(time.Hour)
		for _, id := range ids {
			w.Expect(id, job.Running, "first", "OK", "second", "PREP")
		}
		expectCount(w, "workflows", w.Count(job.Workflow), 3)
		if w.Scripts.Starts("second") > 0 || exists(w, "made") {
			w.T.Error("an action ran")
		}

		setMode(w, access.Normal)
		for _, id := range ids {
			w.Expect(id, job.Succeeded)
		}
		w.ExpectNothingDue()
	})
}

func TestSafeModeHoldsSchedulesTimeoutsAndCleanUps(t *testing.T) {
	const dataset = `<datasets><dataset name="d" frequency="60" initial-instance="2000-01-01T00:00Z" timezone="UTC">
		<uri-template>${root}/${folder}</uri-template></dataset></datasets>`
	const input = `<controls><timeout>30</timeout></controls>` + dataset +
		`<input-events><data-in name="i" dataset="d"><instance>${coord:current(0)}</instance></data-in></input-events><action>`
	const output = dataset + `<output-events><data-out name="o" dataset="d"><instance>${coord:current(0)}</instance></data-out></output-events><action>`
	et.Run(t, func(w *et.World) {
		quick := quickWorkflow(w)
		once := et.Hourly(quick, 1, "")
		hourly := w.Submit(job.Coordinator, et.Hourly(quick, 3, ""))
		waiting := w.Submit(job.Coordinator, strings.Replace(once, "<action>", input, 1), "folder", "in")
		rerun := w.Submit(job.Coordinator, strings.Replace(once, "<action>", output, 1), "folder", "out")
		kickOff := "<controls><kick-off-time>2000-01-01T01:00Z</kick-off-time></controls>"
		bundle := w.Submit(job.Bundle, et.Bundle(kickOff, w.Write("member/coordinator.xml", once)))
		w.Write("out/data", "")

		setMode(w, access.SafeMode)
		_, err := w.Coordinators.Rerun(w.Ctx, rerun, et.User, coordinator.Rerun{Scope: coordinator.Scope{Numbers: "1"}})
		w.Must(err)
		w.Pass(4 * time.Hour)
		expectCount(w, "runs", w.Scripts.Starts("quick"), 2)
		expectCount(w, "workflows", w.Count(job.Workflow), 2)
		w.Expect(waiting, job.Running)
		w.Expect(bundle, job.Prep)
		if !exists(w, "out/data") {
			w.T.Error("the rerun's clean-up ran")
		}

		w.Write("in/_SUCCESS", "")
		setMode(w, access.Normal)
		for _, id := range []string{hourly, waiting, rerun, bundle} {
			w.Expect(id, job.Succeeded)
		}
		expectCount(w, "runs", w.Scripts.Starts("quick"), 7)
		if exists(w, "out/data") {
			w.T.Error("the rerun's clean-up never ran")
		}
	})
}

func TestCommandsInSafeModeReachEveryWorkflowBeforeItEnds(t *testing.T) {
	et.Run(t, func(w *et.World) {
		hourly := et.Hourly(w.Write("slow/workflow.xml", after(et.Do("ok"))), 1, "")
		killed := w.Submit(job.Bundle, et.Bundle("", w.Write("member/coordinator.xml", hourly)))
		suspended := w.Submit(job.Coordinator, hourly)
		long := w.Start(wt.App(wt.Action("long", et.Do("ok 9h"), "end", "fail")))
		setMode(w, access.SafeMode)
		w.Pass(time.Hour)

		w.Must(w.Bundles.Command(w.Ctx, killed, job.Command{Verb: job.Kill, User: et.User}))
		w.Must(w.Coordinators.Command(w.Ctx, suspended, job.Command{Verb: job.Suspend, User: et.User}, nil))
		w.Must(w.Workflows.Command(w.Ctx, long, job.Command{Verb: job.Kill, User: et.User}, nil))
		w.Pass(0)
		running, err := w.List(w.Ctx, job.Filter{Kind: job.Workflow, Statuses: []job.Status{job.Running}}, 0, 0)
		w.Must(err)
		expectCount(w, "running workflows", running.Total, 0)
		expectCount(w, "programs left running", w.Scripts.Unreleased(), 0)

		setMode(w, access.Normal)
		w.Pass(time.Hour)
		expectCount(w, "later actions", w.Scripts.Starts("second"), 0)
		w.Must(w.Coordinators.Command(w.Ctx, suspended, job.Command{Verb: job.Resume, User: et.User}, nil))
		w.Pass(0)
		w.Expect(suspended, job.Succeeded)
	})
}

// countingTransport answers every request with 200.
type countingTransport struct{ requests atomic.Int32 }

func (c *countingTransport) RoundTrip(*http.Request) (*http.Response, error) {
	c.requests.Add(1)
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}

func TestSafeModeSendsAndPurgesNothing(t *testing.T) {
	const sla = `<sla:info xmlns:sla="uri:oozie:sla:0.2"><sla:nominal-time>2000-01-01T00:00Z</sla:nominal-time><sla:should-end>30</sla:should-end></sla:info>`
	et.Run(t, func(w *et.World) {
		transport := &countingTransport{}
		w.HTTP = func(string) *http.Client { return &http.Client{Transport: transport} }
		hook := "http://hook.test/"
		finished := w.Start(wt.App(wt.Action("a", et.Do("ok"), "end", "fail")))
		hourly := et.Hourly(w.Write("slow/workflow.xml", after(et.Do("ok"))), 1, sla)
		properties := []string{"oozie.wf.workflow.notification.url", hook, "oozie.coord.action.notification.url", hook}
		w.Submit(job.Coordinator, hourly, properties...)
		killed := w.Submit(job.Coordinator, hourly, properties...)
		setMode(w, access.SafeMode)
		requests := int(transport.requests.Load())
		events := len(w.Published("Workflow Status Change"))

		w.Must(w.Coordinators.Command(w.Ctx, killed, job.Command{Verb: job.Kill, User: et.User}, nil))
		w.Must(w.Purge(w.Ctx, settings.Retention{Workflows: -1, Coordinators: 7, Bundles: 7}))
		w.Pass(2 * time.Hour)
		expectCount(w, "notifications", int(transport.requests.Load()), requests)
		expectCount(w, "events", len(w.Published("Workflow Status Change")), events)
		w.Expect(finished, job.Succeeded)

		setMode(w, access.Normal)
		expectCount(w, "notifications", int(transport.requests.Load()), requests+4)
		expectCount(w, "events", len(w.Published("Workflow Status Change")), events+2)
		if _, err := w.Header(w.Ctx, finished); err == nil {
			w.T.Error("the purge never ran")
		}
	})
}
