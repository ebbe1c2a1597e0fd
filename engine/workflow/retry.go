package workflow

import (
	"strconv"
	"strings"
	"time"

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
		if text = strings.TrimSpace(text); text != "" {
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
