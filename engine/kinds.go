package engine

import (
	"context"
	"strings"

	"github.com/howdah/howdah/engine/bundle"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/engine/workflow"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
)

// kind is what the engine needs to treat the three kinds of job alike. Their life cycles are their own.
type kind struct {
	// load reads a job's own record with all its fields, so that it can be saved.
	load func(context.Context, *store.Records, store.Key) (job.Record, error)
	// verbs are the commands that the kind takes.
	verbs map[job.Verb]verbRule
}

type verbRule struct {
	perform func(*Engine, context.Context, request) (Result, error)
	// takesActions says that Command.Actions may be set.
	takesActions bool
}

// kinds is filled in by init, since some of its functions look into it.
var kinds map[job.Kind]kind

func init() {
	kinds = map[job.Kind]kind{
		job.Workflow: {loadRecord[workflow.Job], map[job.Verb]verbRule{
			job.Start:       {perform: (*Engine).commandWorkflow},
			job.Suspend:     {perform: (*Engine).commandWorkflow},
			job.Resume:      {perform: (*Engine).commandWorkflow},
			job.Kill:        {perform: (*Engine).commandWorkflow},
			job.Rerun:       {perform: (*Engine).rerunWorkflow},
			job.EnableSLAs:  {perform: (*Engine).adjustWorkflowSLAs, takesActions: true},
			job.DisableSLAs: {perform: (*Engine).adjustWorkflowSLAs, takesActions: true},
			job.ChangeSLAs:  {perform: (*Engine).adjustWorkflowSLAs, takesActions: true},
		}},
		job.Coordinator: {loadRecord[coordinator.Job], map[job.Verb]verbRule{
			job.Suspend:     {perform: (*Engine).commandCoordinator},
			job.Resume:      {perform: (*Engine).commandCoordinator},
			job.Kill:        {perform: (*Engine).killCoordinator, takesActions: true},
			job.Ignore:      {perform: (*Engine).ignoreCoordinator, takesActions: true},
			job.Rerun:       {perform: (*Engine).rerunCoordinator, takesActions: true},
			job.Change:      {perform: (*Engine).changeCoordinator},
			job.Update:      {perform: (*Engine).updateCoordinator},
			job.EnableSLAs:  {perform: (*Engine).adjustSLAs, takesActions: true},
			job.DisableSLAs: {perform: (*Engine).adjustSLAs, takesActions: true},
			job.ChangeSLAs:  {perform: (*Engine).adjustSLAs, takesActions: true},
		}},
		job.Bundle: {loadRecord[bundle.Job], map[job.Verb]verbRule{
			job.Start:       {perform: (*Engine).commandBundle},
			job.Suspend:     {perform: (*Engine).commandBundle},
			job.Resume:      {perform: (*Engine).commandBundle},
			job.Kill:        {perform: (*Engine).commandBundle},
			job.Rerun:       {perform: (*Engine).rerunBundle, takesActions: true},
			job.Change:      {perform: (*Engine).changeBundle},
			job.EnableSLAs:  {perform: (*Engine).adjustBundleSLAs, takesActions: true},
			job.DisableSLAs: {perform: (*Engine).adjustBundleSLAs, takesActions: true},
			job.ChangeSLAs:  {perform: (*Engine).adjustBundleSLAs, takesActions: true},
		}},
	}
}

// recordPointer is a pointer to the record of one kind of job.
type recordPointer[T any] interface {
	*T
	job.Record
}

func loadRecord[T any, P recordPointer[T]](ctx context.Context, records *store.Records, key store.Key) (job.Record, error) {
	return store.Load[T, P](ctx, records, key)
}

// loadJob reads the own record of a job of any kind, so that it can be saved.
func loadJob(ctx context.Context, records *store.Records, id string) (job.Record, error) {
	kind := job.KindOf(id)
	return kinds[kind].load(ctx, records, kind.Key(id))
}

func (e *Engine) commandWorkflow(ctx context.Context, r request) (Result, error) {
	return Result{}, e.Workflows.Command(ctx, r.id, r.audited(), nil)
}

func (e *Engine) rerunWorkflow(ctx context.Context, r request) (Result, error) {
	return Result{}, e.Workflows.Rerun(ctx, r.id, r.user, r.Conf)
}

func (e *Engine) commandCoordinator(ctx context.Context, r request) (Result, error) {
	return Result{}, e.Coordinators.Command(ctx, r.id, r.audited(), nil)
}

func (e *Engine) killCoordinator(ctx context.Context, r request) (Result, error) {
	if r.Actions == (coordinator.Scope{}) {
		return e.commandCoordinator(ctx, r)
	}
	actions, err := e.Coordinators.KillActions(ctx, r.id, r.user, r.Actions)
	return Result{Actions: actions}, err
}

func (e *Engine) ignoreCoordinator(ctx context.Context, r request) (Result, error) {
	if r.Actions == (coordinator.Scope{}) {
		return Result{}, e.Coordinators.Change(ctx, r.id, r.user, coordinator.Change{Status: coordinator.JobIgnored})
	}
	actions, err := e.Coordinators.IgnoreActions(ctx, r.id, r.user, r.Actions)
	return Result{Actions: actions}, err
}

func (e *Engine) rerunCoordinator(ctx context.Context, r request) (Result, error) {
	if r.Actions == (coordinator.Scope{}) {
		return Result{}, diag.Errorf("E0305", "Missing parameter [scope]")
	}
	rerun := coordinator.Rerun{Scope: r.Actions, Refresh: r.Refresh, NoCleanup: r.NoCleanup, Failed: r.Failed, Conf: r.Conf}
	actions, err := e.Coordinators.Rerun(ctx, r.id, r.user, rerun)
	return Result{Actions: actions}, err
}

func (e *Engine) changeCoordinator(ctx context.Context, r request) (Result, error) {
	change, err := coordinator.ParseChange(r.Value)
	if err != nil {
		return Result{}, err
	}
	return Result{}, e.Coordinators.Change(ctx, r.id, r.user, change)
}

func (e *Engine) updateCoordinator(ctx context.Context, r request) (Result, error) {
	// An update replaces all the properties. Clients put their own name into every configuration.
	conf := props.Merge(r.unchanged, r.Conf)
	delete(conf, "user.name")
	diff, err := e.Coordinators.Update(ctx, r.id, r.user, conf, r.DryRun)
	return Result{Diff: diff}, err
}

func (e *Engine) commandBundle(ctx context.Context, r request) (Result, error) {
	return Result{}, e.Bundles.Command(ctx, r.id, r.audited())
}

func (e *Engine) rerunBundle(ctx context.Context, r request) (Result, error) {
	if r.Actions.Numbers != "" {
		return Result{}, diag.Errorf("E0303", "Invalid parameter value, [scope] = [%s]; a bundle is rerun by dates, not by action numbers", r.Actions.Numbers)
	}
	rerun := bundle.Rerun{Coordinators: strings.Join(r.Coordinators, ","), Dates: r.Actions.Dates, Refresh: r.Refresh, NoCleanup: r.NoCleanup}
	return Result{}, e.Bundles.Rerun(ctx, r.id, r.user, rerun)
}

func (e *Engine) changeBundle(ctx context.Context, r request) (Result, error) {
	return Result{}, e.Bundles.Change(ctx, r.id, r.user, r.Value)
}
