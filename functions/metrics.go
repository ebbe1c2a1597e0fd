package functions

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/outbox"
)

// Howdah's metrics in CloudWatch. Each has one dimension, the stack's name, and is billed monthly, so there are few.
const (
	MetricNamespace = "Howdah"
	MetricDimension = "Stack"

	// MetricLag is how many seconds the most overdue record has waited. Each sweep that succeeds reports it.
	MetricLag = "SchedulingLag"
	// MetricErrors counts the lines that are logged as errors.
	MetricErrors     = "Errors"
	MetricMissedSLAs = "MissedSLAs"
	MetricSucceeded  = "WorkflowsSucceeded"
	// MetricFailed counts the workflows that end FAILED or KILLED.
	MetricFailed = "WorkflowsFailed"
)

// Metrics writes log lines in CloudWatch's embedded metric format, which takes
// no call, endpoint or permission. Without a Stack it writes nothing.
type Metrics struct {
	Out   io.Writer
	Stack string
}

func (m Metrics) put(name, unit string, value float64) {
	if m.Stack == "" {
		return
	}
	type object = map[string]any
	_ = json.NewEncoder(m.Out).Encode(object{MetricDimension: m.Stack, name: value, "_aws": object{
		"Timestamp": time.Now().UnixMilli(),
		"CloudWatchMetrics": []object{{
			"Namespace": MetricNamespace, "Dimensions": [][]string{{MetricDimension}}, "Metrics": []object{{"Name": name, "Unit": unit}},
		}},
	}})
}

func (m Metrics) count(name string) { m.put(name, "Count", 1) }

// countedEvents counts what it has published. Like an event, a count may come twice.
type countedEvents struct {
	outbox.Events
	metrics Metrics
}

func (c countedEvents) Publish(ctx context.Context, event outbox.Event) error {
	if err := c.Events.Publish(ctx, event); err != nil {
		return err
	}
	switch status := job.Status(event.Detail["status"]); {
	case strings.HasSuffix(event.Detail["eventStatus"], "_MISS"):
		c.metrics.count(MetricMissedSLAs)
	case event.Type != "Workflow Status Change":
	case status == job.Succeeded:
		c.metrics.count(MetricSucceeded)
	case status == job.Failed || status == job.Killed:
		c.metrics.count(MetricFailed)
	}
	return nil
}
