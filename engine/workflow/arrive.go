package workflow

import (
	"context"
	"errors"
	"fmt"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/workflowdef"
	"github.com/howdah/howdah/statemachines"
)

// Arrive handles a Task. When it returns nil, the token has been answered or is
// stored with the node that will answer it. After an error the Task must be retried.
func (s *Service) Arrive(ctx context.Context, a statemachines.Arrival) error {
	if a.Follow {
		return s.follow(ctx, a)
	}
	var answer *statemachines.Answer
	err := store.Retry(ctx, func() (err error) {
		answer, err = s.arrive(ctx, a)
		return err
	})
	if err != nil || answer == nil {
		return err
	}
	return s.o.Executions.Answer(ctx, a.Token, *answer)
}

// arrive returns the answer, or nil if that must wait.
func (s *Service) arrive(ctx context.Context, a statemachines.Arrival) (*statemachines.Answer, error) {
	t, refusal, err := s.admit(ctx, a)
	if t == nil {
		return refusal, err
	}
	t.node, err = store.Load[Node](ctx, s.p.Records, t.plan.nodeKey(a.Node))
	switch {
	case errors.Is(err, store.ErrNotFound):
		retry, err := retryPolicy(t.def, t.plan.Conf)
		if err != nil {
			return nil, err
		}
		t.enter(retry)
	case err != nil:
		return nil, err
	default:
		t.wasDue = t.node.due()
	}
	if !t.node.Done() {
		if err := s.advance(ctx, t, &Waiter{Token: a.Token, Generation: a.Execution.Generation}); err != nil {
			return nil, err
		}
	}
	if !t.node.Done() {
		return nil, nil
	}
	return new(t.node.answer()), nil
}

// admit returns a turn, still without its node, if the execution is the one that
// drives a live job. Otherwise it returns the answer that ends the execution.
func (s *Service) admit(ctx context.Context, a statemachines.Arrival) (*turn, *statemachines.Answer, error) {
	j, err := s.loadJob(ctx, a.Execution.Job)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil, new(stopped("the job does not exist")), nil
	case err != nil:
		return nil, nil, err
	case j.execution() != a.Execution:
		return nil, new(stopped("another execution has taken over")), nil
	}
	plan, err := s.plan(ctx, j.ID, j.Run)
	if err != nil {
		return nil, nil, err
	}
	def := plan.app.Node(a.Node)
	switch {
	case def == nil:
		return nil, nil, fmt.Errorf("job %s has no node %q", j.ID, a.Node)
	case j.Status == job.Succeeded && (def.Kind == workflowdef.End || a.Follow):
		return nil, &statemachines.Answer{Next: statemachines.Arrived}, nil
	case j.Finished():
		return nil, new(stopped("the job is " + string(j.Status))), nil
	}
	return &turn{platform: s.p, plan: plan, def: def, job: j}, nil, nil
}
