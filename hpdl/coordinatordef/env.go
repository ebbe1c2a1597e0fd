package coordinatordef

import (
	"maps"
	"slices"

	"github.com/howdah/howdah/hpdl/calendar"
	"github.com/howdah/howdah/hpdl/el"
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
