// Package bolt keeps the embedded runtime's records in a bbolt file, and its blobs in a folder.
package bolt

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/howdah/howdah/engine/store"
)

// lockWait gives a server that is just stopping time to let go of the file.
const lockWait = 2 * time.Second

// Table is a store.Table in one file.
type Table struct {
	db     *bbolt.DB
	damage atomic.Pointer[error]
	// unwritable says that a commit has met damage. Only the caller that is writing uses it.
	unwritable bool
	// hasPresentFormat says that the file is marked with store.Format. The same caller uses it.
	hasPresentFormat bool

	mu sync.Mutex
	// queue holds the commits that wait for the next transaction.
	queue []*commit
	// writing says that some caller is running a transaction, and will hand the queue on.
	writing bool
}

// Open opens or makes the file, which one process can hold at a time.
func Open(path string) (*Table, error) {
	t := &Table{}
	if err := t.guard(func() error { return t.open(path) }); err != nil {
		if t.db != nil {
			err = errors.Join(err, t.db.Close())
		}
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	return t, nil
}

func (t *Table) open(path string) (err error) {
	if err := checkLength(path); err != nil {
		return err
	}
	t.db, err = bbolt.Open(path, 0o600, &bbolt.Options{
		Timeout:      lockWait,
		FreelistType: bbolt.FreelistMapType,
		// Address space is free, and a remap would make writers wait for every reader.
		InitialMmapSize: 1 << 30,
	})
	if err != nil {
		return explainOpen(err)
	}
	return t.prepare()
}

// explainOpen says what to do about an error of bbolt.Open. One that is not the system's is about the file's content.
func explainOpen(err error) error {
	if errors.Is(err, bolterrors.ErrTimeout) {
		return errors.New("it is in use by another Howdah; stop that one, or choose another folder with --data")
	}
	if _, ok := errors.AsType[syscall.Errno](err); ok {
		return err
	}
	return damaged(err)
}

// prepare lays out a new file, and refuses one of a newer format without touching it.
func (t *Table) prepare() error {
	var found string
	err := t.db.View(func(tx *bbolt.Tx) error {
		if about := tx.Bucket(aboutBucket); about != nil {
			found = string(about.Get(formatKey))
		}
		return nil
	})
	if err != nil {
		return err
	}
	if found == "" {
		return t.update(createBuckets)
	}
	format, err := strconv.Atoi(found)
	if err != nil || format > store.Format {
		return fmt.Errorf("the store is in format %s, and this Howdah reads formats up to %d; use a newer Howdah", found, store.Format)
	}
	t.hasPresentFormat = format == store.Format
	return nil
}

func createBuckets(tx *bbolt.Tx) error {
	for _, name := range append([][]byte{aboutBucket, itemBucket}, indexBuckets[:]...) {
		if _, err := tx.CreateBucket(name); err != nil {
			return err
		}
	}
	return nil
}

// markFormat keeps earlier releases from opening a file that has records which they would misread.
// It waits for the first write, since IsSnapshot needs a restored file as it came.
func (t *Table) markFormat(tx *bbolt.Tx) error {
	if t.hasPresentFormat {
		return nil
	}
	tx.OnCommit(func() { t.hasPresentFormat = true })
	return tx.Bucket(aboutBucket).Put(formatKey, []byte(strconv.Itoa(store.Format)))
}

// Close waits for the transactions under way, and lets go of the file.
func (t *Table) Close() error { return t.db.Close() }

// Get implements store.Table.
func (t *Table) Get(_ context.Context, keys ...store.Key) ([]store.Item, error) {
	items := make([]store.Item, len(keys))
	return items, t.view(func(tx *bbolt.Tx) error {
		bucket := tx.Bucket(itemBucket)
		for i, key := range keys {
			items[i] = decodeItem(key, bucket.Get(itemKey(key)))
		}
		return nil
	})
}

// Query implements store.Table.
func (t *Table) Query(_ context.Context, r store.Range) iter.Seq2[store.Item, error] {
	return scan(t, itemBucket, r, func(sort, value []byte) store.Item {
		return decodeItem(store.Key{Partition: r.Partition, Sort: string(sort)}, value)
	})
}

// Lookup implements store.Table.
func (t *Table) Lookup(_ context.Context, index store.Index, r store.Range) iter.Seq2[store.Entry, error] {
	return scan(t, indexBuckets[index], r, func(rest, _ []byte) store.Entry { return decodeEntry(rest) })
}

// scan reads a range a page at a time. It holds no transaction while its caller
// runs, since the caller may commit. decode gets each key without its partition.
func scan[T any](t *Table, bucket []byte, r store.Range, decode func(rest, value []byte) T) iter.Seq2[T, error] {
	const fullPage = 512
	return func(yield func(T, error) bool) {
		low, high := bounds(r)
		size := fullPage
		if r.Page > 0 {
			size = min(r.Page, fullPage)
		}
		var page []T
		for more := true; more; {
			page = page[:0]
			err := t.view(func(tx *bbolt.Tx) error {
				cursor := tx.Bucket(bucket).Cursor()
				key, value, step := first(cursor, low, high, r.Descending)
				for ; key != nil && bytes.Compare(key, low) >= 0 && bytes.Compare(key, high) < 0; key, value = step() {
					if len(page) == size {
						if r.Descending {
							high = append(bytes.Clone(key), 0)
						} else {
							low = bytes.Clone(key)
						}
						return nil
					}
					page = append(page, decode(key[len(r.Partition)+1:], value))
				}
				more = false
				return nil
			})
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, row := range page {
				if !yield(row, nil) {
					return
				}
			}
		}
	}
}

// first puts the cursor at the start of a range, and returns how to move on.
func first(cursor *bbolt.Cursor, low, high []byte, descending bool) (key, value []byte, step func() ([]byte, []byte)) {
	if !descending {
		key, value = cursor.Seek(low)
		return key, value, cursor.Next
	}
	key, _ = cursor.Seek(high)
	if key == nil {
		key, value = cursor.Last()
	} else {
		key, value = cursor.Prev()
	}
	return key, value, cursor.Prev
}
