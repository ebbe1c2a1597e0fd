package job_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	et "github.com/howdah/howdah/localstack/testbed/enginetest"
)

type listed struct{ job.Header }

func (j *listed) Places() store.Places { return j.PlacesAt(time.Time{}, "") }

func TestListingAgreesWithReadingEveryJob(t *testing.T) {
	et.Run(t, func(w *et.World) {
		random := rand.New(rand.NewPCG(1, 1))
		long := strings.Repeat("é", 150)
		names, users := []string{"load", "load/2", "a\x1fb", "a b", long + "1", long + "2"}, []string{"ann", "bob"}
		statuses := []job.Status{job.Running, job.Succeeded, job.Killed}
		var jobs []*listed
		for range 300 {
			time.Sleep(time.Duration(random.IntN(2)) * time.Millisecond)
			j := &listed{job.Header{ID: w.IDs.Next(job.Workflow, w.Now()), Created: w.Now(), Status: job.Prep, Name: some(random, names, 1)[0], User: some(random, users, 1)[0]}}
			w.Must(w.Records.Commit(w.Ctx, store.Save(j)))
			j.Status = some(random, statuses, 1)[0]
			w.Must(w.Records.Commit(w.Ctx, store.Save(j)))
			jobs = append(jobs, j)
		}
		for range 300 {
			f := job.Filter{Kind: job.Workflow, Names: some(random, names, random.IntN(3)), Users: some(random, users, random.IntN(2)), Statuses: some(random, statuses, random.IntN(3))}
			if random.IntN(2) == 0 {
				f.CreatedFrom, f.CreatedTo = jobs[random.IntN(150)].Created, jobs[150+random.IntN(150)].Created
			}
			var want []store.Key
			for _, j := range slices.Backward(jobs) {
				if among(f.Names, j.Name) && among(f.Users, j.User) && among(f.Statuses, j.Status) &&
					(f.CreatedTo.IsZero() || !j.Created.Before(f.CreatedFrom) && !j.Created.After(f.CreatedTo)) {
					want = append(want, j.Key())
				}
			}
			skip, limit := random.IntN(30), random.IntN(30)
			page, err := w.List(w.Ctx, f, skip, limit)
			w.Must(err)
			if page.Total != len(want) || !slices.Equal(page.Keys, want[min(skip, len(want)):min(skip+limit, len(want))]) {
				w.T.Fatalf("%+v from %d for %d: got %d in all and %v, want %d in all", f, skip, limit, page.Total, page.Keys, len(want))
			}
		}
	})
}

func some[T any](random *rand.Rand, values []T, n int) (chosen []T) {
	for range n {
		chosen = append(chosen, values[random.IntN(len(values))])
	}
	return chosen
}

func among[T comparable](values []T, value T) bool {
	return len(values) == 0 || slices.Contains(values, value)
}
