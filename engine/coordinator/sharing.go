package coordinator

import (
	"sync"
	"time"

	"github.com/howdah/howdah/engine/store"
)

// patience is how long a turn waits for the one before it, which may be stuck on a filesystem.
const patience = 2 * time.Second

// queues lines up this process's turns at each job, which would otherwise
// spoil each other's commits.
type queues struct {
	mu   sync.Mutex
	last map[string]chan struct{}
}

// join waits for a job's earlier turns. The caller must call leave.
func (q *queues) join(id string) (leave func()) {
	mine := make(chan struct{})
	q.mu.Lock()
	if q.last == nil {
		q.last = map[string]chan struct{}{}
	}
	earlier := q.last[id]
	q.last[id] = mine
	q.mu.Unlock()
	if earlier != nil {
		select {
		case <-earlier:
		case <-time.After(patience):
		}
	}
	return func() {
		close(mine)
		q.mu.Lock()
		defer q.mu.Unlock()
		if q.last[id] == mine {
			delete(q.last, id)
		}
	}
}

// singleRunner lets one goroutine at a time work on a record.
type singleRunner struct {
	mu    sync.Mutex
	again map[store.Key]bool
}

// do calls work, unless another goroutine is in it for the same key: then that one calls it once more.
func (s *singleRunner) do(key store.Key, work func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.again == nil {
		s.again = map[store.Key]bool{}
	}
	_, busy := s.again[key]
	if s.again[key] = true; busy {
		return nil
	}
	defer delete(s.again, key)
	for s.again[key] {
		s.again[key] = false
		if err := s.unlocked(work); err != nil {
			return err
		}
	}
	return nil
}

func (s *singleRunner) unlocked(work func() error) error {
	s.mu.Unlock()
	defer s.mu.Lock()
	return work()
}
