package workflow_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/engine/workflow"
	et "github.com/howdah/howdah/localstack/testbed/enginetest"
)

// recorder is a shell executor whose work runs for ever until recording begins. From then on it succeeds at once.
type recorder struct {
	action.External
	mu        sync.Mutex
	recording bool
	calls     []string
}

func (r *recorder) record(call string, a *action.Attempt) action.Result {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.recording {
		return action.Result{Again: time.Hour}
	}
	r.calls = append(r.calls, fmt.Sprint(call, a.Number+1))
	return action.Result{State: action.OK}
}

func (r *recorder) Start(_ context.Context, a *action.Attempt) (action.Result, error) {
	if a.Recovering {
		return r.record("restart", a), nil
	}
	return r.record("start", a), nil
}

func (r *recorder) Check(_ context.Context, a *action.Attempt) (action.Result, error) {
	return r.record("check", a), nil
}

func (r *recorder) Release(_ context.Context, a *action.Attempt) error {
	r.record("release", a)
	return nil
}

func (r *recorder) install(ports *engine.Ports) {
	ports.Executors = func(types map[string]action.Executor) { types["shell"] = r }
}

// overwrite replaces a node's record with JSON of the test's own, and makes it due.
func overwrite(w *et.World, key store.Key, text string) {
	items, err := w.Records.Table.Get(w.Ctx, key)
	w.Must(err)
	w.Must(w.Records.Table.Commit(w.Ctx, store.Write{
		Op: store.Put, Key: key, Version: items[0].Version,
		Data:   append([]byte{1, 'j'}, text...),
		Places: store.Places{store.Due: store.DuePlace(key, time.Now())},
	}))
}

func TestNodesOfTheFirstReleaseOpenInTheirPhaseAndGoOn(t *testing.T) {
	const (
		begun   = `,"try":{"began":"2000-01-01T00:00:00Z","body":{"tag":"shell"}}`
		lease   = `,"lease":{"holder":"gone","until":"2000-01-01T00:00:30Z"}`
		ended   = `,"ended":"2000-01-01T00:00:01Z"`
		look    = `,"lookAt":"2000-01-01T00:05:00Z"`
		pause   = `,"startAt":"2000-01-01T00:05:00Z"` + look
		outside = `,"outside":true`
	)
	for name, c := range map[string]struct {
		status workflow.Status
		fields string
		phase  workflow.Phase
		// calls are the executor's, each with the number of its attempt.
		calls string
	}{
		"reached":            {workflow.Prep, look, workflow.PhasePending, "start1 release1"},
		"before a retry":     {workflow.UserRetry, begun + pause, workflow.PhasePending, "start2 release2"},
		"working":            {workflow.Running, begun + lease, workflow.PhaseWorking, "restart1 release1"},
		"starting":           {workflow.Running, begun + lease + outside + look, workflow.PhaseStarting, "restart1 release1"},
		"woken in its start": {workflow.Running, begun + lease + outside + `,"woken":true`, workflow.PhaseStarting, "restart1 release1"},
		"launched":           {workflow.Running, begun + outside + `,"launched":true` + look, workflow.PhaseLaunched, "check1 release1"},
		"deferred":           {workflow.Running, begun + outside + pause, workflow.PhaseRestarting, "restart1 release1"},
		"start retry":        {workflow.StartRetry, begun + outside + pause, workflow.PhaseRestarting, "restart1 release1"},
		"start manual":       {workflow.StartManual, begun + outside + look, workflow.PhaseRestarting, "restart1 release1"},
		"failed, to retry":   {workflow.UserRetry, begun + outside + pause, workflow.PhaseReleasing, "release1 start2 release2"},
		"succeeded":          {workflow.OK, begun + ended + outside + look, workflow.PhaseReleasing, "release1"},
		"killed":             {workflow.Killed, begun + ended + outside + look, workflow.PhaseReleasing, "release1"},
		"killed in a start":  {workflow.Killed, begun + ended + outside + lease + look, workflow.PhaseStopping, "release1"},
		"released":           {workflow.OK, begun + ended + look + `,"waiters":[{"token":"gone"}]`, workflow.PhaseCleanedUp, ""},
	} {
		t.Run(name, func(t *testing.T) {
			shell := new(recorder)
			et.Run(t, func(w *et.World) {
				id := w.Start(one("ok"))
				jobStatus, nodeStatus := job.Succeeded, workflow.OK
				if c.status == workflow.Killed {
					jobStatus, nodeStatus = job.Killed, workflow.Killed
					w.Must(w.Workflows.Command(w.Ctx, id, job.Command{Verb: job.Kill}, nil))
					w.Pass(0)
				}
				const form = `{"job":%q,"run":0,"name":"a","type":"shell","status":%q,"created":"2000-01-01T00:00:00Z","modified":"2000-01-01T00:00:01Z"%s}`
				overwrite(w, w.Node(id, "a").Key(), fmt.Sprintf(form, id, c.status, c.fields))
				n := w.Node(id, "a")
				if n.Phase != c.phase {
					w.T.Errorf("the phase is %q, want %q", n.Phase, c.phase)
				}
				if woken := strings.Contains(c.fields, "woken"); n.Phase == workflow.PhaseStarting && n.WakeAt.IsZero() == woken {
					w.T.Errorf("WakeAt is %v, though woken was %v", n.WakeAt, woken)
				}

				shell.mu.Lock()
				shell.recording = true
				shell.mu.Unlock()
				w.Restart()
				w.Pass(10 * time.Minute)

				w.Expect(id, jobStatus, "a", string(nodeStatus))
				w.ExpectNothingDue()
				shell.mu.Lock()
				defer shell.mu.Unlock()
				// A check or a release can be repeated safely, and two wake-ups may both make it.
				calls := slices.CompactFunc(shell.calls, func(a, b string) bool { return a == b && !strings.Contains(a, "start") })
				if got := strings.Join(calls, " "); got != c.calls || !w.Node(id, "a").CleanedUp() {
					w.T.Errorf("the calls were %q, want %q; the phase is %q", got, c.calls, w.Node(id, "a").Phase)
				}
			}, shell.install)
		})
	}
}
