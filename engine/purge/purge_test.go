package purge_test

import (
	"strings"
	"testing"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/engine/store"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	et "github.com/howdah/howdah/localstack/testbed/enginetest"
)

const day = 24 * time.Hour

func expectCounts(w *et.World, bundles, coordinators, workflows int) {
	w.T.Helper()
	if got, want := [...]int{w.Count(job.Bundle), w.Count(job.Coordinator), w.Count(job.Workflow)}, [...]int{bundles, coordinators, workflows}; got != want {
		w.T.Errorf("%v bundles, coordinators and workflows, want %v", got, want)
	}
}

// parent writes a workflow that runs a sub-workflow and then a script.
func parent(w *et.World, script string) string {
	child := w.Write("child/workflow.xml", wt.App(wt.Action("c", et.Do("ok"), "end", "fail")))
	return wt.App(wt.Action("s", "<sub-workflow><app-path>"+child+"</app-path></sub-workflow>", "a", "fail"), wt.Action("a", et.Do(script), "end", "fail"))
}

func TestAFamilyGoesWholeOnceItsYoungestHasExpired(t *testing.T) {
	et.Run(t, func(w *et.World) {
		coordinator := w.Write("c/coordinator.xml", et.Hourly(w.Write("p/workflow.xml", parent(w, "ok")), 30, ""))
		id := w.Submit(job.Bundle, et.Bundle("", coordinator))
		w.Pass(31 * day)
		expectCounts(w, 1, 1, 60)
		w.Pass(2 * day)
		expectCounts(w, 0, 0, 0)
		for item := range w.Records.Table.Query(w.Ctx, store.Range{Partition: id}) {
			w.T.Errorf("%s is left", item.Key)
		}
		w.ExpectNothingDue()
	})
}

func TestWhatALiveJobNeedsIsKept(t *testing.T) {
	et.Run(t, func(w *et.World) {
		w.Start(parent(w, "ok 240h"))
		c := w.Submit(job.Coordinator, et.Hourly(w.Write("w/workflow.xml", wt.App(wt.Action("b", et.Do("ok"), "end", "fail"))), 100, ""))
		w.Must(w.Coordinators.Command(w.Ctx, c, job.Command{Verb: job.Suspend, User: et.User}, nil))
		alone := w.Start(wt.App(wt.Action("b", et.Do("ok", strings.Repeat("large", 50_000)), "end", "fail")))
		w.Pass(2 * day)
		w.Must(w.Purge(w.Ctx, settings.Retention{Workflows: 1, Coordinators: 1, Bundles: 1}))
		w.Pass(0)
		expectCounts(w, 0, 1, 3)
		_, err := w.Header(w.Ctx, alone)
		w.Refused(err, "E0604")
	})
}
