// Package fsaction runs the fs action: file commands, in order, inside the engine.
package fsaction

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/paths"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

type executor struct{}

// commands are each safe to repeat, as long as no later one has begun. Move is
// so because it saves its intent.
var commands = map[string]func(*run, context.Context, *etree.Element) error{
	"delete": (*run).delete,
	"mkdir":  (*run).mkdir,
	"move":   (*run).move,
	"chmod":  (*run).chmod,
	"chgrp":  (*run).chgrp,
	"touchz": (*run).touchz,
	"setrep": (*run).setrep,
}

const progressFormat = 1

// progress is saved before a command changes anything.
type progress struct {
	Format int `json:"format"`
	// Done counts the commands that are finished.
	Done int `json:"done"`
	// Matched is set if the next command is a delete or a move whose glob has matched these, by name.
	Matched []string `json:"matched,omitempty"`
	// Move is set if the next command is a move that has passed its checks.
	Move *intent `json:"move,omitempty"`
	// Walked is set if the next command is a chmod or a chgrp that has come some way.
	Walked *bookmark `json:"walked,omitempty"`
}

// run is one call of Start.
type run struct {
	*action.Attempt
	nameNode string
	conf     props.Map
	progress progress
}

func (executor) Start(ctx context.Context, a *action.Attempt) (action.Result, error) {
	a.Progress.NoExternalJob()
	r := &run{Attempt: a, progress: progress{Format: progressFormat}}
	if len(a.Progress.State) > 0 {
		if err := json.Unmarshal(a.Progress.State, &r.progress); err != nil || r.progress.Format != progressFormat {
			return action.Result{}, action.Faultf(action.Manual, "E0603", "the action's saved progress is in a format that this version cannot read")
		}
	}
	if err := r.runCommands(ctx); err != nil {
		return action.Result{}, fault(err)
	}
	if r.progress.Matched != nil {
		// The list can be long, and a finished action has no use for it.
		a.Progress.State, _ = json.Marshal(progress{Format: progressFormat, Done: r.progress.Done + 1})
	}
	return action.Result{State: action.OK, ExternalStatus: "OK"}, nil
}

func (r *run) runCommands(ctx context.Context) (err error) {
	if r.Body.SelectElement("name-node") != nil {
		r.nameNode, err = resolve("", xmldoc.Text(r.Body, "name-node"))
		if err != nil {
			return err
		}
	}
	if err := r.readConfiguration(ctx); err != nil {
		return err
	}
	index := -1
	for element := range r.Body.ChildElementsSeq() {
		command := commands[element.Tag]
		if command == nil {
			continue
		}
		index++
		if index < r.progress.Done {
			continue
		}
		if index > r.progress.Done {
			r.progress = progress{Format: progressFormat, Done: index}
			if element.Tag != "move" { // which saves for itself
				err = r.save(ctx)
			}
		}
		err = cmp.Or(err, ctx.Err())
		if err == nil {
			err = command(r, ctx, element)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// saveError is a failure of the store, whatever it wraps.
type saveError struct{ error }

func (r *run) save(ctx context.Context) error {
	r.Progress.State, _ = json.Marshal(r.progress) // It holds nothing that can fail.
	if err := r.Save(ctx); err != nil {
		return saveError{err}
	}
	return nil
}

// path returns the URI in one of a command's attributes.
func (r *run) path(command *etree.Element, attribute string) (string, error) {
	return resolve(r.nameNode, attr(command, attribute))
}

func attr(command *etree.Element, name string) string {
	return xmldoc.Trim(command.SelectAttrValue(name, ""))
}

var errEmptyPath = failf("IllegalArgumentException", "Can not create a Path from an empty string")

// resolve completes a path from the action's name-node. Without one, a path needs a scheme.
func resolve(nameNode, text string) (string, error) {
	u, base := paths.Parse(text), paths.Parse(nameNode)
	switch {
	case text == "":
		return "", errEmptyPath
	case nameNode == "" && u.Scheme == "":
		return "", failf("FS001", "Missing scheme in path [%s]", u)
	case nameNode != "" && !path.IsAbs(u.Path):
		return "", failf("FS011", "Path [%s] cannot be relative", u)
	case u.Scheme == "" || u.Scheme == base.Scheme:
		u.Scheme, u.Authority = base.Scheme, cmp.Or(u.Authority, base.Authority)
	}
	return u.String(), nil
}

// shown writes a URI as Oozie's messages do.
func shown(uri string) string {
	if rest, ok := strings.CutPrefix(uri, "file:///"); ok {
		return "file:/" + rest
	}
	return uri
}

func failf(code, format string, args ...any) error {
	return action.Faultf(action.Error, code, format, args...)
}

// fault gives a filesystem's answer Oozie's code, which, where it has none of its
// own, is the name of Hadoop's exception. A failure to get an answer stays transient.
func fault(err error) error {
	if unsaved, ok := errors.AsType[saveError](err); ok {
		return unsaved.error
	}
	refusal, refused := errors.AsType[*filesystem.Refusal](err)
	switch {
	case errors.Is(err, filesystem.ErrTooManyMatches):
		return failf("FS013", "too many globbed files/dirs to do FS operation: %v", err)
	case errors.Is(err, fs.ErrPermission):
		return failf("FS014", "%v", err)
	case errors.Is(err, fs.ErrNotExist):
		return failf("FileNotFoundException", "%v", err)
	case errors.Is(err, fs.ErrExist):
		return failf("FileAlreadyExistsException", "%v", err)
	case refused:
		return failf(refusal.Exception, "%v", err)
	case diag.IsMistake(err):
		return failf("HadoopAccessorException", "%v", err)
	}
	return err
}
