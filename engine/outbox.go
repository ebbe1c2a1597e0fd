package engine

import (
	"context"
	"errors"
	"net/http"

	"github.com/howdah/howdah/engine/bundle"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/family"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/outbox"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/engine/workflow"
)

// forOutbox implements outbox.Engine.
type forOutbox struct {
	*job.Platform
	families *family.Service
}

func (f forOutbox) Mask(ctx context.Context, id string, messages []outbox.Message) ([]outbox.Message, error) {
	return family.MaskAbout(ctx, f.families, id, messages)
}

func (f forOutbox) InSafeMode(ctx context.Context) bool { return f.Platform.InSafeMode(ctx) }

func (f forOutbox) NotifyWatcher(ctx context.Context, key store.Key) error { return f.Notify(ctx, key) }

func (f forOutbox) ClientOf(ctx context.Context, id string) (*http.Client, error) {
	j, err := store.Load[job.Any](ctx, f.Records, job.KindOf(id).Key(id))
	if err != nil {
		return nil, err
	}
	return f.HTTP(j.User), nil
}

func (f forOutbox) Warn(ctx context.Context, id, text string) error {
	err := store.Retry(ctx, func() error {
		record, header, err := f.load(ctx, id)
		if err != nil {
			return err
		}
		header.Log.Warnf(f.Now(), "%s", text)
		return f.Records.Commit(ctx, store.Save(record))
	})
	if errors.Is(err, store.ErrNotFound) {
		return nil // The job was purged.
	}
	return err
}

// load reads the whole of a job's own record, so that it can be saved.
func (f forOutbox) load(ctx context.Context, id string) (store.Record, *job.Header, error) {
	kind := job.KindOf(id)
	switch kind {
	case job.Bundle:
		j, err := store.Load[bundle.Job](ctx, f.Records, kind.Key(id))
		if err != nil {
			return nil, nil, err
		}
		return j, &j.Header, nil
	case job.Coordinator:
		j, err := store.Load[coordinator.Job](ctx, f.Records, kind.Key(id))
		if err != nil {
			return nil, nil, err
		}
		return j, &j.Header, nil
	}
	j, err := store.Load[workflow.Job](ctx, f.Records, kind.Key(id))
	if err != nil {
		return nil, nil, err
	}
	return j, &j.Header, nil
}
