package coordinator

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/outbox"
	"github.com/howdah/howdah/engine/store"
)

// One call takes at most this many turns, for this long, and leaves the rest to another wake-up.
const (
	maxTurns = 100
	maxSpell = 10 * time.Second
)

// advance takes turns at a job until it has nothing to do now. woken is the
// record that a wake-up came for, or zero.
func (s *Service) advance(ctx context.Context, id string, woken store.Key) error {
	var reports []report
	if number := actionNumber(woken); number > 0 {
		reports = []report{{number: number}}
	}
	toSend := map[store.Key]bool{}
	var t *turn
	for turns, began := 1, s.now(); ; turns++ {
		var heard int
		var err error
		t, err = s.transact(ctx, id, func(t *turn) (err error) {
			heard, err = t.play(reports, turns <= maxTurns && t.now.Sub(began) < maxSpell)
			return err
		})
		if err != nil {
			return err
		}
		t.effects(woken, toSend)
		if reports = append(reports[heard:], t.runErrands()...); len(reports) > 0 {
			continue
		}
		if !reached(t.job.Due, t.now) || t.safeMode && len(t.job.Orders) == 0 {
			break
		}
		if turns >= maxTurns || t.now.Sub(began) >= maxSpell {
			s.p.Soon(ctx, t.job.Key(), t.now)
			break
		}
	}
	var group errgroup.Group
	group.SetLimit(parallel)
	for key := range toSend {
		group.Go(func() error { return s.send(ctx, key, t.job.User) })
	}
	return group.Wait()
}

// play visits the actions of as many reports as fit, and returns how many that
// was. It goes on to the job's own work, if asked to.
func (t *turn) play(reports []report, more bool) (heard int, err error) {
	for ; heard < len(reports) && t.fits(visitWrites); heard++ {
		if err := t.visit(reports[heard]); err != nil {
			return 0, err
		}
	}
	if !more {
		return heard, nil
	}
	j := t.job
	for j.ordered() > 0 && t.fits(visitWrites) && err == nil {
		err = t.visit(report{number: j.ordered()})
	}
	if slices.ContainsFunc(t.actions, func(a *entry) bool { return a.removed }) {
		return heard, err // One commit cannot both remove an action and make it again.
	}
	if t.safeMode {
		return heard, err
	}
	if reached(j.beginAt(), t.now) {
		j.Started = t.now
	}
	for err == nil {
		switch {
		case reached(j.makeAt(), t.now) && t.fits(visitWrites+startWrites):
			err = t.materialize()
		case reached(j.startAt(t.now), t.now) && t.fits(startWrites):
			err = t.start()
		default:
			return heard, nil
		}
	}
	return 0, err
}

// effects does what a committed turn calls for, but for its errands. All of it
// only makes things prompt. It adds to toSend the records whose messages to send right away.
func (t *turn) effects(woken store.Key, toSend map[store.Key]bool) {
	for _, draft := range t.drafts {
		t.workflows.Launch(t.ctx, draft)
	}
	schedule := func(key store.Key, box outbox.Outbox, inPassing bool) {
		switch due := box.Due(); {
		case due.IsZero():
		case key == woken || inPassing:
			toSend[key] = true
		case reached(due, t.p.Now()):
			t.p.Soon(t.ctx, key, due)
		}
	}
	for _, a := range t.actions {
		if a.removed {
			continue
		}
		t.remind(a.Key(), a.Due, a.was.due, woken)
		t.keepLooking(a)
		// A notification may hang, so it gets a wake-up of its own.
		schedule(a.Key(), a.Outbox, !slices.ContainsFunc(a.Outbox.Messages, func(m outbox.Message) bool { return m.URL != "" }))
		if a.Finished() && a.Status != a.was.status && !a.Started.IsZero() {
			t.announce(a.Outputs)
		}
	}
	t.remind(t.job.Key(), t.job.Due, t.was.due, woken)
	if t.job.Modified.Equal(t.now) || t.job.Key() == woken {
		schedule(t.job.Key(), t.job.Outbox, false)
	}
}

// remind asks for a wake-up at a time to come. Where wake-ups are billed it asks
// only once for each time, or a repeated wake-up would be repeated for ever.
func (t *turn) remind(key store.Key, due, was time.Time, woken store.Key) {
	const skew = 2 * time.Second
	if early := key == woken && (t.quick() || due.Sub(t.now) < skew); due.After(t.now) && (early || !due.Equal(was)) {
		t.p.Soon(t.ctx, key, due)
	}
}

// send sends the messages of a job's or an action's record.
func (s *Service) send(ctx context.Context, key store.Key, user string) error {
	load := func() (store.Record, *outbox.Outbox, *job.Log, error) {
		if key.Type() == ActionRecord {
			a, err := store.Load[Action](ctx, s.p.Records, key)
			if err != nil {
				return nil, nil, nil, err
			}
			return a, &a.Outbox, &a.Log, nil
		}
		j, err := store.Load[Job](ctx, s.p.Records, key)
		if err != nil {
			return nil, nil, nil, err
		}
		return j, &j.Outbox, &j.Log, nil
	}
	return s.senders.do(key, func() error {
		_, box, _, err := load()
		if err != nil {
			return err
		}
		results := s.p.Sender().Send(ctx, user, *box)
		if len(results) == 0 {
			if s.quick() && !s.p.InSafeMode(ctx) {
				s.p.Soon(ctx, key, box.Due())
			}
			return nil
		}
		defer s.turns.join(key.Partition)()
		return store.Retry(ctx, func() error {
			record, box, log, err := load()
			if err != nil {
				return err
			}
			box.Acknowledge(results, s.now(), log)
			if err := s.p.Records.Commit(ctx, store.Save(record)); err != nil {
				return err
			}
			s.p.Soon(ctx, key, box.Due())
			return nil
		})
	})
}
