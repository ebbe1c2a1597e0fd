package bundle_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/bundle"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/engine/why"
	"github.com/howdah/howdah/hpdl/props"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	et "github.com/howdah/howdah/localstack/testbed/enginetest"
)

const (
	hour0   = "2000-01-01T00:00Z"
	current = "<instance>${coord:current(0)}</instance>"
)

// stage is an hourly coordinator. Each run plays a script, and then writes NAME/HH/_SUCCESS.
type stage struct {
	name, script string
	hours        int
	controls     string
	// reads is a URI template or "", and instances says which of its instances.
	reads, instances string
}

func (s stage) write(w *et.World) string {
	workflow := w.Write("apps/"+s.name+"/workflow.xml", wt.App(
		wt.Action(s.name, et.Do(s.script), "publish", "fail"),
		wt.Action("publish", `<fs><touchz path="${out}/_SUCCESS"/></fs>`, "end", "fail")))
	const dataset = `<dataset name="%s" frequency="60" initial-instance="2000-01-01T00:00Z" timezone="UTC"><uri-template>%s</uri-template></dataset>`
	datasets, inputs := fmt.Sprintf(dataset, "out", "${root}/"+s.name+"/${HOUR}"), ""
	if s.reads != "" {
		datasets += fmt.Sprintf(dataset, "in", s.reads)
		inputs = `<input-events><data-in name="in" dataset="in">` + s.instances + `</data-in></input-events>`
	}
	return w.Write("apps/"+s.name+"/coordinator.xml", fmt.Sprintf(`<coordinator-app xmlns="uri:oozie:coordinator:0.5" name="c" frequency="60" timezone="UTC"
		start="2000-01-01T00:00Z" end="2000-01-01T%02d:00Z"><controls>%s</controls><datasets>%s</datasets>%s
		<output-events><data-out name="out" dataset="out">%s</data-out></output-events>
		<action><workflow><app-path>%s</app-path><configuration><property><name>out</name><value>${coord:dataOut('out')}</value></property>
		</configuration></workflow></action></coordinator-app>`, s.hours, s.controls, datasets, inputs, current, workflow))
}

func up(script string, hours int) stage { return stage{name: "up", script: script, hours: hours} }

func down(script string, hours int) stage {
	return stage{name: "down", script: script, hours: hours, reads: "${root}/up/${HOUR}", instances: current}
}

// pipeline is a bundle of stages, which are its coordinators c0, c1 and so on.
type pipeline struct {
	*et.World
	id      string
	members []string
}

func newPipeline(w *et.World, stages ...stage) *pipeline {
	var uris []string
	for _, s := range stages {
		uris = append(uris, s.write(w))
	}
	p := &pipeline{World: w, id: w.Submit(job.Bundle, et.Bundle("", uris...))}
	j, err := w.Bundles.Job(w.Ctx, p.id)
	w.Must(err)
	for _, member := range j.Members {
		p.members = append(p.members, member.ID)
	}
	return p
}

// after lets time pass, and compares the actions' statuses, with | between coordinators.
func (p *pipeline) after(d time.Duration, want string) {
	p.T.Helper()
	p.Pass(d)
	var got []string
	for _, id := range p.members {
		actions, err := p.Coordinators.Select(p.Ctx, id, coordinator.Scope{Numbers: "1-99"})
		p.Must(err)
		for _, a := range actions {
			got = append(got, string(a.Status))
		}
		got = append(got, "|")
	}
	if text := strings.Join(got[:len(got)-1], " "); text != want {
		p.T.Fatalf("at %s\n got %s\nwant %s", time.Now().UTC().Format(time.TimeOnly), text, want)
	}
}

func (p *pipeline) rerun(request bundle.Rerun) error {
	return p.Bundles.Rerun(p.Ctx, p.id, et.User, request)
}

func (p *pipeline) rerunMember(member int, numbers string) error {
	_, err := p.Coordinators.Rerun(p.Ctx, p.members[member], et.User, coordinator.Rerun{Scope: coordinator.Scope{Numbers: numbers}})
	return err
}

func (p *pipeline) expectPath(name string, want bool) {
	p.T.Helper()
	if _, err := os.Stat(filepath.Join(p.Dir, name)); (err == nil) != want {
		p.T.Fatalf("%s should exist: %t; got %v", name, want, err)
	}
}

func (p *pipeline) expectWhy(id string, parts ...string) {
	p.T.Helper()
	text, err := why.Explain(p.Ctx, p.Engine, id)
	p.Must(err)
	for _, part := range parts {
		if !strings.Contains(text, part) {
			p.T.Errorf("%q is not in: %s", part, text)
		}
	}
}

func TestARerunConsumerWaitsForItsProducerHoweverItNamesTheInput(t *testing.T) {
	for name, c := range map[string]struct {
		reads, instances, also string
		refresh                bool
	}{
		"the same":        {reads: "${root}/up/${HOUR}", instances: current},
		"stray slashes":   {reads: "${root}//up/./${HOUR}/", instances: current},
		"the folder over": {reads: "${root}/up", instances: current, also: "up/_SUCCESS"},
		"a range":         {reads: "${root}/up/${HOUR}", instances: "<start-instance>${coord:current(-3)}</start-instance><end-instance>${coord:current(0)}</end-instance>"},
		"latest":          {reads: "${root}/up/${HOUR}", instances: "<instance>${coord:latest(0)}</instance>"},
		"latest afresh":   {reads: "${root}/up/${HOUR}", instances: "<instance>${coord:latest(0)}</instance>", refresh: true},
		"future":          {reads: "${root}/up/${HOUR}", instances: "<instance>${coord:future(0, 2)}</instance>"},
	} {
		t.Run(name, func(t *testing.T) {
			et.Run(t, func(w *et.World) {
				if c.also != "" {
					w.Write(c.also, "")
				}
				p := newPipeline(w, stage{name: "down", script: "ok 1m", hours: 1, reads: c.reads, instances: c.instances}, up("ok 10m", 1))
				p.after(time.Hour, "SUCCEEDED | SUCCEEDED")
				w.Must(p.rerun(bundle.Rerun{Dates: hour0, Refresh: c.refresh}))
				p.after(9*time.Minute, "WAITING | RUNNING")
				p.expectPath("up/00", false)
				p.expectPath("down/00", true)
				p.expectWhy(p.members[0]+"@1", "for the rerun of "+p.members[1]+"@1")
				w.Restart()
				p.after(time.Minute+20*time.Second, "RUNNING | SUCCEEDED")
				p.expectPath("down/00", false)
				p.after(2*time.Minute, "SUCCEEDED | SUCCEEDED")
				w.Expect(p.id, job.Succeeded)
				w.ExpectNothingDue()
			})
		})
	}
}

func TestAConsumerWaitsOnWhenItsProducerFails(t *testing.T) {
	et.Run(t, func(w *et.World) {
		p := newPipeline(w, up("ok, fail, ok 5m", 1), down("ok", 1))
		p.after(time.Hour, "SUCCEEDED | SUCCEEDED")
		w.Must(p.rerun(bundle.Rerun{Dates: hour0, NoCleanup: true}))
		p.after(5*time.Hour, "KILLED | WAITING")
		p.expectWhy(p.id, "for the rerun of "+p.members[0]+"@1", "Action c0@1", "fail")
		p.expectWhy(p.members[1]+"@1", "no timeout", "that rerun ended KILLED", "ignore it")
		// The same command again reruns the producer, and leaves the consumer that waits alone.
		w.Must(p.rerun(bundle.Rerun{Dates: hour0}))
		p.after(4*time.Minute, "RUNNING | WAITING")
		p.after(2*time.Minute, "SUCCEEDED | SUCCEEDED")
		if starts := w.Scripts.Starts("down"); starts != 2 {
			w.T.Errorf("the consumer ran %d times, want 2", starts)
		}
	})
}

func TestIgnoringAFailedProducerReleasesAConsumerOnlyToInputsThatExist(t *testing.T) {
	et.Run(t, func(w *et.World) {
		p := newPipeline(w, up("ok, fail", 1), down("ok", 1))
		p.after(time.Hour, "SUCCEEDED | SUCCEEDED")
		w.Must(p.rerun(bundle.Rerun{Dates: hour0}))
		p.after(5*time.Hour, "KILLED | WAITING")
		_, err := w.Coordinators.IgnoreActions(w.Ctx, p.members[0], et.User, coordinator.Scope{Numbers: "1"})
		w.Must(err)
		p.after(time.Hour, "IGNORED | WAITING")
		p.expectWhy(p.members[1]+"@1", "until it times out", "up/00/_SUCCESS")
		p.expectPath("down/00", true)
		w.Write("up/00/_SUCCESS", "")
		p.after(time.Minute, "IGNORED | SUCCEEDED")
	})
}

func TestReadyAndNewRunsWaitForARerunOfAnotherCoordinator(t *testing.T) {
	et.Run(t, func(w *et.World) {
		consumer := down("ok 90m, ok", 3)
		consumer.reads = "${root}/up/00"
		p := newPipeline(w, up("ok, ok 90m", 1), consumer)
		p.after(70*time.Minute, "SUCCEEDED | RUNNING READY")
		_, err := w.Coordinators.Rerun(w.Ctx, p.members[0], et.User, coordinator.Rerun{Scope: coordinator.Scope{Numbers: "1"}, NoCleanup: true})
		w.Must(err)
		p.after(time.Hour, "RUNNING | SUCCEEDED WAITING WAITING")
		p.after(31*time.Minute, "SUCCEEDED | SUCCEEDED SUCCEEDED SUCCEEDED")
	})
}

func TestLatestDoesNotPassOverAnInstanceThatARerunHasDeleted(t *testing.T) {
	et.Run(t, func(w *et.World) {
		consumer := down("ok", 3)
		consumer.instances = "<instance>${coord:latest(0)}</instance>"
		p := newPipeline(w, up("ok, ok, ok 1h", 2), consumer)
		p.after(90*time.Minute, "SUCCEEDED SUCCEEDED | SUCCEEDED SUCCEEDED")
		w.Must(p.rerunMember(0, "2"))
		p.after(45*time.Minute, "SUCCEEDED RUNNING | SUCCEEDED SUCCEEDED WAITING")
		p.expectWhy(p.members[1]+"@3", "for the rerun of "+p.members[0]+"@2")
		p.after(16*time.Minute, "SUCCEEDED SUCCEEDED | SUCCEEDED SUCCEEDED SUCCEEDED")
		a, err := w.Coordinators.Action(w.Ctx, p.members[1]+"@3")
		w.Must(err)
		if read := a.Progress.Searched["in"]; len(read) != 1 || !strings.HasSuffix(read[0], "/up/01") {
			w.T.Errorf("it read %v", read)
		}
	})
}

func TestAConsumerWaitsForAWorkflowThatIsRerunByItsOwnID(t *testing.T) {
	et.Run(t, func(w *et.World) {
		p := newPipeline(w, up("ok, ok 10m", 1), down("ok", 1))
		p.after(time.Hour, "SUCCEEDED | SUCCEEDED")
		a, err := w.Coordinators.Action(w.Ctx, p.members[0]+"@1")
		w.Must(err)
		w.Must(w.Workflows.Rerun(w.Ctx, a.Workflow, et.User, props.Map{"oozie.wf.rerun.failnodes": "false"}))
		w.Pass(0)
		w.Must(p.rerunMember(1, "1"))
		p.after(9*time.Minute, "RUNNING | WAITING")
		p.after(2*time.Minute, "SUCCEEDED | SUCCEEDED")
	})
}

func TestRunsOfOneCoordinatorAreRerunInTheOrderOfTheirData(t *testing.T) {
	for _, controls := range []string{"<concurrency>5</concurrency>", "<execution>LIFO</execution>"} {
		t.Run(controls, func(t *testing.T) {
			et.Run(t, func(w *et.World) {
				p := newPipeline(w, stage{name: "sum", script: "ok 10m", hours: 3, controls: controls, reads: "${root}/sum/${HOUR}",
					instances: "<instance>${coord:current(-1)}</instance>"})
				p.after(3*time.Hour, "SUCCEEDED SUCCEEDED SUCCEEDED")
				w.Must(p.rerunMember(0, "1-3"))
				p.after(5*time.Minute, "RUNNING WAITING WAITING")
				p.expectWhy(p.members[0]+"@3", "the rerun of "+p.members[0]+"@2", "c0@1")
				p.after(10*time.Minute, "SUCCEEDED RUNNING WAITING")
				p.after(10*time.Minute, "SUCCEEDED SUCCEEDED RUNNING")
			})
		})
	}
}

func TestARunNeverWaitsForItself(t *testing.T) {
	et.Run(t, func(w *et.World) {
		w.Write("same/00/_SUCCESS", "")
		p := newPipeline(w, stage{name: "same", script: "ok", hours: 1, reads: "${root}/same/${HOUR}", instances: current})
		for _, refresh := range []bool{false, true} {
			w.Must(p.rerun(bundle.Rerun{Dates: hour0, Refresh: refresh}))
			p.after(time.Minute, "SUCCEEDED")
		}
		if starts := w.Scripts.Starts("same"); starts != 3 {
			w.T.Errorf("it ran %d times, want 3", starts)
		}
	})
}

func TestACycleIsRefusedInOneCommandOrInTwo(t *testing.T) {
	et.Run(t, func(w *et.World) {
		w.Write("down/00/_SUCCESS", "")
		producer := up("ok, ok 10m", 1)
		producer.reads, producer.instances = "${root}/down/${HOUR}", current
		p := newPipeline(w, producer, down("ok", 1))
		p.after(time.Hour, "SUCCEEDED | SUCCEEDED")
		err := p.rerun(bundle.Rerun{Dates: hour0})
		w.Refused(err, "E1018")
		if !strings.Contains(err.Error(), "c0@1 would wait for c1@1, which would wait for c0@1") {
			w.T.Errorf("the refusal is: %v", err)
		}
		p.after(0, "SUCCEEDED | SUCCEEDED")
		w.Must(p.rerunMember(0, "1"))
		w.Refused(p.rerunMember(1, "1"), "E1018")
		p.after(11*time.Minute, "SUCCEEDED | SUCCEEDED")
		w.Must(p.rerunMember(1, "1"))
	})
}

func TestOneRefusalLeavesEveryCoordinatorAsItWas(t *testing.T) {
	et.Run(t, func(w *et.World) {
		p := newPipeline(w, up("ok", 1), down("ok, ok 3h", 2), stage{name: "last", script: "ok 3h", hours: 2})
		p.after(90*time.Minute, "SUCCEEDED | SUCCEEDED WAITING | RUNNING READY")
		w.Refused(p.rerun(bundle.Rerun{Dates: hour0}), "E1018")
		p.expectPath("up/00", true)
		w.Must(w.Bundles.Change(w.Ctx, p.id, et.User, "endtime=2000-01-01T02:00Z"))
		p.after(0, "SUCCEEDED SUCCEEDED | SUCCEEDED RUNNING | RUNNING READY")
		w.Refused(w.Bundles.Change(w.Ctx, p.id, et.User, "endtime=2000-01-01T01:00Z"), "E1320")
		p.after(0, "SUCCEEDED SUCCEEDED | SUCCEEDED RUNNING | RUNNING READY")
		if starts := w.Scripts.Starts("up"); starts != 2 {
			w.T.Errorf("the producer ran %d times, want once for each hour", starts)
		}
	})
}

// failingTable takes so many more commits, and then refuses them until it is given more.
type failingTable struct {
	store.Table
	left *atomic.Int64
}

func (f failingTable) Commit(ctx context.Context, writes ...store.Write) error {
	if f.left.Add(-1) < 0 {
		return errors.New("the store is down")
	}
	return f.Table.Commit(ctx, writes...)
}

// withCrash runs a test in which crashAfter lets a command make so many commits, and refuses the rest.
func withCrash(t *testing.T, test func(w *et.World, crashAfter func(commits int64, command func() error))) {
	const plenty = 1 << 40
	var left atomic.Int64
	left.Store(plenty)
	et.Run(t, func(w *et.World) {
		test(w, func(commits int64, command func() error) {
			left.Store(commits)
			w.Must(command())
			w.Pass(0)
			left.Store(plenty)
		})
	}, func(ports *engine.Ports) { ports.Table = failingTable{ports.Table, &left} })
}

func TestAnAcknowledgedRerunOrChangeReachesEveryCoordinatorOnceAcrossACrash(t *testing.T) {
	for commits := range int64(8) {
		t.Run(fmt.Sprint(commits+1, " commits"), func(t *testing.T) {
			withCrash(t, func(w *et.World, crashAfter func(int64, func() error)) {
				p := newPipeline(w, down("ok", 1), up("ok", 1))
				p.after(10*time.Minute, "SUCCEEDED | SUCCEEDED")
				crashAfter(commits+1, func() error { return p.rerun(bundle.Rerun{Dates: hour0}) })
				w.Restart()
				p.after(15*time.Minute, "SUCCEEDED | SUCCEEDED")
				if ups, downs := w.Scripts.Starts("up"), w.Scripts.Starts("down"); ups != 2 || downs != 2 {
					w.T.Errorf("the producer ran %d times and the consumer %d, want 2 each", ups, downs)
				}
				crashAfter(commits+1, func() error { return w.Bundles.Change(w.Ctx, p.id, et.User, "endtime=2000-01-01T02:00Z") })
				w.Restart()
				p.after(time.Hour, "SUCCEEDED SUCCEEDED | SUCCEEDED SUCCEEDED")
			})
		})
	}
}

func TestAKillStopsARerunThatIsStoredAndNotYetPassedOn(t *testing.T) {
	withCrash(t, func(w *et.World, crashAfter func(int64, func() error)) {
		p := newPipeline(w, up("ok, ok 1h", 1), down("ok", 1))
		p.after(10*time.Minute, "SUCCEEDED | SUCCEEDED")
		// The store takes the rerun and the kill, and nothing of what follows from either.
		crashAfter(1, func() error { return p.rerun(bundle.Rerun{Dates: hour0}) })
		crashAfter(1, func() error { return w.Bundles.Command(w.Ctx, p.id, job.Command{Verb: job.Kill, User: et.User}) })
		w.Restart()
		p.after(2*time.Hour, "KILLED | KILLED")
		p.expectPath("down/00", true)
		w.Expect(p.id, job.Killed)
	})
}

func TestARerunOfASuspendedOrKilledBundleRunsOnlyTheChosenRuns(t *testing.T) {
	et.Run(t, func(w *et.World) {
		p := newPipeline(w, up("ok", 9), down("ok", 9))
		p.after(time.Minute, "SUCCEEDED | SUCCEEDED")
		for i, verb := range []job.Verb{job.Suspend, job.Kill} {
			w.Must(w.Bundles.Command(w.Ctx, p.id, job.Command{Verb: verb, User: et.User}))
			w.Pass(2 * time.Hour)
			w.Must(p.rerun(bundle.Rerun{Dates: hour0}))
			p.after(time.Minute, "SUCCEEDED | SUCCEEDED")
			if starts := w.Scripts.Starts("down"); starts != i+2 {
				w.T.Errorf("the consumer ran %d times, want %d", starts, i+2)
			}
			if i == 0 {
				expect(w, p.id, job.Suspended, job.Suspended, job.Suspended)
			}
		}
	})
}
