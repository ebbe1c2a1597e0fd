package migrate

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/api/wire"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/hpdl/coordinatordef"
)

const (
	// longestMessage keeps a batch of actions well within what one request may carry.
	longestMessage = 500
	// A pause that is due within pausingSoon is worth waiting for.
	pausingSoon = time.Hour
)

var unfinishedStatuses = []string{"WAITING", "READY", "SUBMITTED", "RUNNING", "SUSPENDED"}

func started(a wire.CoordinatorAction) bool { return a.Status != "WAITING" && a.Status != "READY" }

func paused(status string) bool    { return strings.Contains(status, "PAUSED") }
func suspended(status string) bool { return (&coordinator.Origin{Status: status}).Suspended() }
func ended(status string) bool     { return (&coordinator.Origin{Status: status}).Ended() }

// snapshot is a coordinator on Oozie at one moment.
type snapshot struct {
	wire.Coordinator
	// kept ends with the newest action that has started or ended. Those in tail are
	// later, and Howdah makes them anew if Oozie can no longer start them.
	kept, tail []wire.CoordinatorAction
	// busy holds the unfinished actions that are not in the tail.
	busy []wire.CoordinatorAction
}

func newSnapshot(c wire.Coordinator, actions, unfinished []wire.CoordinatorAction) *snapshot {
	cut := len(actions)
	for cut > 0 && !started(actions[cut-1]) {
		cut--
	}
	s := &snapshot{Coordinator: c, kept: actions[:cut], tail: actions[cut:]}
	for _, a := range slices.Concat(unfinished, s.kept) {
		inTail := len(s.tail) > 0 && a.Number >= s.tail[0].Number
		if slices.Contains(unfinishedStatuses, a.Status) && !inTail {
			s.busy = append(s.busy, a)
		}
	}
	slices.SortFunc(s.busy, func(a, b wire.CoordinatorAction) int { return a.Number - b.Number })
	s.busy = slices.CompactFunc(s.busy, func(a, b wire.CoordinatorAction) bool { return a.Number == b.Number })
	return s
}

// frozen reports whether Oozie starts none of the job's actions. A paused job still starts those that it has.
func (s *snapshot) frozen() bool { return suspended(s.Status) || ended(s.Status) }

// pauseTime is the earliest that Oozie accepts. It makes Oozie drop the tail, and make
// nothing more even if a rerun sets the job running for a while.
func (s *snapshot) pauseTime(now time.Time) time.Time {
	if len(s.kept) > 0 {
		return s.kept[len(s.kept)-1].Nominal.Add(time.Minute)
	}
	return slices.MinFunc([]time.Time{s.Start.Time, now.Truncate(time.Minute)}, time.Time.Compare)
}

// needsPause reports whether pauseTime would stop the job sooner than it stops now.
func (s *snapshot) needsPause(now time.Time) bool {
	return !s.frozen() && (s.Pause.IsZero() || s.Pause.After(s.pauseTime(now)))
}

// state is Ready once Oozie runs nothing of the job, and starts nothing unless someone tells it to.
func (s *snapshot) state(now time.Time) (State, string) {
	waiting := s.busy
	if !s.frozen() {
		waiting = slices.Concat(s.busy, s.tail)
	}
	switch {
	case s.needsPause(now) && (s.Pause.IsZero() || s.Pause.Sub(now) > pausingSoon):
		return Running, "It is not paused on Oozie."
	case len(waiting) > 0:
		a, advice := waiting[0], ""
		if s.frozen() || a.Status == "SUSPENDED" {
			advice = " Resume it on Oozie, or kill it there and rerun it on Howdah."
		}
		return Draining, fmt.Sprintf("Unfinished actions on Oozie: %d. Action %d is %s.%s", len(waiting), a.Number, a.Status, advice)
	case !s.frozen() && !paused(s.Status):
		return Draining, "Oozie has yet to mark it PAUSED, which it does within a minute of its pause time."
	}
	return Ready, ""
}

// history returns the kept actions as Howdah takes them.
func (s *snapshot) history() []coordinator.OozieAction {
	actions := make([]coordinator.OozieAction, len(s.kept))
	for i, a := range s.kept {
		actions[i] = coordinator.OozieAction{
			Number: a.Number, Nominal: a.Nominal.Time, Status: coordinator.ActionStatus(a.Status), Created: a.Created.Time, Modified: a.Modified.Time,
			Workflow: string(a.ExternalID), ErrorCode: string(a.ErrorCode), ErrorMessage: fmt.Sprintf("%.*s", longestMessage, a.ErrorMessage),
		}
	}
	return actions
}

// asOozieJob describes the job to Howdah.
func (s *snapshot) asOozieJob(origin coordinator.Origin, pauses coordinator.Pauses, acceptDatasets bool) coordinator.OozieJob {
	history := s.history()
	data, _ := json.Marshal(history) // It always encodes.
	f := coordinator.OozieJob{
		Origin: origin, Frequency: s.Frequency, Start: s.Start.Time, End: s.End.Time, Next: s.NextMaterialized.Time,
		Controls: coordinatordef.Controls{Timeout: s.Timeout, Concurrency: s.Concurrency, Throttle: s.Throttle},
		Pause:    pauses.OwnPause(s.Pause.Time), AcceptDatasets: acceptDatasets,
		History: fmt.Sprintf("%x", sha256.Sum256(data)),
	}
	for _, a := range history[max(len(history)-pageLength, 0):] {
		f.Recent = append(f.Recent, coordinator.OozieAction{Number: a.Number, Nominal: a.Nominal})
	}
	if len(s.tail) > 0 {
		f.Next = s.tail[0].Nominal.Time
	}
	if s.Bundle != "" {
		f.Bundle = newID(string(s.Bundle))
	}
	return f
}

// strayed describes how a job that Howdah took over after an action has gone on on Oozie, or gives "".
func (s *snapshot) strayed(last int, now time.Time) string {
	for _, a := range s.kept {
		if a.Number > last && a.ExternalID != "" {
			return fmt.Sprintf("Oozie has run action %d since Howdah took the job over. Stop one of the two.", a.Number)
		}
	}
	if state, why := s.state(now); state != Ready {
		return "Howdah has taken it over, but it is no longer at rest on Oozie. Stop one of the two. " + why
	}
	return ""
}
