package coordinator

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/outbox"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/engine/workflow"
	"github.com/howdah/howdah/hpdl/coordinatordef"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/secret"
)

const propNotify = "oozie.coord.action.notification.url"

// The most writes that starting an action, and that anything else done to one, adds to a commit.
const (
	startWrites  = 1 + 3 + 1
	updateWrites = 2 + 2*maxAwaits
	// workflowMessages is for the receivers of a new workflow: its SLA, its URL and the events.
	workflowMessages = 3
)

// turn is one commit's worth of work on a job: the records as they were read
// and changed, and what to do once they are stored.
type turn struct {
	*Service
	ctx context.Context
	now time.Time
	job *Job
	app *coordinatordef.App
	// safeMode limits the turn to passing orders on and following workflows.
	safeMode bool

	was struct {
		json []byte
		due  time.Time
	}
	actions []*entry
	// others are the changes to records of other types.
	others []store.Change

	knownProducers *producers
	// awaited are other jobs' actions, in which this job's have noted that they wait.
	awaited []*Action
	// noted is the rerun that the turn stores for workflows that were rerun by their own ids.
	noted *storedRerun
	// startsReader is set once the turn starts an action that has inputs.
	startsReader bool

	answers *answers
	drafts  []*workflow.Draft
	tasks   []task
}

// entry is an action within a turn.
type entry struct {
	*Action
	was struct {
		json   []byte
		status ActionStatus
		awaits []string
		due    time.Time
	}
	// spec caches actionSpec.
	spec    *coordinatordef.Action
	awaits  []*await
	removed bool
}

// transact gives change a turn at a job, and commits what it changed. After a
// conflict it does so again, so change must have no effect but on the turn.
func (s *Service) transact(ctx context.Context, id string, change func(*turn) error) (t *turn, err error) {
	defer s.turns.join(id)()
	known := &answers{until: s.now().Add(maxChecking), found: map[string]bool{}, down: map[string]error{}}
	err = store.Retry(ctx, func() error {
		t = &turn{Service: s, ctx: ctx, now: s.now(), safeMode: s.p.InSafeMode(ctx), answers: known}
		t.job, err = store.Load[Job](ctx, s.p.Records, job.Coordinator.Key(id))
		if err != nil {
			return err
		}
		t.app, err = s.app(ctx, id, t.job.Revision)
		if err != nil {
			return err
		}
		t.was.json, t.was.due = snapshot(t.job), t.job.Due
		if err := change(t); err != nil {
			return err
		}
		return t.commit()
	})
	return t, err
}

// snapshot tells later whether a record has changed. Records always encode.
func snapshot(record store.Record) []byte {
	data, _ := json.Marshal(record)
	return data
}

// action returns nil if there is no such action.
func (t *turn) action(number int) (*entry, error) {
	if i := slices.IndexFunc(t.actions, func(a *entry) bool { return a.Number == number }); i >= 0 {
		return t.actions[i], nil
	}
	found, err := store.LoadAll[Action](t.ctx, t.p.Records, ActionKey(t.job.ID, number))
	if len(found) == 0 {
		return nil, err
	}
	return t.enter(found[0]), nil
}

// enter makes one of the job's actions, as it was read, part of the turn.
func (t *turn) enter(action *Action) *entry {
	if i := slices.IndexFunc(t.actions, func(a *entry) bool { return a.Number == action.Number }); i >= 0 {
		return t.actions[i]
	}
	a := &entry{Action: action}
	a.was.json = snapshot(a.Action)
	a.was.status = a.Status
	a.was.awaits = a.Awaits
	a.was.due = a.Due
	t.actions = append(t.actions, a)
	return a
}

func (t *turn) spec(a *entry) (spec *coordinatordef.Action, err error) {
	if a.spec == nil {
		a.spec, err = t.actionSpec(t.ctx, a.Action)
	}
	return a.spec, err
}

// fits reports whether the commit has room for more writes.
func (t *turn) fits(writes int) bool {
	writes += 1 + len(t.others) + len(t.awaited) + outbox.Writes(t.others) + t.receivers()
	if t.startsReader {
		writes++
	}
	for _, a := range t.actions {
		writes += 1 + len(missingFrom(a.Awaits, a.was.awaits)) + len(missingFrom(a.was.awaits, a.Awaits))
	}
	return writes <= store.MaxWrites
}

// receivers is how many writes the messages of the job and its actions can add to a commit.
func (t *turn) receivers() int {
	count := 1 // All watchers share one.
	if t.p.Events != nil {
		count++
	}
	if t.app.Conf[propNotify] != "" {
		count++
	}
	return count
}

func missingFrom(list, items []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(list, item) })
}

// setStatus changes an action's status, and updates the job's counts and sets.
func (t *turn) setStatus(a *entry, status ActionStatus) {
	if status == a.Status {
		return
	}
	if a.Status != "" {
		t.job.count(a.Action, -1)
	}
	a.Status = status
	a.Ended = time.Time{}
	a.Due = time.Time{}
	a.Awaits = nil
	a.Recheck = 0
	if a.Finished() {
		t.endRerun(a)
		a.Ended = t.now
		a.Order = ""
		a.Held = false
		a.Clearing = false
		a.Delete = nil
	}
	t.job.count(a.Action, +1)
	a.Log.Infof(t.now, "Action is %s", status)
	if status != Ready && status != Submitted {
		a.Outbox.CallURL(t.now, strings.NewReplacer("$actionId", a.ID(), "$status", string(status)).Replace(t.app.Conf[propNotify]))
	}
}

func (t *turn) hold(a *entry, held bool) {
	t.job.count(a.Action, -1)
	a.Held = held
	t.job.count(a.Action, +1)
}

// fail ends an action for a reason that no retry would mend.
func (t *turn) fail(a *entry, err error) {
	t.note(a, diag.Code(err), err)
	t.setStatus(a, Failed)
}

func (t *turn) note(a *entry, code string, err error) {
	message := secret.Head(err.Error(), 2000)
	a.ErrorCode, a.ErrorMessage = code, message
	a.Log.Errorf(t.now, "%s", message)
}

// commit stores what changed, if anything did, provided that the job is as it was read.
func (t *turn) commit() error {
	t.job.updateStatus(t.p, t.now)
	changes := t.others
	for _, a := range t.awaited {
		changes = append(changes, store.Save(a))
	}
	if t.startsReader && t.job.Parent != "" && t.noted == nil {
		// No rerun of another coordinator may come between the look at the reruns and the start.
		changes = append(changes, store.Unchanged(t.knownProducers.open.list))
	}
	for _, a := range t.actions {
		more, err := t.changes(a)
		if err != nil {
			return err
		}
		changes = append(changes, more...)
	}
	if !bytes.Equal(snapshot(t.job), t.was.json) || !t.job.Outbox.Empty() {
		t.job.Modified = t.now
		changes = append(changes, store.Save(t.job))
	} else if len(changes) > 0 {
		changes = append(changes, store.Unchanged(t.job))
	} else {
		return nil
	}
	return t.p.Records.Commit(t.ctx, changes...)
}

func (t *turn) changes(a *entry) ([]store.Change, error) {
	if a.Status == Waiting && reached(a.Due, t.now) {
		a.LateAt = renewed(a.LateAt, t.now)
	} else {
		a.LateAt = time.Time{}
	}
	changes, err := t.awaitChanges(a)
	if err != nil || bytes.Equal(snapshot(a.Action), a.was.json) && a.Outbox.Empty() && !a.removed {
		return nil, err
	}
	if a.removed {
		return append(changes, store.Remove(a.Action)), nil
	}
	a.Modified = t.now
	if a.Status != a.was.status {
		if a.Watcher != "" {
			a.Outbox.Notify(t.now, a.Watcher)
		}
		a.Outbox.Publish(t.p.Events, outbox.Event{Type: outbox.ActionChanged, Time: t.now, Detail: outbox.ActionChange{
			JobChange:   outbox.JobChange{ID: a.ID(), AppName: t.job.Name, User: t.job.User, Parent: a.Job, Status: string(a.Status)},
			NominalTime: t.app.Date(a.Nominal), Workflow: a.Workflow, ErrorCode: a.ErrorCode,
		}})
	}
	return append(changes, store.Save(a.Action)), nil
}
