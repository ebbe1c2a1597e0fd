package coordinator

import (
	"sync"
	"time"
)

// maxTurnWait is how long a turn waits for the one before it, which may be stuck on a filesystem.
const maxTurnWait = 2 * time.Second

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
		case <-time.After(maxTurnWait):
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
