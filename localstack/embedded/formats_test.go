package embedded_test

import (
	"compress/gzip"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/access"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/props"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	et "github.com/howdah/howdah/localstack/testbed/enginetest"
)

// A fixture stands for what users have stored. Once it is released, it is never written again.
var record = flag.Bool("record", false, "write the fixture of the present format, if there is none")

// stoppedAt is how long the engine ran before its backup was taken.
const stoppedAt = 90 * time.Minute

const sla = `<sla:info xmlns:sla="uri:oozie:sla:0.2"><sla:nominal-time>2000-01-01T00:00Z</sla:nominal-time><sla:should-end>600</sla:should-end></sla:info>`

// awaitsIn makes each action of a coordinator wait for ${root}/in/_SUCCESS.
const awaitsIn = `<controls><timeout>-1</timeout></controls><datasets><dataset name="d" frequency="60" initial-instance="2000-01-01T00:00Z" timezone="UTC"><uri-template>${root}/in</uri-template></dataset></datasets>
		<input-events><data-in name="i" dataset="d"><instance>${coord:current(0)}</instance></data-in></input-events>`

// writeApplications writes what the stored jobs refer to, below file:///fixture.
func writeApplications(w *et.World) {
	w.Write("quick/workflow.xml", wt.App(wt.Action("q", et.Do("ok"), "end", "fail")))
	w.Write("slow/workflow.xml", wt.App(wt.Action("s", et.Do("ok 100m"), "end", "fail")))
	w.Write("done/coordinator.xml", et.Hourly("file:///fixture/quick", 1, ""))
	w.Write("live/coordinator.xml", et.Hourly("file:///fixture/slow", 3, sla))
}

// fill leaves jobs of each kind: finished, and in each way of being unfinished.
func fill(w *et.World) {
	one := func(script string, attributes ...string) string {
		return wt.App(wt.Action("a", et.Do(script), "end", "fail", attributes...))
	}
	start := func(kind job.Kind, definition string, properties ...string) {
		properties = append(properties, kind.PathProperty(), "file:///fixture/app", "root", "file:///fixture")
		if kind == job.Workflow {
			w.Start(definition, properties...)
		} else {
			w.Submit(kind, definition, properties...)
		}
	}
	start(job.Workflow, one("ok"), "large", strings.Repeat("x", store.MaxData))
	start(job.Workflow, wt.App(wt.Action("first", et.Do("ok", "kept"), "a", "fail"), wt.Action("a", et.Do("ok", "${missing}"), "end", "fail")))
	start(job.Workflow, one("ok"), "oozie.suspend.on.nodes", "a")
	start(job.Workflow, wt.App(wt.Action("r", et.Do("ok", "${wf:run()}"), "f", "fail"), wt.Fork("f", "end", "long", "retried", "sub"),
		wt.Action("long", et.Do("ok 2h"), "f-join", "fail"),
		wt.Action("retried", et.Do("fail 1s"), "fail", "f-join", `retry-max="1" retry-interval="120"`),
		wt.Action("sub", "<sub-workflow><app-path>${root}/slow</app-path></sub-workflow>", "f-join", "fail")))
	start(job.Coordinator, strings.Replace(et.Hourly("${root}/quick", 2, ""), "<action>", awaitsIn+"<action>", 1))
	start(job.Bundle, et.Bundle("", "${root}/done"))
	start(job.Bundle, et.Bundle("", "${root}/done", "${root}/live"))
	start(job.Bundle, et.Bundle("<controls><kick-off-time>2000-01-01T03:00Z</kick-off-time></controls>", "${root}/done"))
	w.Must(w.SetMode(w.Ctx, access.Normal, et.User))
}

func TestStoresOfEveryFormatOpenAndTheirJobsFinish(t *testing.T) {
	if *record {
		t.Run("record", func(t *testing.T) { recordFixture(t) })
		return
	}
	for format := 1; format <= store.Format; format++ {
		t.Run(fmt.Sprint("format ", format), func(t *testing.T) {
			data := t.TempDir()
			if output, err := exec.Command("tar", "-xzf", fixture(format), "-C", data).CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, output)
			}
			inFixture(t, func(w *et.World) {
				w.Pass(stoppedAt + time.Minute)
				w.Restore(data)
				expectRestored(w, true)
				w.Must(w.SetMode(w.Ctx, access.Normal, et.User))
				w.Write("in/_SUCCESS", "")
				for _, id := range list(w, job.Filter{Kind: job.Workflow, Statuses: []job.Status{job.Suspended}}, 1) {
					w.Must(w.Workflows.Command(w.Ctx, id, job.Command{Verb: job.Resume, User: et.User}, nil))
				}
				for _, id := range list(w, job.Filter{Kind: job.Workflow, Statuses: []job.Status{job.Failed}}, 1) {
					w.Write("app/workflow.xml", wt.App(wt.Action("first", et.Do("fatal"), "a", "fail"), wt.Action("a", et.Do("ok"), "end", "fail")))
					w.Must(w.Workflows.Rerun(w.Ctx, id, et.User, props.Map{"oozie.wf.rerun.failnodes": "true"}))
				}
				w.Pass(12 * time.Hour)
				for kind, count := range map[job.Kind]int{job.Workflow: 13, job.Coordinator: 5, job.Bundle: 3} {
					for _, id := range list(w, job.Filter{Kind: kind}, count) {
						if w.Expect(id, job.Succeeded); kind == job.Workflow {
							_, err := w.Workflows.Info(w.Ctx, id)
							w.Must(err)
						}
					}
				}
				if met, err := w.FindSLAs(w.Ctx, "sla_status=MET", 10); err != nil || len(met) != 3 || w.Scripts.Starts("long") > 0 {
					w.T.Errorf("%d SLAs are met, %v; a running action started %d more times", len(met), err, w.Scripts.Starts("long"))
				}
				w.ExpectNothingDue()
			})
		})
	}
}

func fixture(format int) string {
	return filepath.Join("testdata", fmt.Sprintf("format-%d.tar.gz", format))
}

func recordFixture(t *testing.T) {
	inFixture(t, func(w *et.World) {
		fill(w)
		w.Pass(stoppedAt)
		file, err := os.OpenFile(fixture(store.Format), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		w.Must(err)
		defer file.Close()
		compressed := gzip.NewWriter(file)
		w.Must(w.Backup(compressed))
		w.Must(compressed.Close())
	})
}

func list(w *et.World, filter job.Filter, want int) (ids []string) {
	page, err := w.List(w.Ctx, filter, 0, 100)
	if w.Must(err); page.Total != want {
		w.T.Errorf("%d jobs match %+v, want %d", page.Total, filter, want)
	}
	for _, key := range page.Keys {
		ids = append(ids, key.Partition)
	}
	return ids
}

// inFixture runs a test in a world whose folder is known to jobs as file:///fixture.
func inFixture(t *testing.T, test func(w *et.World)) {
	dir := new(string)
	et.Run(t, func(w *et.World) {
		*dir = "file://" + w.Dir
		writeApplications(w)
		test(w)
	}, func(ports *engine.Ports) { ports.Files = moved{Mounts: ports.Files, dir: dir} })
}

// moved reads file:///fixture from another folder.
type moved struct {
	filesystem.Mounts
	filesystem.Files
	dir *string
}

func (m moved) As(user string) filesystem.Files { return moved{Files: m.Mounts.As(user), dir: m.dir} }

func (m moved) real(uri string) string { return strings.Replace(uri, "file:///fixture", *m.dir, 1) }

func (m moved) Stat(ctx context.Context, uri string) (filesystem.Info, error) {
	info, err := m.Files.Stat(ctx, m.real(uri))
	info.URI = uri
	return info, err
}

func (m moved) Open(ctx context.Context, uri string) (io.ReadSeekCloser, error) {
	return m.Files.Open(ctx, m.real(uri))
}
