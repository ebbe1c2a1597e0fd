package action

import (
	"slices"

	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/hpdl/secret"
	"github.com/howdah/howdah/hpdl/workflowdef"
)

// Types is a set of action types. It never changes. Package builtin has Howdah's own.
type Types struct {
	// Language reads the workflows that use these types.
	Language *workflowdef.Language
	// Secrets has the elements that the types declare to be secret.
	Secrets secret.Elements
	// Grants has the lists that the types add to the settings, for settings.Parse.
	Grants []settings.ActionGrant

	all []Type
}

// NewTypes returns a set of types. It panics if two have one name.
func NewTypes(all ...Type) *Types {
	types := &Types{Secrets: secret.Elements{}}
	var syntax []workflowdef.ActionType
	for _, t := range all {
		if _, taken := types.Find(t.Name); taken {
			panic("action: two types are named " + t.Name)
		}
		types.all = append(types.all, t)
		syntax = append(syntax, workflowdef.ActionType{Name: t.Name, Grammar: t.Grammar, Inherits: t.Inherits})
		if t.Grant != nil {
			types.Grants = append(types.Grants, *t.Grant)
		}
		if len(t.Secrets) > 0 {
			types.Secrets[t.Name] = t.Secrets
		}
	}
	types.Language = workflowdef.NewLanguage(syntax...)
	return types
}

// With returns a set that has more types.
func (ts *Types) With(more ...Type) *Types { return NewTypes(slices.Concat(ts.all, more)...) }

// All returns the types, in the order of their registration.
func (ts *Types) All() []Type { return slices.Clone(ts.all) }

// Find returns the type whose element has a name.
func (ts *Types) Find(name string) (Type, bool) {
	for _, t := range ts.all {
		if t.Name == name {
			return t, true
		}
	}
	return Type{}, false
}

// Permissions returns what all the types need of the engine's role on AWS.
func (ts *Types) Permissions(s *settings.Settings) (all []Permission) {
	for _, t := range ts.all {
		if t.Permissions != nil {
			all = append(all, t.Permissions(s)...)
		}
	}
	return all
}

// Executors makes the executor of each type, by its name.
func (ts *Types) Executors(h *Host) map[string]Executor {
	executors := map[string]Executor{}
	for _, t := range ts.all {
		executors[t.Name] = t.New(h)
	}
	return executors
}
