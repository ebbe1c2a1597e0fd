package coordinatordef

import (
	"regexp"
	"slices"
	"strings"

	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/el"
)

// IsPartition reports whether a URI names partitions of a Hive table, and not a file.
func IsPartition(uri string) bool { return strings.HasPrefix(uri, "hcat://") }

// partition is hcat://server/database/table/key=value;key=value.
type partition struct {
	database, table string
	keys, values    []string
}

// The servers may be a list, with the scheme repeated.
var partitionForm = regexp.MustCompile(`^hcat://(?:[^/,]+,hcat://)*[^/]+/([^/]+)/([^/]+)(?:/([^/]*))?/?$`)

func parsePartition(uri string) (partition, error) {
	malformed := el.Errorf("%s is not like hcat://server/database/table/key=value;key=value", diag.Quote(uri))
	match := partitionForm.FindStringSubmatch(uri)
	if match == nil {
		return partition{}, malformed
	}
	p := partition{database: match[1], table: match[2]}
	for pair := range strings.FieldsFuncSeq(match[3], func(r rune) bool { return r == ';' }) {
		key, value, _ := strings.Cut(pair, "=")
		if key == "" || value == "" {
			return partition{}, malformed
		}
		p.keys, p.values = append(p.keys, key), append(p.values, value)
	}
	return p, nil
}

// join writes each key and its value, with equals and quotes between them.
func (p partition) join(equals, quote, between string) string {
	pairs := make([]string, len(p.keys))
	for i, key := range p.keys {
		pairs[i] = key + equals + quote + p.values[i] + quote
	}
	return strings.Join(pairs, between)
}

// partitionFunction gets at least one partition, and the call's arguments.
type partitionFunction func(ps []partition, a el.Args) (string, error)

func (f partitionFunction) of(uris []string, a el.Args) (any, error) {
	if len(uris) == 0 {
		return "", nil
	}
	ps := make([]partition, len(uris))
	for i, uri := range uris {
		var err error
		ps[i], err = parsePartition(uri)
		if err != nil {
			return nil, err
		}
	}
	return f(ps, a)
}

func ofInput(f partitionFunction, more ...el.Type) function {
	return function{in: propertyPhase, params: append(takes(str), more...), try: knownEvent, call: func(e *env, a el.Args) (any, error) {
		if uris, ok := e.inputURIs(a.String(0)); ok {
			return f.of(uris, a)
		}
		return el.DeferCall("coord:dataIn", a.String(0)), nil
	}}
}

func ofOutput(f partitionFunction, more ...el.Type) function {
	return function{in: ofAction, params: append(takes(str), more...), try: knownEvent, call: func(e *env, a el.Args) (any, error) {
		return f.of(e.outputURIs(a.String(0)), a)
	}}
}

func database(ps []partition, _ el.Args) (string, error) { return ps[0].database, nil }

func table(ps []partition, _ el.Args) (string, error) { return ps[0].table, nil }

func partitionFilter(ps []partition, a el.Args) (string, error) {
	equals := "="
	if strings.EqualFold(a.String(1), "pig") {
		equals = "=="
	}
	filters := make([]string, len(ps))
	for i, p := range ps {
		filters[i] = "(" + p.join(equals, "'", " AND ") + ")"
	}
	return strings.Join(filters, " OR "), nil
}

func exportPartition(ps []partition, a el.Args) (string, error) {
	if a.String(1) != "hive-export" || len(ps) > 1 {
		return "", el.Errorf("`coord:dataInPartitions` takes one partition and the type 'hive-export', not %d and %s", len(ps), diag.Quote(a.String(1)))
	}
	return ps[0].join("=", "'", ","), nil
}

func storePartition(ps []partition, _ el.Args) (string, error) {
	return "'" + ps[0].join("=", "", ",") + "'", nil
}

func firstValue(ps []partition, a el.Args) (string, error) {
	if i := slices.Index(ps[0].keys, a.String(1)); i >= 0 {
		return ps[0].values[i], nil
	}
	return "", nil
}

// extreme picks the least or the greatest of a key's values, which it compares as text.
func extreme(pick func([]string) string) partitionFunction {
	return func(ps []partition, a el.Args) (string, error) {
		values := make([]string, len(ps))
		for i, p := range ps {
			at := slices.Index(p.keys, a.String(1))
			if at < 0 {
				return "", el.Errorf("the partitions have no key %s", diag.Quote(a.String(1)))
			}
			values[i] = p.values[at]
		}
		return pick(values), nil
	}
}
