package coordinator_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
)

func TestARerunLeavesASuspendedJobSuspendedWithItsBacklog(t *testing.T) {
	scenario(t, func(w *world) {
		for _, hour := range []string{"20", "21", "22"} {
			w.write("in/"+hour+"/_SUCCESS", "")
		}
		w.holding.Store(true)
		id := w.submit(-4, 9, controls("timeout", -1)+needsInput)
		w.release(id, 1)
		w.expect(id, "RUNNING: SUCCEEDED RUNNING READY WAITING WAITING")
		w.do(w.Command(w.ctx, id, job.Command{Verb: job.Suspend, User: user}, nil))
		w.write("in/23/_SUCCESS", "")
		time.Sleep(2 * time.Hour)
		w.do(w.rerun(id, coordinator.Rerun{Scope: numbered("1")}))
		w.expect(id, "SUSPENDED: RUNNING SUSPENDED READY WAITING WAITING")
		w.release(id, 1)
		w.after(time.Minute, id, "SUSPENDED: SUCCEEDED SUSPENDED READY WAITING WAITING")

		// A later suspension is for the rerun too.
		w.do(w.rerun(id, coordinator.Rerun{Scope: numbered("1")}))
		w.do(w.Command(w.ctx, id, job.Command{Verb: job.Suspend, User: user}, nil))
		w.expect(id, "SUSPENDED: SUSPENDED SUSPENDED READY WAITING WAITING")
		w.do(w.Command(w.ctx, id, job.Command{Verb: job.Resume, User: user}, nil))
		w.expect(id, "RUNNING: RUNNING RUNNING READY READY WAITING WAITING WAITING")
	})
}

func TestARerunFromTheFailedNodesLeavesASucceededRunAlone(t *testing.T) {
	scenario(t, func(w *world) {
		w.write("bad/23", "")
		id := w.submit(-2, 0, "")
		w.expect(id, "DONEWITHERROR: SUCCEEDED KILLED")
		before := w.action(id, 1)
		time.Sleep(time.Hour)
		for scope, want := range map[string]int{"1": 0, "1-2": 1} {
			if rerun := must(w.Rerun(w.ctx, id, user, coordinator.Rerun{Scope: numbered(scope), Failed: true})); len(rerun) != want {
				w.t.Errorf("%s reran %d actions, want %d", scope, len(rerun), want)
			}
			w.after(moment, id, "DONEWITHERROR: SUCCEEDED KILLED")
		}
		after := w.action(id, 1)
		if !after.Modified.Equal(before.Modified) || w.workflowOf(id, 1).Run != 0 || w.workflowOf(id, 2).Run != 1 {
			w.t.Errorf("the action was %+v, and is %+v", before.Action, after.Action)
		}
		w.expectLogged(id, "action 1 is SUCCEEDED")
	})
}

func TestARerunLeavesRunsThatStillWaitAlone(t *testing.T) {
	scenario(t, func(w *world) {
		w.write("in/22/_SUCCESS", "")
		id := w.submit(-2, 0, needsInput)
		w.expect(id, "RUNNING: SUCCEEDED WAITING")
		w.refused("E1018", w.rerun(id, coordinator.Rerun{Scope: numbered("2")}))
		w.do(w.rerun(id, coordinator.Rerun{Scope: numbered("1-2")}))
		w.expect(id, "RUNNING: SUCCEEDED WAITING")
		if len(w.action(id, 1).Runs) != 2 || !w.action(id, 2).RerunAt.IsZero() {
			w.t.Error("only the first should have been rerun")
		}
		w.expectLogged(id, "action 2 is WAITING")
	})
}

func TestAKilledJobWhoseLaterTimesNeverRanStaysKilledAfterARerun(t *testing.T) {
	scenario(t, func(w *world) {
		id := w.submit(-1, 3, "")
		w.expect(id, "RUNNING: SUCCEEDED SUCCEEDED")
		w.do(w.Command(w.ctx, id, job.Command{Verb: job.Kill, User: user}, nil))
		w.holding.Store(true)
		w.do(w.rerun(id, coordinator.Rerun{Scope: numbered("1")}))
		w.expect(id, "RUNNING: RUNNING SUCCEEDED")
		w.release(id, 1)
		w.after(4*time.Hour, id, "KILLED: SUCCEEDED SUCCEEDED")

		// It succeeds once those times have run too.
		w.holding.Store(false)
		w.do(w.change(id, "status=RUNNING"))
		w.after(moment, id, "SUCCEEDED: SUCCEEDED SUCCEEDED SUCCEEDED SUCCEEDED")
	})
}

func TestAKilledJobSucceedsOnceRerunsHaveRunAllItsTimes(t *testing.T) {
	scenario(t, func(w *world) {
		w.holding.Store(true)
		id := w.submit(-2, 0, "")
		w.expect(id, "RUNNING: RUNNING READY")
		w.do(w.Command(w.ctx, id, job.Command{Verb: job.Kill, User: user}, nil))
		w.holding.Store(false)
		w.do(w.rerun(id, coordinator.Rerun{Scope: numbered("1-2")}))
		w.after(time.Minute, id, "SUCCEEDED: SUCCEEDED SUCCEEDED")
	})
}

func (w *world) expectLogged(id string, parts ...string) {
	w.t.Helper()
	log := fmt.Sprint(must(w.Log(w.ctx, id, coordinator.Scope{})))
	for _, part := range parts {
		if !strings.Contains(log, part) {
			w.t.Errorf("%q is not in the log: %s", part, log)
		}
	}
}
