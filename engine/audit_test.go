package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	"github.com/howdah/howdah/localstack/testbed/enginetest"
)

func only(body string) string { return workflowtest.App(workflowtest.Action("a", body, "end", "fail")) }

// commands returns a job's audit log without its submission.
func commands(w *enginetest.World, id string) (texts []string) {
	header, err := w.Header(w.Ctx, id)
	w.Must(err)
	lines, err := w.Lines(w.Ctx, header)
	w.Must(err)
	for _, line := range lines {
		if line.Level == job.Audit {
			texts = append(texts, line.Text)
		}
	}
	return texts[1:]
}

func expectCommands(w *enginetest.World, id string, want ...string) {
	w.T.Helper()
	if got := commands(w, id); strings.Join(got, "\n") != strings.Join(want, "\n") {
		w.T.Errorf("the audit log of %s is %q, want %q", id, got, want)
	}
}

func TestTheAuditLogKeepsEveryCommand(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		slow := w.Write("wf/workflow.xml", only(enginetest.Do("ok 100h")))
		hourly := enginetest.Hourly(slow, 1, "")
		flow := w.Start(only(enginetest.Do("ok 100h")))
		schedule := w.Submit(job.Coordinator, hourly)
		bundle := w.Submit(job.Bundle, enginetest.Bundle("", w.Write("c/coordinator.xml", hourly)))
		var want []string
		for i := range 130 {
			command := job.Command{Verb: []job.Verb{job.Suspend, job.Resume}[i%2], User: fmt.Sprint("user", i)}
			w.Must(w.Workflows.Command(w.Ctx, flow, command, nil))
			w.Must(w.Coordinators.Command(w.Ctx, schedule, command, nil))
			w.Must(w.Bundles.Command(w.Ctx, bundle, command))
			want = append(want, fmt.Sprintf("USER [user%d], OPERATION [%s]", i, command.Verb))
			w.Pass(0)
		}
		for _, id := range []string{flow, schedule, bundle} {
			expectCommands(w, id, want...)
		}

		misspelt := job.Command{Verb: "kil"}
		w.Refused(w.Workflows.Command(w.Ctx, flow, misspelt, nil), "E0303")
		w.Refused(w.Coordinators.Command(w.Ctx, schedule, misspelt, nil), "E0303")
		w.Refused(w.Bundles.Command(w.Ctx, bundle, misspelt), "E0303")
	})
}

func TestACommandThatIsPassedOnNamesWhoGaveIt(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		leaf := w.Write("leaf/workflow.xml", only(enginetest.Do("ok 100h")))
		caller := w.Write("wf/workflow.xml", only("<sub-workflow><app-path>"+leaf+"</app-path></sub-workflow>"))
		id := w.Submit(job.Bundle, enginetest.Bundle("", w.Write("c/coordinator.xml", enginetest.Hourly(caller, 1, ""))))
		b, err := w.Bundles.Job(w.Ctx, id)
		w.Must(err)
		schedule := b.Members[0].ID
		run, err := w.Coordinators.Action(w.Ctx, schedule+"@1")
		w.Must(err)
		child := w.Node(run.Workflow, "a").ExternalID

		w.Must(w.Bundles.Command(w.Ctx, id, job.Command{Verb: job.Kill, User: "bob"}))
		w.Pass(0)
		_, err = w.Coordinators.Rerun(w.Ctx, schedule, "carol", coordinator.Rerun{Scope: coordinator.Scope{Numbers: "1"}, Failed: true})
		w.Must(err)
		w.Pass(time.Minute)
		_, err = w.Coordinators.KillActions(w.Ctx, schedule, "dave", coordinator.Scope{Numbers: "1"})
		w.Must(err)
		w.Pass(0)

		expectCommands(w, schedule, "USER [bob], OPERATION [kill], VIA ["+id+"]", "USER [carol], OPERATION [rerun 1]", "USER [dave], OPERATION [kill 1]")
		for below, above := range map[string]string{run.Workflow: run.ID(), child: run.Workflow} {
			via := ", VIA [" + above + "]"
			expectCommands(w, below, "USER [bob], OPERATION [kill]"+via, "USER [carol], OPERATION [rerun]"+via, "USER [dave], OPERATION [kill]"+via)
		}
	})
}

func TestAChildThatItsParentEndsOnItsOwnBlamesNoUser(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		leaf := w.Write("leaf/workflow.xml", only(enginetest.Do("ok 100h")))
		id := w.Start(workflowtest.App(workflowtest.Fork("both", "end", "call", "work"),
			workflowtest.Action("call", "<sub-workflow><app-path>"+leaf+"</app-path></sub-workflow>", "both-join", "fail"),
			workflowtest.Action("work", enginetest.Do("fail 1m"), "both-join", "fail")))
		w.Pass(time.Minute)
		expectCommands(w, w.Node(id, "call").ExternalID, "USER [-], OPERATION [kill], VIA ["+id+"]")
	})
}
