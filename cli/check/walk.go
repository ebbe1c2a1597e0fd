package check

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/cli/checkout"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/paths"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/secret"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// maxVisits bounds the calls that one application is followed through, which can double with each level.
const maxVisits = 2000

// walk is the check of one application and all that it uses.
type walk struct {
	*checker
	checkout *checkout.Checkout
	file     string
	top      *Application
	// parts has each definition that was reached, by its absolute path.
	parts   map[string]*Application
	visited map[[sha256.Size]byte]bool
	masker  secret.Masker
}

// given is what a definition gets from whoever submits it.
type given struct {
	conf props.Map
	// from says who should define a missing property. It is empty if a file of properties, which is not here, may.
	from string
	// global is what a parent workflow hands down.
	global string
	// unlikely, if set, says why an error here may never matter.
	unlikely string
}

// visit is the check of one definition with one set of properties.
type visit struct {
	*walk
	given
	parent *visit
	part   *Application
	doc    *document
	// uri is the application path, and dir the local folder.
	uri, dir string
	// own has the evaluated texts that were made from the application path.
	own map[string]bool
}

// start checks an application. configFile is empty if its properties are not known.
func (c *checker) start(app checkout.Application, conf props.Map, configFile string, co *checkout.Checkout) *walk {
	if co == nil {
		co = app.Deploy(conf, c.Mounts...)
	}
	w := &walk{checker: c, checkout: co, file: app.File(), parts: map[string]*Application{}, visited: map[[sha256.Size]byte]bool{}}
	g := given{conf: conf}
	if configFile != "" {
		g.from = configFile + " does not set it"
	}
	w.top = w.enter(nil, app, g)
	w.top.Properties = configFile
	return w
}

func (w *walk) enter(parent *visit, app checkout.Application, g given) *Application {
	file := app.File()
	part := w.parts[file]
	if part == nil {
		part = &Application{File: w.shown(file), Kind: app.Kind}
		w.parts[file] = part
		if parent != nil {
			parent.part.Uses = append(parent.part.Uses, part)
		}
	}
	for up := parent; up != nil; up = up.parent {
		if up.part == part {
			return part
		}
	}
	v := &visit{walk: w, given: g, parent: parent, part: part, doc: w.document(file), uri: g.conf[app.Kind.PathProperty()], dir: filepath.Dir(file), own: map[string]bool{}}
	key := sha256.Sum256(fmt.Append(nil, file, g))
	if w.visited[key] {
		return part
	} else if len(w.visited) >= maxVisits {
		v.report(Note, "unchecked", v.whole(), "not checked for each of its callers: the application makes more than %d calls", maxVisits)
		return part
	}
	w.visited[key] = true
	w.masker.Props(g.conf)
	if !v.problems(v.doc.problems) {
		return part
	}
	switch app.Kind {
	case job.Bundle:
		v.bundle()
	case job.Coordinator:
		v.coordinator()
	default:
		v.workflow()
	}
	return part
}

// follow checks the application that a definition names.
func (v *visit) follow(at diag.Position, kind job.Kind, uri string, g given) {
	if u := paths.Parse(uri); uri != "" && u.Scheme == "" && !path.IsAbs(u.Path) && !isUnknown(uri) {
		uri = path.Join("/user", v.conf["user.name"], uri)
	}
	local := v.locate(at, "the "+string(kind), uri, holds(kind))
	if local == "" {
		if isUnknown(path.Base(uri)) {
			v.report(Note, "unchecked", at, "the %s is not checked, since its path is not known yet", kind)
		}
		return
	}
	v.checkout.MountApplication(uri, local)
	app := checkout.Application{Kind: kind, Path: local}
	app.Point(g.conf, uri)
	g.unlikely = v.unlikely
	v.part.calls = with(v.part.calls, v.enter(v, app, g))
}

func holds(kind job.Kind) func(string) bool {
	return func(local string) bool {
		return checkout.IsFile(checkout.Application{Kind: kind, Path: local}.File())
	}
}

// locate returns the local path for a URI, or else "". What should be part of the
// application is then missing; anything else is needed on the cluster.
func (v *visit) locate(at diag.Position, what, uri string, acceptable func(string) bool) string {
	local := v.checkout.Find(uri, acceptable)
	mounted := v.checkout.Mounted(uri)
	switch {
	case local != "" || isUnknown(path.Base(uri)):
	case uri == "":
		v.report(Error, "missing-file", at, "the path of %s is empty", what)
	case v.own[uri] && mounted != "" && !isUnknown(mounted):
		v.report(Error, "missing-file", at, "%s is not at %s", what, v.shown(mounted))
	default:
		v.part.Needed.Paths = with(v.part.Needed.Paths, v.masker.Text(uri))
	}
	return local
}

// appFile is locate for a file whose path may be relative to the application.
func (v *visit) appFile(at diag.Position, what, name string) string {
	if u := paths.Parse(name); u.Scheme != "" || path.IsAbs(u.Path) || isUnknown(name) {
		return v.locate(at, what, name, checkout.Exists)
	}
	if local := filepath.Join(v.dir, name); checkout.Exists(local) {
		return local
	}
	v.report(Error, "missing-file", at, "%s %s is not in the application's folder", what, diag.Quote(name))
	return ""
}

// defaults reads a file of default properties, if it is there.
func (v *visit) defaults(local string) props.Map {
	if !checkout.IsFile(local) {
		return nil
	}
	data, err := checkout.Read(local)
	var conf props.Map
	if err == nil {
		conf, err = props.ParseXML(v.shown(local), data)
	}
	v.refusal(diag.Position{File: v.shown(local)}, err, nil)
	return conf
}

// configure settles the properties as a submission does, and reports whether it could.
func (v *visit) configure(defaults props.Map) bool {
	submitted, err := v.conf.Expand()
	conf := props.Merge(defaults.Defined(), submitted)
	for parameter := range v.doc.Root.SelectElement("parameters").NotNil().SelectElementsSeq("property") {
		if name := xmldoc.Text(parameter, "name"); name != "" && conf[name] == "" && parameter.SelectElement("value") == nil {
			v.undefined(v.doc.Position(parameter), "the parameter", name)
			conf[name] = unknown
		}
	}
	err = cmp.Or(err, conf.ApplyParameters(v.doc.Root.SelectElement("parameters")))
	if err == nil {
		conf, err = conf.Resolve()
	}
	v.refusal(v.whole(), err, nil)
	if err != nil {
		return false
	}
	v.masker.Props(conf)
	for name, value := range v.conf {
		if _, set := conf[name]; !set && value == "" {
			conf[name] = "" // for the hint
		}
	}
	v.conf = conf
	return true
}

func (v *visit) whole() diag.Position { return diag.Position{File: v.part.File} }

func (v *visit) at(element *etree.Element) diag.Position { return v.doc.Position(element) }

// report adds a finding, unless the file has one that says the same.
func (v *visit) report(severity Severity, rule string, at diag.Position, format string, args ...any) {
	message := strings.Join(strings.FieldsFunc(v.masker.Text(fmt.Sprintf(format, args...)), unicode.IsControl), " ")
	same := func(f Finding) bool { return f.Message == message }
	if slices.ContainsFunc(v.part.Findings, same) || len(v.part.Findings) >= 10*diag.MaxProblems && severity != Error {
		return
	}
	if severity == Error && v.unlikely != "" {
		severity, message = Warning, message+" ("+v.unlikely+")"
	}
	if !slices.ContainsFunc(v.part.Findings, same) && len(v.part.Findings) < 11*diag.MaxProblems {
		v.part.Findings = append(v.part.Findings, Finding{at.File, at.Line, at.Column, severity, rule, message})
	}
}

// problems reports a parser's problems, and returns whether all are warnings.
func (v *visit) problems(problems diag.Problems) bool {
	for _, p := range problems {
		at, severity := p.Position, Error
		if p.Warning {
			severity = Warning
		}
		p.Position, p.Warning = diag.Position{}, false
		v.report(severity, "definition", at, "%s", p)
	}
	return problems.Err() == nil
}

var placed = regexp.MustCompile(`^(E\d+: )?([^` + "`" + `]+?):(\d+)(?::(\d+))?: (E\d+: )?(.*)`)

// refusal reports each line of an error, which may be nil, at the place that the line names.
func (v *visit) refusal(at diag.Position, err error, doubtful func(diag.Position, string) bool) {
	if err == nil {
		return
	}
	for line := range strings.Lines(err.Error()) {
		code, message := "", strings.TrimSpace(line)
		if part := placed.FindStringSubmatch(message); part != nil {
			at = diag.Position{File: part[2]}
			at.Line, _ = strconv.Atoi(part[3])
			at.Column, _ = strconv.Atoi(part[4])
			code, message = part[1]+part[5], part[6]
		}
		if doubtful == nil || !doubtful(at, message) {
			v.report(Error, "definition", at, "%s%s", code, message)
		}
	}
}
