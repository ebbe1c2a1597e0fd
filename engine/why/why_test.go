package why_test

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/bundle"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/why"
	"github.com/howdah/howdah/localstack/testbed/enginetest"
)

var (
	do    = enginetest.Do
	jobID = regexp.MustCompile(`\d{7}-\d{15}-\w+-`)
)

func expect(w *enginetest.World, id, want string) {
	w.T.Helper()
	got, err := why.Explain(w.Ctx, w.Engine, id)
	w.Must(err)
	if got = jobID.ReplaceAllString(got, "#"); got != want {
		w.T.Errorf("got  %s\nwant %s", got, want)
	}
}

func node(name, attributes, body, ok, failed string) string {
	return fmt.Sprintf(`<action name=%q %s>%s<ok to=%q/><error to=%q/></action>`, name, attributes, body, ok, failed)
}

// flow starts at the node named a.
func flow(name string, nodes ...string) string {
	return `<workflow-app xmlns="uri:oozie:workflow:1.0" name="` + name + `"><start to="a"/>` + strings.Join(nodes, "") +
		`<kill name="stop"><message>gave up</message></kill><end name="end"/></workflow-app>`
}

func only(body string) string { return flow("etl", node("a", "", body, "end", "stop")) }

func TestWorkflows(t *testing.T) {
	const ended = "Workflow etl ended at the kill node stop. "
	for name, c := range map[string]struct{ definition, want string }{
		"success": {only(do("ok")), "Workflow etl succeeded."},
		"failure": {only(do("fail", "disk full")), ended + "Shell action a failed: failed: disk full."},
		"a handler that fails too": {flow("etl", node("a", "", do("fail", "first"), "end", "mail"), node("mail", "", do("fail", "second"), "stop", "stop")),
			ended + "Shell action a failed: failed: first."},
		"an error that was handled": {flow("etl", node("a", "", do("fail", "first"), "b", "mend"), node("mend", "", do("ok"), "b", "stop"), node("b", "", do("fail", "second"), "end", "stop")),
			ended + "Shell action b failed: failed: second."},
		"a decision": {flow("etl", `<decision name="a"><switch><case to="end">false</case><default to="stop"/></switch></decision>`),
			"Workflow etl was sent by the decision a to the kill node stop: gave up."},
		"at work": {only(do("ok 5m")), "Workflow etl is running. Shell action a has been running since 2000-01-01T00:00Z, as #W-a-0-0 on its cluster."},
		"a retry": {flow("etl", node("a", `retry-max="2" retry-interval="10"`, do("fail", "busy"), "end", "stop")),
			"Workflow etl is running. Shell action a failed, and waits for retry 1 of 2 at 2000-01-01T00:10Z: failed: busy."},
		"a fault":       {only(do("manual")), "Workflow etl is suspended until someone resumes it. Shell action a could not start: TEST: manual fault."},
		"a stack trace": {only(do("fail", "exit 1\nl1\nl2\nl3\nBoom\n\tat x.Y\n\t... 3 more\n")), ended + "Shell action a failed: failed: exit 1 l2 | l3 | Boom."},
	} {
		t.Run(name, func(t *testing.T) {
			enginetest.Run(t, func(w *enginetest.World) { expect(w, w.Start(c.definition), c.want) })
		})
	}
}

func TestCommandsAndActions(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		id := w.Start(flow("etl", node("a", "", do("ok 5m"), "b", "stop"), node("b", "", do("ok"), "end", "stop")))
		w.Must(w.Workflows.Command(w.Ctx, id, job.Command{Verb: job.Suspend, User: "alice"}, nil))
		expect(w, id+"@b", "Action b has not been reached. Workflow etl was suspended by alice at 2000-01-01T00:00Z, and waits to be resumed.")
		w.Must(w.Workflows.Command(w.Ctx, id, job.Command{Verb: job.Kill, User: "bob"}, nil))
		w.Pass(0)
		expect(w, id+"@a", "Action a was stopped when its job ended. Workflow etl was killed by bob at 2000-01-01T00:00Z.")
		for absent, code := range map[string]string{id + "@c": "E0605", "nonsense": "E0604", "9" + id[1:]: "E0604"} {
			_, err := why.Explain(w.Ctx, w.Engine, absent)
			w.Refused(err, code)
		}
	})
}

type capped struct{}

func (capped) Start(context.Context, *action.Attempt) (action.Result, error) {
	return action.Result{State: action.Deferred, Waiting: "a launcher to end", Again: time.Hour}, nil
}

func TestWhatAnExecutorWaitsFor(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		expect(w, w.Start(only(do("ok"))), "Workflow etl is running. Shell action a waits for a launcher to end.")
	}, func(p *engine.Ports) {
		p.Executors = func(types map[string]action.Executor) { types["shell"] = capped{} }
	})
}

func TestSubWorkflowKeepsItsParentsPassword(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		child := w.Write("child.xml", flow("load", node("a", "", do("fail", "login ${word}"), "end", "stop")))
		id := w.Start(only(`<sub-workflow><app-path>`+child+`</app-path><configuration><property><name>word</name><value>${password}</value></property></configuration></sub-workflow>`),
			"password", "opensesame")
		expect(w, id, "Workflow etl ended at the kill node stop. In a > load, shell action a (#W@a) failed: failed: login ********.")
	})
}

func daily(w *enginetest.World, script, inputs string) string {
	return `<coordinator-app xmlns="uri:oozie:coordinator:0.4" name="daily" frequency="${coord:days(1)}" start="1999-12-30T00:00Z" end="2000-01-03T00:00Z" timezone="UTC">` +
		inputs + `<action><workflow><app-path>` + w.Write("wf/workflow.xml", only(do(script, "no rows"))) + `</app-path></workflow></action></coordinator-app>`
}

func submit(w *enginetest.World, definition string) string {
	id, err := w.Coordinators.Submit(w.Ctx, coordinator.Submission{User: enginetest.User, Conf: w.Conf(job.Coordinator, definition)})
	w.Must(err)
	w.Pass(0)
	return id
}

func TestInputs(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		id := submit(w, daily(w, "ok", `<controls><timeout>1</timeout></controls><datasets>
			<dataset name="d" frequency="1440" initial-instance="1999-01-01T00:00Z" timezone="UTC"><uri-template>${root}/${DAY}</uri-template></dataset></datasets>
			<input-events><data-in name="logs" dataset="d"><start-instance>${coord:current(-1)}</start-instance><end-instance>${coord:current(0)}</end-instance></data-in></input-events>`))
		input := "the input logs: file://" + w.Dir + "/30/_SUCCESS and 1 more."
		expect(w, id, "Coordinator daily has actions unfinished (3 WAITING). Action @1 for 1999-12-30T00:00Z waits, until it times out at 2000-01-01T00:02Z, for "+input)
		w.Pass(3 * time.Minute)
		expect(w, id+"@1", "Action @1 for 1999-12-30T00:00Z timed out after 1 minute, waiting for "+input)
	})
}

func TestConcurrencyPauseAndSuspension(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		id := submit(w, daily(w, "ok 5m", ""))
		expect(w, id+"@2", "Action @2 for 1999-12-31T00:00Z has its inputs, and waits for a slot: the concurrency is 1, with 1 running. "+
			"In @1 > etl, shell action a (#W@a) has been running since 2000-01-01T00:00Z, as #W-a-0-0 on its cluster.")
		w.Pass(time.Hour)
		expect(w, id, "Coordinator daily waits for its next nominal time, 2000-01-02T00:00Z.")
		change, err := coordinator.ParseChange("pausetime=2000-01-01T12:00Z")
		w.Must(err)
		w.Must(w.Coordinators.Change(w.Ctx, id, "alice", change))
		expect(w, id, "Coordinator daily is paused from 2000-01-01T12:00Z, and makes no actions until its pausetime is changed.")
		w.Must(w.Coordinators.Command(w.Ctx, id, job.Command{Verb: job.Suspend, User: "alice"}, nil))
		expect(w, id, "Coordinator daily was suspended by alice at 2000-01-01T01:00Z, and waits to be resumed.")
	})
}

func TestBundle(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		path := w.Write("daily.xml", daily(w, "ok,fail,ok", ""))
		id, err := w.Bundles.Submit(w.Ctx, bundle.Submission{User: enginetest.User, Conf: w.Conf(job.Bundle, `<bundle-app xmlns="uri:oozie:bundle:0.2" name="all">
			<controls><kick-off-time>2000-01-01T01:00Z</kick-off-time></controls><coordinator name="one"><app-path>`+path+`</app-path></coordinator></bundle-app>`)})
		w.Must(err)
		expect(w, id, "Bundle all waits for its kick-off time, 2000-01-01T01:00Z.")
		w.Pass(25 * time.Hour)
		expect(w, id, "Bundle all is DONEWITHERROR: 1 of its 1 coordinator did not succeed. In one > @2 > etl, shell action a (#W@a) failed: failed: no rows.")
	})
}
