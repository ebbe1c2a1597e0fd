package family

import (
	"context"

	"github.com/howdah/howdah/engine/bundle"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/workflow"
	"github.com/howdah/howdah/hpdl/props"
)

// kind is what a view needs to read of a job of one kind.
type kind struct {
	// secrets returns those that were submitted with one run or revision.
	secrets func(ctx context.Context, id string, version int) ([]string, error)
	// conf returns the job's present properties.
	conf func(ctx context.Context, id string) (props.Map, error)
}

func kindsOf(workflows *workflow.Service, coordinators *coordinator.Service, bundles *bundle.Service) map[job.Kind]kind {
	workflowConf := func(ctx context.Context, id string) (props.Map, error) {
		info, err := workflows.Info(ctx, id)
		if err != nil {
			return nil, err
		}
		return info.Conf, nil
	}
	bundleSecrets := func(ctx context.Context, id string, _ int) ([]string, error) { return bundles.Secrets(ctx, id) }
	return map[job.Kind]kind{
		job.Workflow:    {workflows.RunSecrets, workflowConf},
		job.Coordinator: {coordinators.RevisionSecrets, confByID(coordinators.Job, coordinators.Conf)},
		job.Bundle:      {bundleSecrets, confByID(bundles.Job, bundles.Conf)},
	}
}

// confByID joins the reading of a job with the reading of its properties.
func confByID[J any](load func(context.Context, string) (J, error), conf func(context.Context, J) (props.Map, error)) func(context.Context, string) (props.Map, error) {
	return func(ctx context.Context, id string) (props.Map, error) {
		j, err := load(ctx, id)
		if err != nil {
			return nil, err
		}
		return conf(ctx, j)
	}
}
