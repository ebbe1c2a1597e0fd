package coordinator

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/coordinatordef"
	"github.com/howdah/howdah/hpdl/diag"
)

const (
	checkTimeout = 30 * time.Second
	// maxChecking bounds all the checks of one turn.
	maxChecking = time.Minute
	// errorCost is what a check that met an error counts as, which spaces its retries.
	errorCost = 200
	// recheckPause is the rest that an action takes between checks, for each path in them.
	recheckPause = 10 * time.Millisecond
)

var errTooSlow = errors.New("a minute was not enough to look for all the instances; what was found is kept")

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
	if a.Recheck > 0 && !lastLook && !t.budget(store.ParseKey(a.Awaits[0]).Partition).spend(a.Recheck, t.now) {
		a.Due = a.Created
		return nil
	}
	spec, err := t.spec(a)
	if diag.IsMistake(err) {
		t.fail(a, err)
		return nil
	} else if err != nil {
		return err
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
		if t.ctx.Err() != nil {
			return t.ctx.Err()
		}
		t.note(a, "E1021", err)
	}
	switch {
	case a.Progress.Ready && a.Clearing:
		a.Awaits, a.Recheck = nil, 0
		t.clear(a)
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
func (t *turn) await(a *entry, outcome coordinatordef.Outcome, trouble bool) {
	a.Awaits = nil
	a.awaits = nil
	a.Recheck = 0
	for _, absent := range outcome.Absent[:min(len(outcome.Absent), maxAwaits)] {
		w := newAwait(t.p.Files, t.job.User, absent, a.Action)
		if key := w.Key().String(); !slices.Contains(a.Awaits, key) {
			a.Awaits, a.awaits = append(a.Awaits, key), append(a.awaits, w)
		}
	}
	a.Due = job.Earliest(a.Due, a.TimeoutAt())
	if outcome.Wait > 0 {
		a.Due = job.Earliest(a.Due, a.waitingSince().Add(outcome.Wait))
	}
	if cost := len(outcome.Absent); cost > maxAwaits || trouble && cost > 0 {
		a.Recheck, a.Due = cost, a.Created
		if trouble {
			a.Recheck = max(cost, errorCost)
		}
	}
}

// keepLooking has polling go on between sweeps, where wake-ups are cheap.
func (t *turn) keepLooking(a *entry) {
	if !t.pollsBetweenSweeps() {
		return
	}
	for _, key := range missingFrom(a.was.awaits, a.Awaits) {
		t.p.Soon(t.ctx, pollerKey(store.ParseKey(key).Partition), t.nextTick(t.o.Poll))
	}
	if a.Recheck > 0 {
		t.p.Soon(t.ctx, a.Key(), t.nextTick(max(t.o.Poll, time.Duration(a.Recheck)*recheckPause)))
	}
}

// nextTick is the next whole multiple of an interval, so that wake-ups for it merge and do not pile up.
func (t *turn) nextTick(interval time.Duration) time.Time {
	return t.now.Truncate(interval).Add(interval)
}

// answers holds what filesystems have said in one turn. It outlasts a conflict, so
// that a slow check cannot lose to quicker turns for ever.
type answers struct {
	until time.Time
	found map[string]bool
	// down holds each filesystem that did not answer, so that the turn waits for it only once.
	down map[string]error
}

func (t *turn) exists(uri string) (bool, error) {
	system, _ := split(uri)
	if found, ok := t.answers.found[uri]; ok || t.answers.down[system] != nil {
		return found, t.answers.down[system]
	}
	if t.p.Now().After(t.answers.until) {
		return false, errTooSlow
	}
	found, err := t.ask(system, uri)
	if err == nil {
		t.answers.found[uri] = found
	} else if !errors.Is(err, fs.ErrPermission) && !diag.IsMistake(err) {
		t.answers.down[system] = err
	}
	return found, err
}

// ask checks a path once its filesystem has a slot free.
func (t *turn) ask(system, uri string) (bool, error) {
	ctx, cancel := context.WithTimeout(t.ctx, checkTimeout)
	defer cancel()
	slots := t.budget(partitionOf(system)).slots
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
		return exists(ctx, t.p.Files.As(t.job.User), uri)
	case <-ctx.Done():
		return false, fmt.Errorf("check %s: its filesystem is busy with other checks: %w", uri, ctx.Err())
	}
}

// exists gives false only if the filesystem says that the path is absent.
func exists(ctx context.Context, files filesystem.Files, uri string) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	if coordinatordef.IsPartition(uri) {
		return files.PartitionExists(ctx, uri)
	}
	_, err := files.Stat(ctx, uri)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}
