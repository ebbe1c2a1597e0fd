package simulation

import (
	"context"
	"errors"
	"time"
)

// Fault is a kind of thing that goes wrong.
type Fault string

const (
	crash         Fault = "crash"
	refusal       Fault = "failed call"
	throttling    Fault = "throttling"
	stall         Fault = "stalled call"
	lostReply     Fault = "success reported as a timeout"
	lateCommit    Fault = "commit after its timeout"
	tornRead      Fault = "read that is no snapshot"
	staleIndex    Fault = "stale index"
	staleStatus   Fault = "stale execution status"
	lostMessage   Fault = "lost message"
	lateMessage   Fault = "late message"
	twinMessage   Fault = "duplicated message"
	expiredToken  Fault = "expired token"
	lostExecution Fault = "lost execution"
)

// faults has the highest chance of each fault, wherever it can strike.
var faults = []struct {
	Fault
	chance float64
}{
	{crash, 0.02}, {refusal, 0.05}, {throttling, 0.004}, {stall, 0.08}, {lostReply, 0.05}, {lateCommit, 0.15},
	{tornRead, 0.8}, {staleIndex, 0.8}, {staleStatus, 0.5}, {lostMessage, 0.6}, {lateMessage, 0.5}, {twinMessage, 0.4},
	{expiredToken, 0.1}, {lostExecution, 0.05},
}

var (
	errCrashed     = errors.New("the process has crashed")
	errUnavailable = errors.New("the service is unavailable")
	errTimeout     = errors.New("the call timed out")
)

// chooseFaults leaves some faults out of each seed, so that none always hides another.
func (w *world) chooseFaults() {
	for _, f := range faults {
		w.chances[f.Fault] = f.chance * pick(&w.scheduler, 0, 0.1, 0.3, 1)
	}
}

func (w *world) injects(f Fault) bool {
	if w.random.Float64() >= w.chances[f] {
		return false
	}
	w.report.Faults[f]++
	w.logf("    %s", f)
	return true
}

// call is one request to a service. It may fail before or after its effect.
// If it succeeds, the caller still has its turn.
func (p *process) call(ctx context.Context, service, request string, effect func() error) error {
	unsent := errors.Join(ctx.Err(), p.life.Err())
	if !p.park(ctx, service+" "+request) {
		return errCrashed
	}
	defer p.publish()
	if unsent != nil {
		return unsent
	}
	if p.injects(stall) {
		select {
		case <-time.After(p.upTo(pick(&p.scheduler, 15*time.Second, 90*time.Second))):
		case <-ctx.Done():
		}
		if !p.park(ctx, service+" "+request+", after a stall") {
			return errCrashed
		}
		if err := errors.Join(ctx.Err(), p.life.Err()); err != nil {
			return err
		}
	}
	if p.injects(throttling) {
		p.throttled[service] = time.Now().Add(p.upTo(90 * time.Second))
	}
	if time.Now().Before(p.throttled[service]) || p.injects(refusal) {
		return errUnavailable
	}
	// A request that is on its way arrives, whatever has become of its sender.
	err := effect()
	if p.injects(crash) {
		p.crash()
	}
	if gone := errors.Join(ctx.Err(), p.life.Err()); gone != nil {
		return gone
	}
	if p.injects(lostReply) {
		return errTimeout
	}
	return err
}

// send delivers a message no sooner than asked: never, late, or more than once.
func (w *world) send(wait time.Duration, deliver func()) {
	if w.injects(lostMessage) {
		return
	}
	wait = max(wait, 0)
	if w.injects(lateMessage) {
		wait += w.upTo(2 * time.Minute)
	}
	w.after(wait, deliver)
	w.echo(wait, deliver)
}

// echo may deliver a message again, hard on its heels or long after.
func (w *world) echo(wait time.Duration, deliver func()) {
	if w.injects(twinMessage) {
		w.after(wait+w.upTo(pick(&w.scheduler, 50*time.Millisecond, 3*time.Minute)), deliver)
	}
}
