package backoff

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

var errBusy = errors.New("busy")

func alwaysBusy() (bool, error) { return true, errBusy }

func TestPausesDoubleUpToTheirBound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls []time.Time
		err := Policy{First: time.Second, Max: 4 * time.Second, Tries: 5}.Retry(t.Context(), func() (bool, error) {
			calls = append(calls, time.Now())
			return alwaysBusy()
		})
		if !errors.Is(err, errBusy) || len(calls) != 5 {
			t.Fatalf("%d calls gave %v", len(calls), err)
		}
		for i, seconds := range []time.Duration{1, 2, 4, 4} {
			pause, bound := calls[i+1].Sub(calls[i]), seconds*time.Second
			if pause < bound/2 || pause > bound {
				t.Errorf("pause %d is %v, with a bound of %v", i, pause, bound)
			}
		}
	})
}

func TestWhatEndsTheTries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		policy := Policy{First: time.Second, For: time.Minute}
		began := time.Now()
		err := policy.Retry(t.Context(), func() (bool, error) { return false, errBusy })
		if !errors.Is(err, errBusy) || time.Since(began) != 0 {
			t.Errorf("a final error gave %v after %v", err, time.Since(began))
		}

		err = policy.Retry(t.Context(), alwaysBusy)
		if took := time.Since(began); !errors.Is(err, errBusy) || took < time.Minute || took > time.Minute+time.Second {
			t.Errorf("the time limit gave %v after %v", err, took)
		}

		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		err = policy.Retry(ctx, alwaysBusy)
		if !errors.Is(err, context.DeadlineExceeded) || !errors.Is(err, errBusy) {
			t.Errorf("the context's end gave %v", err)
		}
	})
}
