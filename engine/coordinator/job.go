package coordinator

import (
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/outbox"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/coordinatordef"
)

// The statuses that a coordinator has besides those of all jobs.
const (
	PrepSuspended job.Status = "PREPSUSPENDED"
	PrepPaused    job.Status = "PREPPAUSED"
	Paused        job.Status = "PAUSED"
	DoneWithError job.Status = "DONEWITHERROR"
	JobIgnored    job.Status = "IGNORED"
)

// A job makes no more actions while this many are ready and wait for a slot. An
// update thus reaches most of a backfill. LIFO needs the newest to have been made.
const (
	maxBacklog     = 500
	maxLIFOBacklog = 10_000
)

// order is a command that a job has yet to pass to some of its actions. One commit reaches
// only a few actions, so the job stores the order, and later turns pass it on.
type order string

const (
	orderKill    order = "kill"
	orderSuspend order = "suspend"
	orderResume  order = "resume"
	orderRemove  order = "remove"
	// orderLook asks for no more than an update of the action.
	orderLook order = "look"
)

var orders = []order{orderRemove, orderKill, orderSuspend, orderResume, orderLook}

// Job is a coordinator's own record. Its size does not grow with finished actions.
type Job struct {
	job.Header
	Frequency coordinatordef.Frequency `json:"frequency"`
	Zone      string                   `json:"zone"`
	Start     time.Time                `json:"start"`
	End       time.Time                `json:"end"`
	Pause     time.Time                `json:"pause,omitzero"`
	Controls  coordinatordef.Controls  `json:"controls"`
	// Revision counts the updates.
	Revision   int        `json:"revision,omitempty"`
	ACLChanges ACLChanges `json:"aclChanges,omitzero"`

	// Last is the number of the newest action, and so how many there are.
	Last int `json:"last"`
	// Next is the nominal time of the next action. It may be past End, and is zero if there is none.
	Next   time.Time            `json:"next,omitzero"`
	Counts map[ActionStatus]int `json:"counts,omitempty"`

	// Each unfinished action is in one of these. Running ones count against the
	// concurrency. Aside ones have workflows that were suspended on their own.
	Waiting numbers `json:"waiting,omitempty"`
	Ready   numbers `json:"ready,omitempty"`
	Running numbers `json:"running,omitempty"`
	Aside   numbers `json:"aside,omitempty"`
	// Orders has no empty set. Until it is empty, no action is made or started.
	Orders map[order]numbers `json:"orders,omitempty"`

	// LastRerun is the number, within its group, of the newest rerun that the job has accepted.
	LastRerun int `json:"lastRerun,omitempty"`
	// Queued are the actions that those reruns have yet to reach. Each of them has an order.
	Queued []queuedRerun `json:"queued,omitempty"`
	// Rewriting are the actions that were rerun, and have neither succeeded nor been ignored since.
	Rewriting numbers `json:"rewriting,omitempty"`
	// Exempt are the unfinished actions that were rerun while the job was suspended. They go on regardless.
	Exempt numbers `json:"exempt,omitempty"`
	// LastChange is the number of the newest change that its bundle has passed on.
	LastChange int `json:"lastChange,omitempty"`

	// Pending are the commands behind Orders.
	Pending []pendingCommand `json:"pending,omitempty"`
	// Commanded is SUSPENDED, KILLED or IGNORED while a user's command decides the status.
	Commanded job.Status `json:"commanded,omitempty"`
	// Stopped is set once no more actions are to be made, whatever End says.
	Stopped bool `json:"stopped,omitempty"`
	// Failure tells why the next action could not be made.
	Failure string `json:"failure,omitempty"`
	// StartAt puts off the next start, after Failures tries in a row met transient errors.
	// Failures is stored as setbacks.
	StartAt  time.Time       `json:"startAt,omitzero"`
	Failures outbox.Failures `json:"setbacks,omitempty"`
	Due      time.Time       `json:"due,omitzero"`

	// rerunByHand is set in a turn that finds a finished action's workflow rerun. That
	// rerun may be over already, and the job has then never been seen to run again.
	rerunByHand bool
}

// Places implements store.Record.
func (j *Job) Places() store.Places {
	return j.PlacesAt(job.NotBefore(j.Due, j.Modified), j.Frequency.Value()+" "+j.Frequency.Unit())
}

// NextMaterialized is what Oozie shows as both nextMaterializedTime and lastAction.
func (j *Job) NextMaterialized() time.Time {
	if j.Started.IsZero() {
		return time.Time{}
	}
	return j.Next
}

func (j *Job) live() numbers { return j.Waiting.plus(j.Ready, j.Running, j.Aside, j.queued()) }

// count adds an action to the job's counts and sets or, with -1, removes it.
func (j *Job) count(a *Action, change int) {
	if j.Counts == nil {
		j.Counts = map[ActionStatus]int{}
	}
	j.Counts[a.Status] += change
	if j.Counts[a.Status] == 0 {
		delete(j.Counts, a.Status)
	}
	set := &j.Running
	switch {
	case a.Finished():
		return
	case a.Status == Waiting:
		set = &j.Waiting
	case a.Status == Ready:
		set = &j.Ready
	case a.Status == Suspended && !a.Held:
		set = &j.Aside
	}
	if change > 0 {
		*set = set.with(a.Number, a.Number)
	} else {
		*set = set.without(a.Number, a.Number)
	}
}

func (j *Job) setOrder(o order, actions numbers) {
	if j.Orders == nil {
		j.Orders = map[order]numbers{}
	}
	j.Orders[o] = actions
	if len(actions) == 0 {
		delete(j.Orders, o)
	}
}

func (j *Job) give(o order, actions numbers) { j.setOrder(o, j.Orders[o].plus(actions)) }

// take returns the order with the highest priority for an action, if any, and drops them all.
func (j *Job) take(number int) (taken order) {
	for _, o := range orders {
		if j.Orders[o].has(number) && taken == "" {
			taken = o
		}
		j.setOrder(o, j.Orders[o].without(number, number))
	}
	return taken
}

// ordered returns an action that has an order, or 0.
func (j *Job) ordered() int {
	for _, o := range orders {
		if actions := j.Orders[o]; len(actions) > 0 {
			return actions.lowest()
		}
	}
	return 0
}

func (j *Job) suspend() {
	j.Commanded, j.Exempt = job.Suspended, nil
	j.setOrder(orderResume, nil)
	j.give(orderSuspend, j.Waiting.plus(j.Running))
}

// Suspends reports whether the job's suspension holds an action back.
func (j *Job) Suspends(number int) bool { return j.Commanded == job.Suspended && !j.Exempt.has(number) }

func (j *Job) resume() {
	j.Commanded, j.Exempt = "", nil
	j.setOrder(orderSuspend, nil)
	j.give(orderResume, j.Waiting.plus(j.Running, j.Aside))
}

// exhausted reports whether the job has made all its actions.
func (j *Job) exhausted() bool { return j.Stopped || !j.hasTimesLeft() }

// hasTimesLeft reports whether any nominal time before the end has no action.
func (j *Job) hasTimesLeft() bool { return !j.Next.IsZero() && j.Next.Before(j.End) }

func (j *Job) pausedAt(t time.Time) bool { return !j.Pause.IsZero() && !t.Before(j.Pause) }

func (j *Job) free() bool { return j.Commanded == "" && len(j.Orders) == 0 }

// beginAt is when the job leaves PREP, or zero.
func (j *Job) beginAt() time.Time {
	if !j.Started.IsZero() || !j.free() || j.exhausted() || j.pausedAt(j.Start) {
		return time.Time{}
	}
	return j.Start
}

// makeAt is when to make the next action, or zero if something else must happen first.
func (j *Job) makeAt() time.Time {
	backlog := maxBacklog
	if j.Controls.Order == coordinatordef.LIFO {
		backlog = maxLIFOBacklog
	}
	if !j.free() || j.exhausted() || j.pausedAt(j.Next) || j.Counts[Waiting] >= j.Controls.Throttle || j.Counts[Ready] >= backlog {
		return time.Time{}
	}
	return j.Next
}

// startable returns the ready actions that may start, and the running ones that they share the
// concurrency with. While the job is suspended, the others' workflows are too, and take no slot.
func (j *Job) startable() (ready, running numbers) {
	switch j.Commanded {
	case "":
		return j.Ready, j.Running
	case job.Suspended:
		return j.Ready.within(j.Exempt), j.Running.within(j.Exempt)
	}
	return nil, nil
}

// startAt is when to start a ready action, or zero if something else must happen first.
func (j *Job) startAt(now time.Time) time.Time {
	ready, running := j.startable()
	limit := j.Controls.Concurrency
	switch {
	case len(j.Orders) > 0 || len(ready) == 0 || limit >= 0 && running.count() >= limit:
		return time.Time{}
	case j.Controls.Order == coordinatordef.LIFO && reached(j.makeAt(), now):
		return time.Time{}
	case j.StartAt.IsZero():
		return j.Created
	}
	return j.StartAt
}

// reached reports whether a time that may be zero, for never, has come.
func reached(at, now time.Time) bool { return !at.IsZero() && !at.After(now) }

func (j *Job) dueAt(now time.Time) time.Time {
	due := job.Earliest(j.beginAt(), j.makeAt(), j.startAt(now))
	if j.Pause.After(now) && !j.Finished() {
		due = job.Earliest(due, j.Pause)
	}
	if len(j.Orders) > 0 {
		due = j.Created
	}
	return due
}

// rollUp derives the status. As in Oozie by default, none ends in WITHERROR but DONEWITHERROR.
func (j *Job) rollUp(now time.Time) (status job.Status, finished bool) {
	idle := j.exhausted() && len(j.Waiting)+len(j.Ready)+len(j.Running)+len(j.Queued) == 0
	prep := j.Started.IsZero()
	switch {
	case j.Commanded == job.Killed || j.Commanded == JobIgnored:
		return j.Commanded, true
	case idle && len(j.Aside) == 0:
		return j.outcome(), true
	case j.Commanded == job.Suspended && prep:
		return PrepSuspended, false
	case j.Commanded == job.Suspended:
		return job.Suspended, false
	case j.pausedAt(now) && prep:
		return PrepPaused, false
	case j.pausedAt(now):
		return Paused, false
	case prep:
		return job.Prep, false
	case idle:
		return job.Suspended, false
	}
	return job.Running, false
}

func (j *Job) outcome() job.Status {
	if j.Failure != "" {
		return job.Failed
	}
	// As in Oozie, ignoring actions does not revive a job that ended as killed.
	if j.Status == job.Killed && !j.rerunByHand {
		return job.Killed
	}
	switch j.Last - j.Counts[Ignored] {
	case j.Counts[Succeeded] + j.Counts[Skipped]:
		// A kill kept the later nominal times from running, and no rerun makes up for those.
		// A job that is stored as succeeded stays so until it is rerun.
		if j.hasTimesLeft() && j.Status != job.Succeeded {
			return job.Killed
		}
		return job.Succeeded
	case j.Counts[Killed]:
		return job.Killed
	case j.Counts[Failed]:
		return job.Failed
	}
	return DoneWithError
}

// updateStatus brings the status and the due time up to date, and adds the notifications of a change.
func (j *Job) updateStatus(now time.Time, listener outbox.Events) {
	if status, finished := j.rollUp(now); status != j.Status {
		j.Status, j.Ended = status, time.Time{}
		if finished {
			j.Ended = now
			if j.Commanded == job.Suspended {
				j.Commanded = ""
			}
		}
		j.Announce(now, listener)
	}
	if len(j.Orders) == 0 {
		j.Pending = nil
	}
	j.Due = j.dueAt(now)
}
