package simulation

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/doctor"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/outbox"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/engine/store"
)

// process is one instance of the engine, with its caches and leases. Its ports
// lead to the world that all share, until it crashes.
type process struct {
	*world
	engine *engine.Engine
	life   context.Context
	end    context.CancelFunc
}

func (w *world) newProcess() *process {
	p := &process{world: w}
	p.life, p.end = context.WithCancel(context.Background())
	s := settings.Default()
	s.URL = "http://howdah.test/oozie"
	p.engine = engine.New(s, engine.Ports{
		Table: table{p}, Blobs: blobs{p}, Wakeups: p, Events: p, Executions: executions{p}, Files: files{process: p},
		Executors: func(types map[string]action.Executor) { types["shell"] = launcher{p} },
		Secret:    []byte("secret"), FirstID: w.random.Uint64N(10_000_000), Log: slog.New(slog.DiscardHandler),
	})
	p.engine.HTTP = func(string) *http.Client { return &http.Client{Transport: p} }
	return p
}

func (p *process) crash() {
	p.end()
	if i := slices.Index(p.processes, p); i >= 0 {
		p.processes[i] = p.newProcess()
	}
}

// invoke runs work on any process. Then it calls ended with the result.
func (w *world) invoke(name string, by *command, work func(context.Context, *engine.Engine) error, ended func(error)) {
	w.tasks++
	p := pick(&w.scheduler, w.processes...)
	ctx := context.WithValue(p.life, taskKey{}, task{number: w.tasks, command: by})
	w.logf("#%d begins: %s", w.tasks, name)
	go func() {
		err := work(ctx, p.engine)
		if !w.park(ctx, "ends") {
			return
		}
		if err != nil && strings.Contains(err.Error(), "panic: ") {
			w.broken("%s: %v", name, err)
		}
		if p.life.Err() != nil {
			err = errCrashed
		}
		ended(err)
	}()
}

// Wake implements job.Wakeups.
func (p *process) Wake(ctx context.Context, key store.Key, at time.Time) error {
	return p.call(ctx, "queue", key.String()+" at "+at.UTC().Format(time.StampMilli), func() error {
		p.wake(key, time.Until(at))
		return nil
	})
}

// wake sends a wake-up. One that fails is left to the sweep.
func (w *world) wake(key store.Key, wait time.Duration) {
	w.send(wait, func() {
		w.invoke("wake "+key.String(), nil, func(ctx context.Context, e *engine.Engine) error { return e.Wake(ctx, key) }, w.expectSuccess)
	})
}

// tick is the minute rule.
func (w *world) tick() {
	w.after(job.SweepInterval, w.tick)
	w.auditLag()
	w.send(0, func() {
		w.invoke("sweep", nil, func(ctx context.Context, e *engine.Engine) error { return e.Sweep(ctx) }, w.expectSuccess)
	})
}

// auditLag objects to a record that counts as late though no fault has held it up.
func (w *world) auditLag() {
	if len(w.report.Faults) > 0 {
		return
	}
	var late []string
	for key, place := range w.due {
		record, err := store.ParseDue(store.Entry{Sort: place.Sort, Item: key})
		if err != nil || time.Since(record.LateAt) > doctor.MaxLag {
			late = append(late, key.String())
		}
	}
	slices.Sort(late)
	w.require(len(late) == 0, "with no fault, these count as late: %v", late)
}

// expectSuccess objects to an error that no fault can explain.
func (w *world) expectSuccess(err error) {
	if err != nil && len(w.report.Faults) == 0 && !errors.Is(err, context.Canceled) {
		w.broken("with no fault, a task failed: %v", err)
	}
}

// Publish implements outbox.Events.
func (p *process) Publish(ctx context.Context, events ...outbox.Event) error {
	return p.call(ctx, "events", events[0].Detail.Subject(), func() error {
		for _, event := range events {
			switch detail := event.Detail.(type) {
			case outbox.JobChange:
				p.receive(byEvent, message{detail.ID, detail.Status})
			case outbox.NodeChange:
				p.receive(byEvent, message{detail.ID, detail.Status})
			case outbox.ActionChange:
				p.receive(byEvent, message{detail.ID, detail.Status})
			case outbox.SLAVerdict:
				if strings.HasPrefix(detail.Verdict, "END_") {
					p.slaEnded[detail.ID] = true
				}
			}
		}
		return nil
	})
}

// RoundTrip takes notifications, whose path is /ID/STATUS.
func (p *process) RoundTrip(request *http.Request) (*http.Response, error) {
	id, status, _ := strings.Cut(request.URL.Path[1:], "/")
	err := p.call(request.Context(), "listener", request.URL.Path, func() error {
		p.receive(byNotification, message{id, status})
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}
