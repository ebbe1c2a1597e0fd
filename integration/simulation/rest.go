package simulation

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/why"
	"github.com/howdah/howdah/engine/workflow"
)

// The promises in this file hold once faults have stopped and the engine has come to rest.

// auditLastCommands checks that the last command to each family has reached all of it.
func (w *world) auditLastCommands() {
	last := map[*tracked]*command{}
	for _, c := range w.commands {
		last[c.target.root()] = c
	}
	for _, j := range w.order {
		c := last[j.root()]
		if c == nil || c.target != j.root() || !c.alone || !c.acknowledged || !c.stored || c.moot || j.adrift() {
			continue
		}
		// Suspending does not reach sub-workflows.
		reached := j.parent == nil || j.parent.Kind() != job.Workflow
		suspended := j.Status == job.Suspended || j.Status == coordinator.PrepSuspended
		var tookEffect bool
		switch c.verb {
		case kill:
			tookEffect = j.Finished() && !w.runsAnything(j)
		case suspend:
			tookEffect = !reached || suspended || j.Finished()
		case resume:
			tookEffect = !suspended || slices.ContainsFunc(w.order, func(other *tracked) bool {
				return other.under(j) && (other.stalled || other.adrift())
			})
		default:
			continue
		}
		w.require(tookEffect, "%s is %s, though %s %s was acknowledged", j.ID, j.Status, c.verb, c.target.ID)
	}
}

// excuse returns words of which an explanation of an unfinished job must have one. There are none if it has no reason to wait.
func (w *world) excuse(j *tracked) (words []string) {
	switch {
	case strings.Contains(string(j.Status), "SUSPENDED"):
		return []string{"suspended", "could not start"}
	case strings.Contains(string(j.Status), "PAUSED"), j.schedule != nil && !j.schedule.Pause.IsZero():
		words = []string{"pause"}
	case j.Status == job.Prep && j.Kind() == job.Workflow:
		return []string{"start"}
	}
	for _, a := range j.actions {
		if _, exists := w.paths[inputOf(a.Action)]; a.Status == coordinator.Waiting && a.Timeout < 0 && !exists {
			words = append(words, strings.TrimSuffix(inputOf(a.Action), "/_SUCCESS"))
		}
		if a.Status == coordinator.Waiting && len(w.producers(a)) > 0 {
			words = append(words, "for the rerun of")
		}
		if a.Clearing && len(a.Runs) > 0 && !w.jobs[a.Runs[len(a.Runs)-1]].Finished() {
			words = append(words, "last run")
		}
	}
	for _, child := range j.children {
		if !child.Finished() {
			words = append(words, w.excuse(child)...)
		}
	}
	slices.Sort(words)
	return words
}

// auditWaiting checks that each unfinished job waits for a user or an input, and says so.
func (w *world) auditWaiting() {
	for _, j := range w.order {
		if j.Finished() {
			continue
		}
		words := w.excuse(j)
		w.require(len(words) > 0, "%s is stuck in %s", j.ID, j.Status)
		var text string
		w.await(func(ctx context.Context, e *engine.Engine) (err error) {
			text, err = why.Explain(ctx, e, j.ID)
			return err
		})
		named := slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(text), word) })
		w.require(named, "%s waits for one of %q, but says: %s", j.ID, words, text)
	}
}

// unblock gives each job what it waits for, and reports whether any was waiting.
func (w *world) unblock() (waiting bool) {
	for _, uri := range w.inputs {
		w.deliver(uri)
	}
	for _, j := range w.order {
		w.ignoreFailedProducers(j)
		waiting = waiting || !j.Finished()
		switch {
		case j.Finished():
		case strings.Contains(string(j.Status), "SUSPENDED"):
			w.give(resume, j)
		case j.schedule != nil && !j.schedule.Pause.IsZero():
			w.give(change, j)
		case j.Status == job.Prep && j.Kind() == job.Workflow:
			w.give(start, j)
		}
	}
	return waiting
}

// firstDue returns a job's record that is still due, or "".
func (w *world) firstDue() (first string) {
	for key := range w.due {
		if job.KindOf(key.Partition) != "" {
			first = max(first, key.String())
		}
	}
	return first
}

// auditEnd checks that all work is done and all messages are sent.
func (w *world) auditEnd() {
	for _, j := range w.order {
		w.require(j.Finished(), "%s never ends: it is %s", j.ID, j.Status)
		for _, n := range j.nodes {
			w.require(n.CleanedUp() && len(n.Waiters) == 0, "%s is left %s", n.ID(), n.Status)
		}
		if j.schedule != nil {
			w.auditActions(j)
			w.auditReruns(j)
		}
	}
	for _, app := range w.applications {
		w.require(app.state != action.Running, "%s outlives %s", app.id, app.job)
	}
	for _, x := range w.executions {
		w.require(x.status() != workflow.ExecutionRunning, "execution %v outlives its job", x.id)
	}
	w.require(w.firstDue() == "", "%s is still due", w.firstDue())
	w.auditMessages()
}

func (w *world) auditActions(c *tracked) {
	s, counts := c.schedule, map[coordinator.ActionStatus]int{}
	for _, a := range c.actions {
		counts[a.Status]++
		w.require(a.Finished(), "%s is left %s", a.ID(), a.Status)
		if j := w.jobs[a.Workflow]; j != nil && a.Status != coordinator.Ignored && a.Status != coordinator.Killed && !j.byHand {
			w.require(string(j.Status) == string(a.Status) || a.Status == coordinator.TimedOut, "%s is %s, but its workflow is %s", a.ID(), a.Status, j.Status)
		}
		w.require(a.Status != coordinator.Succeeded || a.runs > 0, "%s has succeeded without a workflow", a.ID())
	}
	w.require(maps.Equal(counts, s.Counts), "%s counts %v, but has %v", c.ID, s.Counts, counts)
	killed := w.asked(func(command *command) bool { return command.verb == kill && c.under(command.target) })
	times := int(s.End.Sub(s.Start) / frequency)
	w.require(len(c.actions) == times || killed, "%s has %d actions for %d nominal times", c.ID, len(c.actions), times)
}

// longestSilence is more than the engine's longest wait before it looks at a record that may need it.
const longestSilence = 33 * time.Minute

// rest runs until all has ended and nothing is left to send, or nothing has happened for long.
func (w *world) rest() {
	began := time.Now()
	w.runUntil(func() bool {
		done := time.Since(w.lastCommit) > time.Minute && w.firstDue() == ""
		return time.Since(began) > 3*time.Minute && done || time.Since(began) > longestSilence && time.Since(w.lastChange) > longestSilence
	})
}
