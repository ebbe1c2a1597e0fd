package engine

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/outbox"
	"github.com/howdah/howdah/engine/store"
)

// parallelWakeups bounds the wake-ups that a sweep asks for at once.
const parallelWakeups = 32

// Sweep asks for a wake-up of each record that is due before the next sweep, at
// its exact time. A runtime calls it every job.SweepInterval. Callbacks, events
// and messages make the engine prompt; this makes it certain.
func (e *Engine) Sweep(ctx context.Context) error {
	err := e.sweep(ctx, e.Now().Add(job.Horizon), func(record store.DueRecord) error { return e.Wakeups.Wake(ctx, record.Key, record.At) })
	return errors.Join(err, e.purge.Schedule(ctx))
}

// Recover wakes every record that may have relied on this process's memory, however
// late it is due. A runtime that has lost its executions and timers calls it as it starts.
func (e *Engine) Recover(ctx context.Context) error {
	err := e.sweep(ctx, time.Time{}, func(record store.DueRecord) error {
		if record.Key.Type() == string(job.Coordinator) && record.At.After(e.Now()) {
			return nil // It only waits for its next time.
		}
		return e.Wakeups.Wake(ctx, record.Key, e.Now())
	})
	return errors.Join(err, e.Sweep(ctx))
}

func (e *Engine) sweep(ctx context.Context, limit time.Time, wake func(store.DueRecord) error) error {
	var group errgroup.Group
	group.SetLimit(parallelWakeups)
	queues := map[store.DueRecord]bool{}
	for record, err := range e.Records.DueBefore(ctx, limit) {
		if outbox.CallsOut(record.Key) {
			// One wake-up serves all of a queue's batches that are due at one time.
			record.Key = outbox.WakeKey(record.Key)
			if queues[record] {
				continue
			}
			queues[record] = true
		}
		group.Go(func() error {
			if err != nil {
				return err
			}
			return wake(record)
		})
	}
	return group.Wait()
}
