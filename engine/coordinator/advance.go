package coordinator

import (
	"context"
	"slices"
	"time"

	"github.com/howdah/howdah/engine/store"
)

// One call takes at most this many turns, for this long, and leaves the rest to another wake-up.
const (
	maxTurns    = 100
	maxWorkTime = 10 * time.Second
)

// advance takes turns at a job until it has nothing to do now. woken is the
// record that a wake-up came for, or zero.
func (s *Service) advance(ctx context.Context, id string, woken store.Key) error {
	var reports []report
	if number := actionNumber(woken); number > 0 {
		reports = []report{{number: number}}
	}
	for turns, began := 1, s.now(); ; turns++ {
		var applied int
		t, err := s.transact(ctx, id, func(t *turn) (err error) {
			applied, err = t.play(reports, turns <= maxTurns && t.now.Sub(began) < maxWorkTime)
			return err
		})
		if err != nil {
			return err
		}
		t.effects(woken)
		reports = append(reports[applied:], t.runTasks()...)
		if len(reports) > 0 {
			continue
		}
		if !reached(t.job.Due, t.now) || t.safeMode && len(t.job.Orders) == 0 {
			break
		}
		if turns >= maxTurns || t.now.Sub(began) >= maxWorkTime {
			s.p.Soon(ctx, t.job.Key(), t.now)
			break
		}
	}
	return nil
}

// play visits the actions of as many reports as fit, and returns how many that
// was. It goes on to the job's own work, if asked to.
func (t *turn) play(reports []report, more bool) (applied int, err error) {
	for ; applied < len(reports) && t.fits(updateWrites); applied++ {
		if err := t.updateAction(reports[applied]); err != nil {
			return 0, err
		}
	}
	if !more {
		return applied, nil
	}
	j := t.job
	for j.ordered() > 0 && t.fits(updateWrites) && err == nil {
		err = t.updateAction(report{number: j.ordered()})
	}
	if slices.ContainsFunc(t.actions, func(a *entry) bool { return a.removed }) {
		return applied, err // One commit cannot both remove an action and make it again.
	}
	if t.safeMode {
		return applied, err
	}
	if reached(j.beginAt(), t.now) {
		j.Started = t.now
	}
	for err == nil {
		switch {
		case reached(j.makeAt(), t.now) && t.fits(updateWrites+startWrites):
			err = t.makeRun()
		case reached(j.startAt(t.now), t.now) && t.fits(startWrites+workflowMessages):
			err = t.start()
		default:
			return applied, nil
		}
	}
	return 0, err
}

// effects does what a committed turn calls for, but for its tasks. All of it
// only makes things prompt.
func (t *turn) effects(woken store.Key) {
	for _, draft := range t.drafts {
		t.workflows.Launch(t.ctx, draft)
	}
	for _, a := range t.actions {
		if a.removed {
			continue
		}
		t.remind(a.Key(), a.Due, a.was.due, woken)
		t.keepLooking(a)
		if a.Finished() && a.Status != a.was.status && !a.Started.IsZero() {
			t.announce(a.Outputs)
		}
	}
	t.remind(t.job.Key(), t.job.Due, t.was.due, woken)
}

// remind asks for a wake-up at a time to come. Where wake-ups are billed it asks
// only once for each time, or a repeated wake-up would be repeated for ever.
func (t *turn) remind(key store.Key, due, was time.Time, woken store.Key) {
	const skew = 2 * time.Second
	if early := key == woken && (t.pollsBetweenSweeps() || due.Sub(t.now) < skew); due.After(t.now) && (early || !due.Equal(was)) {
		t.p.Soon(t.ctx, key, due)
	}
}
