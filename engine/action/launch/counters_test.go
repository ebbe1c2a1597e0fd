package launch

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/howdah/howdah/connectors/clusters"
	"github.com/howdah/howdah/engine/action"
)

func TestCountersAreWholeOrAbsent(t *testing.T) {
	history := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch {
		case strings.Contains(request.URL.Path, "job_1_1"):
			fmt.Fprint(w, `{"jobCounters":{"counterGroup":[{"counterGroupName":"g","counter":[{"name":"n","totalCounterValue":2}]}]}}`)
		case strings.Contains(request.URL.Path, "job_1_2"):
			fmt.Fprint(w, `{"jobCounters":{"id":"job_1_2"}}`)
		default:
			http.NotFound(w, request)
		}
	}))
	defer history.Close()
	r := localRig(t)
	r.settings.Clusters = map[string]clusters.Cluster{"main": {ResourceManagers: []string{history.URL}, HistoryServer: history.URL}}
	for ids, want := range map[string]string{"job_1_1 job_1_1": `{"g":{"n":4}}`, "job_1_2": "", "job_1_1 job_1_2": "", "job_1_1 job_1_3": ""} {
		x := r.try("<sqoop><resource-manager>local</resource-manager></sqoop>")
		run, err := x.executor().(*executor).open(x.Attempt)
		r.must(err)
		run.state.JobEnded = time.Now().Add(-2 * countersPatience)
		result, err := run.withCounters(t.Context(), strings.Fields(ids)...)
		if err != nil || result.State != action.OK || result.Stats != want {
			t.Errorf("%s: got %+v, %v", ids, result, err)
		}
		x.Progress.State = nil
	}
}
