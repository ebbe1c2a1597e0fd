package props

import (
	"fmt"
	"slices"
	"strings"

	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// CheckRemovable refuses a path that is to be deleted, moved or dropped, if one of its
// expressions has made it name more than its author can have meant. The error names the expression.
func (t Trace) CheckRemovable() error {
	path := newPath(t.String())
	return path.check(t, 0, nil)
}

// mayMislead reports whether some path could be refused for holding a value.
func mayMislead(value string) bool {
	segments := strings.Split(strings.Trim(xmldoc.Trim(value), "/"), "/")
	return segments[0] == "" || isDots(segments[0]) || isDots(segments[len(segments)-1])
}

func isDots(segment string) bool { return segment == "." || segment == ".." }

// path is a text that is read as segments.
type path struct {
	text       string
	separators string
}

func newPath(text string) path {
	// To a metastore, a partition's empty value matches every value.
	if strings.HasPrefix(strings.ToLower(xmldoc.Trim(text)), "hcat:") {
		return path{text, "/;="}
	}
	return path{text, "/"}
}

// check looks at the parts of a trace that begins at a place in the path, the innermost first.
// within lists the properties that the trace is a part of.
func (p path) check(trace Trace, start int, within []string) error {
	for _, part := range trace {
		end := start + len(part.String())
		inner := within
		if part.Property != "" {
			inner = append(slices.Clip(within), part.Property)
		}
		if err := p.check(part.Parts, start, inner); err != nil {
			return err
		}
		if part.Property != "" || part.Expression != "" {
			if harm := p.harm(start, end); harm != "" {
				return fmt.Errorf("%s %s in %s", describe(part, within), harm, diag.Quote(p.text))
			}
		}
		start = end
	}
	return nil
}

// harm says what is wrong with the value between two places, if anything is.
func (p path) harm(start, end int) string {
	value := p.text[start:end]
	if xmldoc.Trim(value) == "" {
		segment := p.segment(start)
		inBraces := strings.Count(p.text[:start], "{") > strings.Count(p.text[:start], "}")
		switch {
		case segment == "":
			return "is empty, which leaves a segment empty"
		case inBraces || strings.ContainsAny(segment, "*?[{"):
			return "is empty, and stands beside a wildcard"
		}
	}

	// Dots in the middle of a value are its author's own, and so are those that more of the path follows.
	first := p.segment(start + len(value) - len(strings.TrimLeft(value, "/")))
	last := p.segment(start + len(strings.TrimRight(value, "/")))
	onlyDots := strings.Trim(xmldoc.Trim(value), "./") == ""
	endsPath := strings.Trim(xmldoc.Trim(p.text[end:]), "/*") == ""
	switch {
	case strings.Trim(value, "/") == "" && value != "":
		return "" // The segments around a slash are not its doing.
	case first == ".." || first == "." && onlyDots:
		return "makes a segment " + diag.Quote(first)
	case isDots(last) && endsPath:
		return "makes a segment " + diag.Quote(last)
	}
	return ""
}

// segment returns the segment that holds a place, without blanks around it.
func (p path) segment(at int) string {
	start := strings.LastIndexAny(p.text[:at], p.separators) + 1
	length := strings.IndexAny(p.text[start:], p.separators)
	if length < 0 {
		return xmldoc.Trim(p.text[start:])
	}
	return xmldoc.Trim(p.text[start : start+length])
}

func describe(part Part, within []string) string {
	source := part.Expression
	if source == "" {
		source = part.Property
	}
	description := diag.Quote("${" + source + "}")
	if len(within) > 0 {
		description += ", of which the property " + diag.Quote(within[len(within)-1]) + " was made,"
	}
	return description
}
