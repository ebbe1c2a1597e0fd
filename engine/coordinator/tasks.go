package coordinator

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/diag"
)

// How long a task is left to whoever took it on. They give up at half of that,
// so that no late clean-up can delete what the next run has written.
const (
	orderLease    = time.Minute
	clearingLease = 10 * time.Minute
)

// task is an effect that cannot be part of a commit. An action's record owes it
// first; the turn whose commit takes the lease does it, and reports to a later turn.
type task struct {
	report
	limit time.Duration
	do    func(context.Context) (lines []string, err error)
}

// report asks for a visit to an action, and tells how a task went if task is not 0.
type report struct {
	number, task int
	// order is the action's when the task began.
	order order
	// lines are for the action's log.
	lines []string
	err   error
}

// send takes a task on, unless one is under way or put off.
func (t *turn) send(a *entry, lease time.Duration, do func(context.Context) error) {
	t.sendLogging(a, lease, func(ctx context.Context) ([]string, error) { return nil, do(ctx) })
}

// sendLogging is send for a task that has lines for the action's log.
func (t *turn) sendLogging(a *entry, lease time.Duration, do func(context.Context) (lines []string, err error)) {
	if !a.TaskAt.After(t.now) {
		a.Task, a.TaskAt = a.Task+1, t.now.Add(lease)
		t.tasks = append(t.tasks, task{report{number: a.Number, task: a.Task, order: a.Order}, lease / 2, do})
	}
	a.Due = a.TaskAt
}

func (t *turn) runTasks() []report {
	reports := make([]report, len(t.tasks))
	var group errgroup.Group
	for i, e := range t.tasks {
		group.Go(func() error {
			ctx, cancel := context.WithTimeout(t.ctx, e.limit-t.p.Now().Sub(t.now))
			defer cancel()
			reports[i] = e.report
			reports[i].lines, reports[i].err = e.do(ctx)
			return nil
		})
	}
	_ = group.Wait() // The errors are in the reports.
	return reports
}

// applyReport takes in how a task went.
func (t *turn) applyReport(a *entry, r report) {
	for _, line := range r.lines {
		a.Log.Infof(t.now, "%s", line)
	}
	switch {
	case r.task != a.Task:
		// It was overtaken.
	case r.err == nil || a.Finished():
		if a.Clearing {
			t.wakeWaiters(a)
		}
		a.TaskAt = time.Time{}
		a.Failures = 0
		a.Clearing = false
		a.Delete = nil
		// A workflow that suspends itself again at once has still tookEffect.
		if r.order == orderResume && a.Order == orderResume {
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

func (t *turn) sendOrder(a *entry) {
	id := a.Workflow
	command := a.passOn(job.Verb(a.Order))
	while := t.underWay(a)
	t.send(a, orderLease, func(ctx context.Context) error { return t.workflows.Command(ctx, id, command, while) })
}

// underWay is the condition that the task about to be sent has been neither applied of nor overtaken.
func (t *turn) underWay(a *entry) job.Condition {
	number, until := a.Task+1, t.now.Add(orderLease)
	return job.While(t.p, a.Key(), func(a *Action) bool { return a.Task == number && a.TaskAt.Equal(until) })
}

// resubmit reruns an action's workflow from its failed nodes.
func (t *turn) resubmit(a *entry) error {
	if a.Order == orderKill && !a.TaskAt.After(t.now) {
		t.setStatus(a, Killed)
		return nil
	}
	conf, err := t.workflowConf(a)
	if diag.IsMistake(err) {
		t.fail(a, err)
		return nil
	} else if err != nil {
		return err
	}
	conf.Values["oozie.wf.rerun.failnodes"] = "true"
	id := a.Workflow
	command := a.passOn(job.Rerun)
	while := t.underWay(a)
	t.send(a, orderLease, func(ctx context.Context) error { return t.workflows.RerunWhile(ctx, id, command, conf, while) })
	return nil
}
