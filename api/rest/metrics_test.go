package rest_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/howdah/howdah/api"
	"github.com/howdah/howdah/api/wire"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	et "github.com/howdah/howdah/localstack/testbed/enginetest"
)

func serve(handler http.Handler, path string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodGet, "/oozie/v2/"+path, nil)
	request.Header.Set("Authorization", "Bearer token")
	answer := httptest.NewRecorder()
	handler.ServeHTTP(answer, request)
	return answer
}

func TestJobGaugesCountPastAListingsLimit(t *testing.T) {
	et.Run(t, func(w *et.World) {
		const count = job.CountAhead + store.MaxWrites
		header := job.Header{ID: w.IDs.Next(job.Workflow, w.Now()), Status: job.Prep, Created: w.Now()}
		places := store.Places{store.ByStatus: header.PlacesAt(time.Time{}, "")[store.ByStatus]}
		var writes []store.Write
		for n := range count {
			writes = append(writes, store.Write{Op: store.Put, Key: job.Workflow.Key(strconv.Itoa(n)), Places: places})
			if len(writes) == store.MaxWrites {
				w.Must(w.Records.Table.Commit(w.Ctx, writes...))
				writes = nil
			}
		}
		handler := api.New(w.Engine, api.Options{AdminToken: "token", AdminUser: et.User})
		contains(t, "Prometheus's form", serve(handler, "admin/prometheus").Body.String(), fmt.Sprintf(`howdah_jobs{kind="workflow",status="PREP"} %d`, count))
		contains(t, "Oozie's form", serve(handler, "admin/metrics").Body.String(), fmt.Sprintf(`"jobstatus.workflow.PREP":{"value":%d}`, count))
	})
}

func TestTimersDescribeRequests(t *testing.T) {
	et.Run(t, func(w *et.World) {
		var delay time.Duration
		handler := api.New(w.Engine, api.Options{AdminToken: "token", AdminUser: et.User, Damage: func() error {
			time.Sleep(delay)
			return nil
		}})
		for _, delay = range []time.Duration{30 * time.Millisecond, 10 * time.Millisecond, 20 * time.Millisecond} {
			serve(handler, "admin/status")
		}
		read := func() wire.Timer {
			var m wire.Metrics
			w.Must(json.Unmarshal(serve(handler, "admin/metrics").Body.Bytes(), &m))
			return m.Timers["webservices.GET.admin.status"]
		}
		got := read()
		if got.Count != 3 || got.Min != 10 || got.Max != 30 || got.Mean != 20 || got.StdDev != 8.165 || got.P50 != 20 || got.P99 != 30 || got.Rate1 != 0.05 {
			t.Errorf("got %+v", got)
		}
		contains(t, "Prometheus's form", serve(handler, "admin/prometheus").Body.String(), `howdah_request_seconds{route="GET.admin.status",quantile="0.99"} 0.03`)
		time.Sleep(time.Hour)
		if got := read(); got.Count != 3 || got.P50 != 0 || got.Rate1 != 0 {
			t.Errorf("after an idle hour, got %+v", got)
		}
	})
}

func TestTheStatusReportsADamagedStore(t *testing.T) {
	et.Run(t, func(w *et.World) {
		handler := api.New(w.Engine, api.Options{Damage: func() error { return errors.New("the store is damaged") }})
		answer := serve(handler, "admin/status")
		if answer.Code != http.StatusServiceUnavailable || !strings.Contains(answer.Body.String(), "the store is damaged") {
			t.Errorf("got %d: %s", answer.Code, answer.Body)
		}
	})
}
