package grammar

import (
	"cmp"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// walk runs an element's children through its model. After a mistake it goes
// on from the likeliest state, so that one mistake gives one problem.
type walk struct {
	*checker
	parent *etree.Element
	schema *schema
	rule   string
	model  *model

	state    *state
	previous *etree.Element // the child that led to state
	// awaited holds states that were passed over, whose elements come later.
	awaited []*state
	// doubtful is set after an unknown child, which may be what seems to be missing.
	doubtful bool
}

func (w *walk) children() {
	for child := range w.parent.ChildElementsSeq() {
		if w.problems.Full() {
			return
		}
		s := w.step(child)
		switch {
		case s == nil:
			w.unknown(child)
		case s.tag == anyAction || strings.HasPrefix(s.tag, slaPrefix):
			w.root(child)
		default:
			w.element(child, w.schema, s.rule)
		}
	}
	if !w.state.final && !w.doubtful {
		w.report(w.parent, "", "%s lacks %s", xmldoc.Tag(w.parent), w.describe(w.state.route(func(s *state) bool { return s.final })))
	}
}

// matcher tells which states a child can lead to.
func (w *walk) matcher(child *etree.Element) func(*state) bool {
	namespace := child.NamespaceURI()
	if version, ok := strings.CutPrefix(namespace, w.schema.uri+":"); ok && version == w.schema.version {
		return func(s *state) bool { return s.tag == child.Tag }
	}
	other := w.schemas()[namespace]
	sla, isSLA := strings.CutPrefix(namespace, "uri:oozie:sla:")
	return func(s *state) bool {
		if s.tag == anyAction {
			// Only the first child can be meant as the action.
			return namespace != "" && w.previous == nil && (other == nil || other.runsInWorkflow())
		}
		return isSLA && s.tag == slaPrefix+sla
	}
}

// step moves past a child, and returns its state, or nil if the model has none.
func (w *walk) step(child *etree.Element) *state {
	matches := w.matcher(child)
	if i := slices.IndexFunc(w.state.next, matches); i >= 0 {
		return w.enter(w.state.next[i], child)
	}
	if i := slices.IndexFunc(w.awaited, matches); i >= 0 {
		return w.awaited[i]
	}
	if route := w.state.route(matches); route != nil {
		w.skip(route[:len(route)-1], child)
		return w.enter(route[len(route)-1], child)
	}
	i := slices.IndexFunc(w.model.states, matches)
	if i < 0 {
		return nil
	}
	s := w.model.states[i]
	switch {
	case s == w.state || s.route(func(later *state) bool { return later == s }) == nil && w.parent.SelectElement(child.Tag) != child:
		w.report(child, "", "%s can have only one %s", xmldoc.Tag(w.parent), xmldoc.Tag(child))
	case s.route(func(later *state) bool { return later == w.state }) != nil:
		w.report(child, "move it up", "%s must come before %s", xmldoc.Tag(child), xmldoc.Tag(w.previous))
	default:
		w.report(child, "keep one of them", "%s cannot go with %s", xmldoc.Tag(child), xmldoc.Tag(w.previous))
	}
	return w.model.states[i]
}

func (w *walk) enter(s *state, child *etree.Element) *state {
	w.state = s
	w.previous = child
	w.doubtful = false
	return s
}

// skip reports the required states that lie between the last child and this one.
func (w *walk) skip(missing []*state, child *etree.Element) {
	for later := child.NextSibling(); later != nil; later = later.NextSibling() {
		if slices.ContainsFunc(missing, w.matcher(later)) {
			w.report(later, "move it up", "%s must come before %s", xmldoc.Tag(later), xmldoc.Tag(child))
			w.awaited = append(w.awaited, missing...)
			return
		}
	}
	if !w.doubtful {
		w.report(child, "", "%s lacks %s before %s", xmldoc.Tag(w.parent), w.describe(missing), xmldoc.Tag(child))
	}
}

// describe names a run of required states that starts after the current one.
func (w *walk) describe(missing []*state) string {
	var names []string
	from := w.state
	for _, s := range missing {
		choices := []string{"`<" + s.tag + ">`"}
		if s.tag == from.tag {
			choices[0] = "another " + choices[0]
		}
		for _, other := range from.next {
			switch {
			case other.tag == anyAction:
				choices = []string{"an action, such as `<java>` or `<shell>`"}
			case other != s && other.final == s.final && len(s.next) > 0 && slices.Equal(without(other), without(s)):
				choices = append(choices, "`<"+other.tag+">`")
			}
		}
		names, from = append(names, strings.Join(choices, " or ")), s
	}
	return strings.Join(names, " and ")
}

// without lists what may follow a state, other than itself.
func without(s *state) []*state {
	return slices.DeleteFunc(slices.Clone(s.next), func(next *state) bool { return next == s })
}

// unknown reports a child that has no place anywhere in its parent.
func (w *walk) unknown(child *etree.Element) {
	w.doubtful = true
	w.report(child, w.unknownHint(child), "%s cannot hold %s", xmldoc.Tag(w.parent), xmldoc.Tag(child))
}

func (w *walk) unknownHint(child *etree.Element) string {
	if w.model.text {
		return "it holds only text, in which `<` is written `&lt;`"
	}
	namespace, tag := child.NamespaceURI(), child.Tag
	if version, isSLA := strings.CutPrefix(namespace, "uri:oozie:sla:"); isSLA {
		tag = slaPrefix + version
	} else if namespace != w.schema.namespace() && w.model.find(tag) != nil {
		return "its namespace must be " + diag.Quote(w.schema.namespace())
	}
	var tags []string
	for _, s := range w.model.states {
		if s.tag == strings.ToLower(s.tag) {
			tags = append(tags, s.tag)
		}
	}
	ownSchema := ""
	if w.model.find(anyAction) != nil && w.previous == nil || tag == "info" {
		ownSchema = w.rootHint(child)
	}
	return cmp.Or(ownSchema, w.versionHint(w.schema, w.rule, func(m *model) bool { return m.find(tag) != nil }), diag.Hint(tag, tags))
}
