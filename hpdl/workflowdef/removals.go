package workflowdef

import (
	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/el"
	"github.com/howdah/howdah/hpdl/props"
)

// removingAttributes holds, for each command that deletes, moves or drops, the attributes with its paths.
var removingAttributes = map[string][]string{"delete": {"path"}, "move": {"source", "target"}}

// Removal is one path that an action, or its <prepare>, would delete, move or drop.
type Removal struct {
	Command *etree.Element
	// Attribute is the command's attribute that holds the path.
	Attribute string

	trace props.Trace
}

// Removals lists those of an evaluated action.
func Removals(body el.Evaluated) (removals []Removal) {
	for _, parent := range []*etree.Element{body.Element, body.SelectElement("prepare").NotNil()} {
		for command := range parent.ChildElementsSeq() {
			for _, attribute := range removingAttributes[command.Tag] {
				removals = append(removals, Removal{command, attribute, body.AttributeTrace(command, attribute)})
			}
		}
	}
	return removals
}

// Check refuses the removal if an expression has widened its path.
// The mistake has the code of any other in an expression.
func (r Removal) Check() error {
	if err := r.trace.CheckRemovable(); err != nil {
		return el.Errorf("refusing to %s: %v", r.Command.Tag, err)
	}
	return nil
}

// CheckRemovals returns the first mistake in an evaluated action's removals.
func CheckRemovals(body el.Evaluated) error {
	for _, removal := range Removals(body) {
		if err := removal.Check(); err != nil {
			return err
		}
	}
	return nil
}
