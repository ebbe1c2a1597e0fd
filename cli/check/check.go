// Package check says whether the applications in a tree of folders will run. It
// follows each from bundle to coordinator to workflow to sub-workflow, and reads only local files.
package check

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/howdah/howdah/cli/checkout"
	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/action/builtin"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/workflowdef"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// Options is what a check knows beyond the files.
type Options struct {
	Settings *settings.Settings
	// Conf overrides each application's properties.
	Conf props.Map
	// ConfigFile, if set, is where Conf came from. Conf is then all the properties there are.
	ConfigFile string
	Mounts     []checkout.Mount
	// ActionTypes is builtin.Types by default.
	ActionTypes *action.Types
}

// checker is one call of Paths or Follow.
type checker struct {
	Options
	documents map[string]*document
	workDir   string
}

// document is a parsed file. Its Document is nil if it is not XML.
type document struct {
	*xmldoc.Document
	data     []byte
	problems diag.Problems
	// workflow is set once the file has been read as one.
	workflow *workflowdef.App
}

func newChecker(o Options) *checker {
	o.ActionTypes = cmp.Or(o.ActionTypes, builtin.Types)
	workDir, _ := os.Getwd() // Without it, names are shown whole.
	return &checker{Options: o, documents: map[string]*document{}, workDir: workDir}
}

// Paths checks the applications at or below the paths. Each file of properties
// that names an application gives one result, and so does each definition that no other uses.
func Paths(paths []string, o Options) (*Report, error) {
	c := newChecker(o)
	var walks []*walk
	var definitions []checkout.Application
	for _, path := range paths {
		found, properties, err := c.find(path)
		if err != nil {
			return nil, err
		} else if len(found) == 0 {
			return nil, fmt.Errorf("%s holds no workflow, coordinator or bundle", path)
		}
		definitions = append(definitions, found...)
		for _, file := range properties {
			if w := c.configured(file, found); w != nil {
				walks = append(walks, w)
			}
		}
	}
	reached := func(file string) bool {
		return slices.ContainsFunc(walks, func(w *walk) bool { return w.parts[file] != nil })
	}
	slices.SortStableFunc(definitions, func(a, b checkout.Application) int {
		return slices.Index(checkout.Kinds, a.Kind) - slices.Index(checkout.Kinds, b.Kind)
	})
	for _, app := range definitions {
		if !reached(app.File()) {
			w := c.start(app, props.Merge(o.Conf), o.ConfigFile, nil)
			walks = append(slices.DeleteFunc(walks, func(old *walk) bool { return old.top.Properties == o.ConfigFile && w.parts[old.file] != nil }), w)
		}
	}
	report := &Report{Format: 1}
	for _, w := range walks {
		report.Applications = append(report.Applications, w.conclude())
	}
	slices.SortStableFunc(report.Applications, func(a, b *Application) int { return cmp.Compare(a.File, b.File) })
	return report, nil
}

// Follow mounts, in a checkout that Deploy made, all the applications that one uses.
func Follow(app checkout.Application, conf props.Map, co *checkout.Checkout, o Options) {
	newChecker(o).start(app, conf, "", co)
}

var rootTag = regexp.MustCompile(`<(?:\w+:)?((?:workflow|coordinator|bundle)-app)\b`)

// find lists the definitions and the files of properties at or below a path.
func (c *checker) find(path string) (apps []checkout.Application, properties []string, err error) {
	top, err := filepath.Abs(path)
	if err == nil && !checkout.IsFile(top) {
		top, err = filepath.EvalSymlinks(top)
	}
	if err != nil {
		return nil, nil, err
	}
	err = filepath.WalkDir(top, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && file != top && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !checkout.IsFile(file):
		case strings.HasSuffix(file, ".properties") && file != top:
			properties = append(properties, file)
		case strings.HasSuffix(file, ".xml") || file == top:
			if kind := c.kindOf(file); kind != "" && entry.Name() == string(kind)+".xml" {
				apps = append(apps, checkout.Application{Kind: kind, Path: filepath.Dir(file)})
			} else if kind != "" {
				apps = append(apps, checkout.Application{Kind: kind, Path: file})
			}
			if file == top {
				properties, _ = filepath.Glob(filepath.Join(filesystem.EscapeGlob(filepath.Dir(file)), "*.properties"))
			}
		}
		return nil
	})
	if c.ConfigFile != "" {
		properties = nil
	}
	return apps, properties, err
}

// kindOf also finds what a file that is not well-formed was meant to be.
func (c *checker) kindOf(file string) job.Kind {
	d := c.document(file)
	if d.Document != nil {
		return checkout.KindOf(d.Root.Tag)
	} else if match := rootTag.FindSubmatch(d.data); match != nil {
		return checkout.KindOf(string(match[1]))
	}
	return checkout.KindOf(strings.TrimSuffix(filepath.Base(file), ".xml") + "-app")
}

func (c *checker) document(file string) *document {
	d := c.documents[file]
	if d == nil {
		d = &document{}
		var err error
		d.data, err = checkout.Read(file)
		if err != nil {
			d.problems.Add(diag.Position{File: c.shown(file)}, "", err.Error(), "")
		} else {
			d.Document, d.problems = xmldoc.Parse(c.shown(file), d.data)
		}
		if d.Document == nil || checkout.KindOf(d.Root.Tag) != "" {
			c.documents[file] = d
		}
	}
	return d
}

// configured checks the application, among those that were found, that a file of properties is for. It may return nil.
func (c *checker) configured(file string, found []checkout.Application) *walk {
	data, err := checkout.Read(file)
	var conf props.Map
	if err == nil {
		conf, err = props.ParseProperties(c.shown(file), data)
	}
	names := func(k job.Kind) bool {
		return conf[k.PathProperty()] != "" || bytes.Contains(data, []byte(k.PathProperty()))
	}
	if filepath.Base(file) != "job.properties" && !slices.ContainsFunc(checkout.Kinds, names) {
		return nil
	}
	conf = props.Merge(c.Conf, conf, c.overrides())
	app, absent := checkout.Locate(filepath.Dir(file), conf)
	if absent != nil {
		app = c.elsewhere(filepath.Dir(file), conf)
	}
	if !slices.ContainsFunc(found, func(a checkout.Application) bool { return a.File() == app.File() }) {
		return nil
	}
	if err != nil {
		w := c.start(app, conf, "", nil)
		(&validator{walk: w, part: w.top}).refusal(diag.Position{File: c.shown(file)}, err)
		return w
	}
	return c.start(app, conf, c.shown(file), nil)
}

// overrides is Conf without the user, whom a file of properties may name.
func (c *checker) overrides() props.Map {
	conf := props.Merge(c.Conf)
	delete(conf, "user.name")
	return conf
}

// elsewhere finds an application whose properties are kept in another folder.
func (c *checker) elsewhere(dir string, conf props.Map) checkout.Application {
	conf, _ = conf.Expand() // The walk reports that.
	co := checkout.New(dir, c.Mounts...)
	for _, kind := range checkout.Kinds {
		if uri := conf[kind.PathProperty()]; uri != "" {
			return checkout.Application{Kind: kind, Path: co.Find(uri, holds(kind))}
		}
	}
	return checkout.Application{}
}

// shown names a file as a user in the working folder would.
func (c *checker) shown(file string) string {
	if relative, err := filepath.Rel(c.workDir, file); err == nil && len(relative) < len(file) {
		return relative
	}
	return file
}
