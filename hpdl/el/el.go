// Package el evaluates Oozie's expression language: texts such as
// "${base}/${wf:id()}", with the coercions of Tomcat's EL 3.0.
//
// A value is nil, a bool, an int64, a float64, a string, a []any, a
// map[string]any or a Deferred.
package el

import (
	"strings"
	"time"

	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
)

// Code is the code of every error that is the author's mistake. An error
// without it comes from a function's surroundings, and may pass.
const Code = "EL_ERROR"

// The limits on expressions.
const (
	MaxDepth  = 100
	MaxTokens = 10_000
	// MaxResult bounds an evaluated text, or all of an evaluated element's.
	MaxResult = 16 << 20

	// These two bound the work for one text or element: the bytes of all the
	// values on the way, and the time in functions that only compute.
	maxHandled = 8 * MaxResult
	maxBusy    = 10 * time.Second
)

// Errorf makes the error for a mistake of the author's.
func Errorf(format string, args ...any) error { return diag.Errorf(Code, format, args...) }

func errTooLong() error { return Errorf("the result is longer than %d MB", MaxResult>>20) }

// Evaluate replaces each ${…} in text by its value. A Deferred value is written
// as a new ${…}. An error from a Function is wrapped, and keeps its own code.
func Evaluate(text string, env Env) (string, error) {
	if isPlain(text) {
		return text, nil
	}
	trace, err := Trace(text, env)
	return trace.String(), err
}

// Trace is Evaluate, but records which expression made each part of the result.
func Trace(text string, env Env) (props.Trace, error) {
	e := evaluator{env: env}
	return e.text(text, false)
}

// EvaluateXML is Evaluate for a text that Oozie evaluates within an XML document, which it then
// parses. A property or a job's value that is well-formed XML text is thus decoded once.
func EvaluateXML(text string, env Env) (string, error) {
	trace, err := TraceXML(text, env)
	return trace.String(), err
}

// TraceXML is to EvaluateXML what Trace is to Evaluate.
func TraceXML(text string, env Env) (props.Trace, error) {
	e := evaluator{env: env, inXML: true}
	return e.text(text, false)
}

// escapedHash is how Oozie's users write #{, which Tomcat would evaluate.
const escapedHash = `\#{`

func isPlain(text string) bool {
	return !strings.Contains(text, "${") && !strings.Contains(text, escapedHash)
}

func (e *evaluator) text(text string, inMarkup bool) (props.Trace, error) {
	if isPlain(text) {
		return props.Trace{{Text: text}}, nil
	}
	var trace props.Trace
	size := 0
	for part, err := range parts(text, inMarkup) {
		if err != nil {
			return nil, err
		}
		if part.literal != "" {
			trace = append(trace, props.Part{Text: strings.ReplaceAll(part.literal, escapedHash, "#{")})
			size += len(part.literal)
		}
		if part.root != nil {
			value, err := e.expression(part)
			if err != nil {
				return nil, part.locate(err)
			}
			trace = append(trace, value)
			size += len(value.String())
		}
		if size > MaxResult {
			return nil, errTooLong()
		}
	}
	return trace, nil
}

// Check returns the first mistake in text that needs no value to be seen: bad
// syntax, an unknown function or a wrong number of arguments. It calls nothing.
func Check(text string, env Env) error { return check(text, env, false) }

func check(text string, env Env, inMarkup bool) error {
	for part, err := range parts(text, inMarkup) {
		if err != nil {
			return err
		}
		for _, call := range part.calls {
			if _, err := resolve(call, env); err != nil {
				return part.locate(err)
			}
		}
	}
	return nil
}
