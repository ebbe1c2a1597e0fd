package rest_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/howdah/howdah/engine/job"
)

func TestTheCommandLineMakesOneJobThoughAnAnswerIsLost(t *testing.T) {
	t.Parallel()
	for app, kind := range map[string]job.Kind{"wf": job.Workflow, "coord": job.Coordinator, "bundle": job.Bundle} {
		t.Run(app, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, siteOptions{})
			server, err := url.Parse(strings.TrimSuffix(s.url, "/oozie"))
			if err != nil {
				t.Fatal(err)
			}
			var submissions atomic.Int32
			proxy := httputil.NewSingleHostReverseProxy(server)
			proxy.ModifyResponse = func(r *http.Response) error {
				if r.Request.Method == http.MethodPost && submissions.Add(1) == 1 {
					return errors.New("lost")
				}
				return nil
			}
			proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusGatewayTimeout) }
			gateway := httptest.NewServer(proxy)
			defer gateway.Close()

			s.write("job.xml", s.conf(app).XML())
			output := s.howdah("alice", "job", "-run", "-config", s.root+"/job.xml", "-oozie", gateway.URL+"/oozie")
			page, err := s.engine.List(t.Context(), job.Filter{Kind: kind}, 0, 10)
			if err != nil || submissions.Load() != 2 || page.Total != 1 || !strings.Contains(output.Stdout, page.Keys[0].Partition) {
				t.Errorf("%d submissions made %v, %v, and printed %+v", submissions.Load(), page.Keys, err, output)
			}
		})
	}
}
