package check

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/howdah/howdah/hpdl/diag"
)

// report adds a finding, unless the file has one that says the same.
func (v *validator) report(severity Severity, rule string, at diag.Position, format string, args ...any) {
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
func (v *validator) problems(problems diag.Problems) bool {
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

// refusal reports the problems of an error, which may be nil. One that knows no place is put at the given one.
func (v *validator) refusal(at diag.Position, err error) {
	v.problems(diag.ProblemsOf(err, at))
}

// mistake reports an error in an expression.
func (v *validator) mistake(at diag.Position, err error) {
	v.report(Error, "expression", at, "%s", diag.Message(err))
}
