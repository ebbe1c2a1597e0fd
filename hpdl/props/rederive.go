package props

import (
	"slices"

	"github.com/howdah/howdah/hpdl/diag"
)

// Change lays new values over expanded properties, and derives again the properties
// that were made from the old ones. It refuses if one of those came from an
// expression of a parent job, which cannot be evaluated here.
func (t Traced) Change(changes Traced) (Traced, error) {
	merged := MergeTraced(t)
	for name := range changes.Values {
		// A client that sends all the old properties back does not make them plain text.
		if trace := changes.Trace(name).Trim(); trace.isInformative() || trace.String() != t.Values[name] {
			merged.Set(name, trace)
		}
	}
	var derived []string
	for _, name := range t.Values.Names() {
		if _, given := changes.Values[name]; !given && merged.Traces[name] != nil {
			derived = append(derived, name)
			merged.Set(name, merged.Traces[name].reopen(t.Values, changes.Values))
		}
	}
	changed, err := merged.Resolve()
	if err != nil {
		return Traced{}, err
	}

	differs := func(name string) bool { return t.Values[name] != "" && t.Values[name] != changed.Values[name] }
	for _, name := range derived {
		if used := changed.Traces[name].used(differs); used != "" {
			return Traced{}, diag.Errorf(codeExpansion, "the parent job computed the property %s from the old %s; give %[1]s a value too, or rerun the parent",
				diag.Quote(name), diag.Quote(used))
		}
	}
	return changed, nil
}

// reopen puts references back in the places of the properties that change.
func (t Trace) reopen(old, changes Map) Trace {
	reopened := slices.Clone(t)
	for i, part := range t {
		value, given := changes[part.Property]
		switch {
		case given && value != old[part.Property] && part.String() == old[part.Property]:
			reopened[i] = Part{Text: "${" + part.Property + "}"}
		case part.Parts != nil && part.Expression == "":
			reopened[i] = part.Holding(part.Parts.reopen(old, changes))
		}
	}
	return reopened
}

// used returns a property that passes a test and that an expression of the trace has read, or "".
func (t Trace) used(test func(name string) bool) string {
	for _, part := range t {
		if i := slices.IndexFunc(part.Uses, test); i >= 0 {
			return part.Uses[i]
		}
		if name := part.Parts.used(test); name != "" {
			return name
		}
	}
	return ""
}
