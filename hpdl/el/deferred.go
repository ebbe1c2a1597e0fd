package el

import (
	"math"
	"strings"

	"github.com/howdah/howdah/hpdl/diag"
)

// Deferred is the source, without ${ and }, of an expression that a later
// phase will evaluate. A variable or a function may give one. Whatever uses it
// is deferred too, with all that is already known filled in.
type Deferred string

func isDeferred(value any) bool {
	_, ok := value.(Deferred)
	return ok
}

// DeferCall returns the call of a function with the given values.
func DeferCall(name string, args ...any) Deferred {
	return Deferred(name + "(" + strings.Join(sources(args), ", ") + ")")
}

// postponeBranches defers a choice. A mistake in a branch stays as written,
// since that branch may never be taken.
func (e *evaluator) postponeBranches(n *node, condition any) (any, error) {
	values := []any{condition}
	for _, branch := range n.operands[1:] {
		value, err := e.value(branch)
		if diag.Code(err) == Code {
			value = Deferred("(" + branch.source + ")")
		} else if err != nil {
			return nil, err
		}
		values = append(values, plain(value))
	}
	return postpone(n, values), nil
}

func postpone(n *node, values []any) Deferred {
	texts := sources(values)
	switch n.op {
	case opIndex:
		return Deferred(texts[0] + "[" + texts[1] + "]")
	case opList:
		return Deferred(source(values))
	case opMap:
		return Deferred(mapSource(texts))
	case opNegate:
		return Deferred("(-" + texts[0] + ")")
	case "!", "empty":
		return Deferred("(" + n.op + " " + texts[0] + ")")
	case "?":
		return Deferred("(" + texts[0] + " ? (" + texts[1] + ") : " + texts[2] + ")")
	}
	op := n.op
	if word, ok := markupOperators[op]; ok {
		op = word
	}
	return Deferred("(" + texts[0] + " " + op + " " + texts[1] + ")")
}

func sources(values []any) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = source(normal(value))
	}
	return texts
}

var quoting = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

// source writes an expression that gives a value back.
func source(value any) string {
	switch value := value.(type) {
	case nil:
		return "null"
	case Deferred:
		return string(value)
	case string:
		return "'" + quoting.Replace(value) + "'"
	case float64:
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return "('" + Format(value) + "' / 1)"
		}
	case []any:
		return "[" + strings.Join(sources(value), ", ") + "]"
	case map[string]any:
		var texts []string
		for _, key := range sortedKeys(value) {
			texts = append(texts, source(key), source(value[key]))
		}
		return mapSource(texts)
	}
	return Format(value)
}

func mapSource(keysAndValues []string) string {
	var entries []string
	for i := 0; i < len(keysAndValues); i += 2 {
		entries = append(entries, "("+keysAndValues[i]+"): "+keysAndValues[i+1])
	}
	return "{" + strings.Join(entries, ", ") + "}"
}
