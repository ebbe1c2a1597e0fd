package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/howdah/howdah/cli/checkout"
	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/action/launch"
	"github.com/howdah/howdah/engine/settings"
)

// environment is what the sandbox's executors share.
type environment struct {
	disk     *disk
	settings *settings.Settings
	types    *action.Types
	rules    []*Rule
}

// replaceExecutors puts one of the sandbox's in the place of each of the engine's.
func (env *environment) replaceExecutors(executors map[string]action.Executor) {
	alone := *env.settings
	alone.Clusters = nil
	alone.DefaultCluster = ""
	alone.Metastores = nil
	thisMachine := &action.Host{Settings: &alone}
	launch.Confine(thisMachine, env.confine)
	for _, t := range env.types.All {
		e := &executor{environment: env, actionType: t}
		switch t.Sandbox.Mode {
		case action.Run, action.RunAndRecord:
			e.inner = executors[t.Name]
		case action.MockUnlessReal:
			e.inner = t.New(thisMachine)
		case action.Record, action.Mock:
		}
		executors[t.Name] = e
	}
}

// executor runs, mocks or records one type of action.
type executor struct {
	*environment
	actionType action.Type
	// inner is nil for a type that never really runs.
	inner action.Executor
}

func (e *executor) Start(ctx context.Context, a *action.Attempt) (action.Result, error) {
	rule := choose(e.rules, a)
	mode := e.actionType.Sandbox.Mode
	a.Files = e.disk.view()
	switch {
	case rule != nil && !rule.real:
		return e.mock(ctx, a, mocked, rule)
	case mode == action.Run:
		return e.inner.Start(ctx, a)
	case mode == action.RunAndRecord:
		return e.runAndRecord(ctx, a)
	case mode == action.Record:
		return e.mock(ctx, a, recorded, &Rule{})
	case mode == action.MockUnlessReal && rule != nil:
		return e.startReal(ctx, a)
	}
	return e.mock(ctx, a, mocked, cmp.Or(rule, &Rule{}))
}

func (e *executor) runAndRecord(ctx context.Context, a *action.Attempt) (action.Result, error) {
	preview, err := e.preview(ctx, a)
	if err != nil {
		return action.Result{}, err
	}
	result, err := e.inner.Start(ctx, a)
	if err == nil {
		note(a, recorded, e.describe(a, preview))
	}
	return result, err
}

// external returns the executor that has the attempt's work, or nil.
func (e *executor) external(a *action.Attempt) action.External {
	inner, isExternal := e.inner.(action.External)
	if !isExternal || standIn(a.Progress) != "" {
		return nil
	}
	if e.actionType.Sandbox.Mode == action.MockUnlessReal {
		if len(a.Progress.State) == 0 {
			return nil
		}
		a.Files = e.actionFiles(true)
	}
	return inner
}

// actionFiles is the view through which an action finds its application's files.
func (env *environment) actionFiles(launcher bool) view {
	return view{disk: env.disk, launcher: launcher, find: func(uri string) string { return env.disk.checkout.Find(uri, checkout.Exists) }}
}

func (e *executor) Check(ctx context.Context, a *action.Attempt) (action.Result, error) {
	if inner := e.external(a); inner != nil {
		return inner.Check(ctx, a)
	}
	return action.Result{}, fmt.Errorf("%s has nothing running", a.ID())
}

func (e *executor) Release(ctx context.Context, a *action.Attempt) error {
	if inner := e.external(a); inner != nil {
		return inner.Release(ctx, a)
	}
	return nil
}

func (e *executor) Log(ctx context.Context, a *action.Attempt, w io.Writer) error {
	if inner := e.external(a); inner != nil {
		return inner.Log(ctx, a, w)
	}
	var text string
	if standIn(a.Progress) == "" || json.Unmarshal(a.Progress.State, &text) != nil {
		return nil
	}
	_, err := io.WriteString(w, text)
	return err
}
