package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"iter"
	"strconv"
	"strings"
	"time"
)

// dueShards spreads the due index over several DynamoDB partitions.
const dueShards = 8

// DuePlace is where a record stands in the Due index if it must be looked at by
// the given time. The zero time means that it has no work left.
func DuePlace(key Key, at time.Time) Key {
	if at.IsZero() {
		return Key{}
	}
	shard := crc32.ChecksumIEEE([]byte(key.String())) % dueShards
	return Key{Partition: strconv.Itoa(int(shard)), Sort: dueSort(at)}
}

// PollingPlace is DuePlace for a record that polls. Every sweep wakes it, since it stays due, and a
// look that finds nothing writes nothing. So it only counts as late from lateAt on, and moves that along.
func PollingPlace(key Key, at, lateAt time.Time) Key {
	place := DuePlace(key, at)
	if !at.IsZero() && lateAt.After(at) {
		place.Sort += " " + dueSort(lateAt)
	}
	return place
}

// dueSort rounds up, so that a wake-up for the time in the index is never early.
func dueSort(at time.Time) string {
	return fmt.Sprintf("%015d", max(at.Add(time.Millisecond-1).UnixMilli(), 0))
}

// DueRecord is a record that must be looked at by a time.
type DueRecord struct {
	Key Key
	At  time.Time
	// LateAt is At, or later for a record that polls.
	LateAt time.Time
}

// ParseDue reads an entry of the Due index.
func ParseDue(entry Entry) (DueRecord, error) {
	at, lateAt, _ := strings.Cut(entry.Sort, " ")
	atMillis, atErr := strconv.ParseInt(at, 10, 64)
	lateMillis, lateErr := strconv.ParseInt(cmp.Or(lateAt, at), 10, 64)
	return DueRecord{entry.Item, time.UnixMilli(atMillis), time.UnixMilli(lateMillis)}, errors.Join(atErr, lateErr)
}

// DueBefore yields the records that are due before a time; the zero time yields all.
func (r *Records) DueBefore(ctx context.Context, limit time.Time) iter.Seq2[DueRecord, error] {
	return func(yield func(DueRecord, error) bool) {
		for shard := range dueShards {
			keys := Range{Partition: strconv.Itoa(shard)}
			if !limit.IsZero() {
				keys.To = dueSort(limit)
			}
			for entry, err := range r.Table.Lookup(ctx, Due, keys) {
				var record DueRecord
				if err == nil {
					record, err = ParseDue(entry)
				}
				if !yield(record, err) || err != nil {
					return
				}
			}
		}
	}
}
