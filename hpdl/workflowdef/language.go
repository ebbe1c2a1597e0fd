package workflowdef

import "github.com/howdah/howdah/hpdl/grammar"

// Inherits says what an action takes from its workflow, where it has none of its own.
type Inherits struct {
	// These are the parts of <global>. Configuration covers <launcher> too.
	ResourceManager, NameNode, JobXML, Configuration bool
	// Defaults puts config-default.xml beneath the Configuration.
	Defaults bool
}

// Language reads workflows that use a set of action types.
type Language struct {
	// Grammar has the types' own languages too.
	Grammar *grammar.Grammar
	// Inherits has what each type inherits, by its element's name.
	Inherits map[string]Inherits
}
