package embedded_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/engine/workflow"
	"github.com/howdah/howdah/hpdl/props"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	"github.com/howdah/howdah/localstack/embedded"
)

// BenchmarkWorkflows is for profiling the engine. `make bench` measures it as users meet it.
func BenchmarkWorkflows(b *testing.B) {
	const mkdir = `<fs><mkdir path="${root}/${wf:id()}"/></fs>`
	for _, c := range []struct {
		name             string
		definition       string
		clients, actions int
	}{
		{"chain", wt.App(wt.Chain("a", 50, mkdir, "end", "fail")), 1, 50},
		{"fork", wt.App(wt.Wide("f", 50, mkdir, "end", "fail")), 1, 50},
		{"many", wt.App(wt.Chain("a", 10, mkdir, "end", "fail")), 8, 10},
	} {
		b.Run(c.name, func(b *testing.B) {
			s, dir := settings.Default(), b.TempDir()
			s.Admins = []string{"bench"}
			runtime, err := embedded.Open(b.TempDir(), s)
			if err == nil {
				defer runtime.Close()
				err = os.WriteFile(filepath.Join(dir, "workflow.xml"), []byte(c.definition), 0o644)
			}
			if err != nil {
				b.Fatal(err)
			}
			conf := props.Map{job.Workflow.PathProperty(): "file://" + dir, "root": "file://" + dir}
			for b.Loop() {
				var clients sync.WaitGroup
				for range c.clients {
					clients.Go(func() {
						if err := runToEnd(b.Context(), runtime, conf); err != nil {
							b.Error(err)
						}
					})
				}
				clients.Wait()
			}
			b.ReportMetric(float64(b.N*c.clients*c.actions)/b.Elapsed().Seconds(), "actions/s")
		})
	}
}

func runToEnd(ctx context.Context, runtime *embedded.Runtime, conf props.Map) error {
	id, err := runtime.Workflows.Submit(ctx, workflow.Submission{User: "bench", Conf: conf, Start: true})
	for header := (&job.Header{}); err == nil; header, err = runtime.Header(ctx, id) {
		if header.Status == job.Succeeded {
			return nil
		} else if header.Finished() {
			return fmt.Errorf("%s is %s", id, header.Status)
		}
		time.Sleep(time.Millisecond)
	}
	return err
}
