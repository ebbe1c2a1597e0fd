package store

import "context"

// Observer is told what is read under a context. Calls may come from several goroutines.
type Observer interface {
	// Read is given each record, which its reader may change afterwards.
	Read(Record)
	// ReadAll is given a range once all its records have been read.
	ReadAll(Range)
}

type observerKey struct{}

// Observe returns a context whose reads are told to an observer, and to no earlier one.
func Observe(ctx context.Context, observer Observer) context.Context {
	return context.WithValue(ctx, observerKey{}, observer)
}

func observerOf(ctx context.Context) (Observer, bool) {
	observer, ok := ctx.Value(observerKey{}).(Observer)
	return observer, ok
}
