package workflow

import (
	"context"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/el"
	"github.com/howdah/howdah/hpdl/workflowdef"
)

// control runs a node that is not an action. It has no effect outside the
// records, so it needs no lease and only one commit.
func (s *Service) control(ctx context.Context, t *turn) {
	t.begin()
	n := t.node
	n.ExternalStatus = string(OK)
	switch t.def.Kind {
	case workflowdef.Decision:
		s.decide(ctx, t)
	case workflowdef.Kill:
		s.killNode(ctx, t)
	case workflowdef.End:
		t.finish(OK, "")
		t.setJob(job.Succeeded)
	case workflowdef.Fork:
		t.finish(OK, "*")
	default:
		t.finish(OK, t.def.To)
	}
}

func (s *Service) decide(ctx context.Context, t *turn) {
	next, body, err := t.def.Decide(s.env(ctx, t))
	t.node.ExternalStatus = next
	if err != nil {
		t.cannotEvaluate(err)
		return
	}
	t.node.Body = elementOf(body)
	t.finish(OK, next)
}

// killNode kills the job even if its message cannot be evaluated.
func (s *Service) killNode(ctx context.Context, t *turn) {
	n := t.node
	message, err := el.Evaluate(t.def.Message, s.env(ctx, t))
	switch {
	case err == nil:
		n.ErrorCode, n.ErrorMessage = "E0729", message
		t.finish(OK, "")
	case diag.IsMistake(err):
		n.ErrorCode, n.ErrorMessage = "E0756", "E0756: Exception parsing Kill node message ["+err.Error()+"]"
		t.finish(Error, "")
	default:
		t.fault(asFault(err))
		return
	}
	t.setJob(job.Killed)
}

// cannotEvaluate fails the job for a mistake in an expression. If a function only
// could not reach a filesystem, the node is tried again.
func (t *turn) cannotEvaluate(err error) {
	if !diag.IsMistake(err) {
		t.fault(asFault(err))
		return
	}
	t.failJob(el.Code, asFault(err).Message+" (in "+diag.Quote(t.def.Name)+", "+t.def.Position.String()+")")
}
