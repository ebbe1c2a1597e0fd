package workflow_test

import (
	"context"
	"testing"
	"time"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	et "github.com/howdah/howdah/localstack/testbed/enginetest"
)

// starting is a shell executor with a Start of the test's own. Its work succeeds when it is first checked.
type starting struct {
	action.External
	start func(context.Context, *action.Attempt) (action.Result, error)
}

func (s starting) Start(ctx context.Context, a *action.Attempt) (action.Result, error) {
	return s.start(ctx, a)
}

func (starting) Check(context.Context, *action.Attempt) (action.Result, error) {
	return action.Result{State: action.OK}, nil
}

func (starting) Release(context.Context, *action.Attempt) error { return nil }

func (s starting) install(ports *engine.Ports) {
	ports.Executors = func(types map[string]action.Executor) { types["shell"] = s }
}

func TestAWakeUpDuringAStartIsNotLost(t *testing.T) {
	quick := starting{start: func(_ context.Context, a *action.Attempt) (action.Result, error) {
		a.Wake()
		time.Sleep(time.Second)
		return action.Result{Again: time.Hour}, nil
	}}
	et.Run(t, func(w *et.World) {
		id := w.Start(wt.App(wt.Action("a", et.Do("ok"), "end", "fail")))
		w.Pass(time.Second)
		w.Expect(id, job.Succeeded)
	}, quick.install)
}

// sluggish takes almost as long over the commits of node a as a renewal may.
type sluggish struct{ store.Table }

func (s sluggish) Commit(ctx context.Context, writes ...store.Write) error {
	if writes[0].Key.Sort == "node/000000/a" {
		time.Sleep(14 * time.Second)
	}
	return s.Table.Commit(ctx, writes...)
}

func TestAStartIsCancelledBeforeItsStoredLeaseRunsOut(t *testing.T) {
	cancelledAfter := make(chan time.Duration, 1)
	endless := starting{start: func(ctx context.Context, a *action.Attempt) (action.Result, error) {
		if a.Recovering {
			return action.Result{State: action.OK}, nil
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Minute):
		}
		cancelledAfter <- time.Since(a.Began)
		return action.Result{}, ctx.Err()
	}}
	et.Run(t, func(w *et.World) {
		id := w.Start(wt.App(wt.Action("a", et.Do("ok"), "end", "fail")))
		w.Pass(5 * time.Minute)
		if after := <-cancelledAfter; after >= 30*time.Second {
			t.Errorf("the start went on for %s", after)
		}
		w.Expect(id, job.Succeeded)
	}, endless.install, func(ports *engine.Ports) { ports.Table = sluggish{ports.Table} })
}
