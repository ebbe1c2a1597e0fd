package workflow

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/outbox"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/workflowdef"
)

const (
	// idleLook is how often a node that only waits for a resume is looked at, in case that wake-up is lost.
	idleLook = 10 * time.Minute
	// leaseTime is how long a start may be silent before it counts as crashed.
	leaseTime = 30 * time.Second
)

// turn is a node and its job as they were read, and the rules that change them.
// The methods in this file do no I/O: the caller commits what they decide.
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
	// settling says that the caller is about to settle the node, so that needs no wake-up.
	settling bool
}

// over reports whether the node's run has ended.
func (t *turn) over() bool { return t.job.Finished() || t.job.Run != t.node.Run }

// enter makes the record of a node that the run has just reached.
func (t *turn) enter(retry RetryPolicy) {
	now := t.platform.Now()
	t.node = &Node{
		Job: t.job.ID, Run: t.plan.Number, Name: t.def.Name, Type: typeOf(t.def), Cred: t.def.Cred,
		Status: Prep, Created: now, Retry: retry,
	}
	stops := props.SplitList(t.plan.Conf[propSuspendOn])
	if t.job.Status == job.Running && t.def.Kind != workflowdef.Start && (slices.Contains(stops, t.def.Name) || slices.Equal(stops, []string{"*"})) {
		t.node.Log.Infof(now, "Suspending here, as %s asks", propSuspendOn)
		t.setJob(job.Suspended)
	}
}

// ready reports whether an unfinished node with nothing under way may start. If not, it says when to look again.
func (t *turn) ready() bool {
	n, now := t.node, t.platform.Now()
	switch {
	case n.spent():
	case t.job.Status == job.Suspended:
		if !n.LookAt.After(now) {
			n.LookAt = now.Add(idleLook)
		}
	case n.StartAt.After(now):
		n.LookAt = n.StartAt
	default:
		return true
	}
	return false
}

// renew files the failed attempt away, if the next start is a user retry.
func (t *turn) renew() {
	if n := t.node; n.Status == UserRetry {
		n.Data, n.Stats = nil, ""
		n.Earlier, n.Try = append(n.Earlier, n.Try), Try{}
	}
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
	n.StartAt, n.ErrorCode, n.ErrorMessage = time.Time{}, "", ""
	t.setStatus(Running)
	if n.Started.IsZero() {
		n.Started = now
		t.tellSLA()
	}
}

// report applies what an executor's Start or Check returned.
func (t *turn) report(result action.Result, err error) {
	n, now := t.node, t.platform.Now()
	if err != nil {
		t.fault(asFault(err))
		return
	}
	n.Retries, n.Failures, n.Waiting = 0, 0, result.Waiting
	n.ExternalStatus = cmp.Or(result.ExternalStatus, n.ExternalStatus)
	switch result.State {
	case action.Deferred:
		n.Launched, n.StartAt = false, now.Add(cmp.Or(result.Again, time.Second))
		n.LookAt = n.StartAt
	case action.Running:
		if !n.Launched {
			n.Launched = true
			n.Log.Infof(now, "Running as %s", n.ExternalID)
			t.notify("S:" + string(Running))
			t.publish()
		}
		if again := now.Add(cmp.Or(result.Again, time.Minute)); !n.LookAt.After(now) || again.Before(n.LookAt) {
			n.LookAt = again
		}
	case action.OK:
		n.Outcome, n.Data, n.Stats = action.OK, result.Data, result.Stats
		n.ExternalStatus = cmp.Or(result.ExternalStatus, string(OK))
		t.finish(OK, t.def.To)
	case action.Failed:
		n.Data, n.Stats = result.Data, result.Stats
		t.fail(result.ErrorCode, result.ErrorMessage, cmp.Or(result.ExternalStatus, string(Error)))
	}
}

// asFault gives any error a severity. A refusal is the author's to handle; the unknown may pass.
func asFault(err error) *action.Fault {
	if fault, ok := errors.AsType[*action.Fault](err); ok {
		return fault
	}
	if refusal, ok := errors.AsType[*diag.Error](err); ok {
		return &action.Fault{Severity: action.Error, Code: refusal.Code, Message: refusal.Message}
	}
	return &action.Fault{Severity: action.Transient, Code: "JA009", Message: err.Error()}
}

func (t *turn) fault(fault *action.Fault) {
	n, now := t.node, t.platform.Now()
	if fault.Severity == action.Error {
		t.fail(fault.Code, fault.Error(), string(Error))
		return
	}
	n.ErrorCode, n.ErrorMessage, n.Launched = fault.Code, fault.Error(), false
	tries, wait := t.startRetries()
	switch {
	case fault.Severity == action.Fatal:
		t.failJob(fault.Code, fault.Error())
	case fault.Severity == action.Transient && n.Retries < tries:
		n.Retries++
		n.StartAt, n.LookAt = now.Add(wait), now.Add(wait)
		t.setStatus(StartRetry)
		n.Log.Warnf(now, "Could not start; retry %d of %d in %s: %v", n.Retries, tries, wait, fault)
	default:
		n.Retries, n.LookAt = 0, now.Add(idleLook)
		t.setStatus(StartManual)
		n.Log.Errorf(now, "Could not start; resume the job once this is mended: %v", fault)
		if t.job.Status == job.Running {
			t.setJob(job.Suspended)
			t.job.Stalled = true
		}
	}
}

// startRetries is how often, and how far apart, a start that meets a passing fault is repeated.
func (t *turn) startRetries() (int, time.Duration) {
	limits := t.platform.Settings.Limits
	tries, wait := limits.TransientRetries, limits.TransientRetryInterval
	if n, err := strconv.Atoi(t.plan.Conf[propStartRetries]); err == nil {
		tries = n
	}
	if seconds, err := strconv.ParseInt(t.plan.Conf[propStartRetryWait], 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	}
	return tries, wait
}

// fail ends the attempt in error. It is retried if the author asked, or else takes the error transition.
func (t *turn) fail(code, message, externalStatus string) {
	n, now := t.node, t.platform.Now()
	n.Outcome, n.ErrorCode, n.ErrorMessage, n.ExternalStatus = action.Failed, code, message, externalStatus
	if n.UserRetries >= n.Retry.Max {
		t.finish(Error, t.def.ErrorTo)
		return
	}
	wait := n.Retry.wait(n.UserRetries)
	n.UserRetries++
	n.Finished, n.Launched, n.Retries, n.Waiting = now, false, 0, ""
	t.setStatus(UserRetry)
	n.StartAt, n.LookAt = now.Add(wait), now.Add(wait)
	if n.Outside {
		n.LookAt = now
	}
	n.Log.Warnf(now, "Failed with error code [%s]; retry %d of %d in %s: %s", code, n.UserRetries, n.Retry.Max, wait, message)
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
	n.Transition, n.Ended, n.Finished = transition, now, now
	t.setStatus(status)
	n.Launched, n.Waiting, n.Failures, n.StartAt, n.LookAt = false, "", 0, time.Time{}, time.Time{}
	if n.Outside {
		n.LookAt = now
	}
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
	t.tellSLA()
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
	t.job.become(status, t.platform, t.plan.Conf)
	t.jobChanged = true
	// Without a fork, this node is the only one that can be unfinished.
	if t.job.Finished() && t.plan.forks {
		t.job.VisitAt = t.job.Ended
	}
}

func (t *turn) notify(status string) {
	if url := t.plan.Conf[propNotifyAction]; url != "" {
		url = strings.NewReplacer("$jobId", t.job.ID, "$nodeName", t.node.Name, "$status", status).Replace(url)
		t.node.Outbox.CallURL(t.platform.Now(), url)
	}
}

func (t *turn) tellSLA() {
	if t.def.SLA != nil && t.plan.SLA != "" {
		t.node.Outbox.Notify(t.platform.Now(), t.plan.SLA)
	}
}
