package workflow

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/job"
)

// attempt is what an executor is handed, and the log lines that it has written.
type attempt struct {
	*action.Attempt
	mu    sync.Mutex
	lines job.Log
}

func (s *Service) attempt(ctx context.Context, t *turn, try Try, number int) *attempt {
	key := t.node.Key()
	a := &attempt{Attempt: &action.Attempt{
		Job: action.Job{
			ID: t.job.ID, Name: t.job.Name, User: t.job.User, Group: t.job.Group,
			Run: t.plan.Number, AppDir: t.plan.Dir, Conf: t.plan.Conf,
		},
		Node:     t.node.Name,
		Number:   number,
		Body:     try.Body.tree(),
		Traces:   try.Traces,
		Files:    s.p.Files.As(t.job.User),
		Env:      s.env(ctx, &turn{plan: t.plan, job: t.job, node: new(*t.node)}), // A copy, as a lease is renewed meanwhile.
		Began:    try.Began,
		Outcome:  try.Outcome,
		Progress: try.Progress,
		Save:     func(context.Context) error { return errors.New("only Start may save progress") },
		Wake:     func() { s.p.Soon(context.WithoutCancel(ctx), key, s.p.Now()) },
	}}
	a.Progress.ChildIDs = slices.Clone(try.ChildIDs)
	if s.external(t.node) != (nothingOutside{}) {
		a.CallbackURL = s.callbackURL(t.node, number)
	}
	a.Logf = func(format string, args ...any) {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.lines.Infof(s.p.Now(), format, args...)
	}
	return a
}

// record copies the executor's progress and new log lines to the node.
func (a *attempt) record(n *Node) {
	a.mu.Lock()
	defer a.mu.Unlock()
	n.Progress = a.Progress
	n.ChildIDs = slices.Clone(a.Progress.ChildIDs)
	for _, line := range a.lines {
		if !slices.ContainsFunc(n.Log, func(old job.Line) bool { return old.Text == line.Text && old.Time.Equal(line.Time) }) {
			n.Log.Append(line)
		}
	}
}

// external returns the node's executor, as one that works outside the engine.
func (s *Service) external(n *Node) action.External {
	if executor, ok := s.o.Executors[n.Type].(action.External); ok {
		return executor
	}
	return nothingOutside{}
}

// nothingOutside stands in for an executor that works only within the engine.
type nothingOutside struct{ action.Executor }

func (nothingOutside) Check(_ context.Context, a *action.Attempt) (action.Result, error) {
	return action.Result{}, action.Faultf(action.Fatal, "E0802", "nothing can follow the work of %s", a.ID())
}

func (nothingOutside) Release(context.Context, *action.Attempt) error { return nil }

func (nothingOutside) Log(context.Context, *action.Attempt, io.Writer) error { return nil }
