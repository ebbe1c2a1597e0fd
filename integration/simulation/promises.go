package simulation

import (
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/workflow"
)

// The promises in this file hold at every moment.

// asked reports whether a command that meets a test has been given.
func (w *world) asked(test func(*command) bool) bool { return slices.ContainsFunc(w.commands, test) }

// auditSchedule is for a coordinator or a bundle.
func (w *world) auditSchedule(j *tracked, was *job.Header) {
	revived := w.asked(func(c *command) bool {
		return c.target.root() == j.root() && (c.verb == rerun || c.verb == ignore || c.verb == change)
	})
	w.require(!was.Finished() || j.Status == was.Status || revived, "%s was %s, and is %s with no rerun", j.ID, was.Status, j.Status)
	if j.Kind() == job.Bundle {
		w.require(len(j.children) <= 2, "%s has %d coordinators for its 2", j.ID, len(j.children))
	}
}

// auditWorkflow is for a change within a run.
func (w *world) auditWorkflow(j *tracked, was *job.Header, byNode bool) {
	w.require(!was.Finished() || j.Status == was.Status && j.Ended.Equal(was.Ended), "%s was %s, and is %s with no rerun", j.ID, was.Status, j.Status)
	w.require(j.Status != job.Failed, "%s has failed, though nothing is wrong with it", j.ID)
	if j.Status == job.Killed && !was.Finished() && !byNode {
		w.require(w.meantToDie(j), "run %d of %s was killed, though no one asked for that since it began", j.execution.Run, j.ID)
	}
}

// meantToDie reports whether anything calls for killing a workflow's present run.
func (w *world) meantToDie(j *tracked) bool {
	if j.aborted || w.asked(func(c *command) bool {
		return c.target == j && c.verb == kill && (c.ended.IsZero() || c.ended.After(j.runBegan))
	}) {
		return true
	}
	if a := j.action(); a != nil {
		return a.Order == "kill" || j.byHand
	}
	if j.parent != nil {
		for _, n := range j.parent.nodes {
			if n.ExternalID == j.ID && n.NeedsRelease() {
				return true
			}
		}
	}
	return false
}

// auditRun is for a run that the engine has begun by itself.
func (w *world) auditRun(j *tracked, first bool) {
	if j.parent == nil {
		w.require(first, "%s was rerun unasked", j.ID)
		return
	}
	a := j.action()
	if a == nil {
		w.auditChild(j)
		return
	}
	a.runs++
	if first {
		w.auditStart(a)
	}
	w.require(a.runs <= 1+a.reruns, "%s has had %d runs, after %d reruns", a.ID(), a.runs, a.reruns)
	w.require(!a.Finished(), "%s began for %s, which is %s", j.ID, a.ID(), a.Status)
	if first {
		commanded := j.parent.schedule.Commanded
		chosen := commanded == job.Suspended && a.rerunsBegun > 0
		w.require(j.parent.Status != job.Killed && commanded == "" || chosen, "%s began while its coordinator is %s", j.ID, j.parent.Status)
		w.auditConcurrency(j.parent)
	}
}

// auditAncestors is for something that begins in a workflow. It must not wait for a kill to come down level by level.
func (w *world) auditAncestors(j *tracked, what string) {
	for c := j.caller; c != nil; c = c.caller {
		live := !c.job.Finished() && c.job.execution.Run == c.run
		w.require(live, "%s began, though run %d of %s above it has ended", what, c.run, c.job.ID)
	}
}

func (w *world) auditChild(j *tracked) {
	w.auditAncestors(j, j.ID)
	for _, n := range j.parent.nodes {
		if n.ExternalID == j.ID && n.Run == j.parent.execution.Run && !n.Done() && !j.parent.Finished() {
			return
		}
	}
	w.broken("sub-workflow %s began, but no live node of its parent has it as its child", j.ID)
}

func (w *world) auditConcurrency(c *tracked) {
	running := 0
	for _, j := range c.children {
		// A suspended coordinator's reruns do not wait for the slots of the runs that it has suspended.
		suspended := c.schedule.Suspends(j.action().Number)
		if !j.Finished() && !j.byHand && !j.stalled && !suspended {
			running++
		}
	}
	limit := c.schedule.Controls.Concurrency
	w.require(running <= limit, "%s runs %d workflows, with a concurrency of %d", c.ID, running, limit)
}

func (w *world) auditAction(by task, c *tracked, a *trackedAction, was *coordinator.Action) {
	nominal := c.schedule.Start.Add(time.Duration(a.Number-1) * frequency)
	w.require(a.Nominal.Equal(nominal) && nominal.Before(c.schedule.End) && !nominal.After(time.Now()), "%s is for %s", a.ID(), a.Nominal)
	w.require(a.rerunsBegun <= a.reruns, "%s has begun %d reruns, of %d that were asked for", a.ID(), a.rerunsBegun, a.reruns)
	if a.Status == was.Status {
		return
	}
	if was.Status != "" && was.Finished() {
		byCommand := !a.RerunAt.Equal(was.RerunAt) || by.command != nil && by.command.verb == ignore
		w.require(byCommand || a.Workflow != "" && w.jobs[a.Workflow].byHand, "%s was %s, and is %s with no rerun", a.ID(), was.Status, a.Status)
	}
	// One that was ready, and waits again for a rerun, was made within the throttle.
	a.wasReady = a.wasReady || a.Status == coordinator.Ready
	waiting := 0
	for _, other := range c.actions {
		if other.Status == coordinator.Waiting && other.RerunAt.IsZero() && !other.wasReady {
			waiting++
		}
	}
	w.require(waiting <= c.schedule.Controls.Throttle, "%d actions of %s wait, with a throttle of %d", waiting, c.ID, c.schedule.Controls.Throttle)

	uri := inputOf(a.Action)
	came, exists := w.delivered[uri]
	switch a.Status {
	case coordinator.Submitted:
		w.auditStart(a)
		w.auditConcurrency(c)
	case coordinator.Ready, coordinator.Running:
		w.require(exists || !slices.Contains(w.inputs, uri), "%s is %s without its input", a.ID(), a.Status)
	case coordinator.TimedOut:
		w.require(!exists || !came.Before(a.TimeoutAt()), "%s timed out, though its input came in time", a.ID())
	case coordinator.Failed:
		w.require(w.jobs[a.Workflow] != nil && w.jobs[a.Workflow].byHand, "%s has failed, though nothing is wrong with it: %s", a.ID(), a.ErrorMessage)
	}
}

func inputOf(a *coordinator.Action) string {
	return input(outputFolder(a), a.Nominal)
}

// auditNode is given the status that the job had before the commit.
func (w *world) auditNode(j *tracked, status job.Status, n, was *workflow.Node) {
	w.auditPhase(n, was)
	if was.Done() {
		w.require(n.Status == was.Status && n.Ended.Equal(was.Ended), "%s was %s, and is %s", n.ID(), was.Status, n.Status)
	}
	if !n.Began.IsZero() && !n.Began.Equal(was.Began) {
		w.require(status == job.Running && n.Run == j.execution.Run, "%s began while its job is %s", n.ID(), status)
		if n.Body != nil && n.Type != workflow.TypeDecision {
			w.auditAncestors(j, n.ID())
		}
		w.require(len(n.Earlier) <= n.Retry.Max, "%s has had %d retries", n.ID(), len(n.Earlier))
	}
	app := w.application(n.ExternalID)
	if n.CleanedUp() {
		for _, app := range w.applications {
			w.require(app.job != n.Job || app.run != n.Run || app.node != n.Name || app.state != action.Running, "%s outlives %s", app.id, n.ID())
		}
		if child := w.jobs[n.ExternalID]; child != nil && !was.CleanedUp() {
			w.require(child.Finished() || child.byHand, "sub-workflow %s outlives %s", child.ID, n.ID())
		}
	}
	if n.Outcome == was.Outcome && n.Status == was.Status || n.Outcome == action.Running && n.Status != workflow.OK {
		return
	}
	// The outcome must be the work's own. A fault of the platform is none.
	truthful := true
	switch n.Type {
	case "shell":
		truthful = app != nil && app.state == n.Outcome
	case "fs":
		truthful = n.Outcome == action.OK && w.fsSteps[fsFolder(n.Job, n.Run, n.Name)] == len(fsCommands)
	case "sub-workflow":
		child := w.jobs[n.ExternalID]
		truthful = child != nil && (child.byHand || child.Finished() && (child.Status == job.Succeeded) == (n.Outcome == action.OK))
	case workflow.TypeDecision:
		truthful = n.Transition == w.decisions[j.AppPath+"@"+n.Name]
	}
	w.require(truthful, "%s is %s, which is not how its work went: %s", n.ID(), n.Status, n.ErrorMessage)
}

// auditApplication is for one that is about to start.
func (w *world) auditApplication(app *application) {
	j := w.jobs[app.job]
	n := j.nodes[nodeID{app.run, app.node}]
	w.require(!n.CleanedUp() && len(n.Earlier) == app.attempt, "%s starts after attempt %d of %s was released", app.id, app.attempt, n.ID())
	for _, other := range w.applications {
		sameNode := other.job == app.job && other.run == app.run && other.node == app.node
		w.require(!sameNode || other.attempt != app.attempt, "attempt %d of %s has both %s and %s", app.attempt, n.ID(), other.id, app.id)
		if other.state == action.Running {
			earlier := sameNode || other.job == app.job && other.run != app.run
			w.require(!earlier, "%s starts for %s while %s of an earlier try runs", app.id, n.ID(), other.id)
		}
	}
}

// auditChange is for a change to a path that is about to be made.
func (w *world) auditChange(verb, uri string) {
	if strings.HasPrefix(uri, workDir) {
		step := 1 + slices.Index(fsCommands, verb)
		w.require(step == w.fsSteps[uri] || step == w.fsSteps[uri]+1, "%s %s follows command %d of its fs action", verb, uri, w.fsSteps[uri])
		w.fsSteps[uri] = step
		for _, j := range w.order {
			for id, n := range j.nodes {
				w.require(n.Type != "fs" || !n.CleanedUp() || uri != fsFolder(j.ID, id.run, id.name), "%s %s outlives its action", verb, uri)
			}
		}
		return
	}
	// It is a rerun's clean-up. An application that was submitted twice shares its outputs with its twin.
	twins := 0
	var busy *tracked
	var owner *trackedAction
	for _, j := range w.order {
		for _, a := range j.actions {
			if a.Outputs[0].URI == uri {
				twins++
				owner = a
			}
		}
		if a := j.action(); a != nil && a.Outputs[0].URI == uri && !j.adrift() && (!j.Finished() || w.runsAnything(j)) {
			busy = j
		}
	}
	if twins == 1 {
		w.auditCleanUp(owner)
	}
	if busy != nil && twins == 1 {
		w.broken("%s is deleted while %s may write it", uri, busy.ID)
	}
}

// runsAnything reports whether an application runs for a job, or for one that it controls.
func (w *world) runsAnything(j *tracked) bool {
	return slices.ContainsFunc(w.applications, func(app *application) bool {
		return app.state == action.Running && w.jobs[app.job].under(j) && !w.jobs[app.job].adrift()
	})
}
