// Package embedded is the whole engine in one process, with its state in one folder.
package embedded

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/localstack/bolt"
	"github.com/howdah/howdah/localstack/interpreter"
	"github.com/howdah/howdah/localstack/timers"
	"github.com/howdah/howdah/statemachines"
)

// inputPoll is short, since a look costs no billed call here.
const inputPoll = 500 * time.Millisecond

// Runtime is a running engine.
type Runtime struct {
	*engine.Engine

	dir         string
	table       *bolt.Table
	mounts      *filesystem.Table
	timers      *timers.Timers
	interpreter *interpreter.Interpreter
	stopSweeps  context.CancelFunc
	sweeps      sync.WaitGroup
}

// Open starts the engine on a data folder, which it makes if need be, and takes
// up the jobs that were running there. It sets s.DataDir and s.LocalDir. Each adjust may
// change the ports before the engine gets them. A restored backup starts in safe mode.
func Open(dir string, s *settings.Settings, adjust ...func(*engine.Ports)) (*Runtime, error) {
	return open(dir, s, "", adjust)
}

// OpenInSafeMode is Open, but first sets safe mode in the name of a user.
func OpenInSafeMode(dir string, s *settings.Settings, user string) (*Runtime, error) {
	return open(dir, s, user, nil)
}

func open(dir string, s *settings.Settings, safeModeBy string, adjust []func(*engine.Ports)) (*Runtime, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	table, err := openStore(dir, safeModeBy)
	if err != nil {
		return nil, err
	}
	secret, err := Secret(filepath.Join(dir, secretFile))
	if err != nil {
		return nil, errors.Join(err, table.Close())
	}
	s.DataDir = dir
	s.LocalDir = filepath.Join(dir, "local")
	r := &Runtime{dir: dir, table: table, mounts: filesystem.New(s)}
	r.timers = timers.New(r.wake)
	r.interpreter = interpreter.New(r.arrive, r.executionFailed)
	ports := engine.Ports{
		Table: table, Blobs: bolt.Blobs(filepath.Join(dir, blobFolder)), Wakeups: r.timers, Executions: r.interpreter,
		Files: watchedMounts{r.mounts, r}, Secret: []byte(secret), Alone: true, InputPoll: inputPoll, Log: slog.Default(),
	}
	for _, change := range adjust {
		change(&ports)
	}
	r.Engine = engine.New(s, ports)

	var ctx context.Context
	ctx, r.stopSweeps = context.WithCancel(context.Background())
	r.sweeps.Go(func() { r.sweep(ctx) })
	return r, nil
}

// Close stops the engine. Programs that it has launched go on, and the next Open finds them.
func (r *Runtime) Close() error {
	r.stopSweeps()
	r.sweeps.Wait()
	r.timers.Close()
	r.interpreter.Close()
	r.mounts.Close()
	return r.table.Close()
}

// Secret returns the secret in a file that only this user can read, making it the first time.
func Secret(path string) (string, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		text = []byte(rand.Text() + rand.Text() + "\n")
		err = bolt.WriteFile(path, text)
	}
	secret := strings.TrimSpace(string(text))
	if err == nil && secret == "" {
		err = errors.New(path + " is empty; remove it to have a new secret made")
	}
	return secret, err
}

func (r *Runtime) sweep(ctx context.Context) {
	ticks := time.NewTicker(job.SweepInterval)
	defer ticks.Stop()
	for step := r.Recover; ; {
		if err := step(ctx); err == nil {
			step = r.Sweep
		} else if ctx.Err() == nil {
			r.Log.ErrorContext(ctx, "sweep failed", "error", err)
		}
		select {
		case <-ticks.C:
		case <-ctx.Done():
			return
		}
	}
}

func (r *Runtime) wake(ctx context.Context, key store.Key) {
	if err := r.Wake(ctx, key); err != nil && ctx.Err() == nil {
		r.Log.WarnContext(ctx, "wake-up failed; the sweep will repeat it", "record", key.String(), "error", err)
	}
}

func (r *Runtime) arrive(ctx context.Context, arrival statemachines.Arrival) error {
	err := r.Arrive(ctx, arrival)
	if err != nil && ctx.Err() == nil {
		r.Log.WarnContext(ctx, "task failed; it will be retried", "job", arrival.Execution.Job, "node", arrival.Node, "error", err)
	}
	return err
}

func (r *Runtime) executionFailed(x statemachines.Execution, err error) {
	r.Log.Warn("execution failed; it will be replaced", "job", x.Job, "error", err)
	r.Soon(context.Background(), job.Workflow.Key(x.Job), r.Now())
}
