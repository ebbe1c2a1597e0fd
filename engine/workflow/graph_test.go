package workflow_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/action/builtin"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/workflow"
	"github.com/howdah/howdah/hpdl/workflowdef"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	"github.com/howdah/howdah/hpdl/xmldoc"
	et "github.com/howdah/howdah/localstack/testbed/enginetest"
	"github.com/howdah/howdah/statemachines"
)

// reading is what a graph does, found by reading it directly.
type reading struct {
	app    *workflowdef.App
	nodes  map[string]workflow.Status
	status job.Status
}

// from runs a branch to the join that it ends at, or to nil.
func (r *reading) from(name string) *workflowdef.Node {
	for node := r.app.Node(name); ; node = r.app.Node(name) {
		if node.Kind == workflowdef.Join {
			return node
		}
		r.nodes[name], name = workflow.OK, node.To
		switch node.Kind {
		case workflowdef.End:
			r.status = job.Succeeded
			return nil
		case workflowdef.Kill:
			r.status = job.Killed
			return nil
		case workflowdef.Decision:
			if name = node.Default; xmldoc.Text(node.Body, "case") == "true" {
				name = node.Cases[0]
			}
		case workflowdef.Action:
			if strings.HasPrefix(xmldoc.Text(node.Body, "exec"), "fail") {
				r.nodes[node.Name], name = workflow.Error, node.ErrorTo
			}
		case workflowdef.Fork:
			var join *workflowdef.Node
			joined := 0
			for _, path := range node.Paths {
				if end := r.from(path); end != nil {
					join = end
					joined++
				}
			}
			if joined < len(node.Paths) {
				return nil
			}
			r.nodes[join.Name], name = workflow.OK, join.To
		}
	}
}

// drawnAs runs every execution on the given machine.
type drawnAs struct {
	workflow.Executions
	machine *statemachines.Machine
}

func (d drawnAs) Start(ctx context.Context, _ *statemachines.Machine, x statemachines.Execution) error {
	return d.Executions.Start(ctx, d.machine, x)
}

func inStyle(t *testing.T, definition string, style statemachines.Style) (*workflowdef.App, func(*engine.Ports)) {
	app, problems := builtin.Types.Language.Parse("workflow.xml", []byte(definition))
	if err := problems.Err(); err != nil {
		t.Fatal(err)
	}
	machine := statemachines.CompileIn(app, statemachines.DefaultFunction, style)
	if machine == nil {
		machine = statemachines.Compile(app, statemachines.DefaultFunction)
	}
	return app, func(ports *engine.Ports) { ports.Executions = drawnAs{ports.Executions, machine} }
}

func TestMachinesDoWhatADirectReadingOfTheGraphDoes(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 1))
		failures := []int{0, 5, 25}[seed%3]
		definition := wt.Random(random, func(string) string {
			verb := "ok"
			if random.IntN(100) < failures {
				verb = "fail"
			}
			return et.Do(verb + []string{"", " 1s", " 7s"}[random.IntN(3)])
		})
		// The kill waits until every branch has gone as far as it can, so that the outcome is not a race.
		definition = strings.Replace(definition, `<kill name="fail">`, wt.Action("fail", et.Do("ok 1h"), "kill", "kill")+`<kill name="kill">`, 1)

		for style := statemachines.CopyWaysOut; style <= statemachines.FollowAll; style++ {
			t.Run(fmt.Sprintf("seed %d style %d", seed, style), func(t *testing.T) {
				app, drawn := inStyle(t, definition, style)
				want := reading{app: app, nodes: map[string]workflow.Status{}}
				want.from(workflowdef.StartName)
				et.Run(t, func(w *et.World) {
					id := w.Start(definition)
					if seed%2 == 0 {
						w.Pass(3 * time.Second)
						w.Restart()
					}
					w.Pass(2 * time.Hour)
					w.Expect(id, want.status)
					info, err := w.Workflows.Info(w.Ctx, id)
					w.Must(err)
					got := map[string]workflow.Status{}
					for _, a := range info.Actions {
						got[a.Name] = a.Status
					}
					if diff := cmp.Diff(want.nodes, got); diff != "" {
						w.T.Errorf("nodes (-want +got):\n%s\n%s", diff, definition)
					}
					for name := range maps.Keys(got) {
						if starts := w.Scripts.Starts(name); app.Node(name).Kind == workflowdef.Action && starts != 1 {
							w.T.Errorf("%s started %d times", name, starts)
						}
					}
					w.ExpectNothingDue()
				}, drawn)
			})
		}
	}
}

func TestGraphsThatOnlyRunWithTheForkChecksOff(t *testing.T) {
	ok := et.Do("ok")
	for name, c := range map[string]struct {
		definition string
		status     job.Status
		nodes      []string
	}{
		"an end inside a nested fork": {
			wt.App(wt.Fork("f", "fail", "g", "slow"), wt.Fork("g", "f-join", "a", "b"), wt.Action("a", et.Do("ok 1m"), "end", "fail"),
				wt.Action("b", ok, "g-join", "fail"), wt.Action("slow", et.Do("ok 5h"), "f-join", "fail")),
			job.Succeeded, []string{"end", "OK", "slow", "KILLED", "g-join", ""},
		},
		"branches that end at different joins": {
			wt.App(wt.Fork("f", "end", "a", "b"), wt.Action("a", ok, "other", "fail"), wt.Action("b", et.Do("ok 1m"), "f-join", "fail"), `<join name="other" to="fail"/>`),
			job.Succeeded, []string{"f-join", "OK"},
		},
		"a join with no fork": {
			wt.App(wt.Action("a", ok, "j", "fail"), `<join name="j" to="end"/>`),
			job.Failed, []string{"a", "OK", "end", ""},
		},
	} {
		t.Run(name, func(t *testing.T) {
			et.Run(t, func(w *et.World) {
				id := w.Start(c.definition, workflowdef.ForkCheckProperty, "false")
				w.Pass(time.Hour)
				w.Expect(id, c.status, c.nodes...)
				w.ExpectNothingDue()
			})
		})
	}
}
