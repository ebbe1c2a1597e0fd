package launch

import (
	"context"

	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/launcher"
)

// Describe returns what a launcher on a cluster would be told of an attempt at
// the named type of action. It only reads, through the attempt's Files.
func Describe(ctx context.Context, s *settings.Settings, name string, a *action.Attempt) (*launcher.Spec, error) {
	r := &run{executor: &executor{shared: &shared{settings: s}, name: name, kind: types[name]}, Attempt: a, site: nowhere{}}
	p, err := r.newPlan(ctx)
	if err != nil {
		return nil, err
	}
	return p.complete(ctx)
}

// Fault gives an error of Describe's the code and the severity that Start would.
func Fault(err error) error { return fault(err) }

// nowhere is as much of a site as planning needs.
type nowhere struct{ site }

func (nowhere) bring(_ context.Context, file filesystem.Info) (filesystem.Info, error) {
	return file, nil
}

func (nowhere) program(_ context.Context, name string) (filesystem.Info, error) {
	return filesystem.Info{URI: fileScheme + "/" + name}, nil
}

// Adjusted is Executors, with the last word on each Plan given to adjust.
func Adjusted(s *settings.Settings, adjust func(*Plan)) map[string]action.Executor {
	executors := Executors(s)
	for name, e := range executors {
		e.(*executor).kind.plan = func(ctx context.Context, p *Plan) error {
			err := types[name].plan(ctx, p)
			adjust(p)
			return err
		}
	}
	return executors
}
