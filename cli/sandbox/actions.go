package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/howdah/howdah/cli/checkout"
	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/action/launch"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/xmldoc"
	"github.com/howdah/howdah/launcher"
)

// The tracker URIs of attempts that did not really run. Their state is what they would have done.
const (
	mocked   = "mocked"
	recorded = "recorded"
)

func standIn(p action.Progress) string {
	if p.TrackerURI == mocked || p.TrackerURI == recorded {
		return p.TrackerURI
	}
	return ""
}

// cast is what the sandbox's executors share.
type cast struct {
	disk         *disk
	settings     *settings.Settings
	rules        []*Rule
	subWorkflows action.External
}

// takeOver replaces every action type. Of the engine's own executors it keeps fs,
// whose files are the sandbox's, and email, whose server is.
func (c *cast) takeOver(types map[string]action.Executor) {
	alone := *c.settings
	alone.Clusters = nil
	alone.DefaultCluster = ""
	alone.Metastores = nil
	launched := launch.Adjusted(&alone, c.confine)
	types["sub-workflow"] = nil
	for name, own := range types {
		e := &executor{cast: c, name: name, launched: launched[name] != nil}
		if name == "fs" || name == "email" {
			e.inner = own
		} else if slices.Contains(canBeReal, name) {
			e.inner = launched[name]
		}
		types[name] = e
	}
}

// executor runs one type of action, or stands in for it.
type executor struct {
	*cast
	name string
	// launched says that the type runs user code.
	launched bool
	// inner is nil for a type that never really runs.
	inner action.Executor
}

func (e *executor) Start(ctx context.Context, a *action.Attempt) (action.Result, error) {
	rule := choose(e.rules, a)
	a.Files = e.disk.view()
	switch {
	case rule != nil && !rule.real:
		return e.mock(ctx, a, mocked, rule)
	case e.name == "sub-workflow":
		return e.subWorkflows.Start(ctx, a)
	case e.name == "fs":
		return e.inner.Start(ctx, a)
	case e.name == "email":
		result, err := e.inner.Start(ctx, a)
		if err == nil {
			note(a, recorded, message(e.name, a))
		}
		return result, err
	case !e.launched:
		return e.mock(ctx, a, recorded, &Rule{})
	case rule != nil && e.inner != nil:
		return e.startReal(ctx, a)
	}
	return e.mock(ctx, a, mocked, cmp.Or(rule, &Rule{}))
}

func note(a *action.Attempt, how string, lines ...string) {
	a.Progress.TrackerURI = how
	a.Progress.State, _ = json.Marshal(strings.Join(lines, "\n")) // A text always encodes.
}

func (e *executor) mock(ctx context.Context, a *action.Attempt, how string, rule *Rule) (action.Result, error) {
	lines := []string{message(e.name, a)}
	if e.launched {
		var err error
		lines, err = e.command(ctx, a)
		if err == nil {
			err = e.prepare(ctx, a)
		}
		if err != nil {
			return action.Result{}, launch.Fault(err)
		}
		a.Progress.ExternalID = mocked
	}
	if rule.real {
		lines = append(lines, "--real does not apply: a "+e.name+" action needs a cluster or a server")
	}
	if rule.output != nil && a.Body.SelectElement("capture-output") == nil {
		lines, rule = append(lines, "the mock's output is dropped: the action has no <capture-output/>"), &Rule{}
	}
	note(a, how, lines...)
	if rule.errorCode != "" {
		return action.Result{State: action.Failed, ExternalStatus: "FAILED/KILLED", ErrorCode: rule.errorCode, ErrorMessage: "mocked error"}, nil
	}
	result := action.Result{State: action.OK, ExternalStatus: "OK", Data: props.Merge(rule.output)}
	if e.launched || e.name == "sub-workflow" {
		result.ExternalStatus, result.Stats = "SUCCEEDED", `{"mock":{}}` // a job that raised no counter
	} else if e.name == "http" {
		result.ExternalStatus = "200"
	}
	return result, nil
}

// prepare does in the sandbox what a launcher would do on the cluster.
func (e *executor) prepare(ctx context.Context, a *action.Attempt) error {
	if a.Body.SelectElement("prepare") == nil {
		return nil
	}
	spec, _, err := e.describe(ctx, a)
	if err != nil {
		return err
	}
	if err := launcher.Prepare(ctx, e.disk.view(), spec); err != nil {
		return action.Faultf(action.Error, launcher.CodeException, "%v", err)
	}
	return nil
}

// outside returns the executor that has the attempt's work, or nil.
func (e *executor) outside(a *action.Attempt) action.External {
	inner, external := e.inner.(action.External)
	switch {
	case standIn(a.Progress) != "":
	case e.name == "sub-workflow":
		return e.subWorkflows
	case external && len(a.Progress.State) > 0:
		a.Files = e.actionFiles(true)
		return inner
	}
	return nil
}

// actionFiles is the view through which an action finds its application's files.
func (c *cast) actionFiles(launcher bool) view {
	return view{disk: c.disk, launcher: launcher, find: func(uri string) string { return c.disk.checkout.Find(uri, checkout.Exists) }}
}

func (e *executor) Check(ctx context.Context, a *action.Attempt) (action.Result, error) {
	if inner := e.outside(a); inner != nil {
		return inner.Check(ctx, a)
	}
	return action.Result{}, fmt.Errorf("%s has nothing running", a.ID())
}

func (e *executor) Release(ctx context.Context, a *action.Attempt) error {
	if inner := e.outside(a); inner != nil {
		return inner.Release(ctx, a)
	}
	return nil
}

func (e *executor) Log(ctx context.Context, a *action.Attempt, w io.Writer) error {
	if inner := e.outside(a); inner != nil {
		return inner.Log(ctx, a, w)
	}
	var text string
	if standIn(a.Progress) == "" || json.Unmarshal(a.Progress.State, &text) != nil {
		return nil
	}
	_, err := io.WriteString(w, text)
	return err
}

// message says what an action that runs no user code on the cluster would do.
func message(name string, a *action.Attempt) string {
	text := func(tag string) string { return xmldoc.Text(a.Body, tag) }
	switch name {
	case "email":
		return fmt.Sprintf("mail to %s: %s", text("to"), text("subject"))
	case "ssh":
		return strings.Join(slices.Concat([]string{"ssh", text("host"), text("command")}, xmldoc.Texts(a.Body, "args"), xmldoc.Texts(a.Body, "arg")), " ")
	case "http":
		method := "GET"
		if text("body") != "" {
			method = "POST"
		}
		return strings.TrimSpace(cmp.Or(text("method"), method) + " " + text("url") + "\n" + text("body"))
	case "sub-workflow":
		return "workflow " + text("app-path")
	}
	return ""
}
