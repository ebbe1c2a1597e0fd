package bundle_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/howdah/howdah/engine/bundle"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	et "github.com/howdah/howdah/localstack/testbed/enginetest"
)

// hourly writes a coordinator of so many runs of one scripted action, and returns its URI.
func hourly(w *et.World, node, script string, hours int) string {
	workflow := w.Write(node+"/workflow.xml", wt.App(wt.Action(node, et.Do(script), "end", "fail")))
	return w.Write(node+"/coordinator.xml", et.Hourly(workflow, hours, ""))
}

func expect(w *et.World, id string, status job.Status, members ...job.Status) {
	w.T.Helper()
	w.Expect(id, status)
	j, err := w.Bundles.Job(w.Ctx, id)
	w.Must(err)
	coordinators, err := w.Bundles.Coordinators(w.Ctx, j)
	w.Must(err)
	var got []job.Status
	for _, c := range coordinators {
		got = append(got, c.Status)
	}
	if !slices.Equal(got, members) {
		w.T.Errorf("the coordinators are %v, want %v", got, members)
	}
}

func TestABundleKicksOffOnTimeUnlessSuspended(t *testing.T) {
	et.Run(t, func(w *et.World) {
		definition := et.Bundle(`<controls><kick-off-time>${at}</kick-off-time></controls>`, hourly(w, "a", "ok", 1))
		id, held := w.Submit(job.Bundle, definition, "at", "2000-01-01T09:00Z"), w.Submit(job.Bundle, definition, "at", "2000-01-01T09:00Z")
		w.Must(w.Bundles.Command(w.Ctx, held, job.Command{Verb: job.Suspend, User: et.User}))
		w.Pass(9*time.Hour - 5*time.Second)
		expect(w, id, job.Prep)
		w.Pass(2 * time.Second)
		expect(w, id, job.Succeeded, job.Succeeded)
		expect(w, held, coordinator.PrepSuspended)
		w.Must(w.Bundles.Command(w.Ctx, held, job.Command{Verb: job.Resume, User: et.User}))
		w.Pass(0)
		expect(w, held, job.Succeeded, job.Succeeded)
	})
}

func TestCommandsReachEveryCoordinator(t *testing.T) {
	et.Run(t, func(w *et.World) {
		id := w.Submit(job.Bundle, et.Bundle("", slices.Repeat([]string{hourly(w, "a", "ok 10m", 48)}, 30)...))
		all := func(status job.Status) {
			w.T.Helper()
			w.Pass(0)
			expect(w, id, status, slices.Repeat([]job.Status{status}, 30)...)
		}
		all(job.Running)
		w.Must(w.Bundles.Command(w.Ctx, id, job.Command{Verb: job.Suspend, User: et.User}))
		all(job.Suspended)
		w.Must(w.Bundles.Command(w.Ctx, id, job.Command{Verb: job.Resume, User: et.User}))
		all(job.Running)
		w.Refused(w.Bundles.Change(w.Ctx, id, et.User, "concurrency=2"), "E1317")
		w.Must(w.Bundles.Change(w.Ctx, id, et.User, "pausetime=2000-01-01T02:00Z"))
		w.Pass(3 * time.Hour)
		all(coordinator.Paused)
		w.Must(w.Bundles.Change(w.Ctx, id, et.User, "pausetime="))
		all(job.Running)
		w.Must(w.Bundles.Command(w.Ctx, id, job.Command{Verb: job.Kill, User: et.User}))
		all(job.Killed)
		w.Pass(time.Minute)
		if n := w.Scripts.Unreleased(); n != 0 || w.Count(job.Coordinator) != 30 {
			w.T.Errorf("%d attempts outlive the bundle, which made %d coordinators", n, w.Count(job.Coordinator))
		}
		w.ExpectNothingDue()
	})
}

func TestARefusedCoordinatorFailsTheBundleBeforeAnythingRuns(t *testing.T) {
	et.Run(t, func(w *et.World) {
		id := w.Submit(job.Bundle, et.Bundle("", hourly(w, "a", "ok", 2), "${root}/missing"))
		expect(w, id, job.Failed, job.Killed)
		j, err := w.Bundles.Job(w.Ctx, id)
		w.Must(err)
		if !slices.ContainsFunc(j.Log, func(line job.Line) bool { return strings.Contains(line.Text, "c1 was refused") }) || w.Scripts.Starts("a") > 0 {
			w.T.Errorf("%d starts, and the log is %v", w.Scripts.Starts("a"), j.Log)
		}
	})
}

func TestABundleWithNothingEnabledFails(t *testing.T) {
	et.Run(t, func(w *et.World) {
		definition := strings.Replace(et.Bundle("", hourly(w, "a", "ok", 1)), `name="c0"`, `name="c0" enabled="${bundle:conf('a.on')}"`, 1)
		expect(w, w.Submit(job.Bundle, definition, "a.on", "false"), job.Failed)
		expect(w, w.Submit(job.Bundle, definition, "a.on", "true"), job.Succeeded, job.Succeeded)
	})
}

func TestARerunOrALaterEndRevivesABundle(t *testing.T) {
	et.Run(t, func(w *et.World) {
		id := w.Submit(job.Bundle, et.Bundle("", hourly(w, "a", "ok", 1), hourly(w, "b", "ok, fail, ok 1m", 2)))
		w.Pass(2 * time.Hour)
		expect(w, id, coordinator.DoneWithError, job.Succeeded, coordinator.DoneWithError)
		w.Refused(w.Bundles.Rerun(w.Ctx, id, et.User, bundle.Rerun{Coordinators: "c9"}), "E1311")
		w.Must(w.Bundles.Rerun(w.Ctx, id, et.User, bundle.Rerun{Dates: "2000-01-01T01:00Z"}))
		w.Pass(0)
		expect(w, id, job.Running, job.Succeeded, job.Running)
		w.Pass(time.Minute)
		expect(w, id, job.Succeeded, job.Succeeded, job.Succeeded)
		w.Must(w.Bundles.Change(w.Ctx, id, et.User, "endtime=2000-01-01T05:00Z"))
		w.Pass(4 * time.Hour)
		expect(w, id, job.Succeeded, job.Succeeded, job.Succeeded)
		if a := w.Scripts.Starts("a"); a != 5 {
			w.T.Errorf("a ran %d times, want 5", a)
		}
	})
}

func TestMistakesAreRefusedWithTheirPlace(t *testing.T) {
	et.Run(t, func(w *et.World) {
		definition := strings.ReplaceAll(et.Bundle("<controls>\n<kick-off-time>tomorrow</kick-off-time></controls>\n", "${nothing}", "x"), "c1", "c0")
		_, err := w.Bundles.Submit(w.Ctx, bundle.Submission{User: et.User, Conf: w.Conf(job.Bundle, definition)})
		w.Refused(err, "E1310")
		for _, part := range []string{"bundle.xml:2:1", "tomorrow", "bundle.xml:3:1", "nothing", "E1304"} {
			if err == nil || !strings.Contains(err.Error(), part) {
				w.T.Errorf("%v does not mention %s", err, part)
			}
		}
	})
}

func TestABundleThatCannotStartIsRefusedIfAskedTo(t *testing.T) {
	et.Run(t, func(w *et.World) {
		missing := et.Bundle("", "${root}/missing")
		for definition, code := range map[string]string{missing: "E1001", strings.Replace(missing, `"c0"`, `"c0" enabled="false"`, 1): "E1318"} {
			_, err := w.Bundles.Submit(w.Ctx, bundle.Submission{User: et.User, Conf: w.Conf(job.Bundle, definition), Start: true})
			w.Refused(err, code)
		}
	})
}

func TestIgnoringEveryActionOfAKilledCoordinatorLeavesItsBundleKilled(t *testing.T) {
	et.Run(t, func(w *et.World) {
		id := w.Submit(job.Bundle, et.Bundle("", hourly(w, "a", "fail", 1)))
		j, err := w.Bundles.Job(w.Ctx, id)
		w.Must(err)
		_, err = w.Coordinators.IgnoreActions(w.Ctx, j.Members[0].ID, et.User, coordinator.Scope{Numbers: "1"})
		w.Must(err)
		w.Pass(0)
		expect(w, id, job.Killed, job.Killed)
	})
}
