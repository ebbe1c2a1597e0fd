package functions

import (
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/howdah/howdah/engine/outbox"
)

type noBus struct{}

func (noBus) Publish(context.Context, ...outbox.Event) error { return nil }

func TestErrorsOutcomesAndMissesAreEmbeddedMetrics(t *testing.T) {
	var out strings.Builder
	metrics := Metrics{&out, "Prod"}
	log := slog.New(logHandler{slog.NewJSONHandler(new(strings.Builder), nil), metrics}).With("job", "j")
	log.Warn("no fault")
	log.Error("a fault")
	changed := func(kind outbox.EventType, status string) outbox.Event {
		return outbox.Event{Type: kind, Detail: outbox.JobChange{Status: status}}
	}
	judged := func(verdict string) outbox.Event {
		return outbox.Event{Type: outbox.SLAJudged, Detail: outbox.SLAVerdict{Verdict: verdict}}
	}
	err := countedEvents{noBus{}, metrics}.Publish(t.Context(),
		changed(outbox.WorkflowChanged, "RUNNING"), changed(outbox.WorkflowChanged, "SUCCEEDED"), changed(outbox.WorkflowChanged, "KILLED"),
		changed(outbox.CoordinatorChanged, "FAILED"), judged("END_MET"), judged("END_MISS"),
	)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for line := range strings.Lines(out.String()) {
		var values map[string]any
		var parsed struct {
			AWS struct {
				Timestamp         int64
				CloudWatchMetrics []struct {
					Namespace  string
					Dimensions [][]string
					Metrics    []struct{ Name string }
				}
			} `json:"_aws"`
		}
		if json.Unmarshal([]byte(line), &values) != nil || json.Unmarshal([]byte(line), &parsed) != nil {
			t.Fatalf("not JSON: %s", line)
		}
		directive := parsed.AWS.CloudWatchMetrics[0]
		name := directive.Metrics[0].Name
		if got = append(got, name); values[name] != 1.0 || values[directive.Dimensions[0][0]] != "Prod" || directive.Namespace != "Howdah" || parsed.AWS.Timestamp < 1e12 {
			t.Errorf("CloudWatch would not count %s", line)
		}
	}
	if want := []string{MetricErrors, MetricSucceeded, MetricFailed, MetricMissedSLAs}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
