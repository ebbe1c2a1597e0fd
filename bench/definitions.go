package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/calendar"
	"github.com/howdah/howdah/hpdl/props"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
)

// A graph is a workflow that every system can run. Its action number i makes
// the folder OUT + "a" + i, where OUT is a path and the start of a name.
type graph struct {
	Fork    bool
	Actions int
}

func chain(actions int) graph { return graph{false, actions} }
func fork(actions int) graph  { return graph{true, actions} }

func (g graph) String() string {
	if g.Fork {
		return fmt.Sprint("fork of ", g.Actions)
	}
	return fmt.Sprint("chain of ", g.Actions)
}

// xml is the graph as a workflow that takes OUT in the property out.
func (g graph) xml() string {
	var nodes, names []string
	for i := range g.Actions {
		name, next := fmt.Sprint("a", i), fmt.Sprint("a", i+1)
		if g.Fork {
			next = "all-join"
		} else if i == g.Actions-1 {
			next = "end"
		}
		names = append(names, name)
		nodes = append(nodes, wt.Action(name, `<fs><mkdir path="file://${out}`+name+`"/></fs>`, next, "fail"))
	}
	if g.Fork {
		nodes = append([]string{wt.Fork("all", "end", names...)}, nodes...)
	}
	return wt.App(nodes...)
}

// waiting is a workflow that stays RUNNING with no process of its own: its
// action fails, and is to be retried in ten hours.
var waiting = wt.App(wt.Action("a0", failingMove, "end", "fail", lateRetry))

const (
	failingMove = `<fs><move source="file://${out}absent" target="file://${out}moved"/></fs>`
	lateRetry   = `retry-max="3" retry-interval="600"`
)

// longAgo is where backfills begin.
var longAgo = time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)

// coordinator writes an hourly coordinator of a workflow, with the default
// controls. It takes the properties of hours, and the folder dir, in which each
// run has its own OUT. inputs is datasets and input events.
func (b *bench) coordinator(workflow, inputs string) props.Map {
	return b.application(job.Coordinator, coordinatorXML(b.application(job.Workflow, workflow)[job.Workflow.PathProperty()], inputs, ""))
}

func coordinatorXML(workflowPath, inputs, sla string) string {
	return `<coordinator-app xmlns="uri:oozie:coordinator:0.5" name="hourly" frequency="60" start="${start}" end="${end}" timezone="UTC">` + inputs + `
<action><workflow><app-path>` + workflowPath + `</app-path><configuration>
<property><name>out</name><value>${dir}/${coord:formatTime(coord:nominalTime(), 'yyyyMMddHHmm')}</value></property>
</configuration></workflow>` + sla + `</action></coordinator-app>`
}

// hours is the properties of so many runs, whose folders go in dir.
func hours(start time.Time, runs int, dir string) props.Map {
	return props.Map{"start": date(start), "end": date(start.Add(time.Duration(runs) * time.Hour)), "dir": dir}
}

// firstFolder is what the first action makes in the run of a nominal time.
func firstFolder(dir string, nominal time.Time) string {
	return dir + "/" + nominal.UTC().Format("200601021504") + "a0"
}

func date(t time.Time) string { return calendar.Format(t, time.UTC) }

// awaitsFlag is the inputs of a coordinator that waits for the done flag in the folder input.
const awaitsFlag = `<datasets><dataset name="d" frequency="60" initial-instance="2019-01-01T00:00Z" timezone="UTC">
<uri-template>file://${input}</uri-template></dataset></datasets>
<input-events><data-in name="in" dataset="d"><instance>${coord:current(0)}</instance></data-in></input-events>`

// times joins n pieces of text.
func times(n int, piece func(i int) string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(piece(i))
	}
	return text.String()
}
