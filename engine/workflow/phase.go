package workflow

import (
	"encoding/json"
	"time"
)

// Phase says what the engine must do next for a node. Status is what users see of it.
//
// An action that works outside the engine goes through pending, starting, launched, releasing and
// cleaned-up. One that works within it goes through pending, working and cleaned-up. A control node
// goes straight from pending to cleaned-up. A retry that the author asked for leads back to pending.
//
// These invariants hold in every commit, and the simulation checks them:
//
//	Phase       Status                              Lease  Body  WakeAt     StartAt
//	pending     any that is not final               no     -     set        -
//	working     RUNNING                             yes    yes   zero       zero
//	starting    RUNNING                             yes    yes   if woken   zero
//	launched    RUNNING                             no     yes   set        zero
//	restarting  RUNNING, START_RETRY, START_MANUAL  no     yes   set        -
//	stopping    final                               yes    yes   zero       zero
//	releasing   final, or USER_RETRY                no     yes   set        for USER_RETRY
//	cleaned-up  final                               no     -     zero       zero
//
// Ended is set exactly when the status is final. A node never leaves cleaned-up.
type Phase string

const (
	// PhasePending waits to start, and has nothing outside the engine.
	PhasePending Phase = "pending"
	// PhaseWorking is in the Start of an executor that does all its work within the engine.
	PhaseWorking Phase = "working"
	// PhaseStarting is in the Start of an executor that works outside the engine. That
	// work may end before Start returns, so a wake-up meanwhile is noted in WakeAt.
	PhaseStarting Phase = "starting"
	// PhaseLaunched goes on outside the engine, and is checked at WakeAt.
	PhaseLaunched Phase = "launched"
	// PhaseRestarting waits to start the same attempt again. The last start may have left something outside the engine.
	PhaseRestarting Phase = "restarting"
	// PhaseStopping has ended during a start. That may yet submit something, so the release waits for its lease.
	PhaseStopping Phase = "stopping"
	// PhaseReleasing has an attempt that is over, and whose work and files must be released.
	PhaseReleasing Phase = "releasing"
	// PhaseCleanedUp has ended, and has left nothing running.
	PhaseCleanedUp Phase = "cleaned-up"
)

// CleanedUp reports whether the node has ended and has left nothing running.
func (n *Node) CleanedUp() bool { return n.Phase == PhaseCleanedUp }

// NeedsRelease reports whether the attempt is over but has yet to be released.
func (n *Node) NeedsRelease() bool { return n.Phase == PhaseStopping || n.Phase == PhaseReleasing }

// mayHaveWorkOutside reports whether the attempt must be released once it is over.
func (n *Node) mayHaveWorkOutside() bool {
	return n.Phase != PhasePending && n.Phase != PhaseWorking && n.Phase != PhaseCleanedUp
}

// takeLease begins a start.
func (n *Node) takeLease(lease Lease, external bool) {
	n.Phase = PhaseWorking
	if external {
		n.Phase = PhaseStarting
	}
	n.Lease = lease
	n.WakeAt = time.Time{}
}

// dropLease notes that a start has returned or crashed. It does nothing to a node without a lease.
func (n *Node) dropLease(now time.Time) {
	switch n.Phase {
	case PhaseWorking:
		n.Phase = PhasePending
	case PhaseStarting:
		n.Phase = PhaseRestarting
	case PhaseStopping:
		n.Phase = PhaseReleasing
	default:
		return
	}
	n.Lease = Lease{}
	n.WakeAt = now
}

// startAgain notes that the attempt is not under way, and must be started again.
func (n *Node) startAgain() {
	if n.Phase == PhaseLaunched {
		n.Phase = PhaseRestarting
	}
}

// endAttempt is called once the node has its final status, or USER_RETRY and its StartAt.
func (n *Node) endAttempt(now time.Time) {
	switch {
	case n.Lease.Holder != "":
		n.Phase = PhaseStopping
		n.WakeAt = time.Time{}
	case n.mayHaveWorkOutside():
		n.Phase = PhaseReleasing
		n.WakeAt = now
	default:
		n.released()
	}
}

// released notes that nothing is left of the attempt.
func (n *Node) released() {
	n.Phase = PhasePending
	if n.Done() {
		n.Phase = PhaseCleanedUp
	}
	n.WakeAt = n.StartAt
}

// UnmarshalJSON also reads the first release's nodes, which have flags in place of a phase.
func (n *Node) UnmarshalJSON(data []byte) error {
	type fields Node
	stored := struct {
		*fields
		Woken    bool `json:"woken"`
		Launched bool `json:"launched"`
		Outside  bool `json:"outside"`
	}{fields: (*fields)(n)}
	if err := json.Unmarshal(data, &stored); err != nil || n.Phase != "" {
		return err
	}
	leased := n.Lease.Holder != ""
	switch {
	case leased && n.Done():
		n.Phase = PhaseStopping
	case leased && stored.Outside:
		n.Phase = PhaseStarting
	case leased:
		n.Phase = PhaseWorking
	case stored.Launched:
		n.Phase = PhaseLaunched
	case stored.Outside && (n.Done() || n.Status == UserRetry):
		n.Phase = PhaseReleasing
	case stored.Outside:
		n.Phase = PhaseRestarting
	case n.Done():
		n.Phase = PhaseCleanedUp
	default:
		n.Phase = PhasePending
	}
	if n.Phase == PhaseStarting && stored.Woken {
		n.WakeAt = n.Modified
	} else if leased || n.CleanedUp() {
		n.WakeAt = time.Time{}
	}
	return nil
}
