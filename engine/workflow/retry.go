package workflow

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/el"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/workflowdef"
)

// DefaultRetryInterval is an action's retry-interval when it gives none, in minutes.
const DefaultRetryInterval = 10

// longestRetryWait keeps an exponential wait from overflowing.
const longestRetryWait = 365 * 24 * time.Hour

// RetryPolicy is an action's retry attributes.
type RetryPolicy struct {
	Max int `json:"max,omitempty"`
	// Interval is in minutes.
	Interval    int  `json:"interval,omitempty"`
	Exponential bool `json:"exponential,omitempty"`
}

// wait is the pause after the given number of earlier retries.
func (p RetryPolicy) wait(retries int) time.Duration {
	wait := time.Duration(min(p.Interval, int(longestRetryWait/time.Minute))) * time.Minute
	for ; p.Exponential && retries > 0 && wait > 0 && wait < longestRetryWait; retries-- {
		wait *= 2
	}
	return wait
}

// retryPolicy evaluates a node's retry attributes, which depend on properties alone.
func retryPolicy(def *workflowdef.Node, conf props.Map) (RetryPolicy, error) {
	env := el.Scope{Properties: conf}
	policy := RetryPolicy{Interval: DefaultRetryInterval}
	refuse := func(attribute string, why any) error {
		return diag.Errorf("E0700", "%s: %s of action %s: %v", def.Position, attribute, diag.Quote(def.Name), why)
	}
	for _, field := range []struct {
		attribute, text string
		value           *int
	}{{"retry-max", def.RetryMax, &policy.Max}, {"retry-interval", def.RetryInterval, &policy.Interval}} {
		text, err := el.Evaluate(field.text, env)
		if err != nil {
			return policy, refuse(field.attribute, err)
		}
		text = strings.TrimSpace(text)
		if text != "" {
			number, err := strconv.Atoi(text)
			if err != nil {
				return policy, refuse(field.attribute, diag.Quote(text)+" is not a whole number")
			}
			*field.value = max(number, 0)
		}
	}
	name, err := el.Evaluate(def.RetryPolicy, env)
	if err != nil {
		return policy, refuse("retry-policy", err)
	}
	policy.Exponential = strings.EqualFold(strings.TrimSpace(name), "exponential")
	return policy, nil
}

// fail ends the attempt in error. It is retried if the author asked, or else takes the error transition.
func (t *turn) fail(code, message, externalStatus string) {
	n, now := t.node, t.platform.Now()
	n.Outcome = action.Failed
	n.ErrorCode = code
	n.ErrorMessage = message
	n.ExternalStatus = externalStatus
	if n.UserRetries >= n.Retry.Max {
		t.finish(Error, t.def.ErrorTo)
		return
	}
	wait := n.Retry.wait(n.UserRetries)
	n.UserRetries++
	n.Finished = now
	n.Retries = 0
	n.Waiting = ""
	t.setStatus(UserRetry)
	n.StartAt = now.Add(wait)
	n.endAttempt(now)
	n.Log.Warnf(now, "Failed with error code [%s]; retry %d of %d in %s: %s", code, n.UserRetries, n.Retry.Max, wait, message)
}

// nextAttempt moves the failed attempt to Earlier, if the next start is a user retry.
func (t *turn) nextAttempt() {
	if n := t.node; n.Status == UserRetry {
		n.Data, n.Stats = nil, ""
		n.Earlier, n.Attempt = append(n.Earlier, n.Attempt), Attempt{}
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

// fault handles an error of the executor. A transient one has the same attempt started again, and
// suspends the job once those retries are used up.
func (t *turn) fault(fault *action.Fault) {
	n, now := t.node, t.platform.Now()
	if fault.Severity == action.Error {
		t.fail(fault.Code, fault.Error(), string(Error))
		return
	}
	n.ErrorCode = fault.Code
	n.ErrorMessage = fault.Error()
	n.startAgain()
	tries, wait := t.startRetries()
	switch {
	case fault.Severity == action.Fatal:
		t.failJob(fault.Code, fault.Error())
	case fault.Severity == action.Transient && n.Retries < tries:
		n.Retries++
		n.StartAt, n.WakeAt = now.Add(wait), now.Add(wait)
		t.setStatus(StartRetry)
		n.Log.Warnf(now, "Could not start; retry %d of %d in %s: %v", n.Retries, tries, wait, fault)
	default:
		n.Retries, n.WakeAt = 0, now.Add(suspendedCheck)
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
