package coordinator

import (
	"context"
	"slices"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/diag"
)

// A job accepts its part in a stored rerun in one commit, and queues the actions.
// Later turns begin the rerun of each.

// AcceptReruns has a coordinator accept its part in the reruns that its bundle has stored. It can be repeated.
func (s *Service) AcceptReruns(ctx context.Context, id string) error {
	return s.command(ctx, id, func(*turn) error { return nil })
}

// acceptReruns comes first in every command, so that an earlier rerun cannot undo a later command.
func (t *turn) acceptReruns() error {
	if t.job.Parent == "" {
		return nil // Its reruns are stored in one commit with it.
	}
	p, err := t.producers()
	if err != nil {
		return err
	}
	for _, r := range t.job.accept(p.open.reruns...) {
		t.record(r.Command)
		t.job.updateStatus(t.now, t.listener) // A kill in the same turn must find the job live.
	}
	return nil
}

// queuedRerun is the actions that a job has yet to make wait again for a rerun.
type queuedRerun struct {
	Rerun   int     `json:"rerun"`
	Actions numbers `json:"actions"`
}

// accept takes on the job's part in the reruns that are new to it, so it can be repeated.
// Later turns hand that part to the actions.
func (j *Job) accept(reruns ...*storedRerun) (accepted []*storedRerun) {
	for _, r := range reruns {
		actions := r.members[j.ID]
		if r.Number <= j.LastRerun || len(actions) == 0 {
			continue
		}
		accepted = append(accepted, r)
		j.LastRerun = r.Number
		j.Queued = append(j.Queued, queuedRerun{Rerun: r.Number, Actions: actions})
		j.Rewriting = j.Rewriting.plus(actions)
		for _, o := range orders {
			j.setOrder(o, j.Orders[o].minus(actions))
		}
		j.give(orderLook, actions)
		if j.Commanded == job.Suspended {
			j.Exempt = j.Exempt.plus(actions)
		} else {
			// As in Oozie, a killed job is live while its reruns are. It stays Stopped.
			j.Commanded = ""
		}
	}
	return accepted
}

// queued returns the actions whose reruns the job has accepted and not begun.
func (j *Job) queued() (actions numbers) {
	for _, q := range j.Queued {
		actions = actions.plus(q.Actions)
	}
	return actions
}

// dequeue takes an action out of the queue, and returns the number of its rerun, or 0.
func (j *Job) dequeue(number int) (rerun int) {
	for i, q := range j.Queued {
		if q.Actions.has(number) {
			rerun = q.Rerun
			j.Queued[i].Actions = q.Actions.without(number, number)
		}
	}
	j.Queued = slices.DeleteFunc(j.Queued, func(q queuedRerun) bool { return len(q.Actions) == 0 })
	return rerun
}

// beginRerun makes an action wait again, if the job has a rerun of it in its queue.
func (t *turn) beginRerun(a *entry) error {
	number := t.job.dequeue(a.Number)
	if number == 0 {
		return nil
	}
	r, err := t.read.rerun(t.job.group(), number)
	if err != nil {
		return err
	}
	a.take(t.now, r.Command)
	a.Rerun = number
	if !a.Finished() {
		a.Log.Infof(t.now, "Not rerun, since its workflow has been rerun already")
		t.wakeWaiters(a)
		return nil
	}
	a.reset(r, t.now)
	run := r.byID[a.runID()]
	for _, uri := range run.Delete {
		a.Log.Infof(t.now, "The rerun is to delete the output %s", uri)
	}
	for _, kept := range run.Kept {
		a.Log.Infof(t.now, "The rerun leaves the output %s alone: %s", kept.URI, kept.Reason)
	}
	t.setStatus(a, Waiting)
	if run.Refusal != "" {
		err = diag.Errorf("E0907", "Refusing to delete an output: %s. Rerun with -nocleanup to keep it", run.Refusal)
	} else if r.Refresh {
		err = t.derive(a)
	}
	if err == nil {
		err = t.watch(a)
	}
	return t.failIfMistake(a, err)
}

// reset forgets an action's last run, and takes its part in a rerun.
func (a *Action) reset(r *storedRerun, now time.Time) {
	run := r.byID[a.runID()]
	a.Delete, a.After = run.Delete, run.After
	a.Clearing = len(a.Delete) > 0 || !r.Failed && len(a.Runs) > 0
	if !r.Failed {
		a.Workflow = ""
	}
	if len(r.Conf) > 0 {
		a.override(r.Conf)
	}
	a.RerunAt = now
	a.Started, a.Released = time.Time{}, time.Time{}
	a.ErrorCode, a.ErrorMessage = "", ""
	a.Task++ // A result from before this rerun says nothing of its clean-up.
}

// endRerun is for an action that has just finished.
func (t *turn) endRerun(a *entry) {
	a.WaitsFor, a.After = RunID{}, nil
	if a.outputsFinal() || a.Clearing {
		t.wakeWaiters(a)
	}
	if t.job.queued().has(a.Number) {
		return // Its next rerun has yet to begin.
	}
	t.job.Exempt = t.job.Exempt.without(a.Number, a.Number)
	if a.outputsFinal() {
		t.job.Rewriting = t.job.Rewriting.without(a.Number, a.Number)
	}
}

// noteWorkflowRerun stores a rerun for an action whose workflow a user has rerun
// by its own id, so that those who read its outputs wait for that too.
func (t *turn) noteWorkflowRerun(a *entry) error {
	if len(a.Outputs) == 0 {
		return nil
	}
	if err := t.acceptReruns(); err != nil {
		return err
	}
	if t.job.Rewriting.has(a.Number) {
		return nil
	}
	p, err := t.producers()
	if err != nil {
		return err
	}
	writes, err := p.locator.locateAll(outputURIs(a.Outputs))
	if err != nil {
		return err
	}
	if t.noted == nil {
		list := p.open.with(nil, []*Job{t.job})
		t.noted = &storedRerun{Group: list.Group, Number: list.Last}
		t.others = append(t.others, store.Save(t.noted), store.Save(list))
		p.open.reruns = append(p.open.reruns, t.noted)
	}
	t.noted.Runs = append(t.noted.Runs, &plannedRun{RunID: a.runID(), Writes: writes})
	t.noted.index()
	t.job.LastRerun = t.noted.Number
	t.job.Rewriting = t.job.Rewriting.with(a.Number, a.Number)
	a.Rerun = t.noted.Number
	return nil
}
