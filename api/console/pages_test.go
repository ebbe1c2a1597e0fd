package console_test

import (
	"fmt"
	"html"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/workflow"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/localstack/testbed/enginetest"
)

func TestAFailedWorkflowIsExplainedAndRerun(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		id := w.Start(pipeline("fail 5m, ok"), properties("etl")...)
		b := signedIn(w, ownerToken)
		b.read(page(id), `data-refresh="2"`, "has been running since")
		w.Pass(5 * time.Minute)
		b.read("/oozie/", page(id), "Shell action load failed")
		b.read(page(id), `id="node-load"`, `class="shape bad"`, "failed: "+topic, "said "+topic, `'fail 5m, ok' `+topic, `data-refresh="0"`)
		b.read(page(id+"@extract")+"?command=true", "ok --password ********", "oozie:action:T=shell:W=etl:A=extract")
		b.read(page(id, "timeline"), "Attempt 1: Error, from 2000-01-01 00:00:00, 5m")

		form := b.form(page(id, "rerun"), "mode", "failed", "properties", "topic = news")
		b.expect(b.post(page(id, "rerun"), form), http.StatusSeeOther)
		w.Pass(0)
		b.expect(b.post(page(id, "rerun"), form), http.StatusConflict, "has been rerun since")
		w.Expect(id, job.Succeeded)
		if extracts, loads := w.Scripts.Starts("extract"), w.Scripts.Starts("load"); extracts != 1 || loads != 2 {
			t.Errorf("extract ran %d times, and load %d", extracts, loads)
		}
		b.read(page(id+"@load"), "said news", "Run 0, attempt 1")
		b.read(page(id+"@load")+"?attempt=0.1", "failed: "+topic)
		b.read(page(id, "timeline"), "kept from run 0")
		b.read(page(id)+"?run=0", "This is an earlier run", "failed: "+topic)
		b.read(page(id, "configuration")+"?run=0", topic)

		b.confirm(page(id, "rerun"), "mode", "start")
		if extracts := w.Scripts.Starts("extract"); extracts != 2 {
			t.Errorf("extract ran %d times", extracts)
		}
		for _, path := range []string{page(id + "@none"), page(id, "none"), page(id) + "?run=9", page("none"), "/oozie/none"} {
			b.expect(b.get(path), http.StatusNotFound)
		}
	})
}

func TestARerunSetsAsideTheNodesThatAnEarlierOneSkipped(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		id := w.Start(pipeline("fail"), properties("etl")...)
		w.Must(w.Workflows.Rerun(w.Ctx, id, enginetest.User, props.Map{"oozie.wf.rerun.skip.nodes": "extract"}))
		w.Pass(0)
		b := signedIn(w, ownerToken)
		for i, mode := range []string{"failed", "start"} {
			b.confirm(page(id, "rerun"), "mode", mode)
			if extracts, loads := w.Scripts.Starts("extract"), w.Scripts.Starts("load"); extracts != 1+i || loads != 3+i {
				t.Errorf("%s: extract ran %d times, and load %d", mode, extracts, loads)
			}
		}
	})
}

func TestACoordinatorsRunsAreShownAndRerunByRange(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		bundle, producer, consumer := startBundle(w, "etl", "fail, ok, fail, fail, ok")
		b := signedIn(w, ownerToken)
		b.read("/oozie/", page(consumer+"@3"), "is 1h 30m overdue")
		b.read(page(bundle), "Which feeds which", `producer</a> → <a href="`+page(consumer))
		b.read(page(producer), "load · 1999-12-31 19:30 · Error", "load · 1999-12-31 20:30 · OK", "SLA · 1999-12-31 23:30 · Met", "2000-01-01 00:30", "3 failed")
		b.read(page(consumer), "/raw/3119/_SUCCESS")
		b.read(page(consumer+"@5"), "Missing inputs", "/raw/3123/_SUCCESS")
		b.read(page(producer, "runs")+"?status=failed&at=1999-12-31+21:30", `id="run-3"`, `id="run-1"`, "Newest")

		b.cookies["howdah_zone"] = "Asia/Tokyo"
		b.read(page(producer, "calendar"), "Sat 2000-01-01", "#1 · 2000-01-01 04:30 · Killed")
		statuses := func(id string) (all string) {
			actions, err := w.Coordinators.Select(w.Ctx, id, coordinator.Scope{Numbers: "1-5"})
			w.Must(err)
			for _, a := range actions {
				all += fmt.Sprintf("%.1s%d ", a.Status, len(a.Runs))
			}
			return all
		}
		outputs := []string{w.Write(topic+"/raw/3121/part", ""), w.Write(topic+"/raw/3122/part", "")}
		b.confirm(page(producer, "rerun")+"?from=2000-01-01+05:30&to=3&only=failed", "mode", "failed")
		b.read(page(producer+"@4", "rerun"), "/raw/3122", "Rerun 1 run<")
		b.confirm(page(producer+"@4", "rerun"), "mode", "clean")
		if got := statuses(producer); got != "K1 S1 S1 S2 S1 " {
			t.Errorf("the runs are %s", got)
		}
		for i, output := range outputs {
			if _, err := os.Stat(strings.TrimPrefix(output, "file://")); (err == nil) != (i == 0) {
				t.Errorf("%s: %v", output, err)
			}
		}
		b.expect(b.get(page(producer, "rerun")+"?from=yesterday"), http.StatusBadRequest, "is not a date")

		b.confirm(page(producer+"@1", "ignore"))
		b.confirm(page(bundle, "rerun"), "mode", "start", "coordinator", "producer", "from", "2000-01-01 08:30")
		b.confirm(page(consumer+"@2", "kill"))
		if got := statuses(producer) + statuses(consumer); got != "I1 S1 S1 S2 S2 W0 K0 W0 W0 W0 " {
			t.Errorf("the runs are %s", got)
		}
		w.Pass(2*time.Hour + time.Minute)
		b.read("/oozie/", "consumer #5", "timed out after 120 minutes")
		for _, step := range [][2]string{{"suspend", "SUSPENDED"}, {"resume", "RUNNING"}, {"kill", "KILLED"}} {
			b.confirm(page(bundle, step[0]))
			w.Expect(producer, job.Status(step[1]))
		}
		b.read(page(bundle, "kill"), "That does not apply")
	})
}

var (
	rowID     = regexp.MustCompile(`id="row-([^"]+)"`)
	olderLink = regexp.MustCompile(`href="([^"]+)" data-key="\["`)
)

func TestListsPageThroughEveryMatchOnce(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		want := map[string][]string{}
		for i := range 130 {
			name := []string{"Daily", "weekly"}[i%2]
			conf := w.Conf(job.Workflow, pipeline("ok"), append(properties(name), "oozie.wf.external.id", topic)...)
			id, err := w.Workflows.Submit(w.Ctx, workflow.Submission{User: enginetest.User, Conf: conf})
			w.Must(err)
			queries := []string{"", "?user=tester", "?name=" + name, "?q=" + strings.ToUpper(name[1:4]), "?status=prep"}
			if i%3 > 0 {
				w.Must(w.Workflows.Command(w.Ctx, id, job.Command{Verb: job.Kill, User: enginetest.User}, nil))
				queries[4] = "?status=failed"
			}
			for _, query := range queries {
				want[query] = slices.Insert(want[query], 0, id)
			}
		}
		want["?q="+topic], want["?user=bob"], want["?q="+want[""][7][:7]] = nil, nil, want[""][7:8]
		b := signedIn(w, ownerToken)
		for query, ids := range want {
			var got []string
			for older := []string{"", "/oozie/workflows" + query}; older != nil; {
				body := b.read(html.UnescapeString(older[1])).body
				for _, match := range rowID.FindAllStringSubmatch(body, -1) {
					got = append(got, match[1])
				}
				older = olderLink.FindStringSubmatch(body)
			}
			if !slices.Equal(got, ids) {
				t.Errorf("%q lists %d jobs, want %d: %v", query, len(got), len(ids), got)
			}
		}
		if to := b.get("/oozie/search?q=+" + want[""][0]).header.Get("Location"); to != page(want[""][0]) {
			t.Errorf("a search for an id led to %q", to)
		}
		w.Pass(time.Hour)
		b.read("/oozie/workflows?since=1h", "No workflow matches")
	})
}
