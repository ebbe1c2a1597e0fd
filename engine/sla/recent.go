package sla

import (
	"context"
	"time"

	"github.com/howdah/howdah/engine/store"
)

// Recent returns the entries with nominal times from one time to another, newest
// first. It reads at most limit records, and then reports that there may be more.
func (s *Service) Recent(ctx context.Context, from, to time.Time, limit int) (entries []Entry, more bool, err error) {
	read := 0
	for t, err := range s.indexed(ctx, store.ByKind, Record, Filter{from: from, to: to}) {
		if err != nil {
			return nil, false, err
		}
		entries = append(entries, t.Entries...)
		read++
		if read == limit {
			return entries, true, nil
		}
	}
	return entries, false, nil
}

// Of returns the entries of workflows, with their actions', and of coordinator actions, in one read.
func (s *Service) Of(ctx context.Context, ids ...string) (entries []Entry, err error) {
	keys := make([]store.Key, len(ids))
	for i, id := range ids {
		keys[i] = trackerKey(id)
	}
	trackers, err := store.LoadAll[tracker](ctx, s.p.Records, keys...)
	for _, t := range trackers {
		entries = append(entries, t.Entries...)
	}
	return entries, err
}
