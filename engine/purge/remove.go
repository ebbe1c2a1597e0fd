package purge

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/howdah/howdah/engine/bundle"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/engine/workflow"
)

// errBusy says that a finished job still has something to clean up.
var errBusy = errors.New("the job has left something running")

// remains takes the place of a removed job's own record until its other records are gone.
type remains struct {
	store.Meta
	Job string    `json:"job"`
	Due time.Time `json:"due"`
	// Members are a bundle's coordinators, which only its own record knew.
	Members []string `json:"members,omitempty"`
}

func (r *remains) Key() store.Key { return store.Key{Partition: r.Job, Sort: RemainsRecord} }

func (r *remains) Places() store.Places {
	return store.Places{store.Due: store.DuePlace(r.Key(), r.Due)}
}

// remove makes a job vanish in one commit, unless someone has just rerun it. A wake-up deletes the rest.
func (s *Service) remove(ctx context.Context, j *job.Any) error {
	left := &remains{Job: j.ID, Due: s.p.Now()}
	if j.Kind() == job.Bundle {
		for id, err := range s.childIDs(ctx, j.ID, false) {
			if err != nil {
				return err
			}
			left.Members = append(left.Members, id)
		}
	}
	if err := s.p.Records.Commit(ctx, store.Remove(j), store.Save(left)); err != nil {
		return store.IgnoreConflict(err)
	}
	s.p.Soon(ctx, left.Key(), left.Due)
	return nil
}

// deleteRemains removes a removed job's children, and then its records. It can stop anywhere and be repeated.
func (s *Service) deleteRemains(ctx context.Context, key store.Key) error {
	left, err := store.Find[remains](ctx, s.p.Records, key)
	if left == nil {
		return err
	}
	for child, err := range s.children(ctx, left.Job, false, left.Members...) {
		// A child that has been rerun since its family was examined stays, and later goes on its own.
		if err == nil && child.Finished() && child.Ended.Before(left.Due) {
			err = s.remove(ctx, child)
		}
		if err != nil {
			return err
		}
	}
	var batch []store.Write
	for item, err := range s.p.Records.Table.Query(ctx, store.Range{Partition: left.Job}) {
		if err != nil {
			return err
		}
		if item.Key != key {
			batch = append(batch, store.Write{Op: store.Delete, Key: item.Key, Version: item.Version})
		}
		if len(batch) == store.MaxWrites-1 {
			if err := s.p.Records.Table.Commit(ctx, batch...); err != nil {
				return err
			}
			batch = nil
		}
	}
	if len(batch) > 0 {
		if err := s.p.Records.Table.Commit(ctx, batch...); err != nil {
			return err
		}
	}
	if err := s.p.Records.Blobs.DeleteAll(ctx, left.Job); err != nil {
		return err
	}
	return s.p.Records.Commit(ctx, store.Remove(left))
}

// children yields the jobs that a job made and that still exist, and any others that are named.
func (s *Service) children(ctx context.Context, id string, mustBeCleanedUp bool, others ...string) iter.Seq2[*job.Any, error] {
	return func(yield func(*job.Any, error) bool) {
		yieldChild := func(childID string, err error) bool {
			var child *job.Any
			if err == nil {
				child, err = s.header(ctx, childID)
			}
			return child == nil && err == nil || yield(child, err) && err == nil
		}
		if !slices.ContainsFunc(others, func(id string) bool { return !yieldChild(id, nil) }) {
			s.childIDs(ctx, id, mustBeCleanedUp)(yieldChild)
		}
	}
}

// childIDs yields the ids of the jobs that a job made. With mustBeCleanedUp it yields errBusy for a node that is not.
func (s *Service) childIDs(ctx context.Context, id string, mustBeCleanedUp bool) iter.Seq2[string, error] {
	switch job.KindOf(id) {
	case job.Bundle:
		own := store.Range{Partition: id, From: string(job.Bundle), To: string(job.Bundle) + " "}
		return idsIn(store.Each[bundle.Job](ctx, s.p.Records, own), func(b *bundle.Job) (ids []string, err error) {
			for _, member := range b.Members {
				ids = append(ids, member.ID)
			}
			return ids, nil
		})
	case job.Coordinator:
		actions := store.Each[coordinator.Action](ctx, s.p.Records, store.Prefix(id, coordinator.ActionRecord+"/"))
		return idsIn(actions, func(a *coordinator.Action) ([]string, error) { return a.Runs, nil })
	default:
		nodes := store.Each[workflow.Node](ctx, s.p.Records, store.Prefix(id, workflow.NodeRecord+"/"))
		return idsIn(nodes, func(n *workflow.Node) ([]string, error) {
			if mustBeCleanedUp && !n.CleanedUp() {
				return nil, errBusy
			}
			return n.Children(), nil
		})
	}
}

func idsIn[R any](records iter.Seq2[R, error], idsOf func(R) ([]string, error)) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for record, err := range records {
			var ids []string
			if err == nil {
				ids, err = idsOf(record)
			}
			if err != nil {
				yield("", err)
				return
			}
			if slices.ContainsFunc(ids, func(id string) bool { return id != "" && !yield(id, nil) }) {
				return
			}
		}
	}
}
