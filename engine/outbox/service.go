package outbox

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/engine/store"
)

// Engine is what sending needs of the engine.
type Engine interface {
	// Soon asks for a wake-up of a record.
	Soon(ctx context.Context, key store.Key, at time.Time)
	// InSafeMode reports whether all that would leave the engine is held back.
	InSafeMode(ctx context.Context) bool
	// NotifyWatcher lets a record know of a change, and returns when that is durable.
	NotifyWatcher(ctx context.Context, key store.Key) error
	// ClientOf returns a client that reaches only what a job's owner may reach.
	ClientOf(ctx context.Context, job string) (*http.Client, error)
	// Mask returns a job's events or mail without the passwords of its family.
	Mask(ctx context.Context, job string, messages []Message) ([]Message, error)
	// Warn adds a line to a job's log.
	Warn(ctx context.Context, job, text string) error
}

// Options is what the service runs on.
type Options struct {
	Engine   Engine
	Settings *settings.Settings
	Records  *store.Records
	// Events is nil where nothing listens.
	Events Events
	// Alone promises that no other process uses the store. Sending then needs no lease, and wake-ups are free.
	Alone bool
	Now   func() time.Time
	Log   *slog.Logger
}

// Service queues the messages of records, and sends them.
type Service struct {
	o Options

	flushing singleRunner
	mu       sync.Mutex
	// sequence numbers this process's latest batch.
	sequence int64
}

// New returns the service, and makes it a part of every commit of o.Records.
func New(o Options) *Service {
	s := &Service{o: o}
	o.Records.Extend = s.enqueue
	return s
}

// Wake sends what it can of a queue or a batch. It is safe at any time.
func (s *Service) Wake(ctx context.Context, key store.Key) error {
	key = WakeKey(key)
	switch {
	case !CallsOut(key):
		return s.notifyWatchers(ctx, key)
	case s.o.Alone:
		return s.flushing.do(key, func() error { return s.flush(ctx, key) })
	}
	return s.flush(ctx, key)
}

// notifyWatchers is never given up, and safe mode does not hold it back. Watchers read
// the state for themselves, so it does no harm to notify them twice or out of order.
func (s *Service) notifyWatchers(ctx context.Context, key store.Key) error {
	b, err := store.Find[batch](ctx, s.o.Records, key)
	if b == nil {
		return err
	}
	if b.Failures > 0 && b.Due.After(s.o.Now()) {
		return nil
	}
	var failed []Message
	for _, message := range b.Messages {
		if err := s.o.Engine.NotifyWatcher(ctx, store.ParseKey(message.Watcher)); err != nil {
			failed = append(failed, message)
		}
	}
	if len(failed) == 0 {
		return store.IgnoreConflict(s.o.Records.Commit(ctx, store.Remove(b)))
	}
	b.Messages = failed
	b.Due = b.Failures.Add(s.o.Now(), LongestPause)
	if err := s.o.Records.Commit(ctx, store.Save(b)); err != nil {
		return store.IgnoreConflict(err)
	}
	s.o.Engine.Soon(ctx, key, b.Due)
	return nil
}

// singleRunner lets one goroutine at a time work on a record.
type singleRunner struct {
	mu    sync.Mutex
	again map[store.Key]bool
}

// do calls work, unless another goroutine is in it for the same key: then that one calls it once more.
func (r *singleRunner) do(key store.Key, work func() error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.again == nil {
		r.again = map[store.Key]bool{}
	}
	_, busy := r.again[key]
	r.again[key] = true
	if busy {
		return nil
	}
	defer delete(r.again, key)
	for r.again[key] {
		r.again[key] = false
		if err := r.unlocked(work); err != nil {
			return err
		}
	}
	return nil
}

func (r *singleRunner) unlocked(work func() error) error {
	r.mu.Unlock()
	defer r.mu.Lock()
	return work()
}
