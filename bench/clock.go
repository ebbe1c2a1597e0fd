package main

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
)

// fastClock is the engines' time in the group "cost", where an hour's wait must
// take seconds. It holds back each wake-up until it has been moved there.
type fastClock struct {
	// readings shows whether the engines are at work.
	readings atomic.Int64

	mu   sync.Mutex
	now  time.Time
	held []heldWakeup
}

type heldWakeup struct {
	at time.Time
	// send puts it on the real queue, with no delay.
	send func(context.Context) error
}

// install gives an engine the clock.
func (c *fastClock) install(ports *engine.Ports) {
	ports.Now, ports.Wakeups = c.read, heldWakeups{c, ports.Wakeups}
}

// read moves the clock a little, so that no two things happen at once.
func (c *fastClock) read() time.Time {
	c.readings.Add(1)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now = c.now.Add(time.Microsecond)
	return c.now
}

// next moves the clock to the first held wake-up and returns it, or if none is due by limit, to limit.
func (c *fastClock) next(limit time.Time) (send func(context.Context) error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	slices.SortStableFunc(c.held, func(a, b heldWakeup) int { return a.at.Compare(b.at) })
	if len(c.held) > 0 && !c.held[0].at.After(limit) {
		limit = c.held[0].at
		send = c.held[0].send
		c.held = c.held[1:]
	}
	if limit.After(c.now) {
		c.now = limit
	}
	return send
}

type heldWakeups struct {
	clock *fastClock
	queue job.Wakeups
}

func (w heldWakeups) Wake(_ context.Context, key store.Key, at time.Time) error {
	w.clock.mu.Lock()
	defer w.clock.mu.Unlock()
	w.clock.held = append(w.clock.held, heldWakeup{at, func(ctx context.Context) error { return w.queue.Wake(ctx, key, time.Now()) }})
	return nil
}
