package check

import (
	"regexp"
	"slices"
	"strings"

	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/el"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// unknown stands, in a value, for a part that only a run or a missing property would give.
const unknown = "…"

func isUnknown(value string) bool { return strings.Contains(value, unknown) }

var (
	leftOver = regexp.MustCompile(`(?s)\$\{.*?\}`)
	// reference is how one property names another.
	reference  = regexp.MustCompile(`\$\{([A-Za-z_][\w.-]*)\}`)
	hyphenated = regexp.MustCompile(`\$\{\s*([A-Za-z_][\w.]*(?:-[A-Za-z_][\w.]*)+)\s*\}`)
	dateFields = []string{"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "MINUTES", "HOURS", "DAYS"}
)

// guess is an el.Env that computes what the properties decide, and defers the rest.
type guess struct {
	v *visit
	// language has the constants and the functions. Only those without a prefix are called.
	language el.Env

	used, missing []string
	// tested are the properties that were read with a function, which tolerates their absence.
	tested []string
	// nodes has the function and the node of each question about a node.
	nodes [][2]string
	// vague says that the value depends on a property that is not known.
	vague, fromAppPath bool
}

func (g *guess) Variable(name string) (any, bool) {
	value := xmldoc.Trim(g.v.conf[name])
	if value == "" {
		if constant, ok := g.language.Variable(name); ok {
			return constant, true
		}
		g.missing, g.vague = with(g.missing, name), true
		return el.Deferred(name), true
	}
	g.used = with(g.used, name)
	return g.property(name, value), true
}

// property gives a value that is partly unknown as a variable, which evaluate fills in.
func (g *guess) property(name, value string) any {
	g.fromAppPath = g.fromAppPath || strings.HasSuffix(name, ".application.path")
	if isUnknown(value) || reference.MatchString(value) {
		g.vague = true
		return el.Deferred(name)
	}
	return value
}

func (g *guess) Function(name string) (el.Function, bool) {
	f, ok := g.language.Function(name)
	if ok && (strings.Contains(name, ":") || name == "timestamp") {
		f.Call = func(_ el.Env, args el.Args) (any, error) { return g.call(name, args), nil }
	}
	return f, ok
}

func (g *guess) call(function string, args el.Args) any {
	switch function {
	case "wf:user", "coord:user":
		return g.v.conf["user.name"]
	case "wf:appPath":
		g.fromAppPath = true
		return g.v.uri
	case "wf:conf", "coord:conf", "bundle:conf":
		name := args.String(0)
		g.tested = with(g.tested, name)
		if g.v.conf[name] != "" {
			return g.property(name, g.v.conf[name])
		} else if !g.v.mayBeGiven(name) {
			return nil
		}
		g.vague = true
	case "hadoop:conf":
		g.vague = true
	case "wf:transition", "wf:errorCode", "wf:errorMessage", "wf:actionData", "hadoop:counters",
		"wf:actionExternalId", "wf:actionExternalStatus", "wf:actionTrackerUri":
		g.nodes = append(g.nodes, [2]string{function, args.String(0)})
	}
	return el.DeferCall(function, args...)
}

// Names implements el.Lister.
func (g *guess) Names() (variables, functions []string) {
	if lister, ok := g.language.(el.Lister); ok {
		return lister.Names()
	}
	return nil, nil
}

// evaluate reports a text's mistakes, and returns as much of its value as is known.
// The guess is vague if the text is wrong, too.
func (v *visit) evaluate(at func() diag.Position, text string, language el.Env) (string, *guess) {
	g := &guess{v: v, language: language}
	if strings.Contains(strings.ReplaceAll(text, `\#{`, ""), "#{") {
		v.report(Note, "difference", at(), "`#{…}` is plain text in Howdah; Oozie 5.2.1 would read it as an expression")
	}
	if !strings.Contains(text, "${") {
		return xmldoc.Trim(text), g
	}
	value, err := el.Evaluate(text, g)
	if err != nil {
		v.mistake(at(), err)
		g.vague = true
		return unknown, g
	}
	v.variables(at, text, g)
	v.expressionTraps(at, text, g)
	value = xmldoc.Trim(leftOver.ReplaceAllStringFunc(value, func(left string) string {
		if known := v.conf[left[2:len(left)-1]]; known != "" {
			return leftOver.ReplaceAllString(known, unknown)
		}
		return unknown
	}))
	if g.fromAppPath {
		v.own[value] = true
	}
	return value, g
}

func (v *visit) mistake(at diag.Position, err error) {
	v.report(Error, "expression", at, "%s", diag.Message(err))
}

func (v *visit) variables(at func() diag.Position, text string, g *guess) {
	missing := slices.DeleteFunc(g.missing, func(name string) bool { return slices.Contains(g.tested, name) && v.mayBeGiven(name) })
	for _, match := range hyphenated.FindAllStringSubmatch(text, -1) {
		operands, before := strings.Split(match[1], "-"), len(missing)
		missing = slices.DeleteFunc(missing, func(name string) bool { return slices.Contains(operands, name) })
		if len(missing) < before {
			severity := Error
			if v.from == "" && v.conf[match[1]] == "" {
				severity = Warning
			}
			v.report(severity, "expression", at(), "%s is a subtraction; a property of that name is read with `wf:conf` or `coord:conf`", diag.Quote(match[0]))
		}
	}
	for _, name := range missing {
		v.undefined(at(), "the variable", name)
	}
	for _, name := range g.used {
		match := reference.FindStringSubmatch(v.conf[name])
		switch {
		case match == nil || slices.Contains(dateFields, match[1]):
		case v.mayBeGiven(match[1]):
			v.part.Needed.Properties = with(v.part.Needed.Properties, match[1])
		default:
			v.report(Warning, "undefined", at(), "the value of %s keeps the text %s, since that property is not defined", diag.Quote(name), diag.Quote(match[0]))
		}
	}
}

// mayBeGiven reports whether a file of properties that is not here could define a
// name. Those that begin with oozie. reach every sub-workflow.
func (v *visit) mayBeGiven(name string) bool {
	return v.from == "" || strings.HasPrefix(name, "oozie.") && v.parent != nil && v.parent.mayBeGiven(name)
}

func (v *visit) undefined(at diag.Position, what, name string) {
	if v.mayBeGiven(name) {
		v.part.Needed.Properties = with(v.part.Needed.Properties, name)
		return
	}
	why := v.from
	if _, empty := v.conf[name]; empty {
		why = "its value is empty, which counts as undefined"
	} else if hint := diag.Hint(name, v.conf.Names()); hint != "" {
		why += "; " + hint
	}
	v.report(Error, "undefined", at, "%s %s is not defined: %s", what, diag.Quote(name), why)
}
