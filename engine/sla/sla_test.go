package sla_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/outbox"
	"github.com/howdah/howdah/engine/sla"
	"github.com/howdah/howdah/engine/workflow"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	et "github.com/howdah/howdah/localstack/testbed/enginetest"
)

// info asks for a start within 10 minutes, an end within 60, and at most 30 between.
func info(nominal string) string {
	return `<sla:info xmlns:sla="uri:oozie:sla:0.2"><sla:nominal-time>` + nominal + `</sla:nominal-time><sla:should-start>${10 * MINUTES}</sla:should-start>
	<sla:should-end>${1 * HOURS}</sla:should-end><sla:max-duration>30</sla:max-duration></sla:info>`
}

func watched(nodes ...string) string {
	return strings.Replace(wt.App(nodes...), "</workflow-app>", info("2000-01-01T00:00Z")+"</workflow-app>", 1)
}

// events lists the SLA events of a subject, each with the minute at which it was raised.
func events(w *et.World, id string) string {
	var raised []string
	for _, event := range w.Published("SLA Event") {
		if event.Detail.Subject() == id {
			raised = append(raised, fmt.Sprintf("%s %s", event.Detail.(outbox.SLAVerdict).Verdict, event.Time.UTC().Format("15:04")))
		}
	}
	return strings.Join(raised, ", ")
}

func expectEvents(w *et.World, id, want string) {
	w.T.Helper()
	if got := events(w, id); got != want {
		w.T.Errorf("%s\ngot  %s\nwant %s", id, got, want)
	}
}

func TestEachTermIsJudgedOnceAndAsSoonAsItCanBe(t *testing.T) {
	for _, c := range []struct {
		startAfter   time.Duration
		script, want string
	}{
		{0, "ok 20m", "START_MET 00:00, DURATION_MET 00:20, END_MET 00:20"},
		{15 * time.Minute, "ok 40m", "START_MISS 00:10, DURATION_MISS 00:45, END_MET 00:55"},
		{0, "fail 5m", "START_MET 00:00, DURATION_MET 00:05, END_MISS 00:05"},
		{2 * time.Hour, "ok 1m", "START_MISS 00:10, END_MISS 01:00, DURATION_MET 02:01"},
	} {
		t.Run(c.want, func(t *testing.T) {
			et.Run(t, func(w *et.World) {
				id, err := w.Workflows.Submit(w.Ctx, workflow.Submission{User: et.User, Conf: w.Conf(job.Workflow, watched(wt.Action("a", et.Do(c.script), "end", "fail")))})
				w.Must(err)
				w.Pass(c.startAfter)
				w.Must(w.Workflows.Command(w.Ctx, id, job.Command{Verb: job.Start, User: et.User}, nil))
				w.Pass(2 * time.Minute)
				w.Restart()
				w.Pass(3 * time.Hour)
				expectEvents(w, id, c.want)
				w.ExpectNothingDue()
			})
		})
	}
}

func TestAnActionThatIsNotReachedMissesOnlyIfItsJobFails(t *testing.T) {
	for script, want := range map[string]string{"ok 1m": "", "fail 1m": "END_MISS 00:01"} {
		t.Run(script, func(t *testing.T) {
			et.Run(t, func(w *et.World) {
				id := w.Start(wt.App(wt.Action("a", et.Do(script), "d", "fail"),
					`<decision name="d"><switch><case to="b">false</case><default to="end"/></switch></decision>`,
					strings.Replace(wt.Action("b", et.Do("ok"), "end", "fail"), "</action>", info("2000-01-01T00:00Z")+"</action>", 1)))
				w.Pass(2 * time.Hour)
				expectEvents(w, id+"@b", want)
				w.ExpectNothingDue()
			})
		})
	}
}

func TestARerunIsJudgedAfresh(t *testing.T) {
	et.Run(t, func(w *et.World) {
		id := w.Start(watched(wt.Action("a", et.Do("fail 1m, ok 1m"), "end", "fail")))
		w.Pass(5 * time.Minute)
		w.Must(w.Workflows.Rerun(w.Ctx, id, et.User, nil))
		w.Pass(5 * time.Minute)
		expectEvents(w, id, "START_MET 00:00, DURATION_MET 00:01, END_MISS 00:01, START_MET 00:05, DURATION_MET 00:06, END_MET 00:06")
	})
}

func TestACoordinatorsSLAsCanBeMutedChangedAndFound(t *testing.T) {
	et.Run(t, func(w *et.World) {
		app := w.Write("wf/workflow.xml", wt.App(wt.Action("a", et.Do("ok 40m"), "end", "fail")))
		id := w.Submit(job.Bundle, et.Bundle("", w.Write("c/coordinator.xml", et.Hourly(app, 4, info("${coord:nominalTime()}")))))
		b, err := w.Bundles.Job(w.Ctx, id)
		w.Must(err)
		c := b.Members[0].ID
		w.Must(w.Give(id, engine.Command{Verb: job.DisableSLAs, Actions: coordinator.Scope{Numbers: "2"}}))
		terms, err := sla.ParseTerms("sla-max-duration=${1 * HOURS};sla-should-end=35")
		w.Must(err)
		w.Must(w.Give(c, engine.Command{Verb: job.ChangeSLAs, Actions: coordinator.Scope{Numbers: "4-9", Dates: "2000-01-01T00:00Z"}, Terms: terms}))
		w.Refused(w.Give(c, engine.Command{Verb: job.ChangeSLAs, Terms: map[string]string{"should-end": "soon"}}), "E1027")
		w.Pass(5 * time.Hour)
		expectEvents(w, c+"@1", "START_MET 00:00, END_MISS 00:35, DURATION_MET 00:40")
		expectEvents(w, c+"@2", "")
		expectEvents(w, c+"@3", "START_MET 02:00, DURATION_MISS 02:30, END_MET 02:40")

		for filter, want := range map[string]string{
			"parent_id=" + c:                        "1234",
			"id=" + c + "@3":                        "3",
			"bundle=all;event_status=DURATION_MISS": "23",
			"app_name=c0;sla_status=MISS":           "14",
			"app_name=c%;nominal_after=2000-01-01T01:00Z;job_status=SUCC%":   "234",
			"nominal_end=2000-01-01T02:00Z;expected_duration_max=1800000":    "23",
			"actualend_before=2000-01-01T00:41Z;app_type=COORDINATOR_ACTION": "1",
			"bundle=other": "",
		} {
			entries, err := w.FindSLAs(w.Ctx, filter, 10)
			w.Must(err)
			got := ""
			for entry := range slices.Values(entries) {
				got += strings.TrimPrefix(entry.ID, c+"@")
			}
			if got != want {
				w.T.Errorf("%s found the actions %q, want %q", filter, got, want)
			}
		}
		_, err = w.FindSLAs(w.Ctx, "colour=red", 10)
		w.Refused(err, "E0303")
	})
}

func TestAnEarlyCommandStillAppliesAfterManyOthers(t *testing.T) {
	et.Run(t, func(w *et.World) {
		app := w.Write("wf/workflow.xml", wt.App(wt.Action("a", et.Do("ok 20m"), "end", "fail")))
		id := w.Submit(job.Coordinator, et.Hourly(app, 3, info("${coord:nominalTime()}")))
		for number := range 120 {
			w.Must(w.Give(id, engine.Command{Verb: job.DisableSLAs, Actions: coordinator.Scope{Numbers: fmt.Sprint(3 + number)}}))
		}
		w.Pass(4 * time.Hour)
		expectEvents(w, id+"@2", "START_MET 01:00, DURATION_MET 01:20, END_MET 01:20")
		expectEvents(w, id+"@3", "")
	})
}
