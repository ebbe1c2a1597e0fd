package coordinator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/diag"
)

// Command kills, suspends or resumes a job with its unfinished actions and their workflows, provided that a condition
// holds. As in Oozie, a command that does not apply to the job's status does nothing. A user's command comes
// through engine.Command, which checks their rights.
func (s *Service) Command(ctx context.Context, id string, command job.Command, while job.Condition) error {
	return s.command(ctx, id, func(t *turn) error {
		j, verb := t.job, command.Verb
		switch {
		case verb == job.Kill && !j.Finished():
			j.Commanded, j.Stopped = job.Killed, true
			j.Exempt = nil
			j.give(orderKill, j.live())
		case verb == job.Suspend && !j.Finished() && (j.Commanded == "" || len(j.Exempt) > 0):
			j.suspend()
		case verb == job.Resume && (j.Status == job.Suspended || j.Status == PrepSuspended):
			j.resume()
		case verb == job.Kill || verb == job.Suspend || verb == job.Resume:
			return nil
		default:
			return command.Unfit(job.Coordinator)
		}
		t.recordFor(j.live(), command)
		checks, err := while.Checks(ctx)
		t.others = append(t.others, checks...)
		return err
	})
}

// KillActions kills the unfinished actions in a scope, and returns those.
func (s *Service) KillActions(ctx context.Context, id, user string, scope Scope) ([]*Action, error) {
	var killed numbers
	err := s.command(ctx, id, func(t *turn) error {
		chosen, err := s.resolve(ctx, t.job, scope)
		killed = chosen.within(t.job.live())
		if len(killed) > 0 {
			t.recordFor(killed, job.Command{Verb: job.Kill, Detail: scope.String(), User: user})
			t.job.give(orderKill, killed)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return s.load(ctx, id, killed)
}

// IgnoreActions leaves failed, killed and timed-out actions out of the job's
// status. It refuses a scope with any other. To ignore a job, Change its status.
func (s *Service) IgnoreActions(ctx context.Context, id, user string, scope Scope) ([]*Action, error) {
	ignorable := func(a *Action) bool { return slices.Contains([]ActionStatus{Failed, Killed, TimedOut}, a.Status) }
	chosen, err := s.choose(ctx, id, scope, "E1024", "Cannot ignore", ignorable)
	if err != nil {
		return nil, err
	}
	return s.commandEach(ctx, id, job.Command{Verb: job.Ignore, Detail: scope.String(), User: user}, chosen, func(t *turn, a *entry) error {
		if ended := a.Ended; ignorable(a.Action) {
			t.setStatus(a, Ignored)
			a.Ended = ended
		}
		return nil
	})
}

// choose returns the numbers in a scope, and refuses unless there are some and all are eligible.
func (s *Service) choose(ctx context.Context, id string, scope Scope, code, refusal string, eligible func(*Action) bool) (chosen numbers, err error) {
	actions, err := s.Select(ctx, id, scope)
	if err != nil {
		return nil, err
	}
	if len(actions) == 0 {
		return nil, diag.Errorf(code, "%s: there is no action [%s]", refusal, scope)
	}
	const named = 10
	var others []string
	for _, a := range actions {
		chosen = chosen.with(a.Number, a.Number)
		if !eligible(a) && len(others) < named {
			others = append(others, fmt.Sprintf("action %d is %s", a.Number, a.Status))
		}
	}
	if len(others) > 0 {
		return nil, diag.Errorf(code, "%s: %s", refusal, strings.Join(others, ", "))
	}
	return chosen, nil
}

// command commits a user's change to a job, and then carries it out.
func (s *Service) command(ctx context.Context, id string, change func(*turn) error) error {
	if err := s.commit(ctx, id, change); err != nil {
		return err
	}
	s.carryOut(ctx, id)
	return nil
}

// commandEach changes actions, as many to a commit as fit, and returns them as changed.
func (s *Service) commandEach(ctx context.Context, id string, command job.Command, chosen numbers, change func(*turn, *entry) error) (changed []*Action, err error) {
	defer s.carryOut(ctx, id)
	for len(chosen) > 0 {
		var rest numbers
		var batch []*Action
		err := s.commit(ctx, id, func(t *turn) error {
			if len(changed) == 0 {
				t.record(command)
			}
			for rest, batch = chosen, nil; len(rest) > 0 && t.fits(updateWrites); rest = rest.without(rest.lowest(), rest.lowest()) {
				a, err := t.action(rest.lowest())
				if a == nil {
					return cmp.Or(err, noAction(id, rest.lowest()))
				}
				a.take(t.now, command)
				if err := change(t, a); err != nil {
					return err
				}
				batch = append(batch, a.Action)
				t.job.give(orderLook, span(a.Number, a.Number))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		chosen, changed = rest, append(changed, batch...)
	}
	return changed, nil
}

func (s *Service) commit(ctx context.Context, id string, change func(*turn) error) error {
	if job.KindOf(id) != job.Coordinator {
		return job.NotFound(id)
	}
	t, err := s.transact(ctx, id, func(t *turn) error {
		if err := t.acceptReruns(); err != nil {
			return err
		}
		return change(t)
	})
	if errors.Is(err, store.ErrNotFound) {
		return job.NotFound(id)
	} else if err != nil {
		return err
	}
	if t.job.Due.After(t.now) && !t.job.Due.Equal(t.was.due) {
		s.p.Soon(ctx, t.job.Key(), t.job.Due)
	}
	return nil
}

// carryOut does at once what a committed command calls for, so that its caller sees the result.
func (s *Service) carryOut(ctx context.Context, id string) {
	ctx = context.WithoutCancel(ctx)
	if err := s.advance(ctx, id, store.Key{}); err != nil {
		s.p.Log.WarnContext(ctx, "command left to a wake-up", "job", id, "error", err)
		s.p.Soon(ctx, job.Coordinator.Key(id), s.now())
	}
}
