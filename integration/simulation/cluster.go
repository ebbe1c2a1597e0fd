package simulation

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"strings"
	"time"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/props"
)

// application is one on YARN.
type application struct {
	id, job, node string
	run, attempt  int
	state         action.State
}

// launcher stands for the executor of launched actions, and takes the same
// steps: get an id, store it, submit. It lacks that one's further safeguards,
// the claim and the removal of the spec, so the engine's own must be enough.
type launcher struct{ *process }

func (l launcher) Start(ctx context.Context, a *action.Attempt) (action.Result, error) {
	if a.Progress.ExternalID == "" {
		var id string
		err := l.call(ctx, "yarn", "new application for "+a.Key(), func() error {
			l.applicationIDs++
			id = fmt.Sprint("application_", l.applicationIDs)
			return nil
		})
		if err != nil {
			return action.Result{}, err
		}
		a.Progress.ExternalID = id
	}
	if err := a.Save(ctx); err != nil {
		return action.Result{}, err
	}
	return action.Result{Again: 30 * time.Second}, l.call(ctx, "yarn", "submit "+a.Progress.ExternalID+" for "+a.Key(), func() error {
		if l.application(a.Progress.ExternalID) == nil {
			l.submit(a)
		}
		return nil
	})
}

func (w *world) application(id string) *application {
	for _, app := range w.applications {
		if app.id == id {
			return app
		}
	}
	return nil
}

func (w *world) submit(a *action.Attempt) {
	app := &application{id: a.Progress.ExternalID, job: a.Job.ID, node: a.Node, run: a.Job.Run, attempt: a.Number}
	w.auditApplication(app)
	w.applications = append(w.applications, app)
	_, text, _ := strings.Cut(a.CallbackURL, "?")
	query, _ := url.ParseQuery(text) // The engine refuses a bad one.
	w.after(w.upTo(pick(&w.scheduler, time.Second, 10*time.Second, 2*time.Minute)), func() {
		if app.state != action.Running {
			return
		}
		app.state = pick(&w.scheduler, action.OK, action.OK, action.OK, action.Failed)
		w.send(0, func() {
			w.invoke("callback of "+app.id, nil, func(ctx context.Context, e *engine.Engine) error { return e.Workflows.Callback(ctx, query) }, w.expectSuccess)
		})
	})
}

func (l launcher) Check(ctx context.Context, a *action.Attempt) (result action.Result, err error) {
	err = l.call(ctx, "yarn", "check "+a.Progress.ExternalID, func() error {
		result = action.Result{State: action.Failed, ErrorCode: "JA017"}
		if app := l.application(a.Progress.ExternalID); app != nil {
			result = action.Result{State: app.state, Again: 30 * time.Second}
		}
		if result.State == action.OK && l.oneIn(500) {
			result.Data = props.Map{"large": strings.Repeat("x", store.MaxData)}
		}
		return nil
	})
	return result, err
}

func (l launcher) Release(ctx context.Context, a *action.Attempt) error {
	return l.call(ctx, "yarn", "release "+a.Key(), func() error {
		if app := l.application(a.Progress.ExternalID); app != nil && app.state == action.Running {
			app.state = killed
		}
		return nil
	})
}

// killed is how an application ends that was released while it ran. To a late Check it has failed.
const killed = action.Failed

func (launcher) Log(context.Context, *action.Attempt, io.Writer) error { return nil }
