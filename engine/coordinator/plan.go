package coordinator

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/hpdl/coordinatordef"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/secret"
)

// Plan is what a coordinator would do.
type Plan struct {
	Name      string    `json:"name"`
	Frequency string    `json:"frequency"`
	Unit      string    `json:"unit"`
	Zone      string    `json:"timezone"`
	Start     time.Time `json:"start"`
	End       time.Time `json:"end"`
	Workflow  string    `json:"workflow"`
	// Earlier counts the nominal times before the first of Actions. A job would run those too.
	Earlier int             `json:"earlier"`
	Actions []PlannedAction `json:"actions"`
	// More is set if nominal times follow the last of Actions.
	More bool `json:"more"`
}

// PlannedAction is one nominal time of a Plan.
type PlannedAction struct {
	Number int `json:"number"`
	// Nominal is in UTC, and Local is the same time in the coordinator's zone.
	Nominal time.Time     `json:"nominalTime"`
	Local   time.Time     `json:"localTime"`
	Inputs  []PlannedData `json:"inputs"`
	Outputs []PlannedData `json:"outputs"`
	// Properties is the action's own configuration.
	Properties props.Map `json:"properties"`
}

// PlannedData is the instances of one input or output.
type PlannedData struct {
	Name     string   `json:"name"`
	URIs     []string `json:"uris"`
	DoneFlag string   `json:"doneFlag,omitempty"`
	// Unresolved holds the calls of latest and future, which depend on what exists by then.
	Unresolved []string `json:"unresolved,omitempty"`
}

// Plan lists up to limit of a coordinator's nominal times, from a time on. If
// none is that late, it lists them from the start. It stores nothing and looks for no input.
func (s *Service) Plan(ctx context.Context, submission Submission, from time.Time, limit int) (*Plan, error) {
	draft, err := s.Prepare(ctx, submission)
	if err != nil {
		return nil, err
	}
	j, app := draft.Job, draft.definition.App
	plan := &Plan{
		Name: j.Name, Frequency: j.Frequency.Value(), Unit: j.Frequency.Unit(), Zone: j.Zone,
		Start: j.Start, End: j.End, Workflow: app.WorkflowPath, Actions: []PlannedAction{},
	}
	if first := app.From(from); !first.IsZero() && first.Before(j.End) {
		for ; j.Next.Before(first) && ctx.Err() == nil; j.Next = app.After(j.Next) {
			j.Last++
		}
	}
	secret.Note(ctx, app.Conf)
	for plan.Earlier = j.Last; !j.exhausted() && len(plan.Actions) < limit && ctx.Err() == nil; {
		spec, err := draft.nextAction()
		if err != nil {
			return nil, err
		}
		properties, err := spec.Properties(&coordinatordef.Progress{})
		if err != nil {
			return nil, err
		}
		plan.Actions = append(plan.Actions, PlannedAction{
			Number: spec.Number, Nominal: spec.Nominal, Local: spec.Nominal.In(app.Location()),
			Inputs: planned(spec.Inputs), Outputs: planned(spec.Outputs), Properties: properties,
		})
	}
	plan.More = !j.exhausted()
	return plan, ctx.Err()
}

// nextAction works out a draft's next action, and moves the draft on.
func (d *Draft) nextAction() (*coordinatordef.Action, error) {
	j := d.Job
	a := Action{Job: j.ID, Number: j.Last + 1, Nominal: j.Next, Created: slices.MaxFunc([]time.Time{j.Created, j.Next}, time.Time.Compare)}
	j.Last, j.Next = a.Number, d.definition.App.After(j.Next)
	return d.definition.App.Materialize(a.occasion())
}

func planned(events []coordinatordef.Data) []PlannedData {
	all := make([]PlannedData, len(events))
	for i, data := range events {
		all[i] = PlannedData{Name: data.Name, URIs: data.URIs}
		if !coordinatordef.IsPartition(data.Dataset.Template.Text) {
			all[i].DoneFlag = data.Dataset.DoneFlag
		}
		for _, search := range data.Searches {
			all[i].Unresolved = append(all[i].Unresolved, search.Text)
		}
	}
	return all
}

// DryRun returns Oozie's dry-run text: the coordinator, and then its first action
// and the others of its first hour. It looks for their inputs, and stores nothing.
func (s *Service) DryRun(ctx context.Context, submission Submission) (string, error) {
	draft, err := s.Prepare(ctx, submission)
	if err != nil {
		return "", err
	}
	j := draft.Job
	app := draft.definition.App
	files := s.p.Files.As(submission.User)
	secret.Note(ctx, app.Conf)
	var out strings.Builder
	out.WriteString(app.XML() + "\n***actions for instance***")
	for !j.exhausted() && (j.Last == 0 || j.Last < j.Controls.Throttle && j.Next.Sub(j.Start) < time.Hour) {
		spec, err := draft.nextAction()
		if err != nil {
			return "", err
		}
		// An input that cannot be checked is shown like one that is missing.
		var progress coordinatordef.Progress
		_, _ = spec.Check(&progress, 0, func(uri string) (bool, error) { return exists(ctx, files, uri) })
		text, err := spec.XML(&progress)
		if err != nil {
			return "", err
		}
		out.WriteString("action for new instance" + text)
	}
	return out.String(), nil
}
