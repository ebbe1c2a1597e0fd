package workflow

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/workflowdef"
)

const (
	subWorkflowType = "sub-workflow"
	// childCheck is a safety net: a child tells its parent of each change.
	childCheck = time.Hour
)

var errChildBusy = errors.New("is still being cleaned up")

// subWorkflows is the action type that runs another workflow. The attempt's
// external id is the child's id.
type subWorkflows struct{ s *Service }

// childState is the attempt's own state.
type childState struct {
	// Run is the run of the child that the attempt stands for.
	Run int `json:"run"`
	// Seen is how many of the child's changes of status the attempt has acted on.
	Seen int `json:"seen,omitempty"`
}

func stateOf(a *action.Attempt) (state childState) {
	_ = json.Unmarshal(a.Progress.State, &state) // No state is the zero state.
	return state
}

func (c childState) json() json.RawMessage {
	text, _ := json.Marshal(c) // Numbers always marshal.
	return text
}

func (w subWorkflows) Start(ctx context.Context, a *action.Attempt) (action.Result, error) {
	parent, err := w.s.plan(ctx, a.Job.ID, a.Job.Run)
	if err != nil {
		return action.Result{}, err
	}
	submission, err := w.submission(ctx, a, parent)
	if err != nil {
		return action.Result{}, err
	}
	if a.Progress.ExternalID == "" {
		if err := w.s.limitFamily(ctx, submission.ancestors); err != nil {
			return action.Result{}, err
		}
		if err := w.reserve(ctx, a, parent); err != nil {
			return action.Result{}, err
		}
	}
	submission.id = a.Progress.ExternalID
	submission.while = w.s.whileLive(submission.ancestors)
	err = store.Retry(ctx, func() error {
		child, err := w.s.loadJob(ctx, submission.id)
		switch {
		case errors.Is(err, store.ErrNotFound):
			return w.s.create(ctx, submission)
		case err != nil:
			return err
		case child.Parent != a.Job.ID:
			a.Progress = action.Progress{}
			return fmt.Errorf("another job has taken the id %s", child.ID)
		case child.Run < stateOf(a).Run:
			child.Watchers = append(child.Watchers, submission.Watchers...)
			return w.s.rerun(ctx, child, submission)
		case !slices.Contains(child.Watchers, submission.Watchers[0]):
			child.Watchers = append(child.Watchers, submission.Watchers...) // Someone has rerun it by hand.
			child.Ancestors = submission.ancestors
			return w.s.saveJob(ctx, child)
		}
		return nil
	})
	if refusal, refused := errors.AsType[*diag.Error](err); refused {
		if stateOf(a).Run == 0 {
			a.Progress = action.Progress{} // There is no such job to point to.
		}
		return action.Result{}, childRefused(refusal)
	} else if err != nil {
		return action.Result{}, err
	}
	return w.Check(ctx, a)
}

// reserve stores which run of which child the attempt is, before that exists.
func (w subWorkflows) reserve(ctx context.Context, a *action.Attempt, parent *plan) error {
	id, run := w.s.p.IDs.Next(job.Workflow, w.s.p.Now()), 0
	if earlier := parent.Children[a.Node]; earlier != "" {
		child, err := w.s.loadJob(ctx, earlier)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		// A child that someone has already rerun by hand is waited for, not run again.
		if err == nil {
			id, run = child.ID, child.Run
			if child.Finished() {
				run++
			}
		}
	}
	a.Progress = action.Progress{
		ExternalID: id, TrackerURI: "local", ConsoleURL: w.s.p.ConsoleURL(id),
		State: childState{Run: run}.json(),
	}
	return a.Save(ctx)
}

// childRefused is the action's error for a child that cannot be submitted. Its
// code is Oozie's, which is the name of an exception.
func childRefused(refusal *diag.Error) error {
	code := "OozieClientException"
	if refusal.Code == "E0504" || refusal.Code == "E0505" {
		code = "IOException"
	}
	return action.Faultf(action.Error, code, "%v", refusal)
}

// submission is the request for the attempt's child.
func (w subWorkflows) submission(ctx context.Context, a *action.Attempt, parent *plan) (Submission, error) {
	j, err := w.s.loadJob(ctx, a.Job.ID)
	if err != nil {
		return Submission{}, err
	}
	submission := Submission{
		User: j.User, Start: true, Parent: j.ID,
		command:   j.Audit.Last(job.Rerun).Through(j.ID),
		ancestors: append(slices.Clip(j.Ancestors), Ancestor{j.ID, a.Job.Run}),
		Watchers:  []string{nodeKey(j.ID, a.Job.Run, a.Node).String()},
	}
	if workflowdef.Propagates(a.Body) {
		submission.global = parent.app.GlobalFor(parent.Global)
	}
	from := workflowdef.Parent{ID: j.ID, ParentID: j.Parent, Dir: parent.Dir, Conf: props.Traced{Values: parent.Conf, Traces: parent.Traces}}
	conf, err := from.LayerChild(a.Body, a.Traces)
	if err != nil {
		return Submission{}, action.Faultf(action.Error, diag.Code(err), "%s", diag.Message(err))
	}
	submission.Conf, submission.Traces = conf.Values, conf.Traces
	return submission, nil
}

func (w subWorkflows) Check(ctx context.Context, a *action.Attempt) (action.Result, error) {
	child, err := w.s.loadJob(ctx, a.Progress.ExternalID)
	if err != nil {
		return action.Result{}, err
	}
	// As in Oozie, suspending a child suspends its parent, once, and each is resumed on its own.
	if state := stateOf(a); child.Status == job.Suspended && !child.Stalled && state.Seen != child.Changes {
		unhandled := job.While(w.s.p, nodeKey(a.Job.ID, a.Job.Run, a.Node), func(n *Node) bool {
			return !n.Done() && bytes.Equal(n.State, a.Progress.State)
		})
		if err := w.s.Command(ctx, a.Job.ID, child.Audit.Last(job.Suspend, job.Resume, job.Rerun).Through(child.ID), unhandled); err != nil {
			return action.Result{}, err
		}
		state.Seen = child.Changes
		a.Progress.State = state.json()
		a.Logf("Suspending, since sub-workflow %s was suspended", child.ID)
	}
	result := action.Result{ExternalStatus: string(child.Status), Again: childCheck}
	if child.Status == job.Succeeded {
		result.State = action.OK
	} else if child.Finished() {
		result.State = action.Failed
		a.Logf("Sub-workflow %s is %s", child.ID, child.Status)
	}
	return result, nil
}

// Release kills a child that is still going, and waits until it has left nothing running.
func (w subWorkflows) Release(ctx context.Context, a *action.Attempt) error {
	id := a.Progress.ExternalID
	if id == "" || a.Outcome == action.OK {
		return nil
	}
	child, err := w.s.loadJob(ctx, id)
	if err != nil {
		return store.IgnoreNotFound(err)
	}
	if child.Parent != a.Job.ID || a.Outcome == action.Failed && !child.Finished() {
		return nil // The child is not ours, or someone has rerun it since it failed.
	}
	// Once another call has released the attempt, a rerun may take the child over.
	unreleased := job.While(w.s.p, nodeKey(a.Job.ID, a.Job.Run, a.Node), func(n *Node) bool { return n.NeedsRelease() && len(n.Earlier) == a.Number })
	if !child.Finished() {
		parent, err := w.s.loadJob(ctx, a.Job.ID)
		if err != nil {
			return err
		}
		if err := w.s.Command(ctx, id, parent.killOf(child), unreleased); err != nil {
			return err
		}
	}
	// The child cleans up after itself, and wakes this node as it does. To do it from here would
	// repeat the work at each level above.
	if cleanedUp, err := w.s.CleanedUp(ctx, id); err != nil || cleanedUp {
		return err
	}
	return fmt.Errorf("sub-workflow %s %w", id, errChildBusy)
}

// wakeParent wakes the action that waits for an unsuccessful sub-workflow to be cleaned up.
func (s *Service) wakeParent(ctx context.Context, child *Job) {
	if !child.Finished() || child.Status == job.Succeeded {
		return
	}
	for _, watcher := range child.Watchers {
		if key := store.ParseKey(watcher); key.Type() == NodeRecord {
			s.p.Soon(ctx, key, s.p.Now())
		}
	}
}

func (subWorkflows) Log(context.Context, *action.Attempt, io.Writer) error { return nil }

// Children returns the ids of the sub-workflows that the node's attempts have run.
func (n *Node) Children() (ids []string) {
	for _, attempt := range n.attempts() {
		if n.Type == subWorkflowType && attempt.ExternalID != "" {
			ids = append(ids, attempt.ExternalID)
		}
	}
	return ids
}
