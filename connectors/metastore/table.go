package metastore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/hpdl/diag"
)

const (
	dialTimeout = 5 * time.Second
	// callTimeout bounds a call that touches no data, with all its tries.
	callTimeout = 30 * time.Second
	// hiveTimeout bounds any call to Hive, where dropping a partition may delete its data.
	hiveTimeout = 2 * time.Minute
)

// Table is the table that a URI names, and the partitions that its spec selects.
//
// An error matches fs.ErrNotExist only when the metastore answered that there is no
// such table, and fs.ErrPermission when it refuses the caller. A request that it
// turns down for good gives a Refusal. Any other error may pass.
type Table struct {
	catalog catalog
	spec    map[string]string
}

// Refusal is an answer that asking again will not change.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// catalog is one table of a metastore. Its methods give fs.ErrNotExist if there is no such table.
type catalog interface {
	partitionKeys(ctx context.Context) ([]string, error)
	// partitions returns the values of at least those partitions that have the
	// wanted ones, where "" stands for any.
	partitions(ctx context.Context, keys, wanted []string) ([][]string, error)
	dropPartitions(ctx context.Context, partitions [][]string) error
	dropTable(ctx context.Context) error
	close()
}

// Close ends the connection to the metastore.
func (t Table) Close() { t.catalog.close() }

// Exists reports whether the spec selects at least one partition or, if there is
// no spec, whether the table exists.
func (t Table) Exists(ctx context.Context) (bool, error) {
	found, err := t.matchingPartitions(ctx)
	if err != nil {
		return false, unlessAbsent(err)
	}
	return len(found) > 0 || len(t.spec) == 0, nil
}

// Drop removes the partitions that the spec selects or, if there is no spec, the table.
func (t Table) Drop(ctx context.Context) error {
	if len(t.spec) == 0 {
		return unlessAbsent(t.catalog.dropTable(ctx))
	}
	found, err := t.matchingPartitions(ctx)
	if err != nil {
		return err
	}
	return t.catalog.dropPartitions(ctx, found)
}

func (t Table) matchingPartitions(ctx context.Context) ([][]string, error) {
	keys, err := t.catalog.partitionKeys(ctx)
	if err != nil || len(t.spec) == 0 {
		return nil, err
	}
	wanted := make([]string, len(keys))
	for key, value := range t.spec {
		i := slices.IndexFunc(keys, func(own string) bool { return strings.EqualFold(own, key) })
		if i < 0 {
			return nil, Refusal(fmt.Sprintf("the table has no partition key %s; it has [%s]", diag.Quote(key), strings.Join(keys, ", ")))
		}
		wanted[i] = value
	}
	// A catalog may read a value as a pattern or a number, so only an exact match counts.
	found, err := t.catalog.partitions(ctx, keys, wanted)
	return slices.DeleteFunc(found, func(values []string) bool {
		return !slices.EqualFunc(values, wanted, func(value, want string) bool { return want == "" || value == want })
	}), err
}

func absent(message string) error { return fmt.Errorf("%w: %s", fs.ErrNotExist, message) }

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// unanswered keeps only the text of a failure to get an answer, so that a missing
// credentials file does not read as an absent table.
func unanswered(ctx context.Context, what string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return errors.New(what + ": " + err.Error())
}
