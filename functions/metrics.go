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

func (c countedEvents) Publish(ctx context.Context, events ...outbox.Event) error {
	if err := c.Events.Publish(ctx, events...); err != nil {
		return err
	}
	for _, event := range events {
		if metric := metricOf(event); metric != "" {
			c.metrics.count(metric)
		}
	}
	return nil
}

// metricOf is empty for an event that no metric counts.
func metricOf(event outbox.Event) string {
	if judged, ok := event.Detail.(outbox.SLAVerdict); ok && strings.HasSuffix(judged.Verdict, "_MISS") {
		return MetricMissedSLAs
	}
	if change, ok := event.Detail.(outbox.JobChange); ok && event.Type == outbox.WorkflowChanged {
		switch job.Status(change.Status) {
		case job.Succeeded:
			return MetricSucceeded
		case job.Failed, job.Killed:
			return MetricFailed
		}
	}
	return ""
}
