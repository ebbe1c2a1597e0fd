package outbox_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/doctor"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/outbox"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/engine/workflow"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	et "github.com/howdah/howdah/localstack/testbed/enginetest"
)

const (
	jobURL    = "oozie.wf.workflow.notification.url"
	nodeURL   = "oozie.wf.action.notification.url"
	actionURL = "oozie.coord.action.notification.url"
)

// receiver answers for every host, and as the event bus. The host hung.test never answers.
type receiver struct {
	down atomic.Bool
	// delay is how long Publish takes.
	delay time.Duration

	mu       sync.Mutex
	received []string
	calls    int
}

func (r *receiver) RoundTrip(request *http.Request) (*http.Response, error) {
	status := http.StatusOK
	switch {
	case request.URL.Host == "hung.test":
		<-request.Context().Done()
		return nil, request.Context().Err()
	case r.down.Load():
		status = http.StatusServiceUnavailable
	case strings.HasPrefix(request.URL.Path, "/missing"):
		status = http.StatusNotFound
	default:
		r.receive(request.URL.Path[1:])
	}
	return &http.Response{StatusCode: status, Status: http.StatusText(status), Body: http.NoBody}, nil
}

func (r *receiver) Publish(_ context.Context, events ...outbox.Event) error {
	if r.down.Load() {
		return errors.New("down")
	}
	time.Sleep(r.delay)
	var texts []string
	for _, event := range events {
		switch detail := event.Detail.(type) {
		case outbox.JobChange:
			texts = append(texts, detail.Status)
		case outbox.NodeChange:
			texts = append(texts, fmt.Sprintf("%s#%d:%s", detail.Name, detail.Attempt, detail.Status))
		}
	}
	r.receive(texts...)
	return nil
}

func (r *receiver) receive(texts ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.received = append(r.received, texts...)
	r.calls++
}

func (r *receiver) expect(w *et.World, want string) {
	w.T.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if got := strings.Join(r.received, " "); got != want {
		w.T.Errorf("received %s\nwant     %s", got, want)
	}
}

func listen(w *et.World) *receiver {
	w.Pass(0)
	r := new(receiver)
	w.HTTP = func(string) *http.Client { return &http.Client{Transport: r} }
	return r
}

// shared makes the engine act as it does on AWS, with leases and billed wake-ups.
func shared(ports *engine.Ports) { ports.Alone = false }

func inBothModes(t *testing.T, test func(w *et.World)) {
	t.Run("alone", func(t *testing.T) { et.Run(t, test) })
	t.Run("shared", func(t *testing.T) { et.Run(t, test, shared) })
}

func one(script string) string { return wt.App(wt.Action("a", et.Do(script), "end", "fail")) }

func logOf(w *et.World, id string) string {
	header, err := w.Header(w.Ctx, id)
	w.Must(err)
	return fmt.Sprint(header.Log)
}

func TestAURLReceivesAJobItsNodesAndItsRerunInOrderAfterALongOutage(t *testing.T) {
	inBothModes(t, func(w *et.World) {
		r := listen(w)
		r.down.Store(true)
		id := w.Start(one("fail 1m, ok 1m"), jobURL, "http://a.test/$status", nodeURL, "http://a.test/$nodeName/$status")
		w.Pass(20 * time.Minute)
		w.Must(w.Workflows.Rerun(w.Ctx, id, et.User, nil))
		w.Pass(6 * time.Hour)
		r.down.Store(false)
		w.Pass(11 * time.Minute)
		r.expect(w, "RUNNING :start:/T:a a/S:RUNNING a/T:fail fail/T:null KILLED RUNNING :start:/T:a a/S:RUNNING a/T:end end/T:null SUCCEEDED")
		w.ExpectNothingDue()
	})
}

func TestALongQueueKeepsItsOrderAndIsNotLate(t *testing.T) {
	inBothModes(t, func(w *et.World) {
		r := listen(w)
		r.down.Store(true)
		app := w.Write("wf/workflow.xml", one("ok 1m"))
		id := w.Submit(job.Coordinator, et.Hourly(app, 18, ""), actionURL, "http://a.test/$actionId/$status")
		w.Pass(19 * time.Hour)
		backlog, err := doctor.MeasureBacklog(w.Ctx, w.Platform)
		w.Must(err)
		if backlog.Records > 0 {
			w.T.Errorf("waiting for a receiver counts as late: %+v", backlog)
		}
		r.down.Store(false)
		w.Pass(11 * time.Minute)
		var want []string
		for n := 1; n <= 18; n++ {
			want = append(want, fmt.Sprintf("%[1]s@%[2]d/WAITING %[1]s@%[2]d/RUNNING %[1]s@%[2]d/SUCCEEDED", id, n))
		}
		r.expect(w, strings.Join(want, " "))
		w.ExpectNothingDue()
	})
}

func TestAHungURLHoldsUpNoActionParentOrOtherReceiver(t *testing.T) {
	inBothModes(t, func(w *et.World) {
		r := listen(w)
		child := w.Write("child/workflow.xml", wt.App(wt.Chain("c", 3, et.Do("ok 1s"), "end", "fail")))
		call := "<sub-workflow><app-path>" + child + "</app-path><propagate-configuration/></sub-workflow>"
		id := w.Start(wt.App(wt.Action("a", call, "end", "fail")), jobURL, "http://a.test/$status", nodeURL, "http://hung.test/")
		w.Pass(3 * time.Second)
		w.Expect(id, job.Succeeded)
		r.expect(w, "RUNNING SUCCEEDED")
	})
}

func TestAHungURLHoldsUpNoKill(t *testing.T) {
	inBothModes(t, func(w *et.World) {
		listen(w)
		id := w.Start(one("ok 1h"), jobURL, "http://hung.test/", nodeURL, "http://hung.test/")
		w.Must(w.Workflows.Command(w.Ctx, id, job.Command{Verb: job.Kill, User: et.User}, nil))
		w.Pass(0)
		w.Expect(id, job.Killed, "a", "KILLED")
		if left := w.Scripts.Unreleased(); left != 0 {
			w.T.Errorf("%d attempts still run", left)
		}
	})
}

func TestAMessageThatIsRefusedMakesWayForLaterOnes(t *testing.T) {
	inBothModes(t, func(w *et.World) {
		r := listen(w)
		id := w.Start(one("ok"), jobURL, "http://a.test/$status", nodeURL, "http://a.test/missing?token=hush")
		w.Pass(5 * time.Minute)
		r.expect(w, "RUNNING")
		w.Pass(5 * time.Minute)
		r.expect(w, "RUNNING SUCCEEDED")
		if log := logOf(w, id); !strings.Contains(log, "gave up a notification: refused: a.test answered Not Found") || strings.Contains(log, "hush") {
			w.T.Errorf("the log is %s", log)
		}
		w.ExpectNothingDue()
	})
}

func TestAJobIsNotPurgedBeforeItsMessagesAreSent(t *testing.T) {
	et.Run(t, func(w *et.World) {
		r := listen(w)
		r.down.Store(true)
		id := w.Start(one("ok"), jobURL, "http://a.test/$status")
		w.Pass(25 * time.Hour)
		purge := func() error {
			w.Must(w.Purge(w.Ctx, settings.Retention{Workflows: 1, Coordinators: 1, Bundles: 1}))
			w.Pass(time.Minute)
			_, err := w.Header(w.Ctx, id)
			return err
		}
		w.Must(purge())
		r.down.Store(false)
		w.Pass(11 * time.Minute)
		r.expect(w, "RUNNING SUCCEEDED")
		w.Refused(purge(), "E0604")
		for item, err := range w.Records.Table.Query(w.Ctx, store.Range{Partition: id}) {
			w.Must(err)
			w.T.Errorf("%s is left", item.Key)
		}
	})
}

func TestEventsCoverNodesAndOutlastAnyOutageAndARestart(t *testing.T) {
	bus := new(receiver)
	et.Run(t, func(w *et.World) {
		bus.down.Store(true)
		w.Start(wt.App(wt.Action("a", et.Do("fail 1m, ok 1m"), "d", "fail", `retry-max="1" retry-interval="1"`),
			`<decision name="d"><switch><case to="fail">false</case><default to="end"/></switch></decision>`))
		w.Pass(73 * time.Hour)
		w.Restart()
		bus.down.Store(false)
		w.Pass(11 * time.Minute)
		bus.expect(w, "RUNNING a#1:RUNNING a#1:USER_RETRY a#2:RUNNING a#2:OK d#1:OK SUCCEEDED")
		w.ExpectNothingDue()
	}, func(ports *engine.Ports) { ports.Events = bus })
}

func TestWhereCallsAreBilledTheEventsOfNodesShareThem(t *testing.T) {
	// While the slow bus takes the job's first event, the events of nodes are sure to come in.
	for name, delay := range map[string]time.Duration{"quick bus": 0, "slow bus": 1500 * time.Millisecond} {
		t.Run(name, func(t *testing.T) {
			bus := &receiver{delay: delay}
			et.Run(t, func(w *et.World) {
				w.Pass(0)
				w.Start(wt.App(wt.Chain("c", 14, et.Do("ok 1s"), "slow", "fail"), wt.Action("slow", et.Do("ok 1h"), "end", "fail")))
				w.Pass(2 * time.Minute)
				bus.mu.Lock()
				defer bus.mu.Unlock()
				if len(bus.received) != 30 || bus.calls > 4 {
					w.T.Errorf("%d events came in %d calls, want 30 in 4", len(bus.received), bus.calls)
				}
			}, shared, func(ports *engine.Ports) { ports.Events = bus })
		})
	}
}

// outboxWrites counts the writes to batches and queues.
type outboxWrites struct {
	store.Table
	count atomic.Int64
}

func (o *outboxWrites) Commit(ctx context.Context, writes ...store.Write) error {
	for _, write := range writes {
		if write.Key.Type() == outbox.Record {
			o.count.Add(1)
		}
	}
	return o.Table.Commit(ctx, writes...)
}

func TestNothingIsWrittenWhenNothingListens(t *testing.T) {
	table := new(outboxWrites)
	et.Run(t, func(w *et.World) {
		id := w.Start(wt.App(wt.Chain("c", 3, et.Do("ok"), "end", "fail")))
		w.Expect(id, job.Succeeded)
		if writes := table.count.Load(); writes != 0 {
			w.T.Errorf("the outbox cost %d writes", writes)
		}
	}, func(ports *engine.Ports) {
		table.Table = ports.Table
		ports.Table, ports.Events = table, nil
	})
}

func TestMessagesThatFindNoRoomInACommitAreSentAllTheSame(t *testing.T) {
	et.Run(t, func(w *et.World) {
		r := listen(w)
		j, err := w.Workflows.Job(w.Ctx, w.Start(one("ok")))
		w.Must(err)
		const hosts = 2 * store.MaxWrites
		for i := range hosts {
			j.Outbox.CallURL(w.Now(), fmt.Sprintf("http://host%d.test/x", i))
		}
		w.Must(w.Records.Commit(w.Ctx, store.Save(j)))
		w.Pass(0)
		r.expect(w, strings.TrimSpace(strings.Repeat("x ", hosts)))
		w.ExpectNothingDue()
	})
}

func TestAFailedCommitSendsNothingAndKeepsItsMessages(t *testing.T) {
	et.Run(t, func(w *et.World) {
		r := listen(w)
		j, err := w.Workflows.Job(w.Ctx, w.Start(one("ok")))
		w.Must(err)
		j.Outbox.CallURL(w.Now(), "http://a.test/x")
		absent := &workflow.Run{Job: j.ID}
		if err := w.Records.Commit(w.Ctx, store.Save(j), store.Unchanged(absent)); !errors.Is(err, store.ErrConflict) {
			w.T.Fatalf("got %v, want a conflict", err)
		}
		w.Pass(2 * time.Minute)
		r.expect(w, "")
		w.Must(w.Records.Commit(w.Ctx, store.Save(j)))
		w.Pass(0)
		r.expect(w, "x")
	})
}

func TestMessagesThatTheFirstReleaseLeftInAnyRecordAreSent(t *testing.T) {
	et.Run(t, func(w *et.World) {
		const info = `<sla:info xmlns:sla="uri:oozie:sla:0.2"><sla:nominal-time>${coord:nominalTime()}</sla:nominal-time><sla:should-end>9</sla:should-end></sla:info>`
		app := w.Write("wf/workflow.xml", one("ok"))
		ids := []string{w.Start(one("ok")), w.Submit(job.Bundle, et.Bundle("", w.Write("c/coordinator.xml", et.Hourly(app, 1, info))))}
		w.Pass(time.Hour)
		b, err := w.Bundles.Job(w.Ctx, ids[1])
		w.Must(err)
		senders := []string{"workflow", "node", "coordinator", "action", "bundle", "sla"}
		var want []string
		for _, id := range append(ids, b.Members[0].ID) {
			for item, err := range w.Records.Table.Query(w.Ctx, store.Range{Partition: id}) {
				w.Must(err)
				if slices.Contains(senders, item.Key.Type()) {
					leaveEvent(w, item)
					want = append(want, item.Key.String())
				}
			}
		}
		w.Pass(2 * time.Minute)
		var got []string
		for _, event := range w.Published(outbox.WorkflowChanged) {
			if change := event.Detail.(outbox.JobChange); change.Status == "LEFT" {
				got = append(got, change.ID)
			}
		}
		slices.Sort(got)
		slices.Sort(want)
		if !slices.Equal(got, want) || len(want) != 8 {
			w.T.Errorf("sent %q\nwant %q", got, want)
		}
		w.ExpectNothingDue()
	})
}

// leaveEvent stores an event in a record as the first release did. The event's id is the record's key.
func leaveEvent(w *et.World, item store.Item) {
	var record map[string]json.RawMessage
	w.Must(json.Unmarshal(item.Data[2:], &record))
	record["debts"] = fmt.Appendf(nil, `{"count":7,"open":[{"n":7,"failures":2,"at":"2000-01-01T00:30:00Z","event":
		{"type":"Workflow Status Change","time":"2000-01-01T00:00:00Z","detail":{"id":%q,"status":"LEFT"}}}]}`, item.Key.String())
	text, err := json.Marshal(record)
	w.Must(err)
	w.Must(w.Records.Table.Commit(w.Ctx, store.Write{
		Key: item.Key, Version: item.Version, Data: slices.Concat(item.Data[:2], text), Places: store.Places{store.Due: store.DuePlace(item.Key, w.Now())},
	}))
}

func TestDetailsKeepTheFieldsThatUsersRulesMatch(t *testing.T) {
	for kind, detail := range map[outbox.EventType]string{
		"Bundle Status Change":             `{"id":"1","appName":"n","user":"u","parentId":"","status":"RUNNING"}`,
		"Coordinator Action Status Change": `{"id":"1@2","appName":"n","user":"u","parentId":"1","status":"WAITING","nominalTime":"t","externalId":"","errorCode":""}`,
		"SLA Event": `{"eventStatus":"a","slaStatus":"b","jobStatus":"c","notificationMessage":"d","appName":"e","appType":"f","user":"g","id":"h",` +
			`"url":"i","parentId":"j","upstreamApps":"k","nominalTime":"l","expectedStartTime":"m","actualStartTime":"n","expectedEndTime":"o",` +
			`"actualEndTime":"p","expectedDuration":"q","actualDuration":"r"}`,
	} {
		var event outbox.Event
		if err := json.Unmarshal(fmt.Appendf(nil, `{"type":%q,"detail":%s}`, kind, detail), &event); err != nil {
			t.Fatal(err)
		}
		if got, _ := json.Marshal(event.Detail); string(got) != detail {
			t.Errorf("%s is published as %s, want %s", kind, got, detail)
		}
	}
}
