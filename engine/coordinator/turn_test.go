package coordinator

import (
	"slices"
	"testing"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/engine/workflow"
	"github.com/howdah/howdah/hpdl/coordinatordef"
)

// fixedReader knows one action and its workflow. Any other question panics.
type fixedReader struct {
	reader
	stored Action
	run    workflow.Job
}

func (r fixedReader) action(RunID) (*Action, error)          { return &r.stored, nil }
func (r fixedReader) workflow(string) (*workflow.Job, error) { return &r.run, nil }

func TestATurnDecidesWithoutAStoreAndOnlyListsItsEffects(t *testing.T) {
	now := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	j := &Job{Header: job.Header{ID: "c", Status: job.Killed}, Commanded: job.Killed, Last: 1}
	read := fixedReader{stored: Action{Job: "c", Number: 1, Status: Running, Workflow: "w"}}
	j.count(&read.stored, +1)
	j.give(orderKill, j.live())
	turn := &turn{read: read, now: now, job: j, app: &coordinatordef.App{}}

	if _, err := turn.apply(nil, true); err != nil {
		t.Fatal(err)
	}
	changes := turn.finish().changes
	effects := turn.effects(store.Key{}, Options{})

	if len(changes) != 2 || changes[0].Record().Key() != ActionKey("c", 1) || changes[1].Record() != j {
		t.Errorf("the changes are %v, want the action and the job", changes)
	}
	if len(effects.tasks) != 1 || effects.tasks[0].command.Verb != job.Kill || effects.tasks[0].action.Workflow != "w" {
		t.Errorf("the tasks are %+v, want a kill of the workflow", effects.tasks)
	}
	if want := []wakeup{{ActionKey("c", 1), now.Add(orderLease)}}; !slices.Equal(effects.wakeups, want) {
		t.Errorf("the wake-ups are %v, want %v", effects.wakeups, want)
	}
}

func TestAKilledJobTakesInAWorkflowRerunThatEndedUnseen(t *testing.T) {
	now := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	j := &Job{Header: job.Header{ID: "c", Status: job.Killed}, Last: 2, Counts: map[ActionStatus]int{Killed: 2}}
	read := fixedReader{
		stored: Action{Job: "c", Number: 1, Status: Killed, Workflow: "w", Seen: 2},
		run:    workflow.Job{Header: job.Header{Status: job.Succeeded, Ended: now}, Changes: 4},
	}
	turn := &turn{read: read, now: now, job: j, app: &coordinatordef.App{}}

	if _, err := turn.apply([]event{{number: 1}}, true); err != nil {
		t.Fatal(err)
	}
	j.updateStatus(now, nil)

	if j.Status != DoneWithError {
		t.Errorf("the job is %s, want %s", j.Status, DoneWithError)
	}
}
