package rest_test

import (
	"fmt"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/engine/workflow"
)

// BenchmarkReads times whole requests over loopback, among 100,000 stored jobs of 20 users and 200 names.
func BenchmarkReads(b *testing.B) {
	const stored = 100_000
	s := newSite(b, siteOptions{})
	var group errgroup.Group
	group.SetLimit(400)
	began := time.Now().Add(-stored * time.Second)
	for first := 0; first < stored; first += store.MaxWrites {
		group.Go(func() error {
			var changes []store.Change
			for i := first; i < first+store.MaxWrites; i++ {
				at, status := began.Add(time.Duration(i)*time.Second), job.Succeeded
				if i%17 == 0 {
					status = job.Killed
				}
				changes = append(changes, store.Save(&workflow.Job{Header: job.Header{
					ID: s.engine.IDs.Next(job.Workflow, at), Name: fmt.Sprint("app-", i%200), User: fmt.Sprint("user-", i%20),
					Status: status, Created: at, Modified: at, Started: at, Ended: at,
				}}))
			}
			return s.engine.Records.Commit(b.Context(), changes...)
		})
	}
	if err := group.Wait(); err != nil {
		b.Fatal(err)
	}
	for _, read := range [][2]string{
		{"info", "job/" + s.run("alice", "wf")},
		{"page", "jobs"},
		{"by-name", "jobs?filter=name=app-7"},
		{"by-user-and-status", "jobs?filter=user=user-3;status=KILLED"},
		{"by-text", "jobs?filter=text=pp-199"},
	} {
		b.Run(read[0], func(b *testing.B) {
			for b.Loop() {
				s.must("alice", "GET /v2/"+read[1], "")
			}
		})
	}
}
