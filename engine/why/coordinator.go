package why

import (
	"fmt"
	"slices"
	"strings"

	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/coordinatordef"
)

var failures = []coordinator.ActionStatus{coordinator.Failed, coordinator.Killed, coordinator.TimedOut}

func (x *explainer) coordinator(id string) (finding, error) {
	j, err := x.Coordinators.Job(x.ctx, id)
	if err != nil {
		return finding{}, err
	}
	f := finding{subject: "coordinator " + j.Name, step: j.Name, id: id}
	bad := 0
	for _, status := range failures {
		bad += j.Counts[status]
	}
	var blamed []coordinator.ActionStatus
	switch {
	case j.Commanded == job.Killed:
		return f.is("was killed%s", x.by(j.Audit.Last(job.Kill))), nil
	case j.Commanded == coordinator.JobIgnored:
		return f.is("is ignored"), nil
	case j.Commanded == job.Suspended:
		return f.is("was suspended%s, and waits to be resumed", x.by(j.Audit.Last(job.Suspend, job.Resume))), nil
	case j.Failure != "":
		log, err := x.Coordinators.Log(x.ctx, id, coordinator.Scope{})
		return f.is("makes no more actions%s", x.lastProblem(slices.DeleteFunc(log, func(l job.Line) bool { return l.Action != "" }))), err
	case j.Status == job.Succeeded:
		return f.is("succeeded, with %s", count(j.Last, "action")), nil
	case j.Finished():
		f, blamed = f.is("ended %s: %d of its %s did not succeed", j.Status, bad, count(j.Last, "action")), failures
	default:
		f, blamed = x.liveCoordinator(f, j, bad)
	}
	if blamed == nil {
		return f, nil
	}
	// The oldest action holds the others up; of failures, the newest matters most.
	query := coordinator.Query{Filter: coordinator.Filter{Statuses: blamed}, Limit: 1, Descending: slices.Equal(blamed, failures)}
	actions, _, err := x.Coordinators.Actions(x.ctx, j, query)
	if err != nil || len(actions) == 0 {
		return f, err
	}
	cause, err := x.coordinatorAction(j, actions[0])
	return f.because(cause), err
}

// liveCoordinator also returns the statuses of the actions to blame.
func (x *explainer) liveCoordinator(f finding, j *coordinator.Job, bad int) (finding, []coordinator.ActionStatus) {
	var parts []string
	var blamed []coordinator.ActionStatus
	for _, status := range []coordinator.ActionStatus{coordinator.Suspended, coordinator.Running, coordinator.Submitted, coordinator.Ready, coordinator.Waiting} {
		if n := j.Counts[status]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, status))
			if blamed == nil {
				blamed = []coordinator.ActionStatus{status}
			}
		}
	}
	paused := !j.Pause.IsZero() && !j.Next.Before(j.Pause)
	state := "has actions unfinished (" + strings.Join(parts, ", ") + ")"
	more := !j.Stopped && j.Next.Before(j.End)
	switch {
	case parts == nil && paused:
		state = "is paused from " + x.date(j.Pause) + ", and makes no actions until its pausetime is changed"
	case parts == nil:
		state = "waits for its next nominal time, " + x.date(j.Next)
	case more && paused:
		state += ", and is paused from " + x.date(j.Pause)
	case more && j.Counts[coordinator.Ready] > 0 && j.Controls.Concurrency >= 0:
		state += fmt.Sprintf(", and a concurrency of %d", j.Controls.Concurrency)
	case more && j.Counts[coordinator.Waiting] >= j.Controls.Throttle:
		state += fmt.Sprintf(", and its throttle of %d holds later ones back", j.Controls.Throttle)
	}
	if bad > 0 {
		state += "; " + count(bad, "action") + " did not succeed"
		if blamed == nil {
			blamed = failures
		}
	}
	return f.is("%s", state), blamed
}

func (x *explainer) coordinatorActionID(id string) (finding, error) {
	a, err := x.Coordinators.Action(x.ctx, id)
	if err != nil {
		return finding{}, err
	}
	j, err := x.Coordinators.Job(x.ctx, a.Job)
	if err != nil {
		return finding{}, err
	}
	return x.coordinatorAction(j, a)
}

func (x *explainer) coordinatorAction(j *coordinator.Job, a *coordinator.ActionInfo) (finding, error) {
	f := finding{subject: fmt.Sprintf("action @%d for %s", a.Number, x.date(a.Nominal)), step: fmt.Sprintf("@%d", a.Number), id: a.ID()}
	switch {
	case a.Status == coordinator.Succeeded:
		return f.is("succeeded"), nil
	case a.Status == coordinator.Ignored:
		return f.is("is ignored"), nil
	case a.Status == coordinator.Skipped:
		return f.is("was skipped: it had not started in time, and the execution order is %s", j.Controls.Order), nil
	case a.Status == coordinator.TimedOut:
		return f.is("timed out after %s, waiting for %s", count(a.Timeout, "minute"), x.lack(a)), nil
	case a.Finished() && a.ErrorMessage != "":
		return f.is("failed: %s", x.summary(a.ErrorMessage)), nil
	case a.Finished() && (a.Workflow == "" || a.Started.IsZero()):
		return f.is("was killed%s before it ran", x.by(a.Command)), nil
	case a.Finished():
		return x.withWorkflow(f.is("ended %s, with its workflow %s", a.Status, a.Workflow), a.Workflow, true)
	case j.Suspends(a.Number):
		return f.is("waits for its coordinator, which was suspended%s, to be resumed", x.by(j.Audit.Last(job.Suspend, job.Resume))), nil
	}
	return x.liveAction(f, j, a)
}

// liveAction is for an unfinished action that its job lets go on.
func (x *explainer) liveAction(f finding, j *coordinator.Job, a *coordinator.ActionInfo) (finding, error) {
	producer, count, err := x.Coordinators.Producer(x.ctx, j, a.Action)
	switch {
	case err != nil:
		return f, err
	case producer != nil:
		return x.waitsForRerun(f, producer, count)
	case a.Status == coordinator.Waiting && len(a.After) > 0:
		return f.is("is to be rerun, once %s has deleted an output that they share", a.After[0]), nil
	case a.Clearing && a.Progress.Ready:
		return f.is("is to be rerun, once its last run has stopped and its outputs are deleted%s", x.failures(a)), nil
	case a.Status == coordinator.Waiting && a.TimeoutAt().IsZero():
		return f.is("waits, with no timeout, for %s", x.lack(a)), nil
	case a.Status == coordinator.Waiting:
		return f.is("waits, until it times out at %s, for %s", x.date(a.TimeoutAt()), x.lack(a)), nil
	case a.Status == coordinator.Ready:
		return x.ready(f, j, a)
	case a.Status == coordinator.Submitted || a.Workflow == "":
		return f.is("is about to start its workflow%s", x.failures(a)), nil
	}
	return x.withWorkflow(f.is("waits for its workflow %s", a.Workflow), a.Workflow, false)
}

// waitsForRerun is for an action that so many reruns hold back, of which producer is most to blame.
func (x *explainer) waitsForRerun(f finding, producer *coordinator.Action, count int) (finding, error) {
	state := fmt.Sprintf("waits, with no timeout, for the rerun of %s, which rewrites one of its inputs", producer.ID())
	if count > 1 {
		state += fmt.Sprintf(", and for %d more", count-1)
	}
	if slices.Contains(failures, producer.Status) {
		state += fmt.Sprintf("; that rerun ended %s, so rerun it again, or ignore it to go on without it", producer.Status)
	}
	if producer.Status == coordinator.Succeeded {
		return f.is("%s", state), nil // The rerun has yet to reach it.
	}
	// Of a chain of runs that each wait for the one before, only the first says anything new.
	j, producer, err := x.Coordinators.FirstProducer(x.ctx, producer)
	if err != nil {
		return f, err
	}
	infos, err := x.Coordinators.Describe(x.ctx, producer)
	if err != nil {
		return f, err
	}
	cause, err := x.coordinatorAction(j, infos[0])
	if err != nil {
		return f, err
	}
	cause.subject = fmt.Sprintf("action %s@%d for %s", j.Name, producer.Number, x.date(producer.Nominal))
	// As a cause it would hide the wait, since only the deepest cause of a job is reported.
	return f.is("%s. %s", state, cause), nil
}

func (x *explainer) failures(a *coordinator.ActionInfo) string {
	if a.Failures == 0 {
		return ""
	}
	return x.lastProblem(a.Log)
}

func (x *explainer) ready(f finding, j *coordinator.Job, a *coordinator.ActionInfo) (finding, error) {
	if j.Failures > 0 {
		log, err := x.Coordinators.Log(x.ctx, j.ID, coordinator.Scope{})
		return f.is("has its inputs, but the coordinator cannot start workflows, and tries again at %s%s", x.date(j.StartAt), x.lastProblem(log)), err
	}
	query := coordinator.Query{Filter: coordinator.Filter{Statuses: []coordinator.ActionStatus{coordinator.Running, coordinator.Submitted}}, Limit: 1}
	running, total, err := x.Coordinators.Actions(x.ctx, j, query)
	limit := j.Controls.Concurrency
	if err != nil || limit < 0 || total < limit {
		return f.is("has its inputs, and is about to start"), err
	}
	f = f.is("has its inputs, and waits for a slot: the concurrency is %d, with %d running", limit, total)
	if len(running) == 0 || running[0].Number == a.Number {
		return f, nil
	}
	cause, err := x.coordinatorAction(j, running[0])
	return f.because(cause), err
}

// lack names the first missing instance, and counts the rest.
func (x *explainer) lack(a *coordinator.ActionInfo) string {
	text, missing := "its inputs to be checked", 0
	for _, lack := range a.Missing {
		missing += len(lack.Items())
	}
	if first := a.Missing.BlockedOn(); first != "" {
		i := slices.IndexFunc(a.Missing, func(lack coordinatordef.Lack) bool { return slices.Contains(lack.Items(), first) })
		text = "the input " + a.Missing[i].Input + ": " + first
	}
	if missing > 1 {
		text += fmt.Sprintf(" and %d more", missing-1)
	}
	if a.ErrorMessage != "" {
		text += "; the last look failed: " + x.summary(a.ErrorMessage)
	}
	return text
}
