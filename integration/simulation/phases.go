package simulation

import (
	"slices"

	"github.com/howdah/howdah/engine/workflow"
)

// auditPhase holds a committed node against the invariants that workflow.Phase lists.
func (w *world) auditPhase(n, was *workflow.Node) {
	final := slices.Contains([]workflow.Status{workflow.OK, workflow.Error, workflow.Killed, workflow.Failed}, n.Status)
	running := n.Status == workflow.Running
	userRetry := n.Status == workflow.UserRetry
	leased := n.Lease != workflow.Lease{}
	hasBody := n.Body != nil
	wakes := !n.WakeAt.IsZero()
	pauses := !n.StartAt.IsZero()

	holds := map[workflow.Phase]bool{
		workflow.PhasePending:    !final && !leased && wakes,
		workflow.PhaseWorking:    running && leased && hasBody && !wakes && !pauses,
		workflow.PhaseStarting:   running && leased && hasBody && !pauses,
		workflow.PhaseLaunched:   running && !leased && hasBody && wakes && !pauses,
		workflow.PhaseRestarting: (running || n.Status == workflow.StartRetry || n.Status == workflow.StartManual) && !leased && hasBody && wakes,
		workflow.PhaseStopping:   final && leased && hasBody && !wakes && !pauses,
		workflow.PhaseReleasing:  (final || userRetry) && !leased && hasBody && wakes && pauses == userRetry,
		workflow.PhaseCleanedUp:  final && !leased && !wakes && !pauses,
	}
	w.require(holds[n.Phase], "%s breaks the invariants of the phase %q: it is %s, with lease %v, WakeAt %v and StartAt %v",
		n.ID(), n.Phase, n.Status, n.Lease, n.WakeAt, n.StartAt)
	w.require(n.Done() == final, "%s is %s, and its end is %v", n.ID(), n.Status, n.Ended)
	w.require(n.CleanedUp() || !was.CleanedUp(), "%s was cleaned up, and is %s", n.ID(), n.Phase)
}
