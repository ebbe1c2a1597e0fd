package doctor

import (
	"context"
	"time"

	"github.com/howdah/howdah/engine/job"
)

// Backlog is the work whose time has come and that is not done yet.
type Backlog struct {
	Records int
	// Lag is how long the most overdue record has waited, and Oldest is its key.
	Lag    time.Duration
	Oldest string
}

// MeasureBacklog reads the part of the due index that lies in the past.
func MeasureBacklog(ctx context.Context, p *job.Platform) (b Backlog, err error) {
	now := p.Now()
	for record, err := range p.Records.DueBefore(ctx, now) {
		if err != nil {
			return Backlog{}, err
		}
		lag := now.Sub(record.LateAt)
		if lag <= 0 {
			continue // It polls, and has shown a sign of life.
		}
		b.Records++
		if lag > b.Lag {
			b.Lag, b.Oldest = lag, record.Key.String()
		}
	}
	return b, nil
}
