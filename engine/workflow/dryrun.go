package workflow

import (
	"context"
	"errors"
	"io/fs"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/el"
	"github.com/howdah/howdah/hpdl/paths"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/workflowdef"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// DryRun checks a submission as far as that can be done without running it:
// every node's expressions must evaluate, and every job-xml must be there.
func (s *Service) DryRun(ctx context.Context, submission Submission) error {
	draft, err := s.Prepare(ctx, submission)
	if err != nil {
		return err
	}
	env := s.env(ctx, &turn{plan: draft.plan, job: draft.Job})
	for _, def := range draft.plan.app.Nodes {
		if err := s.dryRun(ctx, draft, def, env); err != nil {
			return refusal("E0803", def.Position.String()+": "+diag.Quote(def.Name), err)
		}
	}
	return nil
}

func (s *Service) dryRun(ctx context.Context, draft *Draft, def *workflowdef.Node, env el.Env) error {
	plan := draft.plan
	if _, err := el.Evaluate(def.Message, env); err != nil || def.Body == nil {
		return err
	}
	body, err := plan.evaluate(def, env)
	if err != nil {
		return err
	}
	for _, path := range xmldoc.Texts(body.Element, "job-xml") {
		uri := paths.Resolve(plan.Dir, path)
		data, err := job.ReadDocument(ctx, s.p.Files.As(draft.Job.User), uri)
		if errors.Is(err, fs.ErrNotExist) {
			return el.Errorf("job-xml %s does not exist", uri)
		} else if err != nil {
			return err
		}
		conf, err := props.ParseXML(uri, data)
		if err != nil {
			return err
		}
		for _, name := range conf.Names() {
			if _, err := el.Evaluate(conf[name], env); err != nil {
				return err
			}
		}
	}
	return nil
}
