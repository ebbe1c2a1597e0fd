package main

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/engine/workflow"
	"github.com/howdah/howdah/localstack/embedded"
)

// archive fills a data folder with copies of a workflow that has really run:
// all its records, under other ids, names, users and times.
type archive struct {
	*bench
	data, original string
	// ids are those of the copies, oldest first.
	ids []string
}

// batch is a store.Table that only collects what is committed.
type batch struct {
	store.Table
	writes []store.Write
}

func (t *batch) Commit(_ context.Context, writes ...store.Write) error {
	t.writes = append(t.writes, writes...)
	return nil
}

// growTo adds copies until there are so many. No server may have the folder.
func (a *archive) growTo(total int) {
	// Many writers make the store's group commits large, and its syncs few.
	const writers = 1000
	began := time.Now()
	runtime := must(embedded.Open(a.data, settings.Default()))
	defer func() { check(runtime.Close()) }()
	model := must(store.Load[workflow.Job](a.ctx, runtime.Records, job.Workflow.Key(a.original)))
	var others []store.Item
	for item, err := range runtime.Records.Table.Query(a.ctx, store.Range{Partition: a.original}) {
		check(err)
		if item.Key != model.Key() {
			others = append(others, item)
		}
	}

	// A million copies, a second apart, all lie within the retention period.
	created := func(n int) time.Time { return model.Created.Add(-14*24*time.Hour + time.Duration(n)*time.Second) }
	first := len(a.ids)
	ids := job.NewIDs(runtime.Settings.SystemName, uint64(first))
	for n := first; n < total; n++ {
		a.ids = append(a.ids, ids.Next(job.Workflow, created(n)))
	}
	perCommit := store.MaxWrites / (len(others) + 1)
	commits := slices.Collect(slices.Chunk(a.ids[first:], perCommit))
	parallel(writers, len(commits), func(c int) {
		var collected batch
		for i, id := range commits[c] {
			n, j := first+c*perCommit+i, *model
			j.Meta = store.Meta{}
			j.ID = id
			j.Name = fmt.Sprint("app-", n%11)
			j.User = fmt.Sprint("user-", n%3)
			j.Created = created(n)
			j.Started = created(n)
			j.Modified = created(n)
			j.Ended = created(n)
			// But for the rare name, each filter that is timed fills a page of 50 with only 1,000 jobs.
			if n%5 == 0 {
				j.Status = job.Killed
			}
			if n%200 == 1 {
				j.Name = "seldom-run"
			}
			check((&store.Records{Table: &collected}).Commit(a.ctx, store.Save(&j)))
			for _, item := range others {
				collected.writes = append(collected.writes, store.Write{
					Key: store.Key{Partition: id, Sort: item.Key.Sort}, Data: bytes.ReplaceAll(item.Data, []byte(a.original), []byte(id)),
				})
			}
		}
		check(runtime.Records.Table.Commit(a.ctx, collected.writes...))
	})
	log.Printf("stored %s jobs in %s", thousands(total-first), short(time.Since(began)))
}

// newArchive runs the original in a new data folder.
func (b *bench) newArchive() *archive {
	a := &archive{bench: b, data: b.folder()}
	h := b.serve(a.data)
	defer h.stop()
	a.original, _ = h.run(b.application(job.Workflow, chain(1).xml()), map[string]string{"out": b.folder() + "/"})
	b.awaitIdle(h.process, 100*time.Millisecond)
	return a
}
