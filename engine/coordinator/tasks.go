package coordinator

import (
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
)

// These are the leases of tasks. A task is given up after half of its lease,
// so that no late clean-up can delete what the next run has written.
const (
	orderLease    = time.Minute
	clearingLease = 10 * time.Minute
)

// task is work for an action that cannot be part of a commit: a command to its workflow, or the
// clean-up before its rerun. The turn that lists a task commits a lease on it, and a later turn gets its result.
type task struct {
	// action is a copy from when the task began. Its Task and TaskAt are the task's number and the end of its lease.
	action Action
	// deadline is when to give up.
	deadline time.Time

	// cleanUp is set for a clean-up. Any other task has a command, and a rerun also has conf.
	cleanUp bool
	command job.Command
	conf    props.Traced
}

// taskResult is how a task went.
type taskResult struct {
	task task
	// lines are for the action's log.
	lines []string
	err   error
}

// beginTask lists a task, unless the action has one that is under way or put off.
func (t *turn) beginTask(a *entry, k task) {
	if !a.TaskAt.After(t.now) {
		lease := orderLease
		if k.cleanUp {
			lease = clearingLease
		}
		a.Task++
		a.TaskAt = t.now.Add(lease)
		k.action = *a.Action
		k.deadline = t.now.Add(lease / 2)
		t.tasks = append(t.tasks, k)
	}
	a.Due = a.TaskAt
}

// applyResult records how a task went. One that has failed is tried again, unless it was refused.
func (t *turn) applyResult(a *entry, r *taskResult) {
	for _, line := range r.lines {
		a.Log.Infof(t.now, "%s", line)
	}
	switch {
	case r.task.action.Task != a.Task:
		// It was overtaken.
	case r.err == nil || a.Finished():
		if a.Clearing {
			t.wakeWaiters(a)
		}
		a.TaskAt = time.Time{}
		a.Failures = 0
		a.Clearing = false
		a.Delete = nil
		// A workflow that suspends itself again at once was still resumed.
		if r.task.action.Order == orderResume && a.Order == orderResume {
			a.Order, a.Due = "", time.Time{}
		}
	case diag.IsRefusal(r.err) && (a.Status == Waiting || a.Status == Submitted):
		a.TaskAt, a.Failures = time.Time{}, 0
		t.fail(a, r.err)
	default:
		a.TaskAt = a.Failures.Add(t.now, job.SweepInterval)
		a.Log.Warnf(t.now, "Will try again: %v", r.err)
	}
}

// resubmit reruns an action's workflow from its failed nodes.
func (t *turn) resubmit(a *entry) error {
	if a.Order == orderKill && !a.TaskAt.After(t.now) {
		t.setStatus(a, Killed)
		return nil
	}
	conf, err := t.workflowConf(a)
	if err != nil {
		return t.failIfMistake(a, err)
	}
	conf.Values["oozie.wf.rerun.failnodes"] = "true"
	t.beginTask(a, task{command: a.passOn(job.Rerun), conf: conf})
	return nil
}
