package simulation

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"sort"
	"sync"
	"testing/synctest"
	"time"
)

// scheduler lets one thing happen at a time, in an order that the seed decides.
// Only the goroutine whose turn it is may touch the world, or draw from random.
type scheduler struct {
	random *rand.Rand
	trace  io.Writer
	agenda []event
	steps  int
	// over is closed when the simulation has ended, and turns with it.
	over chan struct{}

	mu     sync.Mutex
	parked []parked
	signal chan struct{}
}

type event struct {
	at time.Time
	do func()
}

// parked is a goroutine that waits for a turn.
type parked struct {
	task  int
	label string
	turn  chan struct{}
}

// task is one call of the engine, such as a Lambda function's invocation.
type task struct {
	number int
	// command is set if a user made the call.
	command *command
	// commitBegan is set in the task that is handed to a commit.
	commitBegan time.Time
}

type taskKey struct{}

func taskOf(ctx context.Context) task {
	t, _ := ctx.Value(taskKey{}).(task)
	return t
}

// park waits for a turn, and gives false if the simulation is over. Goroutines
// of one task that park at the same moment must differ in their labels.
func (s *scheduler) park(ctx context.Context, label string) bool {
	turn := make(chan struct{})
	s.mu.Lock()
	s.parked = append(s.parked, parked{taskOf(ctx).number, label, turn})
	s.mu.Unlock()
	select {
	case s.signal <- struct{}{}:
	default:
	}
	select {
	case <-turn:
		return true
	case <-s.over:
		return false
	}
}

// publish orders what the caller has done before the next turn, for the race detector,
// which does not see a turn end in a WaitGroup's Wait.
func (s *scheduler) publish() {
	s.mu.Lock()
	defer s.mu.Unlock()
}

// after gives do a turn later.
func (s *scheduler) after(wait time.Duration, do func()) {
	at := time.Now().Add(wait)
	i := sort.Search(len(s.agenda), func(i int) bool { return s.agenda[i].at.After(at) })
	s.agenda = slices.Insert(s.agenda, i, event{at, do})
}

// step hands out the next turn, and returns once every goroutine waits again.
func (s *scheduler) step() {
	for s.admit(); time.Now().Before(s.agenda[0].at); s.admit() {
		select {
		case <-s.signal:
		case <-time.After(time.Until(s.agenda[0].at)):
		}
		synctest.Wait()
	}
	next := s.agenda[0]
	s.agenda = slices.Delete(s.agenda, 0, 1)
	s.steps++
	next.do()
	synctest.Wait()
}

// admit plans a turn for each goroutine that has parked. The order in which
// they came is Go's, so it must not count.
func (s *scheduler) admit() {
	s.mu.Lock()
	defer s.mu.Unlock()
	slices.SortFunc(s.parked, func(a, b parked) int { return cmp.Or(a.task-b.task, cmp.Compare(a.label, b.label)) })
	for _, p := range s.parked {
		s.after(s.latency(), func() {
			s.logf("#%d %s", p.task, p.label)
			close(p.turn)
		})
	}
	s.parked = s.parked[:0]
	select {
	case <-s.signal:
	default:
	}
}

// latency is mostly short, and now and then long enough for whole tasks to overtake a call.
func (s *scheduler) latency() time.Duration {
	if s.random.IntN(20) == 0 {
		return s.upTo(2 * time.Second)
	}
	return s.upTo(20 * time.Millisecond)
}

func (s *scheduler) upTo(d time.Duration) time.Duration {
	return 1 + time.Duration(s.random.Int64N(int64(d)))
}

func (s *scheduler) oneIn(n int) bool { return s.random.IntN(n) == 0 }

func pick[T any](s *scheduler, choices ...T) T { return choices[s.random.IntN(len(choices))] }

func (s *scheduler) logf(format string, args ...any) {
	if s.trace != nil {
		fmt.Fprintln(s.trace, time.Now().UTC().Format("15:04:05.000000"), fmt.Sprintf(format, args...))
	}
}
