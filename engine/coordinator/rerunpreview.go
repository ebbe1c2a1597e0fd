package coordinator

import (
	"context"

	"github.com/howdah/howdah/engine/job"
)

// CleanupPlan is what a rerun would do with its runs' outputs.
type CleanupPlan struct {
	// Deleted are URIs, each once.
	Deleted []string
	// Kept says of each output that is left alone why that is.
	Kept []KeptOutput
	// Refusals say why some runs would fail before they delete anything.
	Refusals []string
}

// KeptOutput is an output that a rerun does not delete.
type KeptOutput struct {
	URI    string `json:"uri"`
	Reason string `json:"reason"`
}

// PreviewRerun plans a rerun as Rerun does, or gives its refusal, and changes nothing.
func (s *Service) PreviewRerun(ctx context.Context, j *Job, request Rerun) (CleanupPlan, error) {
	draft, err := s.prepareOwnRerun(ctx, j, job.Command{Verb: job.Rerun}, request)
	if err != nil {
		return CleanupPlan{}, err
	}
	var plan CleanupPlan
	kept := map[string]bool{}
	for _, run := range draft.rerun.Runs {
		if run.Refusal != "" {
			plan.Refusals = append(plan.Refusals, run.Refusal)
			continue
		}
		plan.Deleted = append(plan.Deleted, run.Delete...)
		for _, output := range run.Kept {
			if !kept[output.URI] {
				kept[output.URI] = true
				plan.Kept = append(plan.Kept, output)
			}
		}
	}
	return plan, nil
}
