package rest_test

import (
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/howdah/howdah/api/wire"
)

func TestASubmissionThatIsRepeatedMakesOneJob(t *testing.T) {
	for app, kind := range map[string]string{"wf": "wf", "coord": "coordinator", "bundle": "bundle"} {
		t.Run(app, func(t *testing.T) {
			s := newSite(t, siteOptions{})
			submit := func(user, key string, more ...string) answer {
				return s.ask(user, "POST /v2/jobs", s.conf(app, more...).XML(), "Idempotency-Key", key)
			}
			answers := make([]answer, 8)
			var group sync.WaitGroup
			for i := range answers {
				group.Go(func() { answers[i] = submit("alice", "k1") })
			}
			group.Wait()
			for _, a := range answers {
				if a.status != http.StatusCreated || a.body != answers[0].body {
					t.Errorf("got %d %s, and also %s", a.status, a.body, answers[0].body)
				}
			}
			if a := submit("alice", "k1", "name", "other"); a.code() != "E0302" {
				t.Errorf("the key served another request: %d %s", a.status, a.body)
			}
			submit("alice", "k2")
			submit("bob", "k1")
			if total := decode[wire.Jobs](t, s.must("root", "GET /v2/jobs?jobtype="+kind, "")).Total; total != 3 {
				t.Errorf("there are %d jobs, want one for each user's key", total)
			}

			if err := os.RemoveAll(filepath.Join(s.root, app)); err != nil {
				t.Fatal(err)
			}
			if a := submit("alice", "k1"); a.body != answers[0].body {
				t.Errorf("once the application has gone, the answer is %s", a.body)
			}
		})
	}
}
