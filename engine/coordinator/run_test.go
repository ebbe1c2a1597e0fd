package coordinator_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/outbox"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// moment is far less than any interval of the engine's, but lets a conflict be retried.
const moment = 50 * time.Millisecond

func TestRunsAtEachNominalTime(t *testing.T) {
	for name, adjust := range map[string]func(*engine.Ports){"embedded": func(*engine.Ports) {}, "billed": billed} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(w *world) {
				id := w.submit(1, 3, "")
				w.after(time.Hour-time.Millisecond, id, "PREP:")
				w.after(time.Millisecond, id, "RUNNING: SUCCEEDED")
				w.restart()
				w.after(time.Hour, id, "SUCCEEDED: SUCCEEDED SUCCEEDED")
				if wf := w.workflowOf(id, 2); !wf.Started.Equal(w.hour(2)) || wf.Parent != id+"@2" || wf.Conf["bad"] != w.uri("bad/02") {
					w.t.Errorf("the workflow began at %v, for %s, with %v", wf.Started, wf.Parent, wf.Conf)
				}
				if dueKeys := w.dueKeys(); dueKeys != nil {
					w.t.Errorf("still due: %v", dueKeys)
				}
			}, adjust)
		})
	}
}

func TestBackfillNeverWaitsAndItsRecordStaysSmall(t *testing.T) {
	scenario(t, func(w *world) {
		id := w.submit(-600, 24, "")
		time.Sleep(moment)
		synctest.Wait()
		if j := w.job(id); j.Counts[coordinator.Succeeded] != 601 {
			w.t.Fatalf("the backfill got as far as %v", j.Counts)
		}
		if size := len(must(w.rt.Records.Table.Get(w.ctx, job.Coordinator.Key(id)))[0].Data); size > 2000 {
			w.t.Errorf("the job's record has %d bytes", size)
		}
		before := w.reads.Load()
		time.Sleep(time.Hour)
		synctest.Wait()
		if reads := w.reads.Load() - before; w.job(id).Counts[coordinator.Succeeded] != 602 || reads > 40 {
			w.t.Errorf("one more run took %d reads", reads)
		}
	})
}

func TestConcurrencyAndOrder(t *testing.T) {
	scenario(t, func(w *world) {
		w.holding.Store(true)
		fifo := w.submit(-4, 0, controls("concurrency", 2))
		w.expect(fifo, "RUNNING: RUNNING RUNNING READY READY")
		w.release(fifo, 2)
		w.expect(fifo, "RUNNING: RUNNING SUCCEEDED RUNNING READY")
		w.do(w.Change(w.ctx, fifo, user, must(coordinator.ParseChange("concurrency=-1"))))
		w.expect(fifo, "RUNNING: RUNNING SUCCEEDED RUNNING RUNNING")

		lifo := w.submit(-40, 0, controls("execution", "LIFO"))
		w.expect(lifo, "RUNNING:"+strings.Repeat(" READY", 39)+" RUNNING")
		w.release(lifo, 40)
		w.expect(lifo, "RUNNING:"+strings.Repeat(" READY", 38)+" RUNNING SUCCEEDED")
	})
}

func TestSkipping(t *testing.T) {
	scenario(t, func(w *world) {
		w.holding.Store(true)
		last, none := w.submit(-2, 5, controls("execution", "LAST_ONLY")), w.submit(-1, 5, controls("execution", "NONE")+needsInput)
		w.expect(last, "RUNNING: SKIPPED SKIPPED RUNNING")
		w.expect(none, "RUNNING: SKIPPED WAITING")
		w.after(time.Minute, none, "RUNNING: SKIPPED SKIPPED")
		w.after(time.Hour, last, "RUNNING: SKIPPED SKIPPED RUNNING READY")
		w.after(time.Hour, last, "RUNNING: SKIPPED SKIPPED RUNNING SKIPPED READY")
		must(w.Rerun(w.ctx, last, user, coordinator.Rerun{Scope: numbered("1")}))
		w.expect(last, "RUNNING: READY SKIPPED RUNNING SKIPPED READY")
	}, billed)
}

func TestThrottleAndTimeout(t *testing.T) {
	scenario(t, func(w *world) {
		id := w.submit(-4, 0, controls("timeout", 5, "throttle", 2)+needsInput)
		w.expect(id, "RUNNING: WAITING WAITING")
		if got := must(w.Missing(w.ctx, id, numbered("2")))[0].Missing.BlockedOn(); got != w.uri("in/21/_SUCCESS") {
			w.t.Errorf("blocked on %s", got)
		}
		time.Sleep(time.Minute)
		w.write("in/21/_SUCCESS", "")
		w.after(600*time.Millisecond, id, "RUNNING: WAITING SUCCEEDED WAITING")
		w.after(time.Until(w.midnight.Add(6*time.Minute-time.Second)), id, "RUNNING: WAITING SUCCEEDED WAITING")
		w.after(time.Second, id, "RUNNING: TIMEDOUT SUCCEEDED WAITING WAITING")
		w.after(30*time.Minute, id, "DONEWITHERROR: TIMEDOUT SUCCEEDED TIMEDOUT TIMEDOUT")
		if dueKeys := w.dueKeys(); dueKeys != nil {
			w.t.Errorf("still due: %v", dueKeys)
		}
	})
}

func TestPollingSharesChecksKeepsItsBudgetAndWritesNothing(t *testing.T) {
	scenario(t, func(w *world) {
		cost := func() (stats, commits int64) {
			time.Sleep(time.Second + moment)
			stats, commits = w.stats.Load(), w.commits.Load()
			time.Sleep(2 * time.Minute)
			return (w.stats.Load() - stats) / 120, w.commits.Load() - commits
		}
		for range 20 {
			w.submit(-1, 0, needsInput)
		}
		if stats, commits := cost(); stats > 2 || commits > 0 {
			w.t.Errorf("20 actions on one path cost %d checks a second, and %d commits", stats, commits)
		}
		id := w.submit(-500, 0, controls("throttle", 500)+strings.Replace(needsInput, "in/", "in/${DAY}", 1))
		if stats, commits := cost(); stats > 400 || commits > 0 {
			w.t.Errorf("500 paths cost %d checks a second, and %d commits", stats, commits)
		}
		w.write("in/3122/_SUCCESS", "")
		time.Sleep(2 * time.Second)
		if status := w.action(id, 499).Status; status != coordinator.Succeeded {
			w.t.Errorf("the action beyond one round's budget is %s", status)
		}
	})
}

func TestNewPathsAndOutputsWakeWaitersAtOnce(t *testing.T) {
	scenario(t, func(w *world) {
		flags, folders := w.submit(-3, 0, needsInput), w.submit(-1, 0, strings.Replace(needsInput, `dataset="in"`, `dataset="dir"`, 1))
		time.Sleep(time.Second)
		for _, name := range []string{"in/21/_SUCCESS", "in/22/_SUCCESS", "in/23/_SUCCESS", "dir/23/a/part"} {
			w.write(name, "")
		}
		for _, name := range []string{"in/21/_SUCCESS", "in/22", "in/2", "dir/23/a/part"} {
			w.do(w.PathCreated(w.ctx, w.uri(name)))
		}
		w.after(moment, flags, "RUNNING: SUCCEEDED SUCCEEDED WAITING")
		w.expect(folders, "SUCCEEDED: SUCCEEDED")
		w.submit(-1, 0, strings.Replace(writesOutput, `dataset="out"`, `dataset="in"`, 1))
		w.after(moment, flags, "SUCCEEDED: SUCCEEDED SUCCEEDED SUCCEEDED")
	}, billed)
}

func TestLatestAndLogicLookForThemselves(t *testing.T) {
	scenario(t, func(w *world) {
		recent := strings.ReplaceAll(needsInput, "1999-01-01", "1999-12-31")
		latest := w.submit(0, 1, strings.Replace(recent, "current(0)", "latest(0)", 1))
		some := w.submit(0, 1, strings.Replace(recent, "current(0)", "currentRange(-9, 0)", 1)+`<input-logic><data-in dataset="i" min="1" wait="2"/></input-logic>`)
		time.Sleep(10 * time.Second)
		w.write("in/16/_SUCCESS", "")
		w.after(time.Second, latest, "SUCCEEDED: SUCCEEDED")
		w.after(time.Minute, some, "RUNNING: WAITING")
		w.after(50*time.Second, some, "SUCCEEDED: SUCCEEDED")
	})
}

func TestTroubleIsNamedAndPasses(t *testing.T) {
	scenario(t, func(w *world) {
		w.write("in/23/_SUCCESS", "")
		w.down.Store("/in/")
		id := w.submit(-1, 0, needsInput)
		named := func() {
			if a := w.action(id, 1); !strings.Contains(a.ErrorMessage, errDown.Error()) {
				w.t.Errorf("the %s action says %q", a.Status, a.ErrorMessage)
			}
		}
		w.after(time.Minute, id, "RUNNING: WAITING")
		named()
		w.down.Store("/wf")
		w.after(5*time.Minute, id, "RUNNING: READY")
		named()
		w.down.Store("")
		w.after(time.Minute, id, "SUCCEEDED: SUCCEEDED")
		if a := w.action(id, 1); a.ErrorCode != "" {
			w.t.Errorf("the error %s stayed", a.ErrorCode)
		}
	})
}

func TestASlowFilesystemOnlyDelays(t *testing.T) {
	scenario(t, func(w *world) {
		for hour := range 24 {
			w.write(fmt.Sprintf("in/%02d/_SUCCESS", hour), "")
		}
		id := w.submit(1, 2, strings.Replace(needsInput, "current(0)", "currentRange(-23, 0)", 1))
		w.delay.Store(int64(5 * time.Second))
		w.after(61*time.Minute+10*time.Second, id, "RUNNING: WAITING")
		if missing := len(w.action(id, 1).Missing[0].URIs); missing != 11 {
			w.t.Errorf("after the first minute %d inputs are missing", missing)
		}
		w.after(2*time.Minute, id, "SUCCEEDED: SUCCEEDED")
	})
}

func TestManyJobsDoNotFloodAFilesystem(t *testing.T) {
	scenario(t, func(w *world) {
		for range 100 {
			w.submit(1, 2, needsInput)
		}
		w.delay.Store(int64(time.Second))
		before := w.stats.Load()
		time.Sleep(time.Hour + moment)
		if checks := w.stats.Load() - before; checks != 64 {
			w.t.Errorf("%d checks began at once", checks)
		}
		time.Sleep(time.Minute)
	}, billed)
}

func TestMistakes(t *testing.T) {
	scenario(t, func(w *world) {
		w.refused("E1002", errOf(w.Submit(w.ctx, w.hourly(0, 1, "<datasets><include>none.xml</include></datasets>"))))
		w.refused("E1003", errOf(w.Submit(w.ctx, w.hourly(1, 0, ""))))
		w.expect(w.submit(-1, 0, strings.Replace(needsInput, "current(0)", "latest(1)", 1)), "FAILED:")
		w.expect(w.submit(-1, 0, strings.Replace(needsInput, "${root}/in", "ftp://host/in", 1)), "FAILED:")
		w.write("wf/workflow.xml", "<broken")
		id := w.submit(-2, 0, "")
		w.expect(id, "FAILED: FAILED FAILED")
		if a := w.action(id, 1); !strings.Contains(a.ErrorMessage, "workflow.xml:1") {
			w.t.Errorf("the action says %q", a.ErrorMessage)
		}
	})
}

// listener records what is sent to URLs, the event bus and watchers.
type listener struct {
	mu      sync.Mutex
	applied []string
}

func (l *listener) receive(text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.applied = append(l.applied, text)
}

func (l *listener) with(prefix string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	kept := slices.DeleteFunc(slices.Clone(l.applied), func(text string) bool { return !strings.HasPrefix(text, prefix) })
	return strings.ReplaceAll(strings.Join(kept, ""), prefix, "")
}

func (l *listener) RoundTrip(r *http.Request) (*http.Response, error) {
	l.receive("GET " + r.URL.Query().Get("s"))
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(""))}, nil
}

func (l *listener) Publish(_ context.Context, events ...outbox.Event) error {
	for _, event := range events {
		switch detail := event.Detail.(type) {
		case outbox.JobChange:
			l.receive(fmt.Sprint(event.Type, " ", detail.Status))
		case outbox.ActionChange:
			l.receive(fmt.Sprint(event.Type, " ", detail.Status))
		}
	}
	return nil
}

type slaRecord struct {
	store.Meta
	Owner string
}

func (r *slaRecord) Key() store.Key       { return store.Key{Partition: "slas", Sort: "test/" + r.Owner} }
func (r *slaRecord) Places() store.Places { return store.Places{} }

func TestOthersHearOfChanges(t *testing.T) {
	var l listener
	scenario(t, func(w *world) {
		synctest.Wait()
		w.rt.HTTP = func(string) *http.Client { return &http.Client{Transport: &l} }
		w.rt.Notify = func(ctx context.Context, key store.Key) error {
			if key.Type() != "test" {
				return w.rt.Wake(ctx, key)
			}
			if id, isSLA := strings.CutPrefix(key.Sort, "test/"); isSLA {
				l.receive(fmt.Sprint("sla ", must(w.Action(ctx, id)).Status))
			} else {
				l.receive(fmt.Sprint("bundle ", w.job(key.Partition).Status))
			}
			return nil
		}
		*w.Service = *coordinator.New(w.rt.Platform, w.rt.Workflows, coordinator.Options{
			Watch: func(_ context.Context, owner string, subjects ...job.Subject) (store.Record, error) {
				l.receive("watch " + xmldoc.Text(subjects[0].SLA, "nominal-time"))
				return &slaRecord{Owner: owner}, nil
			},
		})
		submission := w.hourly(0, 1, needsInput)
		w.edit("</workflow>", `</workflow><info xmlns="uri:oozie:sla:0.2"><nominal-time>${coord:nominalTime()}</nominal-time><should-end>9</should-end></info>`)
		submission.Conf["oozie.coord.action.notification.url"] = "http://127.0.0.1/?id=$actionId&s=$status"
		draft := must(w.Prepare(w.ctx, submission))
		id := draft.Job.ID
		draft.Job.Watchers = []string{id + "/test"}
		w.do(w.rt.Records.Commit(w.ctx, draft.Changes()...))
		w.holding.Store(true)
		w.Launch(w.ctx, draft)
		w.expect(id, "RUNNING: WAITING")
		w.write("in/00/_SUCCESS", "")
		time.Sleep(time.Second)
		w.release(id, 1)
		w.after(moment, id, "SUCCEEDED: SUCCEEDED")
		const all = " WAITING RUNNING SUCCEEDED"
		for prefix, want := range map[string]string{
			"GET": all, "sla": all, "Coordinator Action Status Change": all, "watch": " 2000-01-01T00:00Z",
			"bundle": " RUNNING SUCCEEDED", "Coordinator Status Change": " RUNNING SUCCEEDED",
		} {
			if got := l.with(prefix); got != want {
				w.t.Errorf("%s applied%s, want%s", prefix, got, want)
			}
		}
	}, func(p *engine.Ports) { p.Events = &l })
}
