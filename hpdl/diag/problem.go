package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Position is a place in a file. Lines and columns count from 1, and columns
// count characters. Zero means that the part is not known.
type Position struct {
	File         string
	Line, Column int
}

func (p Position) String() string {
	text := p.File
	if p.Line > 0 {
		text += fmt.Sprintf(":%d", p.Line)
		if p.Column > 0 {
			text += fmt.Sprintf(":%d", p.Column)
		}
	}
	return strings.TrimPrefix(text, ":")
}

// Problem is one mistake in a file.
type Problem struct {
	Position
	// Attribute names the attribute of the element at Position whose value is wrong, if one is.
	Attribute string
	// Warning marks a mistake for which Oozie would not refuse the file.
	Warning bool
	Code    string
	Message string
	// Hint is the likely fix, if there is one.
	Hint string
}

func (p Problem) String() string {
	var parts []string
	if place := p.Position.String(); place != "" {
		parts = append(parts, place)
	}
	if p.Warning {
		parts = append(parts, "warning")
	}
	if p.Code != "" {
		parts = append(parts, p.Code)
	}
	return WithHint(strings.Join(append(parts, p.Message), ": "), p.Hint)
}

// MaxProblems is the number of problems after which a check stops looking.
const MaxProblems = 100

// Problems lists mistakes in the order in which Oozie would meet them.
type Problems []Problem

// Add appends an error, unless the list is full.
func (ps *Problems) Add(at Position, code, message, hint string) {
	if !ps.Full() {
		*ps = append(*ps, Problem{Position: at, Code: code, Message: message, Hint: hint})
	}
}

// Warn is Add for a mistake for which Oozie would not refuse the file.
func (ps *Problems) Warn(at Position, code, message, hint string) {
	if !ps.Full() {
		*ps = append(*ps, Problem{Position: at, Warning: true, Code: code, Message: message, Hint: hint})
	}
}

// Full reports whether the list has reached MaxProblems.
func (ps Problems) Full() bool { return len(ps) >= MaxProblems }

// Sorted returns a copy in the order of the file.
func (ps Problems) Sorted() Problems {
	return slices.SortedStableFunc(slices.Values(ps), func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
}

// String lists the problems, one a line, in the order of the file.
func (ps Problems) String() string {
	lines := make([]string, len(ps))
	for i, p := range ps.Sorted() {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// Err returns nil if there are only warnings. Otherwise the error lists all
// the other problems, and wraps an Error with the first one's code, which is
// the code that Oozie gives.
func (ps Problems) Err() error {
	errs := slices.DeleteFunc(slices.Clone(ps), func(p Problem) bool { return p.Warning })
	if len(errs) == 0 {
		return nil
	}
	return listError{&Error{Code: errs[0].Code, Message: errs.String(), Problems: errs.Sorted()}}
}

// listError prints without a leading code, since each line has its own.
type listError struct{ coded *Error }

func (e listError) Error() string { return e.coded.Message }
func (e listError) Unwrap() error { return e.coded }
