package interpreter

import (
	"context"
	"slices"
	"strconv"
	"time"

	sm "github.com/howdah/howdah/statemachines"

	"github.com/howdah/howdah/connectors/backoff"
)

// The errors that Step Functions itself would raise.
const (
	taskFailed = "States.TaskFailed"
	cancelled  = "States.BranchFailed"
)

// graph runs a machine or a branch, and returns its failure, if any.
func (in *Interpreter) graph(ctx context.Context, graph *sm.Graph, x sm.Execution) *sm.Answer {
	var last sm.Answer
	for name := graph.StartAt; ; {
		state := graph.States[name]
		name = state.Next
		switch state.Type {
		case sm.Task:
			last = in.task(ctx, state, x)
		case sm.Parallel:
			last = in.parallel(ctx, state, x)
		case sm.Choice:
			name = choose(state, last)
		case sm.Succeed:
			return nil
		case sm.Fail:
			return &sm.Answer{Error: state.Error}
		}
		if last.Error != "" {
			i := slices.IndexFunc(state.Catch, func(c sm.Catcher) bool { return matches(c.ErrorEquals, last) })
			if i < 0 {
				return &last
			}
			name, last = state.Catch[i].Next, sm.Answer{}
		} else if state.End {
			return nil
		}
	}
}

func choose(state *sm.State, last sm.Answer) string {
	for _, rule := range state.Choices {
		if rule.StringEquals == last.Next {
			return rule.Next
		}
	}
	return state.Default
}

func matches(errors []string, failure sm.Answer) bool {
	return slices.Contains(errors, failure.Error) || slices.Contains(errors, sm.AnyError)
}

// parallel fails with its first branch that does, and stops the others.
func (in *Interpreter) parallel(ctx context.Context, state *sm.State, x sm.Execution) sm.Answer {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	failures := make(chan *sm.Answer, len(state.Branches))
	for _, branch := range state.Branches {
		in.running.Go(func() { failures <- in.graph(ctx, branch, x) })
	}
	for range state.Branches {
		if failure := <-failures; failure != nil {
			return *failure
		}
	}
	return sm.Answer{}
}

func (in *Interpreter) task(ctx context.Context, state *sm.State, x sm.Execution) sm.Answer {
	for retries := 0; ; retries++ {
		answer := in.call(ctx, state.Parameters.Payload, x)
		if answer.Error == "" {
			return answer
		}
		i := slices.IndexFunc(state.Retry, func(r sm.Retrier) bool { return matches(r.ErrorEquals, answer) })
		if i < 0 || retries >= state.Retry[i].MaxAttempts {
			return answer
		}
		// The States Language fixes these pauses, so they are not random.
		if backoff.Sleep(ctx, time.Second<<retries) != nil {
			return sm.Answer{Error: cancelled}
		}
	}
}

// call hands the engine a token and waits for its answer. As with a Lambda
// function, stopping the branch does not interrupt the engine.
func (in *Interpreter) call(ctx context.Context, payload sm.Payload, x sm.Execution) sm.Answer {
	if ctx.Err() != nil {
		return sm.Answer{Error: cancelled}
	}
	token, answers := in.epoch+strconv.FormatUint(in.serial.Add(1), 36), make(chan sm.Answer, 1)
	in.tokens.Store(token, answers)
	defer in.tokens.Delete(token)
	if err := in.arrive(in.ctx, sm.Arrival{Execution: x, Node: payload.Node, Follow: payload.Follow, Token: token}); err != nil {
		return sm.Answer{Error: taskFailed, Cause: err.Error()}
	}
	select {
	case answer := <-answers:
		return answer
	case <-ctx.Done():
		return sm.Answer{Error: cancelled}
	}
}
