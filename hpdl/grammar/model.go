package grammar

import (
	"slices"
	"strings"
)

// The names in rules.txt that stand for no single element.
const (
	anyText   = "ANY-TEXT"
	anyAction = "ANY-ACTION"
	slaPrefix = "SLA-"
)

// model is what an element may hold. Its children form an automaton with one
// state for each name in the rule; no name can be read in two ways.
type model struct {
	attributes []attribute
	text       bool
	textType   string
	start      *state
	states     []*state
}

type attribute struct {
	name, valueType string
	required        bool
}

// state is the point just after one child.
type state struct {
	tag, rule string
	next      []*state
	final     bool
}

func (m *model) find(tag string) *state {
	if i := slices.IndexFunc(m.states, func(s *state) bool { return s.tag == tag }); i >= 0 {
		return m.states[i]
	}
	return nil
}

func (m *model) attribute(name string) (attribute, bool) {
	if i := slices.IndexFunc(m.attributes, func(a attribute) bool { return a.name == name }); i >= 0 {
		return m.attributes[i], true
	}
	return attribute{}, false
}

// route returns the shortest run of states after s that ends in a wanted one.
func (s *state) route(wanted func(*state) bool) []*state {
	seen := map[*state]bool{}
	for routes := [][]*state{{s}}; len(routes) > 0; routes = routes[1:] {
		for _, next := range routes[0][len(routes[0])-1].next {
			longer := append(slices.Clip(routes[0]), next)
			if wanted(next) {
				return longer[1:]
			}
			if !seen[next] {
				seen[next] = true
				routes = append(routes, longer)
			}
		}
	}
	return nil
}

// fragment is a part of a rule, as Glushkov's construction sees it.
type fragment struct {
	first, last []*state
	required    bool
}

// compiler turns a rule into a model. The rules are the project's own, and a
// test compiles all of them, so a mistake there may panic.
type compiler struct {
	schema *schema
	model  *model
	tokens []string
}

var spacing = strings.NewReplacer("(", " ( ", ")", " ) ", "[", " [ ", "]", " ] ", "?", " ? ", "*", " * ", "+", " + ")

func compile(s *schema, rule string) *model {
	m := &model{start: &state{final: true}}
	source, ok := s.rules[rule]
	if !ok {
		m.text, m.textType = true, rule
		return m
	}
	c := compiler{schema: s, model: m, tokens: strings.Fields(spacing.Replace(source))}
	whole := c.choice()
	if len(c.tokens) > 0 {
		panic("grammar: stray " + c.tokens[0] + " in the rule " + rule)
	}
	m.start.next, m.start.final = whole.first, !whole.required
	for _, last := range whole.last {
		last.final = true
	}
	return m
}

func (c *compiler) accept(token string) bool {
	found := len(c.tokens) > 0 && c.tokens[0] == token
	if found {
		c.tokens = c.tokens[1:]
	}
	return found
}

func (c *compiler) take() string {
	token := c.tokens[0]
	c.tokens = c.tokens[1:]
	return token
}

func (c *compiler) choice() fragment {
	whole := c.sequence()
	for c.accept("|") {
		// An alternative that this version lacks is not an empty one.
		if other := c.sequence(); len(other.first) > 0 {
			whole = fragment{slices.Concat(whole.first, other.first), slices.Concat(whole.last, other.last), whole.required && other.required}
		}
	}
	return whole
}

func (c *compiler) sequence() fragment {
	var whole fragment
	for len(c.tokens) > 0 && !strings.Contains("|)]", c.tokens[0]) {
		item := c.repeated()
		link(whole.last, item.first)
		if !whole.required {
			whole.first = slices.Concat(whole.first, item.first)
		}
		if item.required {
			whole.last, whole.required = nil, true
		}
		whole.last = slices.Concat(whole.last, item.last)
	}
	return whole
}

func link(from, to []*state) {
	for _, s := range from {
		s.next = append(s.next, to...)
	}
}

func (c *compiler) repeated() fragment {
	item := c.item()
	many := c.accept("*")
	if many || c.accept("+") {
		link(item.last, item.first)
	}
	if many || c.accept("?") {
		item.required = false
	}
	return item
}

func (c *compiler) item() fragment {
	token := c.take()
	name, rule, typed := strings.Cut(token, ":")
	switch {
	case token == "(":
		inner := c.choice()
		c.take()
		return inner
	case token == "[":
		return c.guarded()
	case token == anyText:
		c.model.text = true
		return fragment{}
	case token[0] == '$':
		c.tokens = slices.Concat(strings.Fields(spacing.Replace("("+c.schema.rules[token[1:]]+")")), c.tokens)
		return c.item()
	case token[0] == '@':
		c.model.attributes = append(c.model.attributes, attribute{name[1:], rule, !c.accept("?")})
		return fragment{}
	case !typed:
		rule = name
	}
	s := &state{tag: name, rule: rule}
	c.model.states = append(c.model.states, s)
	return fragment{[]*state{s}, []*state{s}, true}
}

// guarded reads what follows a [. Oozie's versions sort as text.
func (c *compiler) guarded() fragment {
	from, to, _ := strings.Cut(c.take(), "..")
	before := *c.model
	inner := c.sequence()
	c.take()
	if version := c.schema.version; version < from || to != "" && version > to {
		*c.model = before
		return fragment{}
	}
	return inner
}
