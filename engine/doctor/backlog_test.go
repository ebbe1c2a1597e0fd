package doctor_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/doctor"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	et "github.com/howdah/howdah/localstack/testbed/enginetest"
)

// lostWakeups drops the wake-ups of one type of record, once that is set.
type lostWakeups struct {
	job.Wakeups
	of atomic.Value
}

func (l *lostWakeups) Wake(ctx context.Context, key store.Key, at time.Time) error {
	if l.of.Load() == key.Type() {
		return nil
	}
	return l.Wakeups.Wake(ctx, key, at)
}

// waitingFor is a coordinator whose one run waits for ever for some instances.
func waitingFor(w *et.World, instances int) string {
	inputs := fmt.Sprintf(`<controls><timeout>-1</timeout></controls>
	<datasets><dataset name="d" frequency="60" initial-instance="1999-01-01T00:00Z" timezone="UTC">
	<uri-template>${root}/in/${DAY}${HOUR}</uri-template></dataset></datasets><input-events><data-in name="i" dataset="d">
	<start-instance>${coord:current(%d)}</start-instance><end-instance>${coord:current(0)}</end-instance></data-in></input-events>`, 1-instances)
	if instances > 1 {
		// Any one of them will do, so the run looks for all of them itself.
		inputs += `<input-logic><or><data-in dataset="i" min="1"/></or></input-logic>`
	}
	return strings.Replace(et.Hourly(w.Write("wf/workflow.xml", wt.App(wt.Action("a", et.Do("ok"), "end", "fail"))), 1, ""), "<action>", inputs+"<action>", 1)
}

func backlog(w *et.World) doctor.Backlog {
	b, err := doctor.MeasureBacklog(w.Ctx, w.Platform)
	w.Must(err)
	return b
}

func TestWaitingForInputIsNotLateButBeingStuckIs(t *testing.T) {
	for _, poll := range []time.Duration{10 * time.Second, job.SweepInterval} {
		for stuck, instances := range map[string]int{"poller": 1, "action": 6} {
			t.Run(fmt.Sprint(stuck, " every ", poll), func(t *testing.T) {
				wakeups := new(lostWakeups)
				et.Run(t, func(w *et.World) {
					w.Submit(job.Coordinator, waitingFor(w, instances))
					for range 60 {
						w.Pass(45 * time.Second)
						if b := backlog(w); b != (doctor.Backlog{}) {
							w.T.Fatalf("at %s: %+v", w.Now(), b)
						}
					}
					wakeups.of.Store(stuck)
					w.Pass(15 * time.Minute)
					if b := backlog(w); b.Lag < doctor.MaxLag || store.ParseKey(b.Oldest).Type() != stuck {
						w.T.Errorf("a stuck %s gives %+v", stuck, b)
					}
				}, func(ports *engine.Ports) {
					wakeups.Wakeups = ports.Wakeups
					ports.Wakeups, ports.InputPoll = wakeups, poll
				})
			})
		}
	}
}

func TestABackfillIsOnlyLateFromItsSubmission(t *testing.T) {
	wakeups := new(lostWakeups)
	wakeups.of.Store("coordinator")
	et.Run(t, func(w *et.World) {
		w.Pass(10 * time.Hour)
		w.Submit(job.Coordinator, waitingFor(w, 1))
		w.Pass(4 * time.Minute)
		if b := backlog(w); b.Lag.Round(time.Minute) != 4*time.Minute {
			w.T.Errorf("got %+v, want a lag of 4 minutes", b)
		}
	}, func(ports *engine.Ports) {
		wakeups.Wakeups = ports.Wakeups
		ports.Wakeups = wakeups
	})
}
