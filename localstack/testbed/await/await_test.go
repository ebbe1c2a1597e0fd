package await

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// recorder keeps a failure, and does not fail.
type recorder struct {
	testing.TB
	failure string
}

func (r *recorder) Fatalf(format string, args ...any) { r.failure = fmt.Sprintf(format, args...) }

func setOverload(t *testing.T, factor float64) {
	actual := overload
	overload = func() float64 { return factor }
	t.Cleanup(func() { overload = actual })
}

func TestABusyMachineGetsMoreTime(t *testing.T) {
	setOverload(t, 5)
	synctest.Test(t, func(t *testing.T) {
		r := &recorder{TB: t}
		began := time.Now()
		Until(r, "the end", func() bool { return false }, NoSteps)
		if took := time.Since(began); took < 5*Limit || took > 6*Limit || r.failure == "" {
			t.Errorf("after %v: %q", took, r.failure)
		}
	})
}

func TestSlowWorkIsWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		minutes := func() int { return int(time.Since(began).Minutes()) }
		Until(t, "the end", func() bool { return minutes() >= 120 }, func() string { return fmt.Sprint("step ", minutes()) })
		if minutes() != 120 {
			t.Errorf("the wait ended after %d minutes", minutes())
		}
	})
}

func TestStuckWorkFailsWithWhatWasLastSeen(t *testing.T) {
	setOverload(t, 1)
	looks := 0
	for name, state := range map[string]func() string{
		"nothing changes":  func() string { return "a is RUNNING" },
		"a log repeats":    func() string { return time.Now().Format("15:04:05,000") + " a is RUNNING" },
		"it goes in turns": func() string { looks++; return fmt.Sprint("a is RUNNING\nwith ", looks%2) },
	} {
		synctest.Test(t, func(t *testing.T) {
			r := &recorder{TB: t}
			began := time.Now()
			Until(r, "the end", func() bool { return false }, state)
			took := time.Since(began)
			if took < Limit || took > 100*time.Second || !strings.Contains(r.failure, "the end") || !strings.Contains(r.failure, "a is RUNNING") {
				t.Errorf("%s: after %v: %q", name, took, r.failure)
			}
		})
	}
}
