package workflow_test

import (
	"strings"
	"testing"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	"github.com/howdah/howdah/localstack/testbed/enginetest"
)

// doubling waits for a minute, and then forks into two calls of itself.
var doubling = workflowtest.App(
	workflowtest.Action("work", enginetest.Do("ok 1m"), "both", "fail"),
	workflowtest.Wide("both", 2, "<sub-workflow><app-path>${root}/app</app-path><propagate-configuration/></sub-workflow>", "end", "fail"))

func live(w *enginetest.World) int {
	page, err := w.List(w.Ctx, job.Filter{Kind: job.Workflow, Statuses: []job.Status{job.Running, job.Suspended}}, 0, 0)
	w.Must(err)
	return page.Total
}

func TestAKillEndsAFamilyThatMultipliesWithoutWaitingForRetries(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		root := w.Start(doubling)
		w.Pass(4 * time.Minute)
		if live(w) != 31 {
			t.Fatalf("%d workflows are live, want 31", live(w))
		}
		w.Must(w.Workflows.Command(w.Ctx, root, job.Command{Verb: job.Kill, User: enginetest.User}, nil))
		w.Pass(0)
		cleanedUp, err := w.Workflows.CleanedUp(w.Ctx, root)
		if w.Must(err); !cleanedUp || live(w) != 0 || w.Scripts.Unreleased() != 0 || w.Count(job.Workflow) != 31 {
			t.Errorf("cleanedUp is %t, with %d of %d workflows live and %d scripts left", cleanedUp, live(w), w.Count(job.Workflow), w.Scripts.Unreleased())
		}
		w.ExpectNothingDue()
	})
}

func TestTooManyLiveSubWorkflowsFailTheRoot(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		w.Settings.Limits.SubWorkflows = 14
		root := w.Start(doubling)
		w.Pass(3 * time.Minute)
		w.Expect(root, job.Running)
		w.Pass(2 * time.Minute)
		w.Expect(root, job.Failed)
		header, err := w.Header(w.Ctx, root)
		w.Must(err)
		if cause := header.Log[len(header.Log)-2].Text; !strings.Contains(cause, "More than 14 sub-workflows") || live(w) != 0 {
			t.Errorf("%d workflows are live, and the root's log says %q", live(w), cause)
		}

		// Only those that are live count.
		leaf := "<sub-workflow><app-path>" + w.Write("leaf/workflow.xml", only("<fs/>")) + "</app-path></sub-workflow>"
		w.Expect(w.Start(workflowtest.App(workflowtest.Chain("call", 20, leaf, "end", "fail"))), job.Succeeded)
	})
}

func TestASubWorkflowMayBeRerunUnderAKilledParent(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		parent := w.Start(call(w.Write("leaf/workflow.xml", only(enginetest.Do("ok 1h, ok"))), ""))
		child := w.Node(parent, "a").ExternalID
		w.Must(w.Workflows.Command(w.Ctx, parent, job.Command{Verb: job.Kill, User: enginetest.User}, nil))
		w.Pass(0)
		w.Must(w.Workflows.Rerun(w.Ctx, child, enginetest.User, nil))
		w.Pass(0)
		w.Expect(child, job.Succeeded)
	})
}
