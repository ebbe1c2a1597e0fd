package fsaction

import (
	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/hpdl/workflowdef"
)

// Type describes the fs action.
var Type = action.Type{
	Name:     "fs",
	Inherits: workflowdef.Inherits{NameNode: true, JobXML: true, Configuration: true, Defaults: true},
	New:      func(*action.Host) action.Executor { return executor{} },
	Needs:    action.Needs{Files: []string{"job-xml"}},
	Sandbox:  action.Sandbox{Mode: action.Run},
}
