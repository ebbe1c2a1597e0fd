package props

import (
	"slices"
	"strings"

	"github.com/howdah/howdah/hpdl/xmldoc"
)

// Trace is a text in parts, each of which remembers where it came from. That
// lets a path be refused for an expression that came out empty, even several jobs
// later, and lets a rerun derive a property again. Traces are stored, and never changed in place.
type Trace []Part

// Part is a stretch of a text. One with neither Property nor Expression was written out.
type Part struct {
	// Text is the part's text, unless Parts holds that.
	Text  string `json:"text,omitempty"`
	Parts Trace  `json:"parts,omitempty"`
	// Property names the property whose value the part is.
	Property string `json:"property,omitempty"`
	// Expression is the source of what computed the part, and Uses the properties that it read.
	Expression string   `json:"expression,omitempty"`
	Uses       []string `json:"uses,omitempty"`
}

// Traces holds the traces of some properties. A trace counts only while it spells its
// property's value, so whoever overrides a property need not remove its trace.
type Traces map[string]Trace

// Traced is properties with the traces of those that were derived from others.
type Traced struct {
	Values Map
	Traces Traces
}

// MergeTraced returns new properties in which each layer overrides those before it.
func MergeTraced(layers ...Traced) Traced {
	merged := Traced{Values: Map{}, Traces: Traces{}}
	for _, layer := range layers {
		for name := range layer.Values {
			merged.Set(name, layer.Trace(name))
		}
	}
	return merged
}

// Set gives a property the text of a trace. It keeps the trace only if that says more than the text.
func (t Traced) Set(name string, trace Trace) {
	t.Values[name] = trace.String()
	if trace.isInformative() {
		t.Traces[name] = trace
	} else {
		delete(t.Traces, name)
	}
}

// Trace returns the trace of a property's value.
func (t Traced) Trace(name string) Trace {
	if trace, ok := t.Traces[name]; ok && trace.String() == t.Values[name] {
		return trace
	}
	return Trace{{Text: t.Values[name]}}
}

// Part returns a property's value as a part of another text.
func (t Traced) Part(name string) Part {
	return Part{Property: name}.Holding(t.Trace(name))
}

// Holding returns the part with another text.
func (p Part) Holding(trace Trace) Part {
	if slices.ContainsFunc(trace, Part.derived) {
		p.Text, p.Parts = "", trace
	} else {
		p.Text, p.Parts = trace.String(), nil
	}
	return p
}

// Trim returns the part without the blanks at both ends of its text.
func (p Part) Trim() Part { return p.Holding(p.Trace().Trim()) }

// Trace returns the part's own text in parts.
func (p Part) Trace() Trace {
	if p.Parts != nil {
		return p.Parts
	}
	return Trace{{Text: p.Text}}
}

func (p Part) String() string {
	if p.Parts != nil {
		return p.Parts.String()
	}
	return p.Text
}

func (p Part) derived() bool { return p.Property != "" || p.Expression != "" || p.Parts != nil }

func (t Trace) String() string {
	if len(t) == 1 {
		return t[0].String()
	}
	var text strings.Builder
	for _, part := range t {
		text.WriteString(part.String())
	}
	return text.String()
}

// isInformative reports whether CheckRemovable or a rerun could ever learn anything from the trace.
func (t Trace) isInformative() bool {
	return slices.ContainsFunc(t, func(p Part) bool {
		return p.Property != "" || p.Uses != nil || p.Parts.isInformative() || p.Expression != "" && mayMislead(p.String())
	})
}

// Map returns the trace with each stretch of its text changed.
func (t Trace) Map(change func(string) string) Trace {
	changed := slices.Clone(t)
	for i, part := range t {
		if part.Parts != nil {
			changed[i].Parts = part.Parts.Map(change)
		} else {
			changed[i].Text = change(part.Text)
		}
	}
	return changed
}

// Trim returns the trace without the blanks at both ends of its text. Parts that become empty stay.
func (t Trace) Trim() Trace {
	text := t.String()
	trimmed := xmldoc.Trim(text)
	if len(trimmed) == len(text) {
		return t
	}
	start := strings.Index(text, trimmed)
	end := start + len(trimmed)
	at := 0
	return t.Map(func(stretch string) string {
		from, to := at, at+len(stretch)
		at = to
		return text[min(max(from, start), end):min(max(to, start), end)]
	})
}

// Replace returns the trace with a part in the place of the bytes from start up to end, which are at least one.
func (t Trace) Replace(start, end int, with Part) Trace {
	replaced := make(Trace, 0, len(t)+2)
	for _, part := range t {
		text := part.String()
		switch {
		case end <= 0 || start >= len(text):
			replaced = append(replaced, part)
		case part.derived() && start >= 0 && end <= len(text):
			replaced = append(replaced, part.Holding(part.Trace().Replace(start, end, with)))
		default:
			if start > 0 {
				replaced = append(replaced, Part{Text: text[:start]})
			}
			if start >= 0 {
				replaced = append(replaced, with)
			}
			if end < len(text) {
				replaced = append(replaced, Part{Text: text[end:]})
			}
		}
		start, end = start-len(text), end-len(text)
	}
	return replaced
}
