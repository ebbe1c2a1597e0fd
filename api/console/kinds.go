package console

import (
	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
)

// kind is the parts of the console that differ between the kinds of job.
type kind struct {
	// page serves the views of one job.
	page func(*call, *frame) error
	// rows reads the jobs that a listing found.
	rows func(*call, []store.Key) ([]row, error)
	// showRerun fills in the form of a rerun, and readRerun reads it when it comes back.
	showRerun func(*call, *frame, *confirmView) error
	readRerun func(v *call, f *frame, mode string) (engine.Command, error)
}

var kinds = map[job.Kind]kind{
	job.Workflow:    {(*call).workflow, rowsOf((*call).workflowRow), (*call).showWorkflowRerun, (*call).readWorkflowRerun},
	job.Coordinator: {(*call).coordinator, rowsOf((*call).coordinatorRow), (*call).showRunsRerun, (*call).readRunsRerun},
	job.Bundle:      {(*call).bundle, rowsOf((*call).bundleRow), (*call).showBundleRerun, (*call).readBundleRerun},
}
