package el

import (
	"slices"
	"strings"

	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// A variable or a function may give a props.Part in place of a string. The evaluator keeps
// such parts through the operations that build paths, and hands everything else the plain string.

// plain returns a value without its trace.
func plain(value any) any {
	if part, ok := value.(props.Part); ok {
		return part.String()
	}
	return value
}

// received takes in a value that comes from outside the expression.
func (e *evaluator) received(value any) any {
	switch value := value.(type) {
	case int:
		return int64(value)
	case string:
		if e.inXML {
			return xmldoc.Unescape(value)
		}
	case props.Part:
		if value.Property != "" && !slices.Contains(e.uses, value.Property) {
			e.uses = append(e.uses, value.Property)
		}
		if e.inXML {
			return value.Holding(edited(value.Trace(), xmldoc.Unescape(value.String())))
		}
	}
	return value
}

// partOf returns what the value of a node adds to a text.
func partOf(n *node, value any) props.Part {
	if part, ok := value.(props.Part); ok {
		return part
	}
	if n.op == opConstant && value != nil {
		return props.Part{Text: Format(value)}
	}
	return props.Part{Text: Format(value), Expression: n.source}
}

// wholePart returns what the value of a whole expression adds to a text.
func (e *evaluator) wholePart(root *node, value any) props.Part {
	part, traced := value.(props.Part)
	if part.Property != "" && len(e.uses) == 1 && (root.op == opVariable || root.op == opCall) {
		return part
	}
	whole := props.Part{Expression: root.source, Uses: e.uses}
	switch {
	case !traced:
		whole.Text = Format(value)
		return whole
	case part.Property == "" && part.Expression == "":
		return whole.Holding(part.Trace())
	}
	return whole.Holding(props.Trace{part})
}

// withTrace gives the result of an operation on texts the trace that follows from its operands'.
func withTrace(n *node, operands []any, result any) any {
	text, ok := result.(string)
	if !ok {
		return result
	}
	var trace props.Trace
	switch {
	case n.op == "+=" || n.name == "concat":
		trace = props.Trace{partOf(n.operands[0], operands[0]), partOf(n.operands[1], operands[1])}
	case n.name == "firstNotNull" && operands[0] == nil:
		trace = props.Trace{partOf(n.operands[1], operands[1])}
	case n.name == "trim":
		trace = props.Trace{partOf(n.operands[0], operands[0])}.Trim()
	case n.name == "firstNotNull" || n.name == "replaceAll" || n.name == "appendAll":
		trace = edited(props.Trace{partOf(n.operands[0], operands[0])}, text)
	default:
		return result
	}
	return props.Part{Parts: trace}
}

// edited returns the trace of a text that was made from another. What they share at both ends keeps its parts.
func edited(trace props.Trace, text string) props.Trace {
	old := trace.String()
	if old == text {
		return trace
	}
	if old == "" {
		return append(slices.Clip(trace), props.Part{Text: text})
	}
	// At least one byte is replaced, and no character is split.
	start := 0
	for i := range old {
		if !strings.HasPrefix(text[min(start, len(text)):], old[start:i]) {
			break
		}
		start = i
	}
	end := len(old)
	for end > start+1 && len(old)-end < len(text)-start && old[end-1] == text[len(text)-len(old)+end-1] && old[end-1] < 0x80 {
		end--
	}
	return trace.Replace(start, end, props.Part{Text: text[start : len(text)-len(old)+end]})
}
