package coordinator

import (
	"cmp"
	"fmt"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/engine/workflow"
	"github.com/howdah/howdah/hpdl/coordinatordef"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
)

// start gives the next ready action a slot. Its workflow is made in the same commit.
func (t *turn) start() error {
	j := t.job
	ready, _ := j.startable()
	number := ready.lowest()
	if j.Controls.Order == coordinatordef.LIFO {
		number = ready.highest()
	}
	a, err := t.action(number)
	if a == nil || a.Status != Ready {
		return cmp.Or(err, store.ErrConflict) // It has changed since the job was read.
	}
	if t.skip(a) {
		return nil
	}
	// An action that cannot be worked out fails further on.
	if spec, err := t.spec(a); err == nil {
		if waits, err := t.waitForReruns(a, spec); waits || err != nil {
			return err
		}
		t.startsReader = t.startsReader || len(spec.Inputs) > 0
	} else if !diag.IsMistake(err) {
		return err
	}
	if a.Workflow != "" {
		t.setStatus(a, Submitted)
		return t.follow(a)
	}
	draft, err := t.prepareWorkflow(a)
	switch {
	case diag.IsRefusal(err):
		t.fail(a, err)
	case err != nil:
		j.StartAt = j.Failures.Add(t.now, job.SweepInterval)
		t.note(a, "E1005", fmt.Errorf("the workflow cannot be submitted yet: %w", err))
		return nil
	default:
		t.drafts, t.others = append(t.drafts, draft), append(t.others, draft.Changes()...)
		a.Workflow = draft.Job.ID
		a.Runs = append(a.Runs, draft.Job.ID)
		a.Seen = draft.Job.Changes
		a.Started = t.now
		a.ErrorCode = ""
		a.ErrorMessage = ""
		a.Log.Infof(t.now, "Its workflow is %s", a.Workflow)
		t.setStatus(a, Running)
	}
	j.Failures, j.StartAt = 0, time.Time{}
	return nil
}

func (t *turn) workflowConf(a *entry) (props.Traced, error) {
	spec, err := t.spec(a)
	if err != nil {
		return props.Traced{}, err
	}
	conf, err := spec.WorkflowConf(&a.Progress, a.Conf)
	if err == nil && a.Revision != t.job.Revision {
		t.job.renewACL(conf.Values)
	}
	return conf, err
}

func (t *turn) prepareWorkflow(a *entry) (*workflow.Draft, error) {
	conf, err := t.workflowConf(a)
	if err != nil {
		return nil, err
	}
	return t.read.draftWorkflow(workflow.Submission{
		User: t.job.User, Conf: conf.Values, Traces: conf.Traces, Start: true, Parent: a.ID(), Watchers: []string{a.Key().String()},
	})
}
