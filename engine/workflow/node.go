package workflow

import (
	"fmt"
	"slices"
	"time"

	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/outbox"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/workflowdef"
	"github.com/howdah/howdah/statemachines"
)

// NodeRecord is the type of a node's key in the store.
const NodeRecord = "node"

// Status is a node's status, in Oozie's words.
type Status string

const (
	Prep        Status = "PREP"
	Running     Status = "RUNNING"
	UserRetry   Status = "USER_RETRY"
	StartRetry  Status = "START_RETRY"
	StartManual Status = "START_MANUAL"
	OK          Status = "OK"
	Error       Status = "ERROR"
	Killed      Status = "KILLED"
	Failed      Status = "FAILED"
)

// The types under which Oozie lists control nodes.
const (
	TypeStart    = ":START:"
	TypeEnd      = ":END:"
	TypeKill     = ":KILL:"
	TypeFork     = ":FORK:"
	TypeJoin     = ":JOIN:"
	TypeDecision = "switch"
)

var controlTypes = map[workflowdef.Kind]string{
	workflowdef.Start: TypeStart, workflowdef.End: TypeEnd, workflowdef.Kill: TypeKill,
	workflowdef.Fork: TypeFork, workflowdef.Join: TypeJoin, workflowdef.Decision: TypeDecision,
}

func typeOf(def *workflowdef.Node) string {
	if def.Kind == workflowdef.Action {
		return def.Type
	}
	return controlTypes[def.Kind]
}

// Node is the record of one node in one run. Oozie calls it an action, control nodes too.
type Node struct {
	store.Meta
	Job    string `json:"job"`
	Run    int    `json:"run"`
	Name   string `json:"name"`
	Type   string `json:"type"`
	Cred   string `json:"cred,omitempty"`
	Status Status `json:"status"`
	// Root is set for a sub-workflow action. It is the id of the workflow at the top of its family.
	Root string `json:"root,omitempty"`

	Created  time.Time `json:"created"`
	Modified time.Time `json:"modified"`
	Started  time.Time `json:"started,omitzero"`
	// Ended is set once the node has its final status.
	Ended      time.Time `json:"ended,omitzero"`
	Transition string    `json:"transition,omitempty"`

	// Attempt is the latest attempt, and Earlier those before it. It is stored as try.
	Attempt `json:"try"`
	Earlier []Attempt   `json:"earlier,omitempty"`
	Retry   RetryPolicy `json:"retry,omitzero"`
	// UserRetries counts the failures that were retried under Retry.
	UserRetries int `json:"userRetries,omitempty"`
	// Retries counts the transient faults in a row.
	Retries int `json:"retries,omitempty"`
	// Waiting says what holds the node up.
	Waiting string `json:"waiting,omitempty"`

	// Phase says which of the next three fields are set.
	Phase Phase `json:"phase"`
	// Lease is held while the engine is starting the attempt.
	Lease Lease `json:"lease,omitzero"`
	// StartAt is when the pause before a retry ends.
	StartAt time.Time `json:"startAt,omitzero"`
	// WakeAt is when to take the phase's next step. It is stored as lookAt.
	WakeAt time.Time `json:"lookAt,omitzero"`
	// Failures counts the checks and releases in a row that failed. It is stored as setbacks.
	Failures outbox.Failures `json:"setbacks,omitempty"`

	Waiters []Waiter `json:"waiters,omitempty"`
	// Outbox is stored as debts.
	Outbox outbox.Outbox `json:"debts,omitzero"`
	Log    job.Log       `json:"log,omitempty"`
}

// Attempt is one attempt at a node.
type Attempt struct {
	Began    time.Time `json:"began,omitzero"`
	Finished time.Time `json:"finished,omitzero"`
	// Body is the action's element, or a decision's switch, evaluated.
	Body *element `json:"body,omitempty"`
	// Traces tell how the properties that a sub-workflow action hands down were derived.
	Traces props.Traces `json:"traces,omitempty"`
	action.Progress
	Outcome        action.State `json:"outcome,omitempty"`
	ExternalStatus string       `json:"externalStatus,omitempty"`
	ErrorCode      string       `json:"errorCode,omitempty"`
	ErrorMessage   string       `json:"errorMessage,omitempty"`
	Data           props.Map    `json:"data,omitempty"`
	Stats          string       `json:"stats,omitempty"`
}

// Lease tells a start that is under way from one that crashed.
type Lease struct {
	Holder string    `json:"holder"`
	Until  time.Time `json:"until"`
}

// Waiter is a Task that waits for the node's outcome.
type Waiter struct {
	Token      string `json:"token"`
	Generation int    `json:"generation,omitempty"`
}

func nodeKey(id string, run int, name string) store.Key {
	return store.Key{Partition: id, Sort: fmt.Sprintf("%s/%06d/%s", NodeRecord, run, name)}
}

// Key implements store.Record.
func (n *Node) Key() store.Key { return nodeKey(n.Job, n.Run, n.Name) }

// Places implements store.Record.
func (n *Node) Places() store.Places {
	places := store.Places{store.Due: store.DuePlace(n.Key(), n.due())}
	if n.Root != "" && n.mayHaveWorkOutside() && !n.Done() {
		places[store.ByKind] = store.Key{Partition: familyPartition(n.Root), Sort: n.ID()}
	}
	return places
}

// Outgoing implements outbox.Holder.
func (n *Node) Outgoing() *outbox.Outbox { return &n.Outbox }

// ID is Oozie's id of the action.
func (n *Node) ID() string { return n.Job + "@" + n.Name }

// Done reports whether the node has its final status.
func (n *Node) Done() bool { return !n.Ended.IsZero() }

// attempts returns all the node's attempts, oldest first.
func (n *Node) attempts() []Attempt { return append(slices.Clip(n.Earlier), n.Attempt) }

// due is when the node must be looked at, or zero if it has no work left.
func (n *Node) due() time.Time {
	due := n.Outbox.Due()
	if n.Done() && len(n.Waiters) > 0 {
		due = job.Earliest(due, n.Modified)
	}
	if n.Lease.Holder != "" {
		return job.Earliest(due, n.Lease.Until)
	}
	return job.Earliest(due, n.WakeAt)
}

// await adds a waiter, and forgets those of replaced executions.
func (n *Node) await(waiter Waiter) {
	n.Waiters = slices.DeleteFunc(n.Waiters, func(w Waiter) bool { return w == waiter || w.Generation < waiter.Generation })
	n.Waiters = append(n.Waiters, waiter)
}

// answer is what a Task gets from a node that is done.
func (n *Node) answer() statemachines.Answer {
	switch {
	case n.Status == OK && n.Type != TypeKill:
		return statemachines.Answer{Next: n.Transition}
	case n.Status == Error && n.Type != TypeKill:
		// The message may quote a password, and an execution's history has other readers.
		return statemachines.Answer{Error: statemachines.ActionError, Cause: fmt.Sprintf("%s ended with error code [%s]", n.ID(), n.ErrorCode)}
	default:
		return stopped("the job stopped at " + n.Name)
	}
}

func stopped(why string) statemachines.Answer {
	return statemachines.Answer{Error: statemachines.Stopped, Cause: why}
}
