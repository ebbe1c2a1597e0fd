package workflowdef

import "github.com/howdah/howdah/hpdl/grammar"

// ActionType is what the language needs to know of an action type.
type ActionType struct {
	// Name is the action's element.
	Name string
	// Grammar is the type's own language, if it has one. See grammar.New.
	Grammar  string
	Inherits Inherits
}

// Inherits says what an action takes from its workflow, where it has none of its own.
type Inherits struct {
	// These are the parts of <global>. Configuration covers <launcher> too.
	ResourceManager, NameNode, JobXML, Configuration bool
	// Defaults puts config-default.xml beneath the Configuration.
	Defaults bool
}

// Language reads workflows that use a set of action types.
type Language struct {
	Grammar  *grammar.Grammar
	inherits map[string]Inherits
}

// NewLanguage returns the language of workflows with these action types.
func NewLanguage(types ...ActionType) *Language {
	l := &Language{inherits: map[string]Inherits{}}
	var grammars []string
	for _, t := range types {
		l.inherits[t.Name] = t.Inherits
		grammars = append(grammars, t.Grammar)
	}
	l.Grammar = grammar.New(grammars...)
	return l
}
