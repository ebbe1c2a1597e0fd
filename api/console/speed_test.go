package console_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/howdah/howdah/api"
	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/engine/workflow"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/localstack/embedded"
	"github.com/howdah/howdah/localstack/testbed/enginetest"
)

// instant ends each action at once. Those of one job in a hundred fail.
type instant struct{}

func (instant) Start(_ context.Context, a *action.Attempt) (action.Result, error) {
	if a.Job.ID[5:7] == "99" {
		return action.Result{State: action.Failed, ErrorCode: "1", ErrorMessage: "it failed"}, nil
	}
	return action.Result{State: action.OK}, nil
}

func chain(actions int) string {
	var nodes strings.Builder
	for i := range actions {
		fmt.Fprintf(&nodes, `<action name="n%d">%s<ok to="n%d"/><error to="fail"/></action>`, i, enginetest.Do("run"), i+1)
	}
	return fmt.Sprintf(`<workflow-app xmlns="uri:oozie:workflow:1.0" name="chain-%d"><start to="n0"/>%s`+
		`<kill name="fail"><message>failed</message></kill><end name="n%[1]d"/></workflow-app>`, actions, &nodes)
}

// BenchmarkPages first runs 100,000 workflows, which takes a minute or two.
func BenchmarkPages(b *testing.B) {
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	s := settings.Default()
	s.Admins = []string{enginetest.User}
	w, err := embedded.Open(b.TempDir(), s, func(ports *engine.Ports) {
		ports.Log, ports.Executors = slog.New(slog.DiscardHandler), func(types map[string]action.Executor) { types["shell"] = instant{} }
	})
	must(err)
	defer w.Close()
	application := func(kind job.Kind, definition string) props.Map {
		root := b.TempDir()
		must(os.Mkdir(root+"/wf", 0o755))
		must(os.WriteFile(root+"/wf/workflow.xml", []byte(chain(6)), 0o644))
		must(os.WriteFile(root+"/app.xml", []byte(definition), 0o644))
		return props.Map{kind.PathProperty(): "file://" + root + "/app.xml", "root": "file://" + root, "topic": topic}
	}
	start := func(conf props.Map) (string, error) {
		return w.Workflows.Submit(b.Context(), workflow.Submission{User: enginetest.User, Conf: conf, Start: true})
	}
	large, err := start(application(job.Workflow, chain(100)))
	must(err)

	now := time.Now().UTC()
	definition := strings.NewReplacer(
		"1999-12-31T19:30Z", now.Add(-5000*time.Hour).Format("2006-01-02T15:04Z"), "2000-01-02T00:00Z", now.Format("2006-01-02T15:04Z"),
		"<datasets>", "<controls><concurrency>20</concurrency></controls><datasets>",
	).Replace(hourly("", "raw"))
	schedule, err := w.Coordinators.Submit(b.Context(), coordinator.Submission{User: enginetest.User, Conf: application(job.Coordinator, definition)})
	must(err)

	small := application(job.Workflow, chain(1))
	var group errgroup.Group
	group.SetLimit(100)
	for range 95_000 {
		group.Go(func() error { _, err := start(small); return err })
	}
	must(group.Wait())
	for _, kind := range []job.Kind{job.Coordinator, job.Workflow} {
		for {
			running, _, err := w.Browse(b.Context(), job.Filter{Kind: kind, Statuses: []job.Status{job.Prep, job.Running}}, "", 1)
			if must(err); running == nil {
				break
			}
			time.Sleep(time.Second)
		}
	}

	handler := api.New(w.Engine, api.Options{AdminToken: ownerToken, AdminUser: enginetest.User})
	welcome, signIn := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/oozie/sign-in", nil)
	signIn.PostForm = url.Values{"token": {ownerToken}}
	handler.ServeHTTP(welcome, signIn)
	for _, p := range [][2]string{
		{"overview", "/oozie/"}, {"list", "/oozie/workflows?status=failed"}, {"vain-search", "/oozie/search?q=none"}, {"slas", "/oozie/slas"},
		{"graph", page(large)}, {"timeline", page(large, "timeline")},
		{"grid", page(schedule)}, {"calendar", page(schedule, "calendar")}, {"failed-runs", page(schedule, "runs?status=failed")}, {"log", page(schedule, "log")},
	} {
		b.Run(p[0], func(b *testing.B) {
			for b.Loop() {
				answer, request := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, p[1], nil)
				request.Header.Set("Cookie", welcome.Header().Get("Set-Cookie"))
				if handler.ServeHTTP(answer, request); answer.Code != http.StatusOK {
					b.Fatal(answer.Code, answer.Body)
				}
			}
		})
	}
}
