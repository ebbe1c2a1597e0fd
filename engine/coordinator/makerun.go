package coordinator

import (
	"fmt"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/coordinatordef"
	"github.com/howdah/howdah/hpdl/diag"
)

// makeRun makes the action for the job's next nominal time. As in Oozie, a
// mistake in the definition that shows only now fails the job.
func (t *turn) makeRun() error {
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
	t.setStatus(a, Waiting)
	return t.wait(a)
}

// derive fills an action in from the job's present definition.
func (t *turn) derive(a *entry) (err error) {
	a.Revision = t.job.Revision
	a.Created = t.now
	a.Timeout = t.job.Controls.Timeout
	a.Progress, a.Outputs = coordinatordef.Progress{}, nil
	a.spec, err = t.app.Materialize(a.occasion())
	if err != nil {
		return err
	}
	a.Outputs = outputsOf(a.spec)
	// An input on a filesystem that can never be reached would wait in vain.
	for _, data := range a.spec.Inputs {
		if len(data.URIs) > 0 && t.app.Logic == nil {
			if _, err := t.read.qualify(t.job.User, data.URIs[0]); diag.IsMistake(err) {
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
	if err != nil {
		return err
	}
	sla, err := spec.SLA()
	if sla == nil {
		return err
	}
	record, err := t.read.draftSLA(job.Subject{
		Type: job.CoordinatorAction, ID: a.ID(), Parent: a.Job, User: t.job.User, AppName: t.job.Name, Conf: t.app.Conf, SLA: sla,
		Backfill: a.isBackfill(t.now, t.app.Conf),
	})
	if err != nil {
		return err
	}
	a.Watcher, t.others = record.Key().String(), append(t.others, store.Save(record))
	return nil
}
