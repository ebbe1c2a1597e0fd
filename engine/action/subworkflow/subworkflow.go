// Package subworkflow describes the sub-workflow action. Its executor is part of package
// workflow, since it changes the records of jobs.
package subworkflow

import (
	"context"

	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/hpdl/workflowdef"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// Type describes the sub-workflow action.
var Type = action.Type{
	Name:     "sub-workflow",
	Inherits: workflowdef.Inherits{ResourceManager: true, NameNode: true, JobXML: true, Configuration: true},
	New:      func(h *action.Host) action.Executor { return h.SubWorkflows },
	Preview:  preview,
	Needs:    action.Needs{WorkflowElement: "app-path"},
	Sandbox:  action.Sandbox{Mode: action.Run, Status: "SUCCEEDED", HasCounters: true},
}

func preview(_ context.Context, r action.PreviewRequest) (action.Preview, error) {
	return action.Preview{Summary: "workflow " + xmldoc.Text(r.Body, "app-path")}, nil
}
