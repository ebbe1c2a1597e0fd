package coordinator

import (
	"errors"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/workflow"
	"github.com/howdah/howdah/hpdl/coordinatordef"
	"github.com/howdah/howdah/hpdl/diag"
)

// event asks for an update of an action. It is a wake-up, an order of the job's, or the end of a task.
type event struct {
	number int
	// result is set if a task has ended.
	result *taskResult
}

// updateAction brings an action up to date with its job's orders, its inputs, its workflow and the time.
func (t *turn) updateAction(e event) error {
	given := t.job.take(e.number)
	a, err := t.action(e.number)
	if a == nil || a.removed {
		return err
	}
	if e.result != nil {
		t.applyResult(a, e.result)
	}
	if err := t.beginRerun(a); err != nil {
		return err
	}
	t.applyOrder(a, given)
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

// unstarted reports whether an update could start the action, time it out, skip it or delete its outputs.
func (a *Action) unstarted() bool {
	return a.Status == Waiting || a.Status == Ready || a.Status == Submitted && a.Order != orderKill
}

func (t *turn) applyOrder(a *entry, o order) {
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
			t.setStatus(a, Killed)
		}
	default:
		a.take(t.now, t.job.commandBehind(o, a.Number))
		a.Order = o
		t.hold(a, true)
		// Tasks could land in any order, so only a kill may overtake one, and not one that starts the workflow.
		if o == orderKill && a.Status != Submitted {
			a.Task = a.Task + 1
			a.TaskAt = time.Time{}
			a.Failures = 0
		}
	}
}

// skipAt is when an action that has not started is skipped, or zero. A rerun
// never is: its outputs may be deleted already.
func (t *turn) skipAt(a *entry) time.Time {
	order := t.job.Controls.Order
	switch {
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
	a.Due = t.skipAt(a)
	if reached(a.Due, t.now) {
		t.setStatus(a, Skipped)
	}
	return a.Status == Skipped
}

// follow gives an action the status of its workflow, which may also have been
// suspended or rerun on its own, and sends on any order that has not taken effect.
func (t *turn) follow(a *entry) error {
	w, err := t.read.workflow(a.Workflow)
	if diag.IsNoJob(err) {
		t.workflowPurged(a, err)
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
		t.copyStatus(a, w)
	}
	if a.Status == Submitted {
		return t.resubmit(a)
	}
	tookEffect := a.Order == orderSuspend && a.Status == Suspended || a.Order == orderResume && a.Status == Running
	if tookEffect && !a.TaskAt.After(t.now) {
		a.Order = ""
		a.TaskAt = time.Time{}
		a.Due = time.Time{}
	}
	if a.Order != "" {
		t.beginTask(a, task{command: a.passOn(job.Verb(a.Order))})
	} else if a.Status == Running || !t.job.Suspends(a.Number) {
		t.hold(a, false)
	}
	return nil
}

func (t *turn) copyStatus(a *entry, w *workflow.Job) {
	status := ActionStatus(w.Status)
	if a.Finished() && a.Status != Ignored && a.Status != status {
		t.job.rerunByHand = true
	}
	if a.Finished() || a.Status == Submitted {
		a.ErrorCode, a.ErrorMessage = "", ""
	}
	if a.Status == Submitted || w.Finished() {
		a.TaskAt, a.Failures = time.Time{}, 0
	}
	t.setStatus(a, status)
	a.Seen = w.Changes
	a.Started = w.Started
	a.Ended = w.Ended
}

// workflowPurged deals with a workflow that was purged.
func (t *turn) workflowPurged(a *entry, err error) {
	switch {
	case a.Finished():
	case a.Order == orderKill:
		t.setStatus(a, Killed)
	case a.Status == Submitted:
		a.Workflow = ""
		a.Order = ""
		a.Held = false
		t.setStatus(a, Ready)
	default:
		t.fail(a, errors.Join(errors.New("the workflow is gone"), err))
	}
}
