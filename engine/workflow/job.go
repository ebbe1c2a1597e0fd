package workflow

import (
	"fmt"
	"strings"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/outbox"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/workflowdef"
	"github.com/howdah/howdah/statemachines"
)

// The properties that steer a workflow.
const (
	propSuspendOn      = "oozie.suspend.on.nodes"
	propNotifyAction   = "oozie.wf.action.notification.url"
	propStartRetries   = "oozie.wf.action.max.retries"
	propStartRetryWait = "oozie.wf.action.retry.interval"
	propFailNodes      = "oozie.wf.rerun.failnodes"
)

// Job is a workflow job's own record. It changes with the job's status and not
// with each node, so that branches do not compete for it.
type Job struct {
	job.Header
	Run int `json:"run"`
	// Ancestors are the workflows that wait for this run, the root first. A sub-workflow that is rerun on its own has none.
	Ancestors []Ancestor `json:"ancestors,omitempty"`
	// Changes counts the changes of status, so that work done for one is not credited to the next.
	Changes int `json:"changes"`
	// Stalled says that the job is suspended because an action cannot start, and not at anyone's wish.
	Stalled bool `json:"stalled,omitempty"`

	// Machine and Generation name the execution that drives the run.
	Machine    string `json:"machine,omitempty"`
	Generation int    `json:"generation,omitempty"`
	// StartAt is the earliest time to start that execution.
	StartAt time.Time `json:"startAt,omitzero"`
	// WatchAt is when to look at the execution next. It is zero when none is wanted.
	WatchAt time.Time `json:"watchAt,omitzero"`
	// UpdateNodesAt is set while the nodes have yet to be updated after a change of status. It is stored as visitAt.
	UpdateNodesAt time.Time `json:"visitAt,omitzero"`
	// Failures counts the tries in a row that failed. It is stored as setbacks.
	Failures outbox.Failures `json:"setbacks,omitempty"`
}

// Places implements store.Record. A listing's tag is the external id.
func (j *Job) Places() store.Places { return j.PlacesAt(j.due(), j.ExternalID) }

func (j *Job) due() time.Time { return job.Earliest(j.WatchAt, j.UpdateNodesAt) }

func (j *Job) execution() statemachines.Execution {
	return statemachines.Execution{Job: j.ID, Run: j.Run, Generation: j.Generation}
}

// setStatus changes the job's status, and adds the notifications of that.
func (j *Job) setStatus(status job.Status, p *job.Platform, conf props.Map) {
	now := p.Now()
	j.Status = status
	j.Modified = now
	j.Ended = time.Time{}
	j.Stalled = false
	j.Changes++
	switch status {
	case job.Succeeded, job.Killed, job.Failed:
		j.Ended, j.WatchAt = now, time.Time{}
	case job.Running:
		if j.WatchAt.IsZero() {
			j.Started, j.WatchAt = now, now.Add(firstWatch)
		}
	}
	j.Announce(now, p.Events)
	if url := conf[workflowdef.NotificationProperty]; url != "" {
		j.Outbox.CallURL(now, strings.NewReplacer("$jobId", j.ID, "$status", string(status), "$parentId", j.Parent).Replace(url))
	}
}

// Run is what one run of a job was given. It never changes, so it may be cached.
type Run struct {
	store.Unindexed
	Job    string `json:"job"`
	Number int    `json:"number"`

	Dir        string       `json:"dir"`
	File       string       `json:"file"`
	Definition string       `json:"definition"`
	Conf       props.Map    `json:"conf"`
	Traces     props.Traces `json:"traces,omitempty"`
	// Defaults is config-default.xml, which also enters the actions' configurations.
	Defaults props.Map `json:"defaults,omitempty"`
	// Global is the global section that a parent workflow handed down.
	Global string `json:"global,omitempty"`
	// SLA is the key of the record that tracks the run's SLAs, if it has any.
	SLA string `json:"sla,omitempty"`

	// Kept maps each node that a rerun skips to the run that holds its outcome.
	Kept map[string]int `json:"kept,omitempty"`
	// Children maps each sub-workflow node that reruns its earlier child to that child.
	Children map[string]string `json:"children,omitempty"`
}

func runKey(id string, run int) store.Key {
	return store.Key{Partition: id, Sort: fmt.Sprintf("run/%06d", run)}
}

// Key implements store.Record.
func (r *Run) Key() store.Key { return runKey(r.Job, r.Number) }

func (r *Run) traced() props.Traced { return props.Traced{Values: r.Conf, Traces: r.Traces} }

// nodeKey is where the run finds a node's record.
func (r *Run) nodeKey(name string) store.Key {
	if earlier, kept := r.Kept[name]; kept {
		return nodeKey(r.Job, earlier, name)
	}
	return nodeKey(r.Job, r.Number, name)
}
