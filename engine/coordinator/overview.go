package coordinator

import (
	"context"
	"iter"
	"time"

	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/coordinatordef"
)

// Brief is the part of an action's record that anyone may see. It must not be saved.
type Brief struct {
	store.Unindexed
	Job      string       `json:"job"`
	Number   int          `json:"number"`
	Status   ActionStatus `json:"status"`
	Nominal  time.Time    `json:"nominal"`
	Started  time.Time    `json:"started"`
	Ended    time.Time    `json:"ended"`
	Workflow string       `json:"workflow"`
}

// Key implements store.Record.
func (b *Brief) Key() store.Key { return ActionKey(b.Job, b.Number) }

// ID is the action's id as users see it.
func (b *Brief) ID() string { return RunID{Job: b.Job, Number: b.Number}.String() }

// Briefs yields a job's actions from last down to first.
func (s *Service) Briefs(ctx context.Context, id string, first, last int) iter.Seq2[*Brief, error] {
	first = max(first, 1)
	if first > last {
		return func(func(*Brief, error) bool) {}
	}
	keys := actionRange(id, first, last)
	keys.Descending = true
	return store.Each[Brief](ctx, s.p.Records, keys)
}

// Coming returns up to limit of the nominal times for which a job has yet to make actions.
func (s *Service) Coming(ctx context.Context, j *Job, limit int) (times []time.Time, err error) {
	app, err := s.app(ctx, j.ID, j.Revision)
	if err != nil {
		return nil, err
	}
	for ahead := *j; !ahead.exhausted() && len(times) < limit; ahead.Next = app.After(ahead.Next) {
		times = append(times, ahead.Next)
	}
	return times, nil
}

// Series is a dataset that a job reads or writes.
type Series struct {
	Dataset string
	// Template is its URI template.
	Template string
}

// Datasets returns what a job reads and what it writes.
func (s *Service) Datasets(ctx context.Context, j *Job) (inputs, outputs []Series, err error) {
	app, err := s.app(ctx, j.ID, j.Revision)
	if err != nil {
		return nil, nil, err
	}
	series := func(events []coordinatordef.Event) (all []Series) {
		seen := map[Series]bool{}
		for _, event := range events {
			if one := (Series{event.Dataset.Name, event.Dataset.Template.Text}); !seen[one] {
				seen[one], all = true, append(all, one)
			}
		}
		return all
	}
	return series(app.Inputs), series(app.Outputs), nil
}

// Held returns the oldest of a job's actions that wait for inputs or for a slot, up to limit of them.
func (s *Service) Held(ctx context.Context, j *Job, limit int) ([]*ActionInfo, error) {
	held := j.Waiting.plus(j.Ready)
	actions, err := s.load(ctx, j.ID, held.drop(held.count()-limit, true))
	if err != nil {
		return nil, err
	}
	return s.Describe(ctx, actions...)
}
