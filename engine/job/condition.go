package job

import (
	"context"
	"errors"

	"github.com/howdah/howdah/engine/store"
)

// ErrOvertaken says that a parent no longer wants what it has asked of its child.
var ErrOvertaken = errors.New("a later change has overtaken the command")

// Condition ties a parent's command to the record that calls for it. It reads that
// record, and returns a check of it or ErrOvertaken. The check is committed with
// the command, so a command that is slow, or arrives after its timeout, cannot undo a later one.
type Condition func(context.Context) ([]store.Change, error)

// Checks returns what to add to the commit. A nil Condition always holds.
func (c Condition) Checks(ctx context.Context) ([]store.Change, error) {
	if c == nil {
		return nil, nil
	}
	return c(ctx)
}

// While is the Condition that a record passes a test.
func While[T any, P store.Pointer[T]](p *Platform, key store.Key, wanted func(P) bool) Condition {
	return func(ctx context.Context) ([]store.Change, error) {
		record, err := store.Load[T, P](ctx, p.Records, key)
		if err == nil && !wanted(record) {
			err = ErrOvertaken
		}
		return []store.Change{store.Unchanged(record)}, err
	}
}
