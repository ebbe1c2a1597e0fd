package simulation

import (
	"context"
	"fmt"
	"time"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/workflow"
	"github.com/howdah/howdah/localstack/interpreter"
	sm "github.com/howdah/howdah/statemachines"
)

// execution has an interpreter to itself, so that it can be lost alone.
type execution struct {
	*interpreter.Interpreter
	id sm.Execution
	// fate is set once something has cut the execution short.
	fate workflow.ExecutionStatus
}

// status asks the interpreter, which never fails.
func (x *execution) status() workflow.ExecutionStatus {
	if x.fate != "" {
		return x.fate
	}
	status, _ := x.Status(context.Background(), "", x.id)
	return status
}

// cutShort ends an execution without the engine asking. As on AWS, an event may report that.
func (w *world) cutShort(x *execution, fate workflow.ExecutionStatus) {
	if x.status() != workflow.ExecutionRunning {
		return
	}
	x.fate = fate
	x.Close()
	if fate == workflow.ExecutionMissing {
		delete(w.executions, x.id)
	} else {
		w.wake(job.Workflow.Key(x.id.Job), 0)
	}
}

// runTask is a Task state's call of the Lambda function, which goes on if the execution ends.
func (w *world) runTask(ctx context.Context, x *execution, arrival sm.Arrival) error {
	name := fmt.Sprint("arrive ", arrival.Execution, " ", arrival.Node)
	arrive := func(ctx context.Context, e *engine.Engine) error { return e.Arrive(ctx, arrival) }
	result := make(chan error, 1)
	go func() {
		if !w.park(ctx, name) {
			return
		}
		w.tokens[arrival.Token] = x
		w.invoke(name, nil, arrive, func(err error) { result <- err })
		w.echo(0, func() { w.invoke(name, nil, arrive, w.expectSuccess) })
		if w.injects(expiredToken) {
			w.after(w.upTo(20*time.Second), func() { _ = x.Answer(ctx, arrival.Token, sm.Answer{Error: "States.Timeout"}) })
		}
		if w.injects(lostExecution) {
			w.after(w.upTo(20*time.Second), func() { w.cutShort(x, pick(&w.scheduler, workflow.ExecutionMissing, workflow.ExecutionClosed)) })
		}
	}()
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// executions is a process's workflow.Executions.
type executions struct{ *process }

func (e executions) Start(ctx context.Context, machine *sm.Machine, id sm.Execution) error {
	return e.call(ctx, "machines", fmt.Sprint("start ", id), func() error {
		if e.executions[id] != nil {
			return nil
		}
		x := &execution{id: id}
		x.Interpreter = interpreter.New(
			func(ctx context.Context, arrival sm.Arrival) error { return e.runTask(ctx, x, arrival) },
			func(sm.Execution, error) {
				go func() {
					if e.park(ctx, fmt.Sprint("execution failed ", id)) {
						e.wake(job.Workflow.Key(id.Job), 0)
					}
				}()
			})
		e.executions[id] = x
		return x.Start(ctx, machine, id)
	})
}

func (e executions) Status(ctx context.Context, _ string, id sm.Execution) (status workflow.ExecutionStatus, err error) {
	err = e.call(ctx, "machines", fmt.Sprint("describe ", id), func() error {
		x := e.executions[id]
		switch {
		case x == nil:
			status = workflow.ExecutionMissing
		case e.injects(staleStatus):
			status = pick(&e.scheduler, workflow.ExecutionMissing, workflow.ExecutionRunning)
		default:
			status = x.status()
		}
		return nil
	})
	return status, err
}

func (e executions) Answer(ctx context.Context, token string, answer sm.Answer) error {
	return e.call(ctx, "machines", "answer "+answer.Next+answer.Error, func() error {
		// The answer takes its own turn, since the execution goes on beside the caller.
		e.after(0, func() { _ = e.tokens[token].Answer(ctx, token, answer) })
		return nil
	})
}

func (executions) Link(string, sm.Execution) string { return "" }
