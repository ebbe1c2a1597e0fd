package workflow_test

import (
	"testing"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/secret"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	et "github.com/howdah/howdah/localstack/testbed/enginetest"
)

var failNodes = props.Map{"oozie.wf.rerun.failnodes": "true"}

func sub(path string) string {
	return `<sub-workflow><app-path>` + path + `</app-path><propagate-configuration/></sub-workflow>`
}

func TestARerunKeepsTheOutputsOfSkippedNodes(t *testing.T) {
	et.Run(t, func(w *et.World) {
		id := w.Start(wt.App(wt.Action("a", et.Do("ok", "run ${wf:run()}"), "b", "fail"),
			wt.Action("b", et.Do("fail, fail, ok", "${wf:actionData('a')['said']} in ${wf:run()} with ${x}"), "end", "fail")), "x", "old")
		for range 2 {
			w.Expect(id, job.Killed)
			w.Must(w.Workflows.Rerun(w.Ctx, id, et.User, props.Merge(failNodes, props.Map{"x": "new"})))
			w.Pass(0)
		}
		w.Expect(id, job.Succeeded, "fail", "")
		if said := w.Node(id, "b").Data["said"]; said != "run 0 in 2 with new" || w.Scripts.Starts("a") != 1 {
			w.T.Errorf("b said %q, and a started %d times", said, w.Scripts.Starts("a"))
		}
	})
}

func TestARerunWaitsForTheCleanUp(t *testing.T) {
	et.Run(t, func(w *et.World) {
		id := w.Start(one("ok 5h, ok"))
		w.Refused(w.Workflows.Rerun(w.Ctx, id, et.User, nil), "E0805")
		w.Scripts.Stick(true)
		w.Must(w.Workflows.Command(w.Ctx, id, job.Command{Verb: job.Kill, User: et.User}, nil))
		w.Must(w.Workflows.Rerun(w.Ctx, id, et.User, nil))
		w.Pass(time.Hour)
		w.Expect(id, job.Running, "a", "")
		w.Scripts.Stick(false)
		w.Pass(3 * time.Minute)
		w.Expect(id, job.Succeeded, "a", "OK")
		w.ExpectNothingDue()
	})
}

func TestOnlyTheOwnerChangesPropertiesInARerunAndMasksChangeNothing(t *testing.T) {
	et.Run(t, func(w *et.World) {
		id := w.Start(wt.App(wt.Action("a", et.Do("ok", "${password eq 'sesame-42'}"), "end", "fail")), "password", "sesame-42", "x", "1")
		w.Refused(w.Workflows.Rerun(w.Ctx, id, "colleague", props.Map{"x": "2"}), "E0508")
		_, view := w.Families.View(w.Ctx)
		view.About(id)
		changes, _, err := view.Admit(props.Map{"x": "1", "password": secret.Mask, "user.name": "colleague"})
		w.Must(err)
		w.Must(w.Workflows.Rerun(w.Ctx, id, "colleague", changes))
		w.Pass(0)
		if n := w.Node(id, "a"); n.Run != 1 || n.Data["said"] != "true" {
			w.T.Errorf("run %d said %q", n.Run, n.Data["said"])
		}
	})
}

func TestFailnodesRerunsTheSameChildFromItsFailedNode(t *testing.T) {
	et.Run(t, func(w *et.World) {
		child := w.Write("child/workflow.xml", wt.App(wt.Action("a", et.Do("ok"), "b", "fail"), wt.Action("b", et.Do("fail 1m, ok 1m"), "end", "fail")))
		id := w.Start(wt.App(wt.Action("s", sub(child), "end", "fail")))
		w.Pass(time.Minute)
		w.Expect(id, job.Killed, "s", "ERROR")
		childID := w.Node(id, "s").ExternalID
		w.Must(w.Workflows.Rerun(w.Ctx, id, et.User, failNodes))
		w.Pass(61 * time.Second)
		w.Expect(id, job.Succeeded)
		w.Expect(childID, job.Succeeded)
		if again := w.Node(id, "s").ExternalID; again != childID || w.Scripts.Starts("a") != 1 {
			w.T.Errorf("the child was %s and is %s; a started %d times", childID, again, w.Scripts.Starts("a"))
		}
		w.ExpectNothingDue()
	})
}

func TestKillingAParentKillsItsDescendants(t *testing.T) {
	et.Run(t, func(w *et.World) {
		grandchild := w.Write("grandchild/workflow.xml", one("ok 5h"))
		child := w.Write("child/workflow.xml", wt.App(wt.Action("s", sub(grandchild), "end", "fail")))
		id := w.Start(wt.App(wt.Action("s", sub(child), "end", "fail")))
		w.Must(w.Workflows.Command(w.Ctx, id, job.Command{Verb: job.Kill, User: et.User}, nil))
		w.Pass(5 * time.Second)
		w.Expect(w.Node(w.Node(id, "s").ExternalID, "s").ExternalID, job.Killed, "a", "KILLED")
		if n := w.Scripts.Unreleased(); n != 0 {
			w.T.Errorf("%d attempts outlive the job", n)
		}
		w.ExpectNothingDue()
	})
}

func TestAWorkflowThatCallsItselfStopsAtTheDepthLimit(t *testing.T) {
	et.Run(t, func(w *et.World) {
		id := w.Start(wt.App(wt.Action("s", sub("${wf:appPath()}"), "end", "fail")))
		w.Expect(id, job.Killed)
		page, err := w.List(w.Ctx, job.Filter{Kind: job.Workflow}, 0, 1)
		w.Must(err)
		if code := w.Node(page.Keys[0].Partition, "s").ErrorCode; page.Total != 51 || code != "SUBWF001" {
			w.T.Errorf("%d jobs, and the deepest has the error code %q", page.Total, code)
		}
	})
}

func TestSuspendingAChildSuspendsItsParentOnce(t *testing.T) {
	et.Run(t, func(w *et.World) {
		child := w.Write("child/workflow.xml", one("ok"))
		id := w.Start(wt.App(wt.Action("s", sub(child), "end", "fail")), "oozie.suspend.on.nodes", "a")
		w.Expect(id, job.Suspended, "s", "RUNNING")
		w.Must(w.Workflows.Command(w.Ctx, id, job.Command{Verb: job.Resume, User: et.User}, nil))
		w.Pass(3 * time.Hour)
		w.Expect(id, job.Running)
		w.Must(w.Workflows.Command(w.Ctx, w.Node(id, "s").ExternalID, job.Command{Verb: job.Resume, User: et.User}, nil))
		w.Pass(0)
		w.Expect(id, job.Succeeded)
	})
}

func TestAChildThatCannotBeSubmittedIsAnErrorUnderOoziesCode(t *testing.T) {
	et.Run(t, func(w *et.World) {
		for path, code := range map[string]string{"${root}/missing": "IOException", w.Write("broken.xml", "<x"): "OozieClientException"} {
			n := w.Node(w.Start(wt.App(wt.Action("s", sub(path), "end", "fail"))), "s")
			if n.ErrorCode != code || n.ExternalID != "" {
				w.T.Errorf("%s: the error code is %q, and the child %q", path, n.ErrorCode, n.ExternalID)
			}
		}
	})
}

func TestAKeptErrorIsNotTheLastError(t *testing.T) {
	et.Run(t, func(w *et.World) {
		id := w.Start(one("fail"))
		w.Must(w.Workflows.Rerun(w.Ctx, id, et.User, props.Map{"oozie.wf.rerun.skip.nodes": "a"}))
		w.Pass(0)
		if message := w.Node(id, "fail").ErrorMessage; message != " failed" {
			w.T.Errorf("the message is %q", message)
		}
	})
}

func TestFailnodesLeavesAJobAloneIfNothingFailed(t *testing.T) {
	et.Run(t, func(w *et.World) {
		clean := w.Start(wt.App(wt.Action("a", et.Do("ok"), "end", "fail")))
		before, err := w.Workflows.Job(w.Ctx, clean)
		w.Must(err)
		w.Pass(time.Hour)
		w.Must(w.Workflows.Rerun(w.Ctx, clean, et.User, failNodes))
		w.Pass(0)
		after, err := w.Workflows.Job(w.Ctx, clean)
		w.Must(err)
		if after.Run != 0 || !after.Started.Equal(before.Started) || !after.Ended.Equal(before.Ended) {
			w.T.Errorf("the job is in run %d, from %s to %s", after.Run, after.Started, after.Ended)
		}

		// A job can succeed though a node has failed.
		handled := w.Start(wt.App(wt.Action("b", et.Do("fail, ok"), "end", "end")))
		w.Must(w.Workflows.Rerun(w.Ctx, handled, et.User, failNodes))
		w.Pass(0)
		w.Expect(handled, job.Succeeded, "b", "OK")
	})
}
