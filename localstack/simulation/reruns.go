package simulation

import "github.com/howdah/howdah/engine/coordinator"

// rerunRecord is the type of a stored rerun's key.
const rerunRecord = "rerun"

// storedRerun is what the ledger reads of one. User is empty if the engine has only noted that a workflow was rerun.
type storedRerun struct {
	User string
	Runs []coordinator.RunID
}

func (w *world) enterRerun(by task, record *storedRerun) {
	for _, run := range record.Runs {
		a := w.jobs[run.Job].actions[run.Number]
		if record.User == "" {
			w.require(w.jobs[a.Workflow].byHand, "a rerun of %s is noted, though no one has rerun its workflow", run)
			continue
		}
		w.require(by.command != nil && by.command.verb == rerun, "%s is rerun unasked", run)
		a.reruns++
	}
}
