package grammar

import "testing"

// CheckRules is for the test in package grammar_test, which can import the action types.
func (g *Grammar) CheckRules(t *testing.T) {
	if len(g.schemas()) == 0 {
		t.Fatal("no schemas")
	}
	for namespace, s := range g.schemas() {
		for rule := range s.rules {
			m := s.model(rule)
			for _, from := range append([]*state{m.start}, m.states...) {
				seen := map[string]*state{}
				for _, next := range from.next {
					if other := seen[next.tag]; other != nil && other != next {
						t.Errorf("%s: in %s, %s can be read in two ways", namespace, rule, next.tag)
					}
					seen[next.tag] = next
					_, isRule := s.rules[next.rule]
					if _, isType := valueTypes[next.rule]; next.rule != next.tag && !isRule && !isType {
						t.Errorf("%s: %s names the unknown rule %s", namespace, rule, next.rule)
					}
				}
			}
			for _, a := range m.attributes {
				if _, ok := valueTypes[a.valueType]; a.valueType != "" && !ok {
					t.Errorf("%s: %s names the unknown type %s", namespace, rule, a.valueType)
				}
			}
		}
	}
}
