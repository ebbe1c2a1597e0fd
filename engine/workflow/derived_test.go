package workflow_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	"github.com/howdah/howdah/localstack/testbed/enginetest"
)

func only(body string) string { return workflowtest.App(workflowtest.Action("a", body, "end", "fail")) }

func configuration(name, value string) string {
	return "<configuration><property><name>" + name + "</name><value>" + value + "</value></property></configuration>"
}

func call(uri, inside string) string {
	return only("<sub-workflow><app-path>" + uri + "</app-path>" + inside + "</sub-workflow>")
}

// once is a coordinator with one run, which writes one instance of a template.
func once(uri, template, inside string) string {
	return fmt.Sprintf(`<coordinator-app xmlns="uri:oozie:coordinator:0.5" name="once" frequency="60" timezone="UTC" start="2000-01-01T00:00Z" end="2000-01-01T01:00Z">
<datasets><dataset name="d" frequency="60" initial-instance="2000-01-01T00:00Z" timezone="UTC"><uri-template>%s</uri-template></dataset></datasets>
<output-events><data-out name="o" dataset="d"><instance>${coord:current(0)}</instance></data-out></output-events>
<action><workflow><app-path>%s</app-path>%s</workflow></action></coordinator-app>`, template, uri, inside)
}

// newest returns the id of the newest workflow.
func newest(w *enginetest.World) string {
	page, err := w.List(w.Ctx, job.Filter{Kind: job.Workflow}, 0, 1)
	w.Must(err)
	return page.Keys[0].Partition
}

func TestAnEmptyExpressionNeverDeletesTheBase(t *testing.T) {
	const absent = "${root}/lake/${wf:conf('day')}"
	deleter := func(w *enginetest.World) string {
		return w.Write("leaf/workflow.xml", only(`<fs><delete path="${out}"/></fs>`))
	}
	for name, start := range map[string]func(w *enginetest.World){
		"fs":   func(w *enginetest.World) { w.Start(only(`<fs><delete path="` + absent + `"/></fs>`)) },
		"move": func(w *enginetest.World) { w.Start(only(`<fs><move source="` + absent + `" target="/x"/></fs>`)) },
		"prepare": func(w *enginetest.World) {
			w.Start(only(strings.Replace(enginetest.Do("ok"), "<exec>", `<prepare><delete path="`+absent+`"/></prepare><exec>`, 1)))
		},
		"captured output": func(w *enginetest.World) {
			w.Start(workflowtest.App(workflowtest.Action("find", enginetest.Do("ok"), "a", "fail"),
				workflowtest.Action("a", `<fs><delete path="${root}/lake/${wf:actionData('find')['day']}"/></fs>`, "end", "fail")))
		},
		"a blank default": func(w *enginetest.World) {
			w.Write("app/config-default.xml", configuration("day", "\n  "))
			w.Start(only(`<fs><delete path="${out}"/></fs>`), "out", "${root}/lake/${day}")
		},
		"a parent": func(w *enginetest.World) { w.Start(call(deleter(w), configuration("out", absent))) },
		"a grandparent": func(w *enginetest.World) {
			w.Start(call(w.Write("middle/workflow.xml", call(deleter(w), "<propagate-configuration/>")), configuration("out", absent)))
		},
		"a coordinator": func(w *enginetest.World) {
			w.Submit(job.Coordinator, once(deleter(w), "${root}/x", configuration("out", "${root}/lake/${coord:conf('day')}")))
		},
		"a dataset": func(w *enginetest.World) {
			w.Submit(job.Coordinator, once(deleter(w), "${root}/lake/${coord:conf('day')}", configuration("out", "${coord:dataOut('o')}")))
		},
		"a bundle": func(w *enginetest.World) {
			bundle := enginetest.Bundle("", w.Write("c/coordinator.xml", once(deleter(w), "${root}/x", "")))
			w.Submit(job.Bundle, strings.Replace(bundle, "</app-path>", "</app-path>"+configuration("out", "${root}/lake/${bundle:conf('day')}"), 1))
		},
	} {
		t.Run(name, func(t *testing.T) {
			enginetest.Run(t, func(w *enginetest.World) {
				w.Write("lake/2027/rows", "x")
				start(w)
				id := newest(w)
				expectRefusal := func() {
					w.Expect(id, job.Failed, "a", "FAILED")
					if message := w.Node(id, "a").ErrorMessage; !strings.Contains(message, "day") {
						w.T.Errorf("the message %q does not name the expression", message)
					}
					_, err := os.Stat(filepath.Join(w.Dir, "lake/2027/rows"))
					w.Must(err)
				}
				expectRefusal()

				// What the job knows of its paths is stored, and holds for a rerun too.
				w.Restart()
				w.Must(w.Workflows.Rerun(w.Ctx, id, enginetest.User, props.Map{"other": "1"}))
				w.Pass(0)
				expectRefusal()
			})
		})
	}
}

func TestARerunDerivesPropertiesAgain(t *testing.T) {
	say := only(enginetest.Do("ok", "${out}"))
	for name, start := range map[string]func(w *enginetest.World){
		"submitted": func(w *enginetest.World) { w.Start(say, "day", "01", "dir", "lake/${day}", "out", "/${dir}/rows") },
		"a default": func(w *enginetest.World) {
			w.Write("app/config-default.xml", configuration("out", "/lake/${day}/rows"))
			w.Start(say, "day", "01")
		},
		"propagated": func(w *enginetest.World) {
			w.Start(call(w.Write("leaf/workflow.xml", say), "<propagate-configuration/>"), "day", "01", "out", "/lake/${day}/rows")
		},
		"a coordinator's": func(w *enginetest.World) {
			w.Submit(job.Coordinator, once(w.Write("leaf/workflow.xml", say), "/x", configuration("out", "/lake/${day}/rows")), "day", "01")
		},
	} {
		t.Run(name, func(t *testing.T) {
			enginetest.Run(t, func(w *enginetest.World) {
				start(w)
				id := newest(w)
				for _, step := range []struct {
					conf props.Map
					want string
				}{
					{props.Map{"day": "02"}, "/lake/02/rows"},
					{props.Map{"other": "1"}, "/lake/02/rows"},
					{props.Map{"day": "03"}, "/lake/03/rows"},
					{props.Map{"day": "04", "out": "/fixed"}, "/fixed"},
					{props.Map{"day": "05"}, "/fixed"},
				} {
					w.Must(w.Workflows.Rerun(w.Ctx, id, enginetest.User, step.conf))
					w.Pass(0)
					if got := w.Node(id, "a").Data["said"]; got != step.want {
						w.T.Errorf("after a rerun with %v, out is %s, want %s", step.conf, got, step.want)
					}
				}
			})
		})
	}
}

func TestARerunRefusesToKeepWhatAParentComputedFromTheOldValue(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		child := w.Write("leaf/workflow.xml", only(enginetest.Do("ok", "${out}")))
		w.Start(call(child, "<propagate-configuration/>"+configuration("out", "/lake/${concat('day=', day)}")), "day", "01-01")
		id := newest(w)
		w.Refused(w.Workflows.Rerun(w.Ctx, id, enginetest.User, props.Map{"day": "01-02"}), "E0803")
		w.Must(w.Workflows.Rerun(w.Ctx, id, enginetest.User, props.Map{"day": "01-02", "out": "/lake/day=01-02"}))
	})
}

func TestEscapedValuesAreDecodedOnceForEachAction(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		id := w.Start(workflowtest.App(
			workflowtest.Action("a", enginetest.Do("ok", "${v}", "${wf:conf('v')}"), "b", "fail"),
			workflowtest.Action("b", enginetest.Do("ok", "${wf:actionData('a')['said']}", "${toJsonStr(wf:actionData('a'))}"), "end", "fail"),
		), "v", "x&amp;amp;y")
		for node, want := range map[string]string{"a": "x&amp;y x&amp;y", "b": `x&y x&y {"said":"x&amp;y x&amp;y"}`} {
			if got := w.Node(id, node).Data["said"]; got != want {
				t.Errorf("%s was given %s, want %s", node, got, want)
			}
		}
	})
}

func TestACoordinatorReadsOnlyItsOwnDefaults(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		w.Write("app/coord-config-default.xml", configuration("stage", "prod"))
		w.Write("app/config-default.xml", configuration("stage", "dev"))
		w.Submit(job.Coordinator, once(w.Write("app/workflow.xml", only(enginetest.Do("ok", "${stage}"))), "/x", ""))
		if got := w.Node(newest(w), "a").Data["said"]; got != "prod" {
			t.Errorf("the stage is %s", got)
		}
	})
}

func TestAnSLAMayCallTheWorkflowsFunctions(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		sla := `<info xmlns="uri:oozie:sla:0.2"><nominal-time>${wf:conf('at')}</nominal-time><should-end>${2 * HOURS}</should-end></info></workflow-app>`
		w.Expect(w.Start(strings.Replace(only("<fs/>"), "</workflow-app>", sla, 1), "at", "2000-01-01T00:00Z"), job.Succeeded)
	})
}
