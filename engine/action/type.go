package action

import (
	"context"

	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/hpdl/workflowdef"
)

// Type is the descriptor of an action type: all that the engine, validation, `check`, the
// sandbox, the console, masking, the settings and IAM know of it. Only Name and New are required.
type Type struct {
	// Name is the action's element.
	Name string
	// Grammar is the type's language, in the notation of hpdl/grammar/rules.txt.
	// It is empty for the types that Oozie's workflow schema itself defines.
	Grammar string
	// Inherits says what the action takes from <global> and config-default.xml.
	Inherits workflowdef.Inherits
	// Secrets names the elements, at any depth within the action, whose text is a secret.
	Secrets []string

	// New returns the type's executor. An engine calls it once. It does no I/O.
	New func(*Host) Executor
	// Preview says what an attempt would do, and changes nothing. Call it through Types.Preview.
	Preview func(context.Context, PreviewRequest) (Preview, error)

	Needs   Needs
	Sandbox Sandbox

	// Grant is the list in `grants` that says what each user may reach through the engine's own identity. The executor checks it.
	Grant *settings.ActionGrant
	// Permissions returns what the engine's role on AWS must be allowed, for the type to work with these settings.
	Permissions func(*settings.Settings) []Permission
}

// Permission is a statement of an IAM policy.
type Permission struct {
	Service string
	// Actions lack the service's prefix.
	Actions []string
	// Resources are whole ARNs, "*", or the ends of ARNs in the stack's account and Region, such as "cluster/j-1".
	Resources []string
}

// Needs says what an action needs in order to run, for `check` to look for or to list.
type Needs struct {
	// Files names the child elements that hold paths of the application's files.
	Files []string
	// EvaluatesJobXML says that every value in a <job-xml> file is evaluated.
	EvaluatesJobXML bool
	// Program is what the workers must have installed.
	Program string
	// ProgramElement names the child element that holds the program, if the author chooses it.
	ProgramElement string
	// WorkflowElement names the child element that holds the path of a workflow, which the action
	// runs with its <configuration> and <propagate-configuration/>.
	WorkflowElement string
}

// Sandbox says what becomes of an action in `run --sandbox`.
type Sandbox struct {
	Mode SandboxMode
	// Status is the external status of a mock that succeeds. The default is OK.
	Status string
	// HasCounters says that a workflow may ask for the action's counters, so a mock has an empty set.
	HasCounters bool
}

// SandboxMode is what the sandbox does with an action that no --mock names.
type SandboxMode int

const (
	// Record shows the preview of a message to another system, and does not send it.
	Record SandboxMode = iota
	// Mock shows the preview of a program that needs a cluster or a server, and does not run it.
	Mock
	// MockUnlessReal is Mock for a program that --real may run on this machine.
	MockUnlessReal
	// Run runs the action, which reaches nothing but the attempt's Files and the engine.
	Run
	// RunAndRecord runs the action against the sandbox's own mail server, and shows its preview.
	RunAndRecord
)

// Host is what one engine gives to the executors that it makes.
type Host struct {
	Settings *settings.Settings
	// SubWorkflows runs a workflow as the child of an attempt.
	SubWorkflows External

	shared map[any]any
}

// Shared returns the host's one value of type T, for what the executors of several types
// have in common. The first call makes it with create. Call it only while executors are being made.
func Shared[T any](h *Host, create func() *T) *T {
	key := (*T)(nil)
	if h.shared == nil {
		h.shared = map[any]any{}
	}
	if h.shared[key] == nil {
		h.shared[key] = create()
	}
	return h.shared[key].(*T)
}
