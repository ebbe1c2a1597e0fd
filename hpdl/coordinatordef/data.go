package coordinatordef

import (
	"slices"
	"strings"

	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/el"
	"github.com/howdah/howdah/hpdl/props"
)

func eventNames(events []Event) []string {
	names := make([]string, len(events))
	for i, event := range events {
		names[i] = event.Name
	}
	return names
}

func known(name, tag string, names []string) error {
	if slices.Contains(names, name) {
		return nil
	}
	message := "no `<" + tag + ">` is named " + diag.Quote(name)
	return el.Errorf("%s", diag.WithHint(message, diag.Hint(name, names)))
}

func knownInput(e *env, a el.Args) error {
	if e.app.Logic.named(a.String(0)) != nil {
		return nil
	}
	return known(a.String(0), "data-in", eventNames(e.app.Inputs))
}

func knownOutput(e *env, a el.Args) error {
	return known(a.String(0), "data-out", eventNames(e.app.Outputs))
}

// knownEvent is as lax as Oozie is with the partition functions.
func knownEvent(e *env, a el.Args) error {
	if knownOutput(e, a) == nil {
		return nil
	}
	return knownInput(e, a)
}

// inputURIs reports false if a name's instances are not known: not yet, or not
// ever because input-logic did without them.
func (e *env) inputURIs(name string) ([]string, bool) {
	if input := find(e.action.Inputs, name); input != nil {
		searched, done := e.progress.Searched[name]
		return append(slices.Clone(searched), input.URIs...), done || len(input.Searches) == 0
	}
	if condition := e.app.Logic.named(name); condition != nil {
		return e.action.satisfying(condition, e.progress)
	}
	return nil, true
}

func (e *env) outputURIs(name string) []string {
	if output := find(e.action.Outputs, name); output != nil {
		return output.URIs
	}
	return nil
}

func dataIn(e *env, a el.Args) (any, error) {
	uris, ok := e.inputURIs(a.String(0))
	if !ok {
		return el.DeferCall("coord:dataIn", a...), nil
	}
	return traced(find(e.action.Inputs, a.String(0)), uris), nil
}

func dataOut(e *env, a el.Args) (any, error) {
	return traced(find(e.action.Outputs, a.String(0)), e.outputURIs(a.String(0))), nil
}

// traced lists instances. A single one may be deleted by the workflow, which must then
// learn how the expressions in the dataset's template came out. data may be nil.
func traced(data *Data, uris []string) any {
	if data != nil && len(data.traces) == 1 && len(uris) == 1 {
		return props.Part{Parts: data.traces[0]}
	}
	return strings.Join(uris, ",")
}
