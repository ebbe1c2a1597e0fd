package outbox

import "time"

// LongestPause is the most that anything waits between two tries.
const LongestPause = 10 * time.Minute

// Failures is the state of anything that the engine tries again: how many tries
// in a row have failed. A success sets it to 0.
type Failures int

// Add counts a failure, and returns when to try again.
func (f *Failures) Add(now time.Time, longest time.Duration) time.Time {
	*f++
	return f.NextTry(now, longest)
}

// NextTry is a second from now after one failure. The pause doubles with each further one, up to longest.
func (f Failures) NextTry(now time.Time, longest time.Duration) time.Time {
	doublings := min(max(f-1, 0), 10)
	return now.Add(min(time.Second<<doublings, longest))
}
