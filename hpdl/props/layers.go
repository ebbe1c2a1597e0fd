package props

import (
	"strings"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// UserNames are the properties that name a job's user. Only a submission sets them.
var UserNames = []string{"user.name", "mapreduce.job.user.name"}

// Receive does what Oozie does to the submitted properties of every job: it sets
// the user, and trims and expands the values.
func Receive(submitted Traced, user string) (Traced, error) {
	submitted.Values = Merge(submitted.Values)
	for _, name := range UserNames {
		submitted.Values[name] = user
	}
	return submitted.Expand()
}

// Over lays submitted properties over those of a file of defaults, and both over the defaults
// of a definition's <parameters>, which may be nil. It resolves no reference.
func (t Traced) Over(defaults Map, parameters *etree.Element) (Traced, error) {
	if err := defaults.Forbid(UserNames...); err != nil {
		return Traced{}, err
	}
	layered := Traced{Values: Merge(defaults.Defined(), t.Values.Defined()), Traces: t.Traces}
	return layered, layered.Values.applyParameters(parameters)
}

// applyParameters adds the defaults of a definition's <parameters>, which may
// be nil, for the names that m lacks. It refuses if one has no default.
func (m Map) applyParameters(parameters *etree.Element) error {
	given := m.Names()
	var missing []string
	for property := range parameters.NotNil().SelectElementsSeq("property") {
		name := xmldoc.Text(property, "name")
		if name == "" {
			return diag.Errorf("E0739", "a parameter's name is empty")
		}
		if _, ok := m[name]; ok {
			continue
		}
		if property.SelectElement("value") != nil {
			m[name] = xmldoc.Text(property, "value")
			continue
		}
		entry := diag.Quote(name)
		if len(missing) < diag.MaxProblems {
			if similar := diag.Suggest(name, given); similar != "" {
				entry += " (the job has " + diag.Quote(similar) + ")"
			}
		}
		missing = append(missing, entry)
	}
	if len(missing) > 0 {
		return diag.Errorf("E0738", "required parameters have no value and no default: %s", strings.Join(missing, ", "))
	}
	return nil
}

// Forbid refuses properties that have any of the reserved names.
func (m Map) Forbid(reserved ...string) error {
	for _, name := range reserved {
		if _, ok := m[name]; ok {
			return diag.Errorf("E0808", "the property name %s is reserved", diag.Quote(name))
		}
	}
	return nil
}
