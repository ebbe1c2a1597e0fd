// Package backoff paces the tries that the AWS SDK does not repeat by itself.
package backoff

import (
	"context"
	"math/rand/v2"
	"time"
)

// Until calls try up to tries times, for as long as it says to go again, and returns
// its last error. The pauses are random, and their bound doubles from 20 ms to 2 s.
func Until(ctx context.Context, tries int, try func() (again bool, err error)) error {
	for bound := 20 * time.Millisecond; ; bound = min(2*bound, 2*time.Second) {
		again, err := try()
		tries--
		if !again || tries <= 0 {
			return err
		}
		if err := Sleep(ctx, bound/2+rand.N(bound/2)); err != nil {
			return err
		}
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
