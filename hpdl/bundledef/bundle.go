// Package bundledef reads bundle definitions.
package bundledef

import (
	"slices"
	"strings"
	"time"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/calendar"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/el"
	"github.com/howdah/howdah/hpdl/grammar"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// Root is the name of a definition's root element.
const Root = "bundle-app"

// refused is the code under which Oozie refuses a bundle that passes its schema.
const refused = "E1310"

// App is a bundle with its expressions evaluated.
type App struct {
	Name string
	// Text is the definition in UTF-8.
	Text string
	// Conf is the job's final properties.
	Conf props.Traced
	// KickOff is zero if the bundle starts at once.
	KickOff time.Time
	// Coordinators are those that are enabled.
	Coordinators []Coordinator
}

// Coordinator is one member of a bundle.
type Coordinator struct {
	Name string `json:"name"`
	Path string `json:"path"`
	// Conf is the member's own properties, which override the bundle's.
	Conf   props.Map    `json:"conf,omitempty"`
	Traces props.Traces `json:"traces,omitempty"`
}

var functions = el.Basic(map[string]el.Function{
	"bundle:conf": {Params: []el.Type{el.String}, Call: func(env el.Env, args el.Args) (any, error) {
		value, _ := env.Variable(args.String(0))
		return value, nil
	}},
})

// env is the bundle language over a job's properties.
type env struct {
	el.Scope
	conf props.Traced
}

// Variable implements el.Env.
func (e env) Variable(name string) (any, bool) {
	if _, ok := e.conf.Values[name]; !ok {
		return nil, false
	}
	return e.conf.Part(name), true
}

// Load checks a definition and evaluates it, with the properties that Layer gives.
func Load(file string, data []byte, received props.Traced, defaults props.Map) (*App, error) {
	doc, problems := xmldoc.Parse(file, data)
	if problems.Err() == nil {
		problems = grammar.Core.CheckAs(doc, Root)
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	conf, err := Layer(doc.Root, received, defaults)
	if err != nil {
		return nil, err
	}
	r := reader{doc: doc, env: env{el.Scope{Properties: conf.Values, Functions: functions}, conf}}
	app := &App{Name: r.text(doc.Root, doc.Root.SelectAttrValue("name", "")), Text: doc.Text, Conf: conf}
	if at := doc.Root.FindElement("controls/kick-off-time"); at != nil {
		app.KickOff = r.time(at)
	}
	var names []string
	for _, element := range doc.Root.SelectElements("coordinator") {
		member, enabled := r.coordinator(element)
		if slices.Contains(names, member.Name) {
			r.problems.Add(doc.Position(element), refused, "E1304: two coordinators are named "+diag.Quote(member.Name), "")
		}
		names = append(names, member.Name)
		if enabled {
			app.Coordinators = append(app.Coordinators, member)
		}
	}
	return app, r.problems.Err()
}

// CheckStart refuses a bundle that has nothing to start.
func (a *App) CheckStart() error {
	if len(a.Coordinators) == 0 {
		return diag.Errorf("E1318", "No coordinator of the bundle is enabled")
	}
	return nil
}

// reader evaluates parts of a definition, and collects the problems.
type reader struct {
	doc      *xmldoc.Document
	env      env
	problems diag.Problems
}

func (r *reader) coordinator(source *etree.Element) (member Coordinator, enabled bool) {
	element, err := el.EvaluateElement(source, r.env)
	if r.failed(source, err) {
		return Coordinator{Name: source.SelectAttrValue("name", "")}, false
	}
	return ReadCoordinator(element)
}

// ReadCoordinator reads an evaluated <coordinator>.
func ReadCoordinator(element el.Evaluated) (member Coordinator, enabled bool) {
	conf := element.Configuration()
	return Coordinator{
		Name:   element.SelectAttrValue("name", ""),
		Path:   xmldoc.Text(element.Element, "app-path"),
		Conf:   conf.Values,
		Traces: conf.Traces,
	}, strings.EqualFold(element.SelectAttrValue("enabled", "true"), "true")
}

func (r *reader) text(at *etree.Element, text string) string {
	value, err := el.EvaluateXML(text, r.env)
	r.failed(at, err)
	return xmldoc.Trim(value)
}

func (r *reader) time(at *etree.Element) time.Time {
	text := r.text(at, at.Text())
	if text == "" {
		return time.Time{}
	}
	t, err := calendar.Parse(text)
	r.failed(at, err)
	return t
}

func (r *reader) failed(at *etree.Element, err error) bool {
	if err != nil {
		r.problems.Add(r.doc.Position(at), refused, diag.Message(err), "")
	}
	return err != nil
}
