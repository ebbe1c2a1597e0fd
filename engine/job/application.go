package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/hpdl/bundledef"
	"github.com/howdah/howdah/hpdl/coordinatordef"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/paths"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/secret"
	"github.com/howdah/howdah/hpdl/workflowdef"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// PathProperty names the property that holds the application path of a job of this kind.
func (k Kind) PathProperty() string {
	return map[Kind]string{
		Workflow:    workflowdef.PathProperty,
		Coordinator: coordinatordef.PathProperty,
		Bundle:      bundledef.PathProperty,
	}[k]
}

// ACL returns the users and groups with whom a job's properties share it.
func ACL(conf props.Map) string { return cmp.Or(conf["oozie.job.acl"], conf["group.name"]) }

// Application is a definition as it was found.
type Application struct {
	// Dir and File are qualified URIs.
	Dir, File string
	Data      []byte
}

// ReadApplication reads the definition that a job's properties point to, by its
// file or by its folder. A *diag.Error is a refusal; any other error may pass.
func (p *Platform) ReadApplication(ctx context.Context, files filesystem.Files, kind Kind, conf props.Map) (Application, error) {
	path := conf[kind.PathProperty()]
	if path == "" {
		return Application{}, diag.Errorf("E0401", "Missing configuration property [%s]", kind.PathProperty())
	}
	info, err := files.Stat(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return Application{}, diag.Errorf("E0504", "App directory [%s] does not exist", path)
	} else if err != nil {
		return Application{}, unreadable(path, err)
	}
	app := Application{Dir: paths.Dir(info.URI), File: info.URI}
	if info.Dir {
		app = Application{Dir: info.URI, File: paths.Join(info.URI, string(kind)+".xml")}
	}
	app.Data, err = ReadDocument(ctx, files, app.File)
	if errors.Is(err, fs.ErrNotExist) {
		return Application{}, diag.Errorf("E0505", "App definition [%s] does not exist", app.File)
	}
	if err := p.ActionTypes.Secrets.CheckDefinition(app.File, app.Data); err != nil {
		return Application{}, err
	}
	return app, err
}

// ReadDocument reads enough of a file for xmldoc to accept or refuse it. An
// absent file gives fs.ErrNotExist, and a forbidden one a refusal.
func ReadDocument(ctx context.Context, files filesystem.Files, uri string) ([]byte, error) {
	file, err := files.Open(ctx, uri)
	if err != nil {
		return nil, unreadable(uri, err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, xmldoc.MaxSize+1))
	if err != nil {
		return nil, unreadable(uri, err)
	}
	return data, nil
}

// ReadDefaults reads those of the configuration files that exist. A later
// file overrides an earlier one.
func ReadDefaults(ctx context.Context, files filesystem.Files, uris ...string) (props.Map, error) {
	var defaults props.Map
	for _, uri := range uris {
		data, err := ReadDocument(ctx, files, uri)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		layer, err := props.ParseXML(uri, data)
		if err != nil {
			return nil, err
		}
		secret.Note(ctx, layer)
		defaults = props.Merge(defaults, layer)
	}
	return defaults, nil
}

// Refused reports whether a filesystem has said no for a reason that asking again will not change.
func Refused(err error) bool {
	return filesystem.IsRefusal(err) || errors.Is(err, fs.ErrPermission)
}

func unreadable(uri string, err error) error {
	switch {
	case diag.IsRefusal(err):
		return err
	case Refused(err):
		return diag.Errorf("E0507", "Could not access [%s], %v", uri, err)
	default:
		return fmt.Errorf("read %s: %w", uri, err)
	}
}
