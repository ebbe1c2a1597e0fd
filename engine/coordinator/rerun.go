package coordinator

import (
	"context"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/engine/workflow"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
)

// Rerun is a request to run finished actions again.
type Rerun struct {
	Scope Scope
	// Refresh makes the actions afresh from the job's present definition, and looks for their inputs again.
	Refresh bool
	// NoCleanup keeps the actions' outputs.
	NoCleanup bool
	// Failed reruns each action's workflow from its failed nodes, and keeps its outputs.
	// It leaves alone an action that has succeeded.
	Failed bool
	// Conf overrides the workflows' properties. Only the owner and administrators may give any.
	Conf props.Map
}

// Rerun runs actions again, and returns them. It leaves alone those that
// have yet to start, and refuses a scope with any that is under way.
func (s *Service) Rerun(ctx context.Context, id, user string, request Rerun) ([]*Action, error) {
	request.Conf = workflow.RerunProperties(request.Conf)
	command := job.Command{Verb: job.Rerun, Detail: request.Scope.String(), User: user}
	var draft *RerunDraft
	err := s.command(ctx, id, func(t *turn) error {
		if len(request.Conf) > 0 && !s.mayReconfigure(t.job, user) {
			return diag.Errorf("E0508", "Only the job's owner or an administrator may give properties to a rerun")
		}
		p, err := t.producers()
		if err != nil {
			return err
		}
		// A long plan is not made again after each conflict, or it could lose to the job's own turns for ever.
		if draft == nil || draft.basis != p.open.list.Last || t.job.Commanded == JobIgnored {
			draft, err = s.draftOwnRerun(ctx, t.job, command, request)
			if err != nil {
				return err
			}
		}
		t.record(command)
		draft.LogLeftAlone(&t.job.Log, t.now)
		if draft.basis != p.open.list.Last {
			return store.ErrConflict // The job must first accept the rerun that came in between.
		}
		t.job.accept(draft.rerun)
		t.others = append(t.others, draft.Changes()...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	// The answer shows each action as the rerun begins, however far the job has got with them.
	for _, a := range draft.actions {
		a.reset(draft.rerun, s.now())
		a.Status = Waiting
		a.Ended = time.Time{}
	}
	return draft.actions, nil
}

// mayReconfigure keeps those who only share a job from running their own code as its owner.
func (s *Service) mayReconfigure(j *Job, user string) bool {
	return user == j.User || s.p.Settings.IsAdmin(user)
}

func (s *Service) draftOwnRerun(ctx context.Context, j *Job, command job.Command, request Rerun) (*RerunDraft, error) {
	draft, err := s.prepareOwnRerun(ctx, j, command, request)
	switch {
	case err != nil:
		return nil, err
	case len(draft.actions) > 0 || len(draft.succeeded) > 0:
		return draft, nil
	case len(draft.unstarted) > 0:
		return nil, diag.Errorf("E1018", "Cannot rerun: %s", listed(draft.unstarted))
	}
	return nil, diag.Errorf("E1018", "Cannot rerun: there is no action [%s]", request.Scope)
}

// prepareOwnRerun plans a rerun of one job's actions. It reads the job afresh, with the other coordinators of its bundle.
func (s *Service) prepareOwnRerun(ctx context.Context, j *Job, command job.Command, request Rerun) (*RerunDraft, error) {
	keys := []store.Key{j.Key()}
	if j.Parent != "" {
		ids, err := s.Members(ctx, j.Parent)
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			if id != j.ID {
				keys = append(keys, job.Coordinator.Key(id))
			}
		}
	}
	jobs, err := s.Jobs(ctx, keys)
	if err != nil {
		return nil, err
	}
	return s.PrepareRerun(ctx, jobs, map[string]Scope{j.ID: request.Scope}, command, request)
}
