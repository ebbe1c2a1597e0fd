package coordinator

import (
	"slices"
	"time"

	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/coordinatordef"
)

const (
	// errorCost is what a check that met an error counts as, which spaces its retries.
	errorCost = 200
	// recheckPause is how long an action pauses between checks, for each path in them.
	recheckPause = 10 * time.Millisecond
)

// wait moves a waiting action on if it can, and otherwise notes what it waits for.
func (t *turn) wait(a *entry) error {
	switch {
	case t.job.Suspends(a.Number):
		// Resuming updates it again.
		a.Awaits = nil
		a.Recheck = 0
		a.Due = time.Time{}
		return nil
	case a.TaskAt.After(t.now):
		a.Due = a.TaskAt // A clean-up may still be at work, if only that of a rerun that was killed.
		return nil
	case t.skip(a):
		return nil
	}
	lastLook := reached(a.TimeoutAt(), t.now) && a.ErrorCode == ""
	if a.Recheck > 0 && !lastLook && !t.read.mayRecheck(a.Action, t.now) {
		a.Due = a.Created
		return nil
	}
	spec, err := t.spec(a)
	if err != nil {
		return t.failIfMistake(a, err)
	}
	if waits, err := t.waitForReruns(a, spec); waits || err != nil {
		return err
	}
	if a.WaitsFor != (RunID{}) || a.Clearing {
		if err := t.verifyRewritten(a, spec); err != nil {
			return err
		}
	}
	return t.look(a, spec)
}

// look checks the inputs of an action that no rerun is known to hold back.
func (t *turn) look(a *entry, spec *coordinatordef.Action) error {
	searching := len(spec.Searching(&a.Progress)) > 0
	outcome, awaited, err := t.check(a, spec)
	a.ErrorCode, a.ErrorMessage = "", ""
	if len(awaited) > 0 {
		if waits, err := t.waitForAny(a, awaited); waits || err != nil {
			return err
		}
		return store.ErrConflict // They have succeeded since their jobs were read.
	}
	if searching && a.Progress.Ready {
		// An output may lie below an instance that the search has chosen.
		if waits, err := t.waitForReruns(a, spec); waits || err != nil {
			return err
		}
	}
	a.release(t.now)
	if err != nil {
		if cancelled := t.read.cancelled(); cancelled != nil {
			return cancelled
		}
		t.note(a, "E1021", err)
	}
	switch {
	case a.Progress.Ready && a.Clearing:
		a.Awaits, a.Recheck = nil, 0
		t.beginTask(a, task{cleanUp: true})
	case a.Progress.Ready:
		t.setStatus(a, Ready)
		t.skip(a)
	case reached(a.TimeoutAt(), t.now) && (err == nil || filesystem.IsAnswer(err)): // With no answer, the input may well be there.
		t.setStatus(a, TimedOut)
	default:
		t.await(a, outcome, err != nil)
	}
	return nil
}

// await leaves the looking to the pollers. An action that waits for more paths
// than that can cover, or met an error, stays due and looks for itself.
func (t *turn) await(a *entry, outcome coordinatordef.Outcome, failed bool) {
	a.Awaits = nil
	a.awaits = nil
	a.Recheck = 0
	for _, absent := range outcome.Absent[:min(len(outcome.Absent), maxAwaits)] {
		uri, _ := t.read.qualify(t.job.User, absent.URI) // Checking a URI that cannot be qualified will tell why.
		w := &await{URI: uri, User: t.job.User, Job: a.Job, Number: a.Number, folder: absent.Folder}
		if key := w.Key().String(); !slices.Contains(a.Awaits, key) {
			a.Awaits, a.awaits = append(a.Awaits, key), append(a.awaits, w)
		}
	}
	a.Due = job.Earliest(a.Due, a.TimeoutAt())
	if outcome.Wait > 0 {
		a.Due = job.Earliest(a.Due, a.waitingSince().Add(outcome.Wait))
	}
	if cost := len(outcome.Absent); cost > maxAwaits || failed && cost > 0 {
		a.Recheck, a.Due = cost, a.Created
		if failed {
			a.Recheck = max(cost, errorCost)
		}
	}
}

func (t *turn) exists(uri string) (bool, error) { return t.read.exists(t.job.User, uri) }
