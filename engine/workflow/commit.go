package workflow

import (
	"context"

	"github.com/howdah/howdah/engine/store"
)

// loadTurn reads a node that exists, with its job.
func (s *Service) loadTurn(ctx context.Context, key store.Key) (*turn, error) {
	n, err := store.Load[Node](ctx, s.p.Records, key)
	if err != nil {
		return nil, err
	}
	j, err := s.loadJob(ctx, n.Job)
	if err != nil {
		return nil, err
	}
	plan, err := s.plan(ctx, n.Job, n.Run)
	if err != nil {
		return nil, err
	}
	return &turn{platform: s.p, plan: plan, def: plan.app.Node(n.Name), job: j, node: n, wasDue: n.due()}, nil
}

// commit saves the turn's node, and its job if that changed. The waiter, if
// any, is stored unless the node is done.
//
// A node's status changes only while its job is as it was read. So nothing
// starts after a kill or a suspension, and the updateNodes that follows a command
// finds every node that the command concerns.
func (s *Service) commit(ctx context.Context, t *turn, waiter *Waiter, others ...store.Change) error {
	n := t.node
	if waiter != nil && !n.Done() {
		n.await(*waiter)
	}
	n.Modified = s.p.Now()
	changes := append([]store.Change{store.Save(n)}, others...)
	if t.jobChanged {
		changes = append(changes, store.Save(t.job))
	} else if !t.over() {
		changes = append(changes, store.Unchanged(t.job))
	}
	if err := s.p.Records.Commit(ctx, changes...); err != nil {
		return err
	}
	if t.jobChanged {
		t.jobChanged = false
		s.jobSaved(ctx, t.job)
	}
	s.wakeIfMoved(ctx, t)
	return nil
}

// wakeIfMoved asks for a wake-up only when the node's due time has moved. Were
// each wake-up to ask for the next, a repeated one would be repeated for ever.
// The end of a lease is left to the sweep, since few leases run out.
func (s *Service) wakeIfMoved(ctx context.Context, t *turn) {
	due := t.node.due()
	if t.skipWake || due.Equal(t.wasDue) {
		return
	}
	t.wasDue = due
	if !due.Equal(t.node.Lease.Until) {
		s.p.Soon(ctx, t.node.Key(), due)
	}
}

// update applies change to the turn and commits it. After a conflict it reads
// the records afresh and applies change again.
func (s *Service) update(ctx context.Context, t *turn, waiter *Waiter, change func() error) error {
	return store.Retry(ctx, func() error {
		if t.stale {
			fresh, err := s.loadTurn(ctx, t.node.Key())
			if err != nil {
				return err
			}
			t.job = fresh.job
			t.node = fresh.node
			t.jobChanged = false
		}
		t.stale = true
		if err := change(); err != nil {
			return err
		}
		err := s.commit(ctx, t, waiter)
		t.stale = err != nil
		return err
	})
}

// saveJob commits a change to a job's own record, with any others.
func (s *Service) saveJob(ctx context.Context, j *Job, others ...store.Change) error {
	if err := s.p.Records.Commit(ctx, append(others, store.Save(j))...); err != nil {
		return err
	}
	s.jobSaved(ctx, j)
	return nil
}

// jobSaved asks for a wake-up if the job's nodes need updating. The routine check of its execution is left to the sweep.
func (s *Service) jobSaved(ctx context.Context, j *Job) {
	if j.Finished() {
		s.plans.Remove(runKey(j.ID, j.Run))
	}
	if due := j.due(); !due.Equal(j.WatchAt) || j.Failures > 0 {
		s.p.Soon(ctx, j.Key(), due)
	}
}
