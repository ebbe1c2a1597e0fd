package coordinator

import (
	"slices"
	"time"

	"github.com/howdah/howdah/engine/job"
)

// pendingCommand says whose command is behind the orders that some actions have yet to be given.
type pendingCommand struct {
	job.Command
	Actions numbers `json:"actions"`
}

// record adds a command to the job's audit log.
func (t *turn) record(command job.Command) {
	t.others = append(t.others, t.job.Record(t.now, command)...)
}

// recordFor is record for a command that becomes an order to actions.
func (t *turn) recordFor(actions numbers, command job.Command) {
	t.record(command)
	t.job.Pending = append(t.job.Pending, pendingCommand{command, actions})
}

// commandBehind returns the latest command that gave an action an order.
func (j *Job) commandBehind(o order, number int) job.Command {
	for _, pending := range slices.Backward(j.Pending) {
		if order(pending.Verb) == o && pending.Actions.has(number) {
			return pending.Command
		}
	}
	return job.Command{Verb: job.Verb(o)}
}

// take makes a command the latest that has reached the action.
func (a *Action) take(now time.Time, command job.Command) {
	command.Time = now
	a.Command = command
	a.Log.Append(command.Line())
}

// passOn returns the command for the action's workflow.
func (a *Action) passOn(verb job.Verb) job.Command {
	command := job.Command{Verb: verb}
	if a.Command.Verb == verb {
		command = a.Command
	}
	return command.Through(a.ID())
}
