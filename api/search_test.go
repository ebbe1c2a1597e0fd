package api_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/howdah/howdah/api"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/engine/workflow"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	et "github.com/howdah/howdah/localstack/testbed/enginetest"
)

const password = "tulip-meadow"

// named is a workflow with an SLA.
func named(name string) string {
	return `<workflow-app xmlns="uri:oozie:workflow:1.0" xmlns:sla="uri:oozie:sla:0.2" name="` + name + `"><start to="end"/><end name="end"/>
	<sla:info><sla:nominal-time>2000-01-01T00:00Z</sla:nominal-time><sla:should-end>30</sla:should-end></sla:info></workflow-app>`
}

// ask gets a page of the API or the console from a server that trusts names.
func ask(w *et.World, path string) string {
	w.T.Helper()
	recorder := httptest.NewRecorder()
	api.New(w.Engine, api.Options{Simple: true}).ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, "/oozie"+path, nil))
	if recorder.Code != http.StatusOK {
		w.T.Fatalf("%s: %d %s", path, recorder.Code, recorder.Body)
	}
	return recorder.Body.String()
}

func TestASearchMatchesANameAsItIsShown(t *testing.T) {
	et.Run(t, func(w *et.World) {
		hidden := w.Start(named("etl-${dbPassword}-x"), "dbPassword", password)
		// Anyone can submit a job whose name is a guess.
		guess := w.Start(named("etl-" + password + "-x"))
		app := w.Write("wf/workflow.xml", wt.App(wt.Action("a", et.Do("ok"), "end", "fail")))
		schedule := w.Submit(job.Coordinator, strings.Replace(et.Hourly(app, 1, ""), `"hourly"`, `"etl-${dbPassword}-x"`, 1), "dbPassword", password)
		w.Pass(time.Minute)

		const unmasked, shown = "etl-" + password + "-x", "etl-********-x"
		for _, c := range []struct {
			path, value string
			// want says whether the job with the password is found. A literal name is found by its text.
			want, wantGuess bool
		}{
			{"/v2/jobs?filter=", "text=etl-", true, true},
			{"/v2/jobs?filter=", "text=etl-t", false, true},
			{"/v2/jobs?filter=", "text=w-x", false, true},
			{"/v2/jobs?filter=", "text=*-x", true, false},
			{"/v2/jobs?filter=", "name=" + unmasked, false, true},
			{"/v2/jobs?filter=", "name=" + shown, true, false},
			{"/search?q=", "ETL-", true, true},
			{"/search?q=", "TULIP", false, true},
			{"/workflows?name=", unmasked, false, true},
			{"/workflows?name=", shown, true, false},
			{"/v2/sla?filter=", "app_name=etl-%", true, true},
			{"/v2/sla?filter=", "app_name=etl-t%", false, true},
			{"/v2/sla?filter=", "app_name=" + unmasked, false, true},
			{"/v2/sla?filter=", "app_name=" + shown, true, false},
			{"/v2/sla?filter=", "app_name=etl-" + strings.Repeat("_", len(password)) + "-x", false, true},
			{"/v2/sla?filter=", "app_name=etl-________-x", true, false},
			{"/v1/sla?gt-sequence-id=0&filter=", "appname=" + unmasked, false, true},
		} {
			body := ask(w, c.path+url.QueryEscape(c.value))
			if strings.Contains(body, hidden) != c.want || strings.Contains(body, guess) != c.wantGuess {
				t.Errorf("%s%s gave %s", c.path, c.value, body)
			}
		}
		for text, want := range map[string]string{"etl-": `"total":1`, "etl-t": `"total":0`} {
			body := ask(w, "/v2/jobs?jobtype=coord&filter=text%3D"+text)
			if !strings.Contains(body, want) || strings.Contains(body, schedule) != (text == "etl-") {
				t.Errorf("the coordinators with %s are %s", text, body)
			}
		}

		// The real name sorts after this one, and the masked name before it.
		between := w.Start(named("etl-m"))
		sorted := ask(w, "/v2/sla?sortby=appName&filter=user_name%3D"+et.User)
		if at := strings.Index(sorted, hidden); at < 0 || at > strings.Index(sorted, between) {
			t.Errorf("the order gives the password away: %s", sorted)
		}
	})
}

func TestOnlyASearchThatMatchesANameWithAPropertyReadsTheJob(t *testing.T) {
	et.Run(t, func(w *et.World) {
		w.Start(named("literal"))
		w.Start(named("made-${dbPassword}"), "dbPassword", password)
		// A record of format 1 does not say whether its name is literal.
		old, err := store.Load[workflow.Job](w.Ctx, w.Records, job.Workflow.Key(w.Start(named("old"))))
		w.Must(err)
		old.LiteralName = false
		w.Must(w.Records.Commit(w.Ctx, store.Save(old)))

		read := 0
		shownNames := w.ShownNames
		w.ShownNames = func(ctx context.Context, names []job.Named) ([]job.Named, error) {
			read += len(names)
			return shownNames(ctx, names)
		}
		for _, c := range []struct {
			filter      job.Filter
			total, read int
		}{
			{job.Filter{}, 3, 0},
			{job.Filter{Text: et.User}, 3, 0},
			{job.Filter{Text: "liter"}, 1, 0},
			{job.Filter{Names: []string{"literal"}}, 1, 0},
			{job.Filter{Text: "made"}, 1, 1},
			{job.Filter{Names: []string{"old"}}, 1, 1},
		} {
			read = 0
			c.filter.Kind = job.Workflow
			page, err := w.List(w.Ctx, c.filter, 0, 10)
			w.Must(err)
			if page.Total != c.total || read != c.read {
				t.Errorf("%+v found %d jobs and read %d, want %d and %d", c.filter, page.Total, read, c.total, c.read)
			}
		}
	})
}
