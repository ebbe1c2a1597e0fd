package coordinatordef

import (
	"maps"
	"slices"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/calendar"
	"github.com/howdah/howdah/hpdl/el"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// phase is a set of places in a coordinator. Each place has its own functions.
type phase int

const (
	constantPhase phase = 1 << iota
	frequencyPhase
	initialPhase
	instancePhase
	// rangePhase is <start-instance> and <end-instance>.
	rangePhase
	propertyPhase
	slaPhase

	everywhere = slaPhase<<1 - 1
)

var constants = map[phase]map[string]any{
	// A URI template's fields stay as they are until there is an instance.
	constantPhase: {"YEAR": "${YEAR}", "MONTH": "${MONTH}", "DAY": "${DAY}", "HOUR": "${HOUR}", "MINUTE": "${MINUTE}"},
	slaPhase:      el.Minutes,
}

// function is one of the coordinator language's functions.
type function struct {
	in     phase
	params []el.Type
	call   func(e *env, args el.Args) (any, error)
	// try, if set, stands in for call at submission, when there is no action yet.
	try func(e *env, args el.Args) error
}

// env is the coordinator language in one place.
type env struct {
	app   *App
	phase phase
	// trial only looks for mistakes: what depends on an action is deferred.
	trial bool

	// period takes its unit from the last frequency function that was called.
	period   calendar.Period
	action   *Action
	dataset  *Dataset
	progress *Progress
}

func (a *App) env(p phase) *env {
	return &env{app: a, phase: p, period: calendar.Period{Unit: calendar.Minute}}
}

func (a *App) trialEnv(p phase) *env { return &env{app: a, phase: p, trial: true} }

// Variable implements el.Env.
func (e *env) Variable(name string) (any, bool) {
	if value := e.conf(name); value != nil {
		return value, true
	}
	value, ok := constants[e.phase][name]
	return value, ok
}

// Function implements el.Env.
func (e *env) Function(name string) (el.Function, bool) {
	f, ok := functions[name]
	if !ok || f.in&e.phase == 0 {
		return el.Function{}, false
	}
	return el.Function{Params: f.params, Call: func(_ el.Env, args el.Args) (any, error) {
		switch {
		case !e.trial || f.in == everywhere:
			return f.call(e, args)
		case f.try != nil:
			return el.DeferCall(name, args...), f.try(e, args)
		}
		return el.DeferCall(name, args...), nil
	}}, true
}

// Names implements el.Env.
func (e *env) Names() (variables, names []string) {
	for name, f := range functions {
		if f.in&e.phase != 0 {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.AppendSeq(e.app.Conf.Names(), maps.Keys(constants[e.phase])), names
}

// places maps an element, or an attribute after an @, to its phase if that is not constantPhase.
var places = map[string]phase{
	"@frequency": frequencyPhase, "timeout": frequencyPhase, "@initial-instance": initialPhase,
	"instance": instancePhase, "start-instance": instancePhase, "end-instance": instancePhase,
	"name": propertyPhase, "value": propertyPhase,
}

// Texts visits each text that Load evaluates in a coordinator or a file of datasets.
// place is the element's tag, or @ and an attribute's name. language has the place's
// constants and functions; those may be looked up, and not called.
func Texts(root *etree.Element, visit func(at *etree.Element, place, text string, language el.Env)) {
	app := &App{}
	for section := range root.ChildElementsSeq() {
		if section.Tag != "parameters" {
			xmldoc.Walk(section, func(at *etree.Element) { app.texts(at, visit) })
		}
	}
	app.texts(root, visit)
}

func (a *App) texts(at *etree.Element, visit func(*etree.Element, string, string, el.Env)) {
	each := func(place, text string) {
		p, special := places[place]
		if at.Parent() != nil && at.Parent().Tag == "info" {
			p = slaPhase
		} else if !special {
			p = constantPhase
		}
		text = xmldoc.Trim(text)
		if text != "" && place != "description" {
			visit(at, place, text, a.trialEnv(p))
		}
	}
	for _, attr := range at.Attr {
		if attr.Space == "" && attr.Key != "xmlns" {
			each("@"+attr.Key, attr.Value)
		}
	}
	each(at.Tag, at.Text())
}
