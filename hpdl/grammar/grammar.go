// Package grammar checks the shape of workflows, coordinators and bundles
// against rules that say what each version of each schema allows: those of
// rules.txt, and those that action types bring.
package grammar

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// Code is the code of every problem that Check finds.
const Code = "E0701"

const schemaInstance = "http://www.w3.org/2001/XMLSchema-instance"

// Check returns all that is wrong with a document's elements and attributes.
// The root's namespace chooses the rules.
func (g *Grammar) Check(doc *xmldoc.Document) diag.Problems {
	c := checker{Grammar: g, doc: doc}
	c.root(doc.Root)
	return c.problems
}

// CheckAs is Check for a file that must have a certain root, such as "workflow-app".
func (g *Grammar) CheckAs(doc *xmldoc.Document, root string) diag.Problems {
	if doc.Root.Tag == root {
		return g.Check(doc)
	}
	c := checker{Grammar: g, doc: doc}
	c.report(doc.Root, diag.Hint(doc.Root.Tag, []string{root}), "expected `<%s>`, found %s", root, xmldoc.Tag(doc.Root))
	return c.problems
}

type checker struct {
	*Grammar
	doc      *xmldoc.Document
	problems diag.Problems
}

func (c *checker) report(at *etree.Element, hint, format string, args ...any) {
	c.problems.Add(c.doc.Position(at), Code, fmt.Sprintf(format, args...), hint)
}

// root checks an element by the schema of its own namespace.
func (c *checker) root(el *etree.Element) {
	namespace := el.NamespaceURI()
	s := c.schemas()[namespace]
	switch {
	case s != nil && s.hasRoot(el.Tag):
		c.element(el, s, el.Tag)
	case namespace == "":
		c.report(el, c.rootHint(el), "%s has no namespace", xmldoc.Tag(el))
	case s == nil:
		c.report(el, c.rootHint(el), "%s has the unknown namespace %s", xmldoc.Tag(el), diag.Quote(namespace))
	default:
		c.report(el, c.rootHint(el), "%s has no %s", diag.Quote(namespace), xmldoc.Tag(el))
	}
}

func (c *checker) element(el *etree.Element, s *schema, rule string) {
	m := s.model(rule)
	c.attributes(el, s, rule)
	if m.text {
		c.value(el, m.textType, el.Text(), "")
	} else {
		c.noText(el, m)
	}
	w := walk{checker: c, parent: el, schema: s, rule: rule, model: m, state: m.start}
	w.children()
}

func (c *checker) attributes(el *etree.Element, s *schema, rule string) {
	m := s.model(rule)
	given := map[string]bool{}
	for _, attr := range el.Attr {
		name := attr.FullKey()
		if known, ok := m.attribute(name); ok {
			given[name] = true
			c.value(el, known.valueType, attr.Value, name)
			continue
		}
		if xmldoc.IsDeclaration(attr) || attr.NamespaceURI() == schemaInstance && strings.HasSuffix(attr.Key, "chemaLocation") {
			continue
		}
		var names []string
		for _, known := range m.attributes {
			names = append(names, known.name)
		}
		given[diag.Suggest(name, names)] = true
		hint := c.versionHint(s, rule, func(m *model) bool { _, ok := m.attribute(name); return ok })
		c.report(el, cmp.Or(hint, diag.Hint(name, names)), "%s cannot have the attribute %s", xmldoc.Tag(el), diag.Quote(name))
	}
	for _, known := range m.attributes {
		if known.required && !given[known.name] {
			c.report(el, "", "%s lacks the attribute `%s`", xmldoc.Tag(el), known.name)
		}
	}
}

// value checks an attribute's value or, if attribute is "", the element's text.
func (c *checker) value(el *etree.Element, typeName, value, attribute string) {
	t, typed := valueTypes[typeName]
	if !typed || t.accepts(value) {
		return
	}
	what := xmldoc.Tag(el)
	if attribute != "" {
		what = diag.Quote(attribute) + " of " + what
	}
	c.report(el, cmp.Or(diag.Pasted(value), valueHint(value)), "%s is %s, not %s", what, diag.Quote(value), t.description)
}

func (c *checker) noText(el *etree.Element, m *model) {
	for _, token := range el.Child {
		text, ok := token.(*etree.CharData)
		switch {
		case !ok:
		case xmldoc.Trim(text.Data) != "":
			c.report(el, diag.Pasted(text.Data), "%s cannot hold the text %s", xmldoc.Tag(el), diag.Quote(xmldoc.Trim(text.Data)))
			return
		case len(m.states) == 0 && text.Data != "" && len(el.ChildElements()) == 0:
			c.report(el, "close it with `/>`", "%s must be empty, even of blanks", xmldoc.Tag(el))
			return
		}
	}
}
