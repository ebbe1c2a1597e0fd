package workflow

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/outbox"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/workflowdef"
)

const (
	// suspendedCheck is how often a node that only waits for a resume is looked at, in case that wake-up is lost.
	suspendedCheck = 10 * time.Minute
	// leaseTime is how long a start may be silent before it counts as crashed.
	leaseTime = 30 * time.Second
)

// turn is a node and its job as they were read, and the rules that change them.
// Its methods do no I/O: the caller commits what they decide.
type turn struct {
	platform *job.Platform
	plan     *plan
	def      *workflowdef.Node
	job      *Job
	node     *Node

	// jobChanged says that the job must be saved with the node.
	jobChanged bool
	// stale says that the records hold changes that were not committed.
	stale bool
	// wasDue is the due time for which a wake-up was last asked.
	wasDue time.Time
	// skipWake says that the caller goes on to answerAndRelease, which asks for the wake-up.
	skipWake bool
}

// over reports whether the node's run has ended.
func (t *turn) over() bool { return t.job.Finished() || t.job.Run != t.node.Run }

// enter makes the record of a node that the run has just reached.
func (t *turn) enter(retry RetryPolicy) {
	now := t.platform.Now()
	t.node = &Node{
		Job: t.job.ID, Run: t.plan.Number, Name: t.def.Name, Type: typeOf(t.def), Cred: t.def.Cred,
		Status: Prep, Phase: PhasePending, Created: now, Retry: retry,
	}
	stops := props.SplitList(t.plan.Conf[propSuspendOn])
	if t.job.Status == job.Running && t.def.Kind != workflowdef.Start && (slices.Contains(stops, t.def.Name) || slices.Equal(stops, []string{"*"})) {
		t.node.Log.Infof(now, "Suspending here, as %s asks", propSuspendOn)
		t.setJob(job.Suspended)
	}
}

// ready reports whether a pending or restarting node may start. If not, it sets WakeAt.
func (t *turn) ready() bool {
	n, now := t.node, t.platform.Now()
	switch {
	case t.job.Status == job.Suspended:
		if !n.WakeAt.After(now) {
			n.WakeAt = now.Add(suspendedCheck)
		}
	case n.StartAt.After(now):
		n.WakeAt = n.StartAt
	default:
		return true
	}
	return false
}

// begin records that the node starts, or starts again.
func (t *turn) begin() {
	n, now := t.node, t.platform.Now()
	if n.Began.IsZero() {
		n.Began = now
		if t.def.Kind == workflowdef.Action {
			n.Log.Infof(now, "Started %s action, attempt %d", n.Type, len(n.Earlier)+1)
		}
	}
	n.StartAt = time.Time{}
	n.ErrorCode = ""
	n.ErrorMessage = ""
	t.setStatus(Running)
	if n.Started.IsZero() {
		n.Started = now
		t.notifySLA()
	}
}

// report applies what an executor's Start or Check returned.
func (t *turn) report(result action.Result, err error) {
	n, now := t.node, t.platform.Now()
	if err != nil {
		t.fault(asFault(err))
		return
	}
	n.Retries = 0
	n.Failures = 0
	n.Waiting = result.Waiting
	n.ExternalStatus = cmp.Or(result.ExternalStatus, n.ExternalStatus)
	switch result.State {
	case action.Deferred:
		n.startAgain()
		n.StartAt = now.Add(cmp.Or(result.Again, time.Second))
		n.WakeAt = n.StartAt
	case action.Running:
		if n.Phase != PhaseLaunched {
			n.Phase = PhaseLaunched
			n.Log.Infof(now, "Running as %s", n.ExternalID)
			t.notify("S:" + string(Running))
			t.publish()
		}
		if again := now.Add(cmp.Or(result.Again, time.Minute)); !n.WakeAt.After(now) || again.Before(n.WakeAt) {
			n.WakeAt = again
		}
	case action.OK:
		n.Outcome = action.OK
		n.Data = result.Data
		n.Stats = result.Stats
		n.ExternalStatus = cmp.Or(result.ExternalStatus, string(OK))
		t.finish(OK, t.def.To)
	case action.Failed:
		n.Data, n.Stats = result.Data, result.Stats
		t.fail(result.ErrorCode, result.ErrorMessage, cmp.Or(result.ExternalStatus, string(Error)))
	}
}

// failJob fails the node and its job, whatever the node's error transition.
func (t *turn) failJob(code, message string) {
	t.node.ErrorCode, t.node.ErrorMessage = code, message
	t.finish(Failed, "")
	t.setJob(job.Failed)
}

// finish gives the node its final status.
func (t *turn) finish(status Status, transition string) {
	n, now := t.node, t.platform.Now()
	n.Transition = transition
	n.Ended = now
	n.Finished = now
	t.setStatus(status)
	n.Waiting = ""
	n.Failures = 0
	n.StartAt = time.Time{}
	n.endAttempt(now)
	switch {
	case status == Error || status == Failed:
		n.Log.Errorf(now, "Ended %s with error code [%s]: %s", status, n.ErrorCode, n.ErrorMessage)
	case n.Type == TypeKill:
		n.Log.Errorf(now, "Killing the job: %s", n.ErrorMessage)
	case transition == "":
		n.Log.Infof(now, "Ended %s", status)
	default:
		n.Log.Infof(now, "Ended %s, going to [%s]", status, transition)
	}
	t.notify("T:" + cmp.Or(transition, "null"))
	t.notifySLA()
}

// abandon ends a node whose run has ended without it.
func (t *turn) abandon() {
	t.node.ExternalStatus = string(Killed)
	t.finish(Killed, "")
}

// setStatus changes the node's status. RUNNING is only published once the attempt goes on outside
// the engine: it then has its external id, and a short action costs one event and not two.
func (t *turn) setStatus(status Status) {
	changed := t.node.Status != status
	t.node.Status = status
	if changed && status != Running {
		t.publish()
	}
}

// publish adds an event with the node's status. As in Oozie, a decision is the only control node that has any.
func (t *turn) publish() {
	if t.def.Kind != workflowdef.Action && t.def.Kind != workflowdef.Decision {
		return
	}
	n := t.node
	n.Outbox.Publish(t.platform.Events, outbox.Event{Type: outbox.NodeChanged, Time: t.platform.Now(), Detail: outbox.NodeChange{
		JobChange: outbox.JobChange{ID: n.ID(), AppName: t.job.Name, User: t.job.User, Parent: n.Job, Status: string(n.Status)},
		Name:      n.Name, Type: n.Type, Run: n.Run, Attempt: len(n.Earlier) + 1,
		ExternalID: n.ExternalID, Transition: n.Transition, ErrorCode: n.ErrorCode,
	}})
}

// setJob changes the job's status from within one of its nodes.
func (t *turn) setJob(status job.Status) {
	t.job.setStatus(status, t.platform, t.plan.Conf)
	t.jobChanged = true
	// Without a fork, this node is the only one that can be unfinished.
	if t.job.Finished() && t.plan.forks {
		t.job.UpdateNodesAt = t.job.Ended
	}
}

func (t *turn) notify(status string) {
	if url := t.plan.Conf[propNotifyAction]; url != "" {
		url = strings.NewReplacer("$jobId", t.job.ID, "$nodeName", t.node.Name, "$status", status).Replace(url)
		t.node.Outbox.CallURL(t.platform.Now(), url)
	}
}

func (t *turn) notifySLA() {
	if t.def.SLA != nil && t.plan.SLA != "" {
		t.node.Outbox.Notify(t.platform.Now(), t.plan.SLA)
	}
}
