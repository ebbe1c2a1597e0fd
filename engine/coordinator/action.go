package coordinator

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/outbox"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/coordinatordef"
	"github.com/howdah/howdah/hpdl/props"
)

// ActionStatus is an action's status, in Oozie's words.
type ActionStatus string

const (
	Waiting ActionStatus = "WAITING"
	Ready   ActionStatus = "READY"
	// Submitted is about to rerun its workflow from the failed nodes.
	Submitted ActionStatus = "SUBMITTED"
	Running   ActionStatus = "RUNNING"
	Suspended ActionStatus = "SUSPENDED"

	Succeeded ActionStatus = "SUCCEEDED"
	Failed    ActionStatus = "FAILED"
	Killed    ActionStatus = "KILLED"
	TimedOut  ActionStatus = "TIMEDOUT"
	Skipped   ActionStatus = "SKIPPED"
	Ignored   ActionStatus = "IGNORED"
)

var (
	unfinishedStatuses = []ActionStatus{Waiting, Ready, Submitted, Running, Suspended}
	actionStatuses     = slices.Concat(unfinishedStatuses, []ActionStatus{Succeeded, Failed, Killed, TimedOut, Skipped, Ignored})
)

// Action is the record of one nominal time.
type Action struct {
	store.Meta
	Job      string       `json:"job"`
	Number   int          `json:"number"`
	Status   ActionStatus `json:"status"`
	Nominal  time.Time    `json:"nominal"`
	Created  time.Time    `json:"created"`
	Modified time.Time    `json:"modified"`
	// Started is when the latest run's workflow began. Ended is set exactly while the action is finished.
	Started time.Time `json:"started,omitzero"`
	Ended   time.Time `json:"ended,omitzero"`
	// ErrorCode and ErrorMessage tell why it failed without a workflow, or cannot check an input.
	ErrorCode    string `json:"errorCode,omitempty"`
	ErrorMessage string `json:"errorMessage,omitempty"`

	// Revision is the definition that the action was made from. Its inputs are
	// worked out again when needed, but what a rerun deletes is on record.
	Revision int                     `json:"revision,omitempty"`
	Outputs  []Output                `json:"outputs,omitempty"`
	Progress coordinatordef.Progress `json:"progress,omitzero"`
	// Timeout is in minutes.
	Timeout int `json:"timeout"`
	// Awaits are the keys of its await records.
	Awaits []string `json:"awaits,omitempty"`
	// Recheck, if not 0, is the cost of a check that those records cannot stand in for.
	Recheck int `json:"recheck,omitempty"`

	// Workflow is the external id. Runs lists all the workflows that the action has had.
	Workflow string   `json:"workflow,omitempty"`
	Runs     []string `json:"runs,omitempty"`
	// Seen is how many changes of that workflow's status the action has taken in.
	Seen int `json:"seen,omitempty"`
	// Order is what has yet to take effect on the workflow.
	Order order `json:"order,omitempty"`
	// Command is the latest that has reached the action.
	Command job.Command `json:"command,omitzero"`
	// Held keeps the slot of an action that is suspended with its job.
	Held bool `json:"held,omitempty"`

	// RerunAt is when the latest rerun was asked for, and Conf what it overrides.
	RerunAt time.Time `json:"rerunAt,omitzero"`
	Conf    props.Map `json:"conf,omitempty"`
	// EarlierSecrets are the passwords in what earlier reruns overrode, which the log may still quote.
	// They are stored as formerSecrets.
	EarlierSecrets []string `json:"formerSecrets,omitempty"`
	// Clearing holds a rerun back until the last run has left nothing running, and Delete is deleted.
	Clearing bool     `json:"clearing,omitempty"`
	Delete   []string `json:"delete,omitempty"`
	// Rerun is the number, within its group, of the latest rerun that has reached the action.
	Rerun int `json:"rerun,omitempty"`
	// After are the runs that must first delete an output which this one shares with them.
	After []RunID `json:"after,omitempty"`
	// WaitsFor is the run whose rerun holds this one back, and Released when that last ended.
	WaitsFor RunID     `json:"waitsFor,omitzero"`
	Released time.Time `json:"released,omitzero"`
	// Waiters are the runs to wake once this one has succeeded, is ignored, or has done its clean-up.
	Waiters runSet `json:"waiters,omitempty"`

	// Task numbers the latest task. No other begins before TaskAt. These three are
	// stored as errand, errandAt and setbacks, and Outbox as debts.
	Task     int             `json:"errand,omitempty"`
	TaskAt   time.Time       `json:"errandAt,omitzero"`
	Failures outbox.Failures `json:"setbacks,omitempty"`

	// Watcher is the key of the record that tracks the action's SLA.
	Watcher string    `json:"watcher,omitempty"`
	Due     time.Time `json:"due,omitzero"`
	// LateAt is set while the action stays due to look for its inputs; see store.PollingPlace.
	LateAt time.Time     `json:"lateAt,omitzero"`
	Outbox outbox.Outbox `json:"debts,omitzero"`
	Log    job.Log       `json:"log,omitempty"`
}

// Output is an instance that an action writes.
type Output struct {
	URI string `json:"uri"`
	// Keep spares it from a rerun's clean-up.
	Keep bool `json:"keep,omitempty"`
	// Unsafe says why the URI may name more than was meant, if an expression has widened it.
	Unsafe string `json:"unsafe,omitempty"`
}

// ActionKey is the key of an action's record.
func ActionKey(id string, number int) store.Key {
	return store.Key{Partition: id, Sort: fmt.Sprintf("%s/%010d", ActionRecord, number)}
}

// actionNumber is 0 for the key of any other record.
func actionNumber(key store.Key) int {
	number, _ := strconv.Atoi(strings.TrimPrefix(key.Sort, ActionRecord+"/"))
	return number
}

// ParseActionID splits an id such as 0000001-240101000000000-howdah-C@3.
func ParseActionID(actionID string) (id string, number int, ok bool) {
	id, digits, _ := strings.Cut(actionID, "@")
	number, err := strconv.Atoi(digits)
	return id, number, err == nil && number > 0 && job.KindOf(id) == job.Coordinator
}

// ID is the action's id as users see it.
func (a *Action) ID() string { return a.runID().String() }

// Key implements store.Record.
func (a *Action) Key() store.Key { return ActionKey(a.Job, a.Number) }

// Outgoing implements outbox.Holder.
func (a *Action) Outgoing() *outbox.Outbox { return &a.Outbox }

// Places implements store.Record.
func (a *Action) Places() store.Places {
	return store.Places{store.Due: store.PollingPlace(a.Key(), job.Earliest(a.Due, a.Outbox.Due()), a.LateAt)}
}

// Finished reports whether the action has reached an end.
func (a *Action) Finished() bool { return !slices.Contains(unfinishedStatuses, a.Status) }

// TimeoutAt is when the action gives up waiting, or zero for never. As in Oozie,
// the whole minutes that it has waited must exceed the timeout.
func (a *Action) TimeoutAt() time.Time {
	if a.Timeout < 0 || a.WaitsFor != (RunID{}) {
		return time.Time{}
	}
	return a.waitingSince().Add(time.Duration(a.Timeout+1) * time.Minute)
}

// waitingSince is never before the nominal time, since no action is made early.
func (a *Action) waitingSince() time.Time {
	return cmp.Or(a.Released, a.RerunAt, a.Created)
}

func (a *Action) occasion() coordinatordef.Occasion {
	return coordinatordef.Occasion{ID: a.ID(), Number: a.Number, Nominal: a.Nominal, Actual: a.Created}
}
