package simulation

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/engine/bundle"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/engine/workflow"
	"github.com/howdah/howdah/statemachines"
)

// ledger is what has been committed and done, read apart from the engine.
type ledger struct {
	jobs  map[string]*tracked
	order []*tracked
	// expected holds the messages that changes call for, and received those that have come.
	expected map[stream][]expectation
	received map[stream][]message
	// slaEnded has the jobs whose SLA must be judged, and says whether its end was announced.
	slaEnded map[string]bool
	// fsSteps is how many of its commands the fs action of each folder has begun.
	fsSteps map[string]int
	// lastChange is when a status last changed.
	lastChange time.Time
}

// tracked is a job of any kind, as it was last committed.
type tracked struct {
	*job.Header
	parent   *tracked
	children []*tracked

	execution statemachines.Execution
	nodes     map[nodeID]*workflow.Node
	// caller is the run of its parent on whose behalf the latest run goes on. A rerun by hand has none.
	caller *call
	// runBegan is when the latest run was committed.
	runBegan time.Time
	// byHand says that a user has suspended or rerun this job itself, and stalled that it has
	// suspended itself, or followed a sub-workflow. Either way it is no longer under its parent's sole control.
	byHand, stalled, aborted bool

	schedule *coordinator.Job
	actions  map[int]*trackedAction
}

// call is a run of a workflow that has called a sub-workflow, and the call that it stems from.
type call struct {
	job    *tracked
	run    int
	caller *call
}

type nodeID struct {
	run  int
	name string
}

type trackedAction struct {
	*coordinator.Action
	// runs counts the workflows that were started or rerun for it, and reruns those that users asked for.
	runs, reruns int
	rerunsBegun  int
	// rewritingFor is the number of its latest rerun, until that has succeeded or is ignored.
	rewritingFor int
	wasReady     bool
}

func (j *tracked) root() *tracked {
	for j.parent != nil {
		j = j.parent
	}
	return j
}

// under reports whether j is other or descends from it.
func (j *tracked) under(other *tracked) bool {
	return j != nil && (j == other || j.parent.under(other))
}

// adrift reports whether a user has taken j, or a job above it, out of its parent's hands.
func (j *tracked) adrift() bool { return j.parent != nil && (j.byHand || j.parent.adrift()) }

// action is the coordinator's action that made a workflow, or nil.
func (j *tracked) action() *trackedAction {
	if _, number, ok := coordinator.ParseActionID(j.Parent); ok {
		return j.parent.actions[number]
	}
	return nil
}

func decode[T any](w *world, write store.Write) *T {
	text, record := write.Data[2:], new(T)
	if blob := w.blobs[string(text[:min(len(text), 200)])]; blob != nil {
		text = blob
	}
	if err := json.Unmarshal(text, record); err != nil {
		w.broken("%s: %v", write.Key, err)
	}
	return record
}

// audit enters a commit into the ledger, and then holds it against the promises.
func (w *world) audit(by task, writes []store.Write) {
	withNode := slices.ContainsFunc(writes, func(write store.Write) bool {
		return write.Op == store.Put && write.Key.Type() == workflow.NodeRecord
	})
	var checks []func()
	for _, write := range writes {
		id, kind := write.Key.Partition, write.Key.Type()
		switch {
		case write.Op == store.Delete && kind == coordinator.ActionRecord:
			for number, a := range w.jobs[id].actions {
				if a.Key() == write.Key {
					delete(w.jobs[id].actions, number)
					checks = append(checks, func() { w.require(a.runs == 0, "%s was removed after it had run", a.ID()) })
				}
			}
		case write.Op != store.Put:
		case kind == rerunRecord:
			w.enterRerun(by, decode[storedRerun](w, write))
		case kind == workflow.NodeRecord:
			checks = append(checks, w.enterNode(by, decode[workflow.Node](w, write)))
		case kind == coordinator.ActionRecord:
			checks = append(checks, w.enterAction(by, decode[coordinator.Action](w, write)))
		case kind == string(job.Workflow):
			checks = append(checks, w.enterWorkflow(by, decode[workflow.Job](w, write), withNode))
		case kind == string(job.Coordinator):
			record := decode[coordinator.Job](w, write)
			j, was := w.enterJob(by, &record.Header)
			j.schedule = record
			checks = append(checks, func() { w.auditSchedule(j, was) })
		case kind == string(job.Bundle):
			j, was := w.enterJob(by, &decode[bundle.Job](w, write).Header)
			checks = append(checks, func() { w.auditSchedule(j, was) })
		}
	}
	for _, check := range checks {
		check()
	}
}

// enterJob returns the job, and how it was; that is empty if the job is new.
func (w *world) enterJob(by task, h *job.Header) (j *tracked, was *job.Header) {
	j = w.jobs[h.ID]
	if j == nil {
		j = &tracked{Header: &job.Header{}, nodes: map[nodeID]*workflow.Node{}, actions: map[int]*trackedAction{}}
		j.parent = w.jobs[strings.Split(h.Parent, "@")[0]]
		if j.parent != nil {
			j.parent.children = append(j.parent.children, j)
		}
		w.jobs[h.ID], w.order = j, append(w.order, j)
	}
	was, j.Header = j.Header, h
	if h.Status != was.Status {
		w.changed("%s is %s", h.ID, h.Status)
	}
	if h.Status != was.Status && (was.Status != "" || h.Status != job.Prep) {
		w.expect(by, byEvent, message{h.ID, string(h.Status)})
		if h.Kind() == job.Workflow && h.Parent == "" {
			w.expect(by, byNotification, message{h.ID, string(h.Status)})
		}
	}
	if c := by.command; c != nil && c.target == j {
		c.stored, j.byHand = true, j.byHand || c.verb != kill
	}
	for _, c := range w.commands {
		if c.target == j && c.ended.IsZero() {
			c.see(h)
		}
	}
	return j, was
}

func (w *world) enterWorkflow(by task, record *workflow.Job, withNode bool) (check func()) {
	j, was := w.enterJob(by, &record.Header)
	fresh := was.Status == "" || record.Run != j.execution.Run
	j.execution = statemachines.Execution{Job: j.ID, Run: record.Run, Generation: record.Generation}
	withChild := slices.ContainsFunc(j.children, func(child *tracked) bool { return child.byHand || child.stalled })
	j.stalled = j.stalled || (withNode || withChild) && j.Status == job.Suspended
	if fresh {
		j.runBegan = time.Now()
		j.caller = nil
		if j.parent != nil && j.parent.Kind() == job.Workflow && (by.command == nil || by.command.target != j) {
			j.caller = &call{job: j.parent, run: j.parent.execution.Run, caller: j.parent.caller}
		}
	}
	if j.Finished() && strings.Contains(w.paths[j.AppPath], "<sla:info") && !w.slaEnded[j.ID] {
		w.slaEnded[j.ID] = false
	}
	return func() {
		if fresh && (by.command == nil || by.command.target != j) {
			w.auditRun(j, was.Status == "")
		} else if !fresh {
			w.auditWorkflow(j, was, withNode)
		}
	}
}

func (w *world) enterNode(by task, n *workflow.Node) (check func()) {
	j, id := w.jobs[n.Job], nodeID{n.Run, n.Name}
	was, status := j.nodes[id], j.Status
	j.nodes[id] = n
	if was == nil {
		was = &workflow.Node{}
	}
	if n.Status != was.Status {
		w.changed("%s in run %d is %s %s", n.ID(), n.Run, n.Status, n.ErrorCode)
	}
	isControl := strings.HasPrefix(n.Type, ":")
	changed := n.Status != was.Status && n.Status != workflow.Prep && n.Status != workflow.Running
	if !isControl && (changed || n.Phase == workflow.PhaseLaunched && was.Phase != workflow.PhaseLaunched) {
		w.expect(by, byEvent, message{n.ID(), string(n.Status)})
	}
	return func() { w.auditNode(j, status, n, was) }
}

func (w *world) enterAction(by task, record *coordinator.Action) (check func()) {
	j := w.jobs[record.Job]
	a := j.actions[record.Number]
	if a == nil {
		a = &trackedAction{Action: &coordinator.Action{}}
		j.actions[record.Number] = a
	}
	was := a.Action
	a.Action = record
	if a.Status != was.Status {
		w.changed("%s is %s %s", a.ID(), a.Status, a.ErrorCode)
		w.expect(by, byEvent, message{a.ID(), string(a.Status)})
	}
	if !a.RerunAt.Equal(was.RerunAt) {
		a.rerunsBegun++
	}
	if a.Rerun >= a.rewritingFor && (a.Status == coordinator.Succeeded || a.Status == coordinator.Ignored) {
		a.rewritingFor = 0
	}
	if a.WaitsFor != was.WaitsFor && a.WaitsFor.Job != "" {
		w.report.WaitsForReruns++
	}
	return func() { w.auditAction(by, j, a, was) }
}

func (w *world) require(kept bool, format string, args ...any) {
	if !kept {
		w.broken(format, args...)
	}
}

// broken reports the first broken promise, which ends the simulation.
func (w *world) broken(format string, args ...any) {
	if w.report.Broken == "" {
		w.report.Broken = fmt.Sprintf(format, args...)
		w.logf("BROKEN: %s", w.report.Broken)
	}
}

func (w *world) changed(format string, args ...any) {
	w.lastChange = time.Now()
	w.logf("    "+format, args...)
}
