package action

import (
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/hpdl/grammar"
	"github.com/howdah/howdah/hpdl/secret"
	"github.com/howdah/howdah/hpdl/workflowdef"
)

// Types is a set of action types. It never changes. Package builtin has Howdah's own.
type Types struct {
	// All is in the order of registration.
	All []Type
	// Language reads the workflows that use these types.
	Language *workflowdef.Language
	// Secrets has the elements that the types declare to be secret.
	Secrets secret.Elements
	// Grants has the lists that the types add to the settings, for settings.Parse.
	Grants []settings.ActionGrant
}

// NewTypes returns a set of types. It panics if two have one name.
func NewTypes(all ...Type) *Types {
	types := &Types{All: all, Secrets: secret.Elements{}}
	inherits := map[string]workflowdef.Inherits{}
	var grammars []string
	for _, t := range all {
		if _, taken := inherits[t.Name]; taken {
			panic("action: two types are named " + t.Name)
		}
		inherits[t.Name] = t.Inherits
		grammars = append(grammars, t.Grammar)
		if t.Grant != nil {
			types.Grants = append(types.Grants, *t.Grant)
		}
		if len(t.Secrets) > 0 {
			types.Secrets[t.Name] = t.Secrets
		}
	}
	types.Language = &workflowdef.Language{Grammar: grammar.New(grammars...), Inherits: inherits}
	return types
}

// Find returns the type whose element has a name.
func (ts *Types) Find(name string) (Type, bool) {
	for _, t := range ts.All {
		if t.Name == name {
			return t, true
		}
	}
	return Type{}, false
}

// Permissions returns what all the types need of the engine's role on AWS.
func (ts *Types) Permissions(s *settings.Settings) (all []Permission) {
	for _, t := range ts.All {
		if t.Permissions != nil {
			all = append(all, t.Permissions(s)...)
		}
	}
	return all
}

// Executors makes the executor of each type, by its name.
func (ts *Types) Executors(h *Host) map[string]Executor {
	executors := map[string]Executor{}
	for _, t := range ts.All {
		executors[t.Name] = t.New(h)
	}
	return executors
}
