package job

import (
	"context"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/props"
)

// SubjectType is what an SLA is about, in Oozie's words.
type SubjectType string

const (
	WorkflowJob       SubjectType = "WORKFLOW_JOB"
	WorkflowAction    SubjectType = "WORKFLOW_ACTION"
	CoordinatorAction SubjectType = "COORDINATOR_ACTION"
)

// Subject is a job or an action that has an SLA.
type Subject struct {
	Type SubjectType
	// ID is the subject's id, as users see it.
	ID      string
	Parent  string
	User    string
	AppName string
	// Conf is the job's properties.
	Conf props.Map
	// SLA is the sla:info element, evaluated.
	SLA *etree.Element
	// Backfill is set for a coordinator's action that runs too long after its nominal time for alerts.
	Backfill bool
}

// Watch returns the record that tracks the SLAs of one workflow and its actions,
// or of one coordinator action; owner is the id of that. For a rerun it starts the
// subjects afresh. The caller saves the record together with its own, and notifies
// it then and after each change of a subject's status. A *diag.Error is a refusal.
type Watch func(ctx context.Context, owner string, subjects ...Subject) (store.Record, error)
