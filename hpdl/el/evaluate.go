package el

import (
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
)

// evaluator evaluates the expressions of one text or element.
type evaluator struct {
	env Env
	// inXML has the values that come from outside decoded; see EvaluateXML.
	inXML bool
	// source is the expression at hand, and uses the properties that it has read.
	source string
	uses   []string

	handled int
	busy    time.Duration
}

func (e *evaluator) expression(p *part) (props.Part, error) {
	// Tomcat refuses a bad call with a prefix even where it would not be made.
	for _, call := range p.calls {
		if _, known := e.env.Function(call.name); known || strings.Contains(call.name, ":") {
			if _, err := resolve(call, e.env); err != nil {
				return props.Part{}, err
			}
		}
	}
	e.source, e.uses = p.source, nil
	value, err := e.value(p.root)
	return e.wholePart(p.root, value), err
}

// value computes a node, within the limits on work. A string may come as a props.Part.
func (e *evaluator) value(n *node) (any, error) {
	result, err := e.compute(n)
	if text, ok := plain(result).(string); ok {
		e.handled += len(text)
	} else if isDeferred(result) || n.op == opList || n.op == opMap {
		e.handled += len(Format(result))
	}
	switch {
	case err != nil:
		return nil, err
	case e.handled > maxHandled:
		return nil, Errorf("the expressions handle more than %d MB of text", maxHandled>>20)
	case e.busy > maxBusy:
		return nil, Errorf("the regular expressions take longer than %v in all", maxBusy)
	}
	return result, nil
}

func (e *evaluator) compute(n *node) (any, error) {
	switch n.op {
	case opConstant:
		return n.value, nil
	case opVariable:
		return e.variable(n.name)
	}
	traced := make([]any, len(n.operands))
	values := make([]any, len(n.operands))
	for i, operand := range n.operands {
		value, err := e.value(operand)
		if err != nil {
			return nil, err
		}
		traced[i], values[i] = value, plain(value)
		if i == 0 {
			if result, done, err := e.shortCircuit(n, values[0]); done || err != nil {
				return result, err
			}
		}
	}
	result, err := e.apply(n, values)
	return withTrace(n, traced, result), err
}

// apply calls a node's function or operator.
func (e *evaluator) apply(n *node, values []any) (any, error) {
	switch {
	case n.op == opCall:
		return e.call(n, values)
	case slices.ContainsFunc(values, isDeferred):
		return postpone(n, values), nil
	case n.op == opIndex && n.operands[0].op == opCall:
		// The entries of wf:actionData come from outside one by one, so that toJsonStr sees them as they are.
		entry, err := operate(n.op, values)
		return e.received(entry), err
	}
	return operate(n.op, values)
}

// shortCircuit evaluates the operators that may not need their other operands.
func (e *evaluator) shortCircuit(n *node, first any) (result any, done bool, err error) {
	if n.op != "?" && n.op != "&&" && n.op != "||" {
		return nil, n.op == opIndex && first == nil, nil
	}
	if isDeferred(first) {
		result, err = e.postponeBranches(n, first)
		return result, true, err
	}
	truth, err := toBool(first)
	switch {
	case err != nil || n.op != "?":
		return truth, truth == (n.op == "||"), err
	case truth:
		result, err = e.value(n.operands[1])
	default:
		result, err = e.value(n.operands[2])
	}
	return result, true, err
}

func (e *evaluator) variable(name string) (any, error) {
	if value, ok := e.env.Variable(name); ok {
		return e.received(value), nil
	}
	variables, _ := e.env.Names()
	hint := diag.Hint(name, variables)
	for _, other := range variables {
		if strings.Contains(other, "-") && strings.Contains(other, name) && strings.Contains(e.source, other) {
			hint = "`-` subtracts, so read " + diag.Quote(other) + " with `wf:conf` or `coord:conf`"
		}
	}
	// Oozie's own words, which people search for.
	return nil, mistake("variable ["+name+"] cannot be resolved", hint)
}

func resolve(call *node, env Env) (Function, error) {
	function, ok := env.Function(call.name)
	if !ok {
		_, functions := env.Names()
		return function, mistake("no function named "+diag.Quote(call.name)+" can be used here", diag.Hint(call.name, functions))
	}
	if len(call.operands) != len(function.Params) {
		return function, Errorf("%s takes %d argument(s), not %d", diag.Quote(call.name), len(function.Params), len(call.operands))
	}
	return function, nil
}

func (e *evaluator) call(n *node, args []any) (any, error) {
	function, err := resolve(n, e.env)
	if err != nil {
		return nil, err
	}
	for i, param := range function.Params {
		if !isDeferred(args[i]) {
			args[i], err = coerce(args[i], param)
			if err != nil {
				return nil, err
			}
		}
	}
	if slices.ContainsFunc(args, isDeferred) {
		return DeferCall(n.name, args...), nil
	}
	start := time.Now()
	result, err := function.Call(e.env, args)
	if strings.Contains(n.name, ":") {
		return e.received(result), err
	}
	e.busy += time.Since(start) // Only these compute; the others may wait for a filesystem.
	return normal(result), err
}

func normal(value any) any {
	if n, ok := value.(int); ok {
		return int64(n)
	}
	return value
}
