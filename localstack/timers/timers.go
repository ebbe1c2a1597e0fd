// Package timers is the embedded runtime's wake-ups.
package timers

import (
	"context"
	"sync"
	"time"

	"github.com/howdah/howdah/engine/outbox"
	"github.com/howdah/howdah/engine/store"
)

// A burst of wake-ups, as after a restart, goes through so many slots, which bounds its
// memory. A wake-up that is slow gives its slot back and goes on, so it delays no other.
const (
	slots    = 128
	slotTime = 250 * time.Millisecond
)

// pool is a set of slots, and the records that wait for one.
type pool struct {
	queue []store.Key
	taken int
}

type state int

const (
	idle state = iota
	queued
	active
	// activeAndDue is active, and to be woken once more afterwards.
	activeAndDue
)

// Timers is a job.Wakeups within one process. One record is woken by one goroutine at a time.
type Timers struct {
	ctx    context.Context
	cancel context.CancelFunc
	wake   func(context.Context, store.Key)

	mu      sync.Mutex
	pending map[wakeup]*time.Timer
	states  map[store.Key]state
	// senders is for the wake-ups that call other systems, so that no number of hung ones delays a job.
	senders pool
	others  pool
	running sync.WaitGroup
}

type wakeup struct {
	key store.Key
	at  int64 // in Unix milliseconds, as the due index has it
}

// New returns timers that call wake.
func New(wake func(context.Context, store.Key)) *Timers {
	t := &Timers{wake: wake, pending: map[wakeup]*time.Timer{}, states: map[store.Key]state{}}
	t.ctx, t.cancel = context.WithCancel(context.Background())
	return t
}

// Wake implements job.Wakeups.
func (t *Timers) Wake(_ context.Context, key store.Key, at time.Time) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	wait := time.Until(at)
	if wait <= 0 {
		t.enqueue(key)
		return nil
	}
	a := wakeup{key, at.Add(time.Millisecond - 1).UnixMilli()}
	if t.pending[a] == nil && t.ctx.Err() == nil {
		t.pending[a] = time.AfterFunc(time.Until(time.UnixMilli(a.at)), func() {
			t.mu.Lock()
			defer t.mu.Unlock()
			if early := time.Until(time.UnixMilli(a.at)); early > 0 { // The clock was set back.
				t.pending[a].Reset(early)
				return
			}
			delete(t.pending, a)
			t.enqueue(key)
		})
	}
	return nil
}

// enqueue wakes a record as soon as there is a slot. The caller holds the lock.
func (t *Timers) enqueue(key store.Key) {
	state := t.states[key]
	switch {
	case state == active:
		t.states[key] = activeAndDue
	case state == idle && t.ctx.Err() == nil:
		p := &t.others
		if outbox.CallsOut(key) {
			p = &t.senders
		}
		t.states[key] = queued
		p.queue = append(p.queue, key)
		t.dispatch(p)
	}
}

// dispatch fills a pool's free slots from its queue. The caller holds the lock.
func (t *Timers) dispatch(p *pool) {
	for ; p.taken < slots && len(p.queue) > 0 && t.ctx.Err() == nil; p.queue = p.queue[1:] {
		key := p.queue[0]
		t.states[key] = active
		p.taken++
		t.running.Go(func() { t.run(p, key) })
	}
}

func (t *Timers) run(p *pool, key store.Key) {
	free := sync.OnceFunc(func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		p.taken--
		t.dispatch(p)
	})
	slow := time.AfterFunc(slotTime, free)
	t.wake(t.ctx, key)
	slow.Stop()
	free()

	t.mu.Lock()
	defer t.mu.Unlock()
	again := t.states[key] == activeAndDue
	delete(t.states, key)
	if again {
		t.enqueue(key)
	}
}

// Close drops the pending wake-ups, cancels those under way and waits for them.
func (t *Timers) Close() {
	t.mu.Lock()
	t.cancel()
	for _, timer := range t.pending {
		timer.Stop()
	}
	t.mu.Unlock()
	t.running.Wait()
}
