package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	sdklog "go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/howdah/howdah/localstack/testbed/toolcache"
)

const (
	temporalPackage = "temporalio-cli=1.7.0"
	taskQueue       = "bench"
)

var (
	temporalPragmas = []string{"journal_mode=WAL", "synchronous=FULL"}
	temporalTuning  = []string{
		"history.transferProcessorMaxPollRPS=5000", "history.timerProcessorMaxPollRPS=5000",
		"history.visibilityProcessorMaxPollRPS=5000", "worker.schedulerNamespaceStartWorkflowRPS=5000",
		"system.enableActivityEagerExecution=true",
		"frontend.rps=100000", "frontend.namespaceRPS=100000", "history.rps=100000", "matching.rps=100000",
		"frontend.persistenceMaxQPS=100000", "history.persistenceMaxQPS=100000", "matching.persistenceMaxQPS=100000",
	}
	temporalSettings = fmt.Sprintf("the development server of `%s` on an SQLite file, with `%s`; one worker on Go SDK %s, with ordinary activities",
		temporalPackage, strings.Join(append(temporalPragmas, temporalTuning...), "`, `"), temporal.SDKVersion)
)

type temporalSystem struct {
	*bench
	server *process
	client client.Client
	worker worker.Worker
}

func startTemporal(b *bench) system {
	prefix := must(toolcache.Install("temporal", []string{temporalPackage}, func(dir string) error {
		return attempt(func() {
			check(os.Remove(dir)) // micromamba makes the prefix itself.
			output(exec.CommandContext(b.ctx, "micromamba", "create", "--yes", "--prefix", dir, "--override-channels", "--channel", "conda-forge", temporalPackage))
		})
	}))
	port := freePort()
	args := []string{"server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port, "--db-filename", filepath.Join(b.folder(), "temporal.db"),
		"--dynamic-config-value", "frontend.enableServerVersionCheck=false"}
	for _, pragma := range temporalPragmas {
		args = append(args, "--sqlite-pragma", pragma)
	}
	for _, setting := range temporalTuning {
		args = append(args, "--dynamic-config-value", setting)
	}
	t := &temporalSystem{bench: b}
	t.server = b.spawn(b.command([]string{"TEMPORAL_VERSION_CHECK_DISABLED=1"}, filepath.Join(prefix, "bin", "temporal"), args...))
	b.awaitReady(t.server, 100*time.Millisecond, func() bool {
		var err error
		t.client, err = client.DialContext(b.ctx, client.Options{HostPort: "127.0.0.1:" + port, Logger: sdklog.NewStructuredLogger(slog.New(slog.DiscardHandler))})
		return err == nil
	})
	t.worker = worker.New(t.client, taskQueue, worker.Options{})
	t.worker.RegisterWorkflow(graphWorkflow)
	t.worker.RegisterWorkflow(hourlyWorkflow)
	t.worker.RegisterActivity(makeFolder)
	if err := t.worker.Start(); err != nil {
		t.stop()
		check(err)
	}
	return t
}

func makeFolder(_ context.Context, path string) error { return os.MkdirAll(path, 0o755) }

func graphWorkflow(ctx workflow.Context, g graph, out string) error {
	ctx = workflow.WithStartToCloseTimeout(ctx, time.Minute)
	var running []workflow.Future
	for i := range g.Actions {
		running = append(running, workflow.ExecuteActivity(ctx, makeFolder, fmt.Sprint(out, "a", i)))
		if g.Fork && i < g.Actions-1 {
			continue
		}
		for _, activity := range running {
			if err := activity.Get(ctx, nil); err != nil {
				return err
			}
		}
		running = nil
	}
	return nil
}

func hourlyWorkflow(ctx workflow.Context, dir string) error {
	return graphWorkflow(ctx, chain(1), dir+"/"+workflow.GetInfo(ctx).WorkflowExecution.ID)
}

func (t *temporalSystem) install(g graph) func(string) func() bool {
	return func(out string) func() bool {
		options := client.StartWorkflowOptions{TaskQueue: taskQueue, WorkflowExecutionTimeout: timeLimit}
		run := must(t.client.ExecuteWorkflow(t.ctx, options, graphWorkflow, g, out))
		return func() bool {
			check(run.Get(t.ctx, nil))
			return true
		}
	}
}

func (t *temporalSystem) backfill(runs int, dir string) func() bool {
	id, last := rand.Text(), longAgo.Add(time.Duration(runs-1)*time.Hour)
	must(t.client.ScheduleClient().Create(t.ctx, client.ScheduleOptions{
		ID: id, Paused: true,
		Spec:             client.ScheduleSpec{Intervals: []client.ScheduleIntervalSpec{{Every: time.Hour}}},
		Action:           &client.ScheduleWorkflowAction{ID: id, Workflow: hourlyWorkflow, Args: []any{dir}, TaskQueue: taskQueue},
		ScheduleBackfill: []client.ScheduleBackfill{{Start: longAgo.Add(-time.Second), End: last, Overlap: enums.SCHEDULE_OVERLAP_POLICY_BUFFER_ALL}},
	}))
	return func() bool {
		if entries(dir) < runs {
			return false
		}
		check(t.client.GetWorkflow(t.ctx, id+"-"+last.Format(time.RFC3339), "").Get(t.ctx, nil))
		return true
	}
}

func (*temporalSystem) pollPause() time.Duration { return time.Millisecond }

func (t *temporalSystem) stop() {
	t.worker.Stop()
	t.client.Close()
	t.server.stop()
}
