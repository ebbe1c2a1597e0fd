package coordinator

import (
	"errors"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/workflow"
	"github.com/howdah/howdah/hpdl/coordinatordef"
	"github.com/howdah/howdah/hpdl/diag"
)

// visit brings an action up to date with its job's orders, its inputs, its workflow and the time.
func (t *turn) visit(r report) error {
	given := t.job.take(r.number)
	a, err := t.action(r.number)
	if a == nil || a.removed {
		return err
	}
	if r.errand > 0 {
		t.applyReport(a, r)
	}
	if err := t.beginRerun(a); err != nil {
		return err
	}
	t.obey(a, given)
	switch {
	case a.removed:
	case t.safeMode && a.unstarted():
		a.Due = job.Earliest(a.Due, t.now)
	case a.Status == Waiting:
		return t.wait(a)
	case a.Status == Ready:
		t.skip(a)
	case a.Workflow != "":
		return t.follow(a)
	}
	return nil
}

// unstarted reports whether a visit could start the action, time it out, skip it or delete its outputs.
func (a *Action) unstarted() bool {
	return a.Status == Waiting || a.Status == Ready || a.Status == Submitted && a.Order != orderKill
}

func (t *turn) obey(a *entry, o order) {
	switch {
	case o == orderRemove:
		t.job.count(a.Action, -1)
		a.removed, a.Awaits = true, nil
		if a.Watcher != "" {
			a.Outbox.Notify(t.now, a.Watcher)
		}
	case o == "" || o == orderLook || a.Finished() || a.Order == orderKill:
	case a.Status == Waiting || a.Status == Ready:
		if o == orderKill {
			a.take(t.now, t.job.commandBehind(o, a.Number))
			t.become(a, Killed)
		}
	default:
		a.take(t.now, t.job.commandBehind(o, a.Number))
		a.Order = o
		t.hold(a, true)
		// Errands could land in any order, so only a kill may overtake one, and not one that starts the workflow.
		if o == orderKill && a.Status != Submitted {
			a.Errand, a.ErrandAt, a.Failures = a.Errand+1, time.Time{}, 0
		}
	}
}

// skipAt is when an action that has not started is skipped, or zero. A rerun
// never is: its outputs may be deleted already.
func (t *turn) skipAt(a *entry) time.Time {
	switch order := t.job.Controls.Order; {
	case !a.RerunAt.IsZero():
	case order == coordinatordef.None:
		return a.Nominal.Add(time.Minute)
	case order == coordinatordef.LastOnly:
		if next := t.app.After(a.Nominal); !next.After(t.job.End) {
			return next
		}
	}
	return time.Time{}
}

// skip skips an action whose time has passed, and otherwise makes it due then.
func (t *turn) skip(a *entry) bool {
	if a.Due = t.skipAt(a); reached(a.Due, t.now) {
		t.become(a, Skipped)
	}
	return a.Status == Skipped
}

// follow gives an action the status of its workflow, which may also have been
// suspended or rerun on its own, and sends on any order that has not taken effect.
func (t *turn) follow(a *entry) error {
	w, err := t.workflows.Job(t.ctx, a.Workflow)
	if diag.IsNoJob(err) {
		t.lose(a, err)
		return nil
	} else if err != nil {
		return err
	}
	if w.Changes != a.Seen {
		if a.Finished() && !w.Finished() {
			if err := t.noteWorkflowRerun(a); err != nil {
				return err
			}
		}
		t.adopt(a, w)
	}
	if a.Status == Submitted {
		return t.resubmit(a)
	}
	obeyed := a.Order == orderSuspend && a.Status == Suspended || a.Order == orderResume && a.Status == Running
	if obeyed && !a.ErrandAt.After(t.now) {
		a.Order, a.ErrandAt, a.Due = "", time.Time{}, time.Time{}
	}
	if a.Order != "" {
		t.sendOrder(a)
	} else if a.Status == Running || !t.job.Suspends(a.Number) {
		t.hold(a, false)
	}
	return nil
}

func (t *turn) adopt(a *entry, w *workflow.Job) {
	status := ActionStatus(w.Status)
	if a.Finished() || a.Status == Submitted {
		a.ErrorCode, a.ErrorMessage = "", ""
	}
	if a.Status == Submitted || w.Finished() {
		a.ErrandAt, a.Failures = time.Time{}, 0
	}
	t.become(a, status)
	a.Seen, a.Started, a.Ended = w.Changes, w.Started, w.Ended
}

// lose deals with a workflow that was purged.
func (t *turn) lose(a *entry, err error) {
	switch {
	case a.Finished():
	case a.Order == orderKill:
		t.become(a, Killed)
	case a.Status == Submitted:
		a.Workflow, a.Order, a.Held = "", "", false
		t.become(a, Ready)
	default:
		t.fail(a, errors.Join(errors.New("the workflow is gone"), err))
	}
}
