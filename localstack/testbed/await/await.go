// Package await is how tests wait. A wait ends when progress stops and not by the
// clock, so a busy machine only makes a test slower, and a stuck job still fails it.
package await

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"
)

const (
	// Limit is how long nothing new may happen. It is a little over the minute
	// that lies between two sweeps, or two looks for a coordinator's input.
	Limit = 70 * time.Second
	// stateInterval is the time between two calls of a wait's state. Most waits are over before the first.
	stateInterval = 10 * time.Second
	// maxShown is how many bytes from the end of the last state a failure shows.
	maxShown = 4000
)

// clockTime is left out when lines are compared, so that a line that a log only repeats is no progress.
var clockTime = regexp.MustCompile(`\d\d:\d\d:\d\d([.,]\d+)?`)

// Until calls done until it says yes. Now and then it calls state, which describes
// the work under way. A line that no earlier state had is progress, and after Limit
// without any the test fails and shows the last state.
func Until(t testing.TB, what string, done func() bool, state func() string) {
	t.Helper()
	UntilIdleFor(t, Limit, what, done, state)
}

// UntilIdleFor is Until for work that may rightly stand still for longer than Limit.
func UntilIdleFor(t testing.TB, limit time.Duration, what string, done func() bool, state func() string) {
	t.Helper()
	seen := map[string]bool{}
	began := time.Now()
	looked := began
	var idle time.Duration
	for !done() {
		// The pauses grow, so that a long wait takes little from the work.
		time.Sleep(min(time.Millisecond+time.Since(began)/5, time.Second))
		if time.Since(looked) < stateInterval {
			continue
		}
		last := state()
		idle += time.Duration(float64(time.Since(looked)) / overload())
		looked = time.Now()
		for line := range strings.Lines(clockTime.ReplaceAllString(last, "")) {
			if !seen[line] {
				seen[line] = true
				idle = 0
			}
		}
		if idle < limit {
			continue
		}
		// The work may have ended since done was last asked.
		if !done() {
			t.Fatalf("gave up waiting for %s: nothing new for %v. Last seen:\n%s",
				what, idle.Round(time.Second), last[max(0, len(last)-maxShown):])
		}
		return
	}
}

// overload is how many processes want each processor, and at least 1. Work that gets a
// part of a processor may be silent for so much longer. It is 1 where the system does not say.
var overload = func() float64 {
	var load float64
	text, _ := os.ReadFile("/proc/loadavg")
	_, _ = fmt.Sscan(string(text), &load)
	return max(1, load/float64(runtime.NumCPU()))
}

// Receive returns the next value from a channel.
func Receive[T any](t testing.TB, what string, from <-chan T, state func() string) (value T) {
	t.Helper()
	Until(t, what, func() bool {
		select {
		case value = <-from:
			return true
		default:
			return false
		}
	}, state)
	return value
}

// NoSteps is the state of a wait for one event, which nothing that can be seen leads up to.
func NoSteps() string { return "no sign of it" }
