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

// materialize makes the action for the job's next nominal time. As in Oozie, a
// mistake in the definition that shows only now fails the job.
func (t *turn) materialize() error {
	j := t.job
	a := &entry{Action: &Action{Job: j.ID, Number: j.Last + 1, Nominal: j.Next}}
	err := t.derive(a)
	if err == nil {
		err = t.watch(a)
	}
	if diag.IsMistake(err) {
		j.Stopped, j.Failure = true, fmt.Sprintf("Cannot make the action for %s: %v", t.app.Date(j.Next), err)
		j.Log.Errorf(t.now, "%s", j.Failure)
		return nil
	} else if err != nil {
		return err
	}
	j.Last, j.Next = a.Number, t.app.After(a.Nominal)
	t.actions = append(t.actions, a)
	t.become(a, Waiting)
	return t.wait(a)
}

// derive fills an action in from the job's present definition.
func (t *turn) derive(a *entry) (err error) {
	a.Revision, a.Created, a.Timeout = t.job.Revision, t.now, t.job.Controls.Timeout
	a.Progress, a.Outputs = coordinatordef.Progress{}, nil
	if a.spec, err = t.app.Materialize(a.occasion()); err != nil {
		return err
	}
	a.Outputs = outputsOf(a.spec)
	// An input on a filesystem that can never be reached would wait in vain.
	for _, data := range a.spec.Inputs {
		if len(data.URIs) > 0 && !coordinatordef.IsPartition(data.URIs[0]) && t.app.Logic == nil {
			if _, err := t.p.Files.As(t.job.User).Qualify(data.URIs[0]); diag.IsMistake(err) {
				return err
			}
		}
	}
	return nil
}

func outputsOf(spec *coordinatordef.Action) (outputs []Output) {
	for _, data := range spec.Outputs {
		unsafe := ""
		if err := data.CheckRemovable(); err != nil {
			unsafe = err.Error()
		}
		for _, uri := range data.URIs {
			outputs = append(outputs, Output{URI: uri, Keep: data.Keep, Unsafe: unsafe})
		}
	}
	return outputs
}

// watch registers an action's SLA, or starts it afresh.
func (t *turn) watch(a *entry) error {
	spec, err := t.spec(a)
	if err != nil || t.o.Watch == nil {
		return err
	}
	sla, err := spec.SLA()
	if sla == nil {
		return err
	}
	record, err := t.o.Watch(t.ctx, a.ID(), job.Subject{
		Type: job.CoordinatorAction, ID: a.ID(), Parent: a.Job, User: t.job.User, AppName: t.job.Name, Conf: t.app.Conf, SLA: sla,
		Backfill: a.isBackfill(t.now, t.app.Conf),
	})
	if err != nil {
		return err
	}
	a.Watcher, t.others = record.Key().String(), append(t.others, store.Save(record))
	return nil
}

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
		t.become(a, Submitted)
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
		a.Workflow, a.Runs, a.Seen = draft.Job.ID, append(a.Runs, draft.Job.ID), draft.Job.Changes
		a.Started, a.ErrorCode, a.ErrorMessage = t.now, "", ""
		a.Log.Infof(t.now, "Its workflow is %s", a.Workflow)
		t.become(a, Running)
	}
	j.Failures, j.StartAt = 0, time.Time{}
	return nil
}

func (t *turn) workflowConf(a *entry) (props.Traced, error) {
	spec, err := t.spec(a)
	if err != nil {
		return props.Traced{}, err
	}
	return spec.WorkflowConf(&a.Progress, a.Conf)
}

func (t *turn) prepareWorkflow(a *entry) (*workflow.Draft, error) {
	conf, err := t.workflowConf(a)
	if err != nil {
		return nil, err
	}
	return t.workflows.Prepare(t.ctx, workflow.Submission{
		User: t.job.User, Conf: conf.Values, Traces: conf.Traces, Start: true, Parent: a.ID(), Watchers: []string{a.Key().String()},
	})
}
