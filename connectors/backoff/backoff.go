// Package backoff repeats a call within one process, with growing pauses. A retry
// that must outlive its process is stored instead; see engine/outbox.
package backoff

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"
)

// Policy says how long to pause between tries, and when to give up.
type Policy struct {
	// The bound on a pause doubles from First to Max; without Max it stays at First.
	// Each pause is a random time between half its bound and all of it.
	First, Max time.Duration
	// Tries bounds the number of calls, and For the time in which a failed call is
	// repeated. Zero is no bound.
	Tries int
	For   time.Duration
}

// Retry calls try for as long as it says to go again and the policy allows, and
// returns its last error. If ctx ends in a pause, the error matches ctx's too.
func (p Policy) Retry(ctx context.Context, try func() (again bool, err error)) error {
	began := time.Now()
	bound := p.First
	for tries := 1; ; tries++ {
		again, err := try()
		if !again || tries == p.Tries || p.For > 0 && time.Since(began) >= p.For {
			return err
		}
		if ended := Sleep(ctx, bound-rand.N(bound/2+1)); ended != nil {
			if err == nil {
				return ended
			}
			return fmt.Errorf("%w, after: %w", ended, err)
		}
		bound = min(2*bound, max(p.First, p.Max))
	}
}

// Sleep waits for d, or until ctx ends.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
