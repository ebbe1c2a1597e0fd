// Package enginetest runs the real engine and the embedded runtime on a fake
// clock, with scripted actions in place of shell.
package enginetest

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/outbox"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/engine/workflow"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/localstack/embedded"
)

// User is the administrator as whom tests act.
const User = "tester"

// World is an engine and its surroundings. Its clock starts at 2000-01-01T00:00Z.
type World struct {
	*embedded.Runtime
	T       *testing.T
	Ctx     context.Context
	Scripts *Scripts
	// Dir is for the applications and their data.
	Dir string

	data   string
	adjust []func(*engine.Ports)
	mu     sync.Mutex
	events []outbox.Event
}

// Run runs a test, in parallel with others, in a new world.
func Run(t *testing.T, test func(w *World), adjust ...func(*engine.Ports)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		w := &World{
			T: t, Ctx: t.Context(), Dir: t.TempDir(), data: t.TempDir(), adjust: adjust,
			Scripts: &Scripts{starts: map[string]int{}, running: map[string]bool{}},
		}
		w.open()
		defer func() { w.Must(w.Close()) }()
		test(w)
	})
}

func (w *World) open() {
	s := settings.Default()
	s.Admins, s.URL = []string{User}, "http://howdah.test/oozie"
	standIns := func(ports *engine.Ports) {
		ports.Events, ports.Log = w, slog.New(slog.NewTextHandler(w.T.Output(), nil))
		ports.Executors = func(types map[string]action.Executor) { types["shell"] = w.Scripts }
	}
	var err error
	w.Runtime, err = embedded.Open(w.data, s, append([]func(*engine.Ports){standIns}, w.adjust...)...)
	w.Must(err)
}

// Restart stops the engine, and starts another on its data.
func (w *World) Restart() {
	w.Must(w.Close())
	w.open()
}

// Restore stops the engine, and starts another on a data folder.
func (w *World) Restore(data string) {
	w.Must(w.Close())
	w.data = data
	w.open()
}

// Pass lets time pass, and returns once the engine has nothing to do.
func (w *World) Pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
	time.Sleep(time.Second) // Retries after a conflict wait a moment.
	synctest.Wait()
}

// Must stops the test on an error.
func (w *World) Must(err error) {
	w.T.Helper()
	if err != nil {
		w.T.Fatal(err)
	}
}

// Refused checks that err is a refusal under one of Oozie's codes.
func (w *World) Refused(err error, code string) {
	w.T.Helper()
	if diag.Code(err) != code {
		w.T.Errorf("got %v, want a refusal with %s", err, code)
	}
}

// Write writes a file below Dir, and returns its URI.
func (w *World) Write(name, content string) string {
	path := filepath.Join(w.Dir, name)
	w.Must(os.MkdirAll(filepath.Dir(path), 0o755))
	w.Must(os.WriteFile(path, []byte(content), 0o644))
	return "file://" + path
}

// Conf is the properties of an application of a kind, with root for Dir, and more as names and values.
func (w *World) Conf(kind job.Kind, definition string, more ...string) props.Map {
	conf := props.Map{kind.PathProperty(): w.Write("app/"+string(kind)+".xml", definition), "root": "file://" + w.Dir}
	for pair := range slices.Chunk(more, 2) {
		conf[pair[0]] = pair[1]
	}
	return conf
}

// Start runs a workflow as far as it goes at once, and returns its id.
func (w *World) Start(definition string, properties ...string) string {
	w.T.Helper()
	id, err := w.Workflows.Submit(w.Ctx, workflow.Submission{User: User, Conf: w.Conf(job.Workflow, definition, properties...), Start: true})
	w.Must(err)
	w.Pass(0)
	return id
}

// Expect checks a job's status, and for a workflow those of some nodes, given as
// names and statuses. The status "" is that of a node that has not been reached.
func (w *World) Expect(id string, status job.Status, nodes ...string) {
	w.T.Helper()
	header, err := w.Header(w.Ctx, id)
	w.Must(err)
	if header.Status != status {
		w.T.Errorf("%s is %s, want %s; its log: %v", id, header.Status, status, header.Log)
	}
	for pair := range slices.Chunk(nodes, 2) {
		if n := w.Node(id, pair[0]); string(n.Status) != pair[1] {
			w.T.Errorf("node %s is %q, want %q; its log: %v", pair[0], n.Status, pair[1], n.Log)
		}
	}
}

// Node returns a node as users see it, or an empty one if it has not been reached.
func (w *World) Node(id, name string) *workflow.Node {
	w.T.Helper()
	info, err := w.Workflows.Info(w.Ctx, id)
	w.Must(err)
	if a, err := info.Action(name); err == nil {
		return a.Node
	}
	return &workflow.Node{}
}

// ExpectNothingDue checks that no job's record is due to be woken.
func (w *World) ExpectNothingDue() {
	w.T.Helper()
	for record, err := range w.Records.DueBefore(w.Ctx, time.Time{}) {
		w.Must(err)
		if job.KindOf(record.Key.Partition) != "" {
			w.T.Errorf("%s is still due at %s", record.Key, record.At)
		}
	}
}

// Publish implements outbox.Events.
func (w *World) Publish(_ context.Context, events ...outbox.Event) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.events = append(w.events, events...)
	return nil
}

// Published returns the events of a type so far.
func (w *World) Published(eventType outbox.EventType) []outbox.Event {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(w.events), func(e outbox.Event) bool { return e.Type != eventType })
}
