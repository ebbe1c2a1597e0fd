package coordinator_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/purge"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/engine/workflow"
	"github.com/howdah/howdah/hpdl/calendar"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/localstack/embedded"
	"github.com/howdah/howdah/statemachines"
)

const (
	user = "ann"
	// The workflow is killed if bad/HH exists for its nominal hour.
	workflowXML = `<workflow-app xmlns="uri:oozie:workflow:0.5" name="w"><start to="first"/>
		<decision name="first"><switch><case to="bad">${fs:exists(bad)}</case><default to="end"/></switch></decision>
		<kill name="bad"><message>bad</message></kill><end name="end"/></workflow-app>`
	datasets = `<datasets>
		<dataset name="in" frequency="60" initial-instance="1999-01-01T00:00Z" timezone="UTC"><uri-template>${root}/in/${HOUR}</uri-template></dataset>
		<dataset name="out" frequency="60" initial-instance="1999-01-01T00:00Z" timezone="UTC"><uri-template>${root}/out/${HOUR}</uri-template></dataset>
		<dataset name="dir" frequency="60" initial-instance="1999-01-01T00:00Z" timezone="UTC"><uri-template>${root}/dir/${HOUR}</uri-template><done-flag/></dataset>
		</datasets>`
	needsInput   = datasets + `<input-events><data-in name="i" dataset="in"><instance>${coord:current(0)}</instance></data-in></input-events>`
	writesOutput = datasets + `<output-events><data-out name="o" dataset="out"><instance>${coord:current(0)}</instance></data-out>
		<data-out name="kept" dataset="dir" nocleanup="true"><instance>${coord:current(0)}</instance></data-out></output-events>`
)

var errDown = errors.New("connection refused")

// world is the embedded runtime, with ports that a test can watch and spoil.
type world struct {
	*coordinator.Service
	rt     *embedded.Runtime
	t      testing.TB
	ctx    context.Context
	root   string
	adjust []func(*engine.Ports)
	// midnight is where hours count from.
	midnight time.Time

	commits, reads, stats atomic.Int64
	// failAfter, if not 0, is the last commit that succeeds.
	failAfter atomic.Int64
	// delay is how long a Stat takes.
	delay atomic.Int64
	// down fails every Stat of a path that holds this text.
	down atomic.Value
	// holding keeps workflows running until they are released.
	holding atomic.Bool
	held    sync.Map
}

// scenario runs a test on a fake clock, which starts at midnight on 1 January 2000.
func scenario(t *testing.T, test func(w *world), adjust ...func(*engine.Ports)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { test(newWorld(t, adjust...)) })
}

// billed makes the runtime poll as on AWS.
func billed(ports *engine.Ports) { ports.InputPoll = time.Minute }

func newWorld(t testing.TB, adjust ...func(*engine.Ports)) *world {
	w := &world{t: t, ctx: t.Context(), root: t.TempDir(), adjust: adjust, midnight: time.Now().UTC().Truncate(24 * time.Hour)}
	w.down.Store("")
	w.write("wf/workflow.xml", workflowXML)
	w.open()
	t.Cleanup(func() { check(t, w.rt.Close()) })
	return w
}

func (w *world) open() {
	s := settings.Default()
	s.Admins = []string{user}
	w.rt = must(embedded.Open(filepath.Join(w.root, "data"), s, append([]func(*engine.Ports){func(p *engine.Ports) {
		p.Table, p.Files, p.Executions = countedTable{p.Table, w}, spoiledMounts{p.Files, w}, heldExecutions{p.Executions, w}
		p.Log = slog.New(slog.DiscardHandler)
	}}, w.adjust...)...))
	w.Service = w.rt.Coordinators
}

func (w *world) restart() {
	check(w.t, w.rt.Close())
	w.open()
}

type countedTable struct {
	store.Table
	w *world
}

func (c countedTable) Commit(ctx context.Context, writes ...store.Write) error {
	if writes[0].Key.Type() == purge.PassRecord {
		return c.Table.Commit(ctx, writes...)
	}
	if n, last := c.w.commits.Add(1), c.w.failAfter.Load(); last > 0 && n > last {
		return errDown
	}
	return c.Table.Commit(ctx, writes...)
}

func (c countedTable) Get(ctx context.Context, keys ...store.Key) ([]store.Item, error) {
	c.w.reads.Add(int64(len(keys)))
	return c.Table.Get(ctx, keys...)
}

type spoiledMounts struct {
	filesystem.Mounts
	w *world
}

type spoiledFiles struct {
	filesystem.Files
	w *world
}

func (m spoiledMounts) As(user string) filesystem.Files { return spoiledFiles{m.Mounts.As(user), m.w} }

func (f spoiledFiles) Stat(ctx context.Context, uri string) (filesystem.Info, error) {
	f.w.stats.Add(1)
	time.Sleep(time.Duration(f.w.delay.Load()))
	if down := f.w.down.Load().(string); down != "" && strings.Contains(uri, down) {
		return filesystem.Info{}, errDown
	}
	return f.Files.Stat(ctx, uri)
}

type heldExecutions struct {
	workflow.Executions
	w *world
}

func (e heldExecutions) Start(ctx context.Context, m *statemachines.Machine, x statemachines.Execution) error {
	if e.w.holding.Load() {
		e.w.held.Store(x.Job, func() error { return e.Executions.Start(e.w.ctx, m, x) })
		return nil
	}
	return e.Executions.Start(ctx, m, x)
}

// release lets an action's workflow finish.
func (w *world) release(id string, number int) {
	start, _ := w.held.Load(w.action(id, number).Workflow)
	check(w.t, start.(func() error)())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (w *world) do(err error) { w.t.Helper(); check(w.t, err) }

func (w *world) refused(code string, err error) {
	w.t.Helper()
	if diag.Code(err) != code {
		w.t.Fatalf("got %v, want %s", err, code)
	}
}

func errOf[T any](_ T, err error) error { return err }

func (w *world) uri(name string) string { return "file://" + filepath.Join(w.root, name) }

func (w *world) write(name, text string) {
	path := filepath.Join(w.root, name)
	check(w.t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
}

func (w *world) exists(name string) bool { return errOf(os.Stat(filepath.Join(w.root, name))) == nil }

func (w *world) hour(n int) time.Time { return w.midnight.Add(time.Duration(n) * time.Hour) }

func (w *world) date(n int) string { return calendar.Format(w.hour(n), time.UTC) }

// controls takes pairs of names and values.
func controls(pairs ...any) string {
	text := "<controls>"
	for i := 0; i < len(pairs); i += 2 {
		text += fmt.Sprintf("<%s>%v</%[1]s>", pairs[i], pairs[i+1])
	}
	return text + "</controls>"
}

// hourly writes a coordinator that runs from one hour up to another.
func (w *world) hourly(from, to int, body string) coordinator.Submission {
	w.write("app/coordinator.xml", `<coordinator-app xmlns="uri:oozie:coordinator:0.5" name="c" frequency="${every}" start="${start}" end="${end}" timezone="Asia/Tokyo">`+
		body+`<action><workflow><app-path>${root}/wf</app-path><configuration>
		<property><name>bad</name><value>${root}/bad/${coord:formatTime(coord:nominalTime(), 'HH')}</value></property>
		</configuration></workflow></action></coordinator-app>`)
	return coordinator.Submission{User: user, Conf: props.Map{
		"oozie.coord.application.path": w.uri("app"), "root": w.uri(""), "every": "60", "start": w.date(from), "end": w.date(to),
	}}
}

func (w *world) submit(from, to int, body string) string {
	return must(w.Submit(w.ctx, w.hourly(from, to, body)))
}

func (w *world) job(id string) *coordinator.Job { return must(w.Job(w.ctx, id)) }

func (w *world) action(id string, number int) *coordinator.ActionInfo {
	synctest.Wait()
	return must(w.Action(w.ctx, fmt.Sprint(id, "@", number)))
}

func (w *world) actions(id string) []*coordinator.Action {
	return must(w.Select(w.ctx, id, coordinator.Scope{Numbers: "1-100000"}))
}

func (w *world) workflowOf(id string, number int) *workflow.Info {
	return must(w.rt.Workflows.Info(w.ctx, w.action(id, number).Workflow))
}

// expect compares a job's status and its actions' once the engine is idle, but lets no time pass.
func (w *world) expect(id, want string) {
	w.t.Helper()
	synctest.Wait()
	got := string(w.job(id).Status) + ":"
	for _, a := range w.actions(id) {
		got += " " + string(a.Status)
	}
	if got != want {
		w.t.Fatalf("at %s\n got %s\nwant %s\n%v", time.Now().UTC().Format(time.TimeOnly), got, want, must(w.Log(w.ctx, id, coordinator.Scope{})))
	}
}

// after is expect once some time has passed.
func (w *world) after(d time.Duration, id, want string) {
	w.t.Helper()
	time.Sleep(d)
	w.expect(id, want)
}

// dueKeys lists the records that are due at any time, but for the purge, which always is.
func (w *world) dueKeys() (keys []string) {
	synctest.Wait()
	for record, err := range w.rt.Records.DueBefore(w.ctx, time.Time{}) {
		check(w.t, err)
		if record.Key.Type() != purge.PassRecord {
			keys = append(keys, record.Key.String())
		}
	}
	return keys
}

func numbered(list string) coordinator.Scope { return coordinator.Scope{Numbers: list} }

// edit changes the coordinator that hourly wrote.
func (w *world) edit(old, new string) {
	text := must(os.ReadFile(filepath.Join(w.root, "app/coordinator.xml")))
	w.write("app/coordinator.xml", strings.Replace(string(text), old, new, 1))
}
