package workflow

import (
	"context"
	"errors"
	"slices"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/el"
	"github.com/howdah/howdah/hpdl/paths"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/workflowdef"
)

// Oozie reports these mistakes in a job's properties within E0803.
const (
	malformed         = "E0701"
	forbiddenProperty = "E0808"
)

// Submission is a request for a workflow job.
type Submission struct {
	// User is who the job runs as. It overrides user.name.
	User string
	Conf props.Map
	// Traces tell how a parent derived the properties.
	Traces props.Traces
	// Definition, if given, stands in for the application's workflow.xml. The
	// application path may then be left out.
	Definition []byte
	// Start runs the job at once.
	Start  bool
	Key    job.IdempotencyKey
	Parent string
	// Watchers are the keys of the records to tell of each later change of the job's status.
	Watchers []string

	// id is a sub-workflow's id, which its parent stored first.
	id string
	// ancestors are the workflows above a sub-workflow.
	ancestors []Ancestor
	// global is the global section that a parent hands down.
	global string
	// command is what asks for a rerun.
	command job.Command
	// while is what a parent's request depends on.
	while job.Condition
}

// Draft is a job that has been checked and not yet stored.
type Draft struct {
	Job  *Job
	plan *plan
	sla  store.Record
	// audit is what a rerun's command adds to the commit.
	audit []store.Change
}

// Changes is what to commit to make the job: two or three changes. Call Launch afterwards.
func (d *Draft) Changes() []store.Change {
	changes := []store.Change{store.Save(d.Job), store.Save(d.plan.Run)}
	if d.sla != nil {
		changes = append(changes, store.Save(d.sla))
	}
	return append(changes, d.audit...)
}

// ID implements job.Draft.
func (d *Draft) ID() string { return d.Job.ID }

// Submit makes a job, and returns its id.
func (s *Service) Submit(ctx context.Context, submission Submission) (string, error) {
	return job.Create(ctx, s.p, submission.Key, func() (*Draft, error) { return s.Prepare(ctx, submission) }, s.Launch)
}

// create makes a sub-workflow, whose id is given. The caller retries after a conflict.
func (s *Service) create(ctx context.Context, submission Submission) error {
	draft, err := s.Prepare(ctx, submission)
	if err != nil {
		return err
	}
	return s.begin(ctx, draft, submission.while)
}

// begin commits a draft and sets it going.
func (s *Service) begin(ctx context.Context, draft *Draft, while job.Condition) error {
	checks, err := while.Checks(ctx)
	if err != nil {
		return err
	}
	if err := s.p.Records.Commit(ctx, append(draft.Changes(), checks...)...); err != nil {
		return err
	}
	s.Launch(ctx, draft)
	return nil
}

// Prepare reads and checks an application. A *diag.Error is a refusal; any other error may pass.
func (s *Service) Prepare(ctx context.Context, submission Submission) (*Draft, error) {
	now := s.p.Now()
	j := &Job{Header: job.Header{
		ID: submission.id, User: submission.User, Parent: submission.Parent,
		Status: job.Prep, Created: now, Modified: now,
	}}
	if j.ID == "" {
		j.ID = s.p.IDs.Next(job.Workflow, now)
	}
	draft, err := s.draft(ctx, j, submission, nil)
	if err != nil {
		return nil, err
	}
	j.Audit = job.NewAuditLog(now, job.Command{Verb: job.Submit, User: submission.User, Via: submission.Parent})
	if submission.Start {
		j.setStatus(job.Running, s.p, draft.plan.Conf)
	}
	j.Watchers = append(j.Watchers, submission.Watchers...)
	return draft, nil
}

// Launch sets a committed draft going.
func (s *Service) Launch(ctx context.Context, draft *Draft) {
	j := draft.Job
	s.plans.Add(draft.plan.Key(), draft.plan)
	s.jobSaved(ctx, j)
	if j.Status == job.Running && j.UpdateNodesAt.IsZero() {
		s.execute(ctx, j)
	}
}

// draft makes the job's current run, and updates the job from it. keep, if
// given, says which outcomes the run takes over from earlier ones.
func (s *Service) draft(ctx context.Context, j *Job, submission Submission, keep func(*plan)) (*Draft, error) {
	plan, err := s.read(ctx, submission)
	if err != nil {
		return nil, err
	}
	plan.Job, plan.Number = j.ID, j.Run
	j.Ancestors = submission.ancestors
	if keep != nil {
		keep(plan)
	}
	j.AppPath = plan.Conf[job.Workflow.PathProperty()]
	j.Group = job.ACL(plan.Conf)
	j.ExternalID = plan.Conf[workflowdef.ExternalIDProperty]
	j.Machine = plan.machine().Name

	j.Name, err = el.Evaluate(plan.app.Name, el.Scope{Properties: plan.Conf})
	if err != nil {
		return nil, refusal("E0803", plan.File+": the workflow's name", err)
	}
	j.LiteralName = j.Name == plan.app.Name
	for _, def := range plan.app.Nodes {
		if _, err := retryPolicy(def, plan.Conf); err != nil {
			return nil, err
		}
	}
	draft := &Draft{Job: j, plan: plan}
	return draft, s.watchSLAs(ctx, draft)
}

// read finds the definition, and works out the job's properties.
func (s *Service) read(ctx context.Context, submission Submission) (*plan, error) {
	received, err := props.Receive(props.Traced{Values: submission.Conf, Traces: submission.Traces}, submission.User)
	if err != nil {
		return nil, err
	}
	files := s.p.Files.As(submission.User)
	app := job.Application{File: "workflow.xml", Data: submission.Definition}
	if path := received.Values[job.Workflow.PathProperty()]; app.Data == nil {
		app, err = s.p.ReadApplication(ctx, files, job.Workflow, received.Values)
	} else if path != "" {
		app.Dir, err = files.Qualify(path)
	}
	if err != nil {
		return nil, err
	}
	g, err := s.graph(app.File, app.Data)
	if err != nil {
		return nil, err
	}

	sources := workflowdef.SharedDefaults(received.Values)
	if app.Dir != "" {
		sources = slices.Insert(sources, 0, paths.Join(app.Dir, workflowdef.DefaultsFile))
	}
	defaults, err := job.ReadDefaults(ctx, files, sources...)
	if diag.Code(err) == malformed {
		return nil, refusal("E0803", malformed, err)
	} else if err != nil {
		return nil, err
	}
	conf, err := g.app.Configure(received, defaults)
	if diag.Code(err) == forbiddenProperty {
		return nil, refusal("E0803", forbiddenProperty, err)
	} else if err != nil {
		return nil, err
	}
	if conf.Values.Bool(workflowdef.ForkCheckProperty, true) {
		if err := g.checkForks(); err != nil {
			return nil, err
		}
	}
	defaults, err = workflowdef.ActionDefaults(defaults, conf.Values)
	if err != nil {
		return nil, err
	}
	run := &Run{Dir: app.Dir, File: app.File, Definition: g.app.Text, Conf: conf.Values, Traces: conf.Traces, Defaults: defaults, Global: submission.global}
	return &plan{run, g}, nil
}

// watchSLAs registers the SLAs of the job and of the actions that will run, so
// that a miss is raised even if they never start.
func (s *Service) watchSLAs(ctx context.Context, draft *Draft) error {
	j, plan := draft.Job, draft.plan
	var subjects []job.Subject
	if plan.app.SLA != nil {
		subjects = append(subjects, job.Subject{Type: job.WorkflowJob, ID: j.ID, Parent: j.Parent, SLA: plan.app.SLA})
	}
	for _, def := range plan.app.Nodes {
		if _, kept := plan.Kept[def.Name]; def.SLA != nil && !kept {
			subjects = append(subjects, job.Subject{Type: job.WorkflowAction, ID: j.ID + "@" + def.Name, Parent: j.ID, SLA: def.SLA})
		}
	}
	if len(subjects) == 0 {
		return nil
	}
	env := workflowdef.NewSLAEnv(scope{ctx, s, &turn{plan: plan, job: j}})
	var err error
	for i := range subjects {
		subject := &subjects[i]
		subject.User = j.User
		subject.AppName = j.Name
		subject.Conf = plan.Conf
		sla, err := el.EvaluateElement(subject.SLA, env)
		if err != nil {
			return refusal("E1004", plan.File+": the SLA of "+subject.ID, err)
		}
		subject.SLA = sla.Element
	}
	draft.sla, err = s.o.Watch(ctx, j.ID, subjects...)
	if err != nil {
		return err
	}
	plan.SLA = draft.sla.Key().String()
	if !slices.Contains(j.Watchers, plan.SLA) {
		j.Watchers = append(j.Watchers, plan.SLA)
	}
	j.Outbox.Notify(s.p.Now(), plan.SLA)
	return nil
}

// refusal gives an author's mistake the code under which Oozie refuses it, and says where it is.
func refusal(code, where string, err error) error {
	if mistake, ok := errors.AsType[*diag.Error](err); ok {
		return diag.Errorf(code, "%s: %s", where, mistake.Message)
	}
	return err
}
