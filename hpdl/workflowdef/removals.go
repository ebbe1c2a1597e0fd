package workflowdef

import (
	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/el"
)

// removingAttributes holds, for each command that deletes, moves or drops, the attributes with its paths.
var removingAttributes = map[string][]string{"delete": {"path"}, "move": {"source", "target"}}

// CheckRemovals refuses an evaluated action if an expression has widened a path that it, or its
// <prepare>, would delete, move or drop. The mistake has the code of any other in an expression.
func CheckRemovals(body el.Evaluated) error {
	for _, parent := range []*etree.Element{body.Element, body.SelectElement("prepare").NotNil()} {
		for command := range parent.ChildElementsSeq() {
			for _, attribute := range removingAttributes[command.Tag] {
				if err := body.AttributeTrace(command, attribute).CheckRemovable(); err != nil {
					return el.Errorf("refusing to %s: %v", command.Tag, err)
				}
			}
		}
	}
	return nil
}
