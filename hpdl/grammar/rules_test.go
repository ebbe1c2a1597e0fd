package grammar_test

import (
	"testing"

	"github.com/howdah/howdah/engine/action/builtin"
)

// What the rules accept is tested through hpdl.Validate.
func TestEveryRuleCompilesAndIsUnambiguous(t *testing.T) {
	builtin.Types.Language.Grammar.CheckRules(t)
}
