package simulation

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/engine/store"
)

// database is what DynamoDB and S3 hold.
type database struct {
	partitions map[string]map[string]store.Item
	// due is the due index as it should be.
	due map[store.Key]store.Key
	// places is where each item belongs in the indexes, and indexed where lookups find it.
	places, indexed map[store.Key]store.Places
	blobs           map[string][]byte
	lastCommit      time.Time
}

func (d *database) item(key store.Key) store.Item {
	item := d.partitions[key.Partition][key.Sort]
	item.Key = key
	return item
}

func (w *world) commit(by task, writes []store.Write) error {
	if err := store.CheckWrites(writes); err != nil {
		w.broken("%v", err)
		return err
	}
	if slices.ContainsFunc(writes, func(write store.Write) bool { return w.item(write.Key).Version != write.Version }) {
		w.logf("    conflict")
		return store.ErrConflict
	}
	for _, write := range writes {
		key := write.Key
		switch write.Op {
		case store.Check:
			continue
		case store.Delete:
			delete(w.partitions[key.Partition], key.Sort)
		case store.Put:
			if w.partitions[key.Partition] == nil {
				w.partitions[key.Partition] = map[string]store.Item{}
			}
			w.partitions[key.Partition][key.Sort] = store.Item{Key: key, Version: write.Version + 1, Data: write.Data}
		}
		place(w.due, key, write.Places[store.Due])
		place(w.places, key, write.Places)
		reindex := func() { place(w.indexed, key, w.places[key]) }
		if w.injects(staleIndex) {
			w.after(w.upTo(90*time.Second), reindex)
		} else {
			reindex()
		}
	}
	w.lastCommit = time.Now()
	w.audit(by, writes)
	w.maybeCommand()
	return nil
}

func place[T comparable](index map[store.Key]T, key store.Key, at T) {
	var nowhere T
	if at == nowhere {
		delete(index, key)
	} else {
		index[key] = at
	}
}

func within(r store.Range, sort string) bool { return sort >= r.From && (r.To == "" || sort < r.To) }

// table is a process's store.Table.
type table struct{ *process }

func (t table) Get(ctx context.Context, keys ...store.Key) ([]store.Item, error) {
	items := make([]store.Item, len(keys))
	// The engine may take the keys from a map.
	unread := slices.SortedFunc(slices.Values(keys), func(a, b store.Key) int { return cmp.Compare(a.String(), b.String()) })
	for len(unread) > 0 {
		err := t.call(ctx, "store", "get "+unread[0].String(), func() error {
			for more := true; more; more = len(unread) > 0 && !t.injects(tornRead) {
				i := t.random.IntN(len(unread))
				items[slices.Index(keys, unread[i])] = t.item(unread[i])
				unread = slices.Delete(unread, i, i+1)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return items, nil
}

func (t table) Commit(ctx context.Context, writes ...store.Write) error {
	by := taskOf(ctx)
	by.commitBegan = time.Now()
	return t.call(ctx, "store", "commit "+writes[0].Key.String(), func() error {
		if t.injects(lateCommit) {
			t.after(t.upTo(longestLateCommit), func() {
				t.logf("#%d the late commit arrives", taskOf(ctx).number)
				_ = t.commit(by, writes) // The caller has gone.
			})
			return errTimeout
		}
		return t.commit(by, writes)
	})
}

const longestLateCommit = 15 * time.Second

func (t table) Query(ctx context.Context, r store.Range) iter.Seq2[store.Item, error] {
	return func(yield func(store.Item, error) bool) {
		for more := true; more; {
			var page []store.Item
			err := t.call(ctx, "store", "query "+r.Partition+"/"+r.From, func() error {
				sorts := slices.Sorted(maps.Keys(t.partitions[r.Partition]))
				more = false
				if r.Descending {
					slices.Reverse(sorts)
				}
				for _, sort := range sorts {
					if !within(r, sort) {
						continue
					}
					more = len(page) > 0 && t.injects(tornRead)
					if more {
						break
					}
					page = append(page, t.partitions[r.Partition][sort])
					if r.Descending {
						r.To = sort
					} else {
						r.From = sort + "\x00"
					}
				}
				return nil
			})
			if !yieldAll(page, err, yield) {
				return
			}
		}
	}
}

func (t table) Lookup(ctx context.Context, index store.Index, r store.Range) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		var entries []store.Entry
		err := t.call(ctx, "store", "look up "+r.Partition, func() error {
			for key, places := range t.indexed {
				if at := places[index]; at.Partition == r.Partition && within(r, at.Sort) {
					entries = append(entries, store.Entry{Sort: at.Sort, Item: key})
				}
			}
			slices.SortFunc(entries, func(a, b store.Entry) int { return cmp.Compare(a.Sort+a.Item.String(), b.Sort+b.Item.String()) })
			return nil
		})
		yieldAll(entries, err, yield)
	}
}

func yieldAll[T any](values []T, err error, yield func(T, error) bool) (goOn bool) {
	if err != nil {
		yield(*new(T), err)
		return false
	}
	return !slices.ContainsFunc(values, func(value T) bool { return !yield(value, nil) })
}

// blobs is a process's store.Blobs. Their names hash random text, so they stay out of the trace.
type blobs struct{ *process }

func (b blobs) Put(ctx context.Context, name string, data []byte) error {
	return b.call(ctx, "bucket", "put", func() error {
		b.blobs[name] = data
		return nil
	})
}

func (b blobs) Get(ctx context.Context, name string) (data []byte, err error) {
	err = b.call(ctx, "bucket", "get", func() error {
		data = b.blobs[name]
		if data == nil {
			return store.ErrNotFound
		}
		return nil
	})
	return data, err
}

func (b blobs) DeleteAll(ctx context.Context, folder string) error {
	return b.call(ctx, "bucket", "delete "+folder, func() error {
		maps.DeleteFunc(b.blobs, func(name string, _ []byte) bool { return strings.HasPrefix(name, folder+"/") })
		return nil
	})
}
