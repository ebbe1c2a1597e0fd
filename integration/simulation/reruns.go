package simulation

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
)

// The promises in this file are about the order of reruns.

// rerunRecord is the type of a stored rerun's key.
const rerunRecord = "rerun"

// storedRerun is what the ledger reads of one. User is empty if the engine has only noted that a workflow was rerun.
type storedRerun struct {
	Number  int
	Command job.Command
	Runs    []coordinator.RunID
}

// reading says that a coordinator's runs read a folder of outputs, for their own nominal time and so many before it.
type reading struct {
	folder         string
	oldest, newest int
}

// dataset spells the folder in any of the ways that name it.
func (r reading) dataset(w *world, initial time.Time) string {
	template := outputDir + r.folder + pick(&w.scheduler, "/${MINUTE}", "/${MINUTE}/", "//${MINUTE}/part")
	return fmt.Sprintf(`<dataset name="made" frequency="2" initial-instance="%s" timezone="UTC"><uri-template>%s</uri-template></dataset>`, date(initial), template)
}

func (r reading) event() string {
	return fmt.Sprintf(`<data-in name="made" dataset="made"><start-instance>${coord:current(%d)}</start-instance><end-instance>${coord:current(%d)}</end-instance></data-in>`, r.oldest, r.newest)
}

func outputFolder(a *coordinator.Action) string { return path.Base(path.Dir(a.Outputs[0].URI)) }

// planReruns has users repair a coordinator or a bundle, once some of its runs may have ended.
func (w *world) planReruns(j *tracked) {
	for range w.random.IntN(4) {
		w.after(stormTime/4+w.upTo(stormTime*3/4), func() {
			if w.faulty {
				w.give(rerun, j)
			}
		})
	}
}

func (w *world) enterRerun(by task, record *storedRerun) {
	for _, run := range record.Runs {
		a := w.jobs[run.Job].actions[run.Number]
		a.rewritingFor = record.Number
		if record.Command.User == "" {
			w.require(w.jobs[a.Workflow].byHand, "a rerun of %s is noted, though no one has rerun its workflow", run)
			continue
		}
		w.require(by.command != nil && by.command.verb == rerun, "%s is rerun unasked", run)
		a.reruns++
	}
}

// producers returns the other runs in an action's bundle or coordinator whose reruns have yet to rewrite what it reads.
func (w *world) producers(a *trackedAction) (found []*trackedAction) {
	reads, ok := w.readings[outputFolder(a.Action)]
	if !ok {
		return nil
	}
	for _, c := range w.order {
		if c.root() != w.jobs[a.Job].root() {
			continue
		}
		for _, number := range slices.Sorted(maps.Keys(c.actions)) {
			other := c.actions[number]
			offset := int(other.Nominal.Sub(a.Nominal) / frequency)
			read := outputFolder(other.Action) == reads.folder && reads.oldest <= offset && offset <= reads.newest
			if read && other != a && other.rewritingFor > 0 {
				found = append(found, other)
			}
		}
	}
	return found
}

// auditStart is for an action that has just taken a slot.
func (w *world) auditStart(a *trackedAction) {
	for _, producer := range w.producers(a) {
		w.broken("%s starts, though the rerun of %s has yet to rewrite its input", a.ID(), producer.ID())
	}
}

// auditCleanUp is for an output that is about to be deleted. A producer that was rerun
// later than the output's own run may come too late to hold the clean-up back.
func (w *world) auditCleanUp(a *trackedAction) {
	for _, producer := range w.producers(a) {
		w.require(producer.rewritingFor > a.Rerun, "the output of %s is deleted before the rerun of %s has succeeded", a.ID(), producer.ID())
	}
}

// auditReruns checks, at the end, that each stored rerun has reached all its runs.
func (w *world) auditReruns(c *tracked) {
	for _, a := range c.actions {
		w.require(a.Rerun >= a.rewritingFor, "rerun %d never reached %s", a.rewritingFor, a.ID())
	}
}

// ignoreFailedProducers releases the actions of a coordinator that wait for reruns which have failed.
func (w *world) ignoreFailedProducers(c *tracked) {
	for _, number := range slices.Sorted(maps.Keys(c.actions)) {
		if c.actions[number].Finished() {
			continue
		}
		for _, producer := range w.producers(c.actions[number]) {
			if !producer.Finished() {
				continue
			}
			w.giveAs(ignore, w.jobs[producer.Job], func(ctx context.Context, e *engine.Engine) error {
				_, err := e.Coordinators.IgnoreActions(ctx, producer.Job, user, coordinator.Scope{Numbers: fmt.Sprint(producer.Number)})
				return err
			})
		}
	}
}
