package sla_test

import (
	"strings"
	"testing"
	"time"

	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/outbox"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	et "github.com/howdah/howdah/localstack/testbed/enginetest"
)

// failingRun submits a coordinator with one run. It has an SLA, and so have its
// workflow, that one's action, and its sub-workflow. All four miss their end.
func failingRun(w *et.World, slaNominalTime string, properties ...string) string {
	child := w.Write("child/workflow.xml", watched(wt.Action("b", et.Do("fail"), "end", "fail")))
	call := wt.Action("a", "<sub-workflow><app-path>"+child+"</app-path></sub-workflow>", "end", "fail")
	app := w.Write("wf/workflow.xml", watched(strings.Replace(call, "</action>", info("2000-01-01T00:00Z")+"</action>", 1)))
	id := w.Submit(job.Coordinator, et.Hourly(app, 1, info(slaNominalTime)), properties...)
	w.Pass(time.Minute)
	return id
}

func expectMissedEnds(w *et.World, want int) {
	w.T.Helper()
	got := 0
	for _, event := range w.Published(outbox.SLAJudged) {
		if event.Detail.(outbox.SLAVerdict).Verdict == "END_MISS" {
			got++
		}
	}
	if got != want {
		w.T.Errorf("%d alerts of a missed end, want %d", got, want)
	}
}

func TestABackfillAndAllThatItStartsRaiseNoAlerts(t *testing.T) {
	for name, c := range map[string]struct {
		late       time.Duration
		nominal    string
		olderThan  string
		wantAlerts int
	}{
		"an old run whose SLA counts from now":    {50 * time.Hour, "${coord:actualTime()}", "", 0},
		"a recent run whose SLA counts from long": {47 * time.Hour, "1999-01-01T00:00Z", "", 4},
		"a shorter limit":                         {3 * time.Hour, "${coord:nominalTime()}", "2", 0},
		"no limit":                                {50 * time.Hour, "${coord:nominalTime()}", "0", 4},
	} {
		t.Run(name, func(t *testing.T) {
			et.Run(t, func(w *et.World) {
				w.Pass(c.late)
				id := failingRun(w, c.nominal, "oozie.sla.disable.alerts.older.than", c.olderThan)
				expectMissedEnds(w, c.wantAlerts)
				missed, err := w.FindSLAs(w.Ctx, "sla_status=MISS", 10)
				w.Must(err)
				if len(missed) != 4 {
					w.T.Errorf("%d SLAs under %s are judged as missed, want 4", len(missed), id)
				}
			})
		})
	}
}

func TestALateRerunOfARunRaisesNoAlerts(t *testing.T) {
	et.Run(t, func(w *et.World) {
		id := failingRun(w, "${coord:actualTime()}")
		expectMissedEnds(w, 4)
		w.Pass(50 * time.Hour)
		_, err := w.Coordinators.Rerun(w.Ctx, id, et.User, coordinator.Rerun{Scope: coordinator.Scope{Numbers: "1"}})
		w.Must(err)
		w.Pass(time.Minute)
		if n := w.Count(job.Workflow); n != 4 {
			w.T.Errorf("there are %d workflows after the rerun, want 4", n)
		}
		expectMissedEnds(w, 4)
	})
}
