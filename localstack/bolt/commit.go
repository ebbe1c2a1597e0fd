package bolt

import (
	"bytes"
	"context"
	"fmt"

	"go.etcd.io/bbolt"

	"github.com/howdah/howdah/engine/store"
)

// commit is one caller's writes, waiting for a transaction.
type commit struct {
	writes []store.Write
	err    error
	// turn gets true when the caller should run the next transaction, and false when err is final.
	turn chan bool
}

// Commit implements store.Table, with group commit: a lone caller writes at once,
// and those who come meanwhile share the next transaction and its sync.
func (t *Table) Commit(ctx context.Context, writes ...store.Write) error {
	if err := store.CheckWrites(writes); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	mine := &commit{writes: writes, turn: make(chan bool, 1)}
	t.mu.Lock()
	t.queue = append(t.queue, mine)
	leads := !t.writing
	t.writing = true
	t.mu.Unlock()
	if leads || <-mine.turn {
		t.flush()
	}
	return mine.err
}

// flush writes all that is queued, and hands the lead to the first who came since.
func (t *Table) flush() {
	t.mu.Lock()
	group := t.queue
	t.queue = nil
	t.mu.Unlock()

	err := t.update(func(tx *bbolt.Tx) error {
		for _, c := range group {
			c.err = check(tx, c.writes)
			if c.err != nil {
				continue
			}
			for _, write := range c.writes {
				if err := apply(tx, write); err != nil {
					return err
				}
			}
		}
		return nil
	})

	t.mu.Lock()
	t.writing = len(t.queue) > 0
	if t.writing {
		t.queue[0].turn <- true
	}
	t.mu.Unlock()
	for _, c := range group {
		if err != nil {
			c.err = fmt.Errorf("write to %s: %w", t.db.Path(), err)
		}
		c.turn <- false
	}
}

func check(tx *bbolt.Tx, writes []store.Write) error {
	items := tx.Bucket(itemBucket)
	for _, write := range writes {
		if version, _, _ := decodeValue(items.Get(itemKey(write.Key))); version != write.Version {
			return store.ErrConflict
		}
	}
	return nil
}

func apply(tx *bbolt.Tx, write store.Write) error {
	if write.Op == store.Check {
		return nil
	}
	items, key := tx.Bucket(itemBucket), itemKey(write.Key)
	_, old, _ := decodeValue(items.Get(key))
	var now places
	for i, place := range write.Places {
		if write.Op == store.Put && place != (store.Key{}) {
			now[i] = itemKey(place)
		}
		if err := move(tx, indexBuckets[i], key, old[i], now[i]); err != nil {
			return err
		}
	}
	if write.Op == store.Delete {
		return items.Delete(key)
	}
	return items.Put(key, encodeValue(write.Version+1, now, write.Data))
}

// move changes an item's place in one index.
func move(tx *bbolt.Tx, index, item, from, to []byte) error {
	if bytes.Equal(from, to) {
		return nil
	}
	entries := tx.Bucket(index)
	if len(from) > 0 {
		if err := entries.Delete(entryKey(from, item)); err != nil {
			return err
		}
	}
	if len(to) == 0 {
		return nil
	}
	return entries.Put(entryKey(to, item), nil)
}
