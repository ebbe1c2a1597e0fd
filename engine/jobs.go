package engine

import (
	"context"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/settings"
)

// Header reads what a job of any kind has in common with the others.
func (e *Engine) Header(ctx context.Context, id string) (*job.Header, error) {
	j, err := job.Load[job.Any](ctx, e.Platform, job.KindOf(id), id)
	if err != nil {
		return nil, err
	}
	return &j.Header, nil
}

// Purge starts to remove the jobs that are past the given retention, and returns without waiting.
func (e *Engine) Purge(ctx context.Context, retention settings.Retention) error {
	return e.purge.Now(ctx, retention)
}
