package check

import (
	"sync"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/el"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// evaluated is a copy of an element with what is known filled in.
type evaluated struct {
	el.Evaluated
	// at gives the place of each of the copy's elements. It searches, so it is called only for a finding.
	at map[*etree.Element]func() diag.Position
	// uncertain says that some value is not known, or is wrong.
	uncertain bool
}

// origin gives the place of the element that has a tag and a signature.
type origin func(tag, signature string) diag.Position

// element does what el.EvaluateElement does in the engine, but reports every mistake.
// inspect, which may be nil, sees what each text has asked for.
func (v *validator) element(source *etree.Element, language el.Env, origin origin, inspect func(func() diag.Position, *partialEnv)) evaluated {
	result := evaluated{Evaluated: el.Copy(source), at: map[*etree.Element]func() diag.Position{}}
	wrong := map[*etree.Element]bool{}
	el.CheckElement(result.Element, language, func(element *etree.Element, err error) {
		wrong[element] = true
		v.mistake(origin(element.Tag, signature(element)), err)
	})
	xmldoc.Walk(result.Element, func(element *etree.Element) {
		written := signature(element)
		at := sync.OnceValue(func() diag.Position { return origin(element.Tag, written) })
		result.at[element] = at
		if wrong[element] {
			result.Set(element, "", props.Trace{{Text: unknown}})
			return
		}
		evaluate := func(attribute, text string, inXML bool) {
			trace, env := v.evaluate(at, text, language, inXML)
			result.Set(element, attribute, trace)
			result.uncertain = result.uncertain || env.uncertain
			if inspect != nil {
				inspect(at, env)
			}
		}
		for _, attr := range element.Attr {
			evaluate(attr.FullKey(), attr.Value, true)
		}
		if text := xmldoc.Trim(element.Text()); text != "" {
			evaluate("", text, !xmldoc.HasCData(element))
		}
	})
	result.uncertain = result.uncertain || len(wrong) > 0
	return result
}

// signature is an element's own texts, by which the original of a copy is found.
func signature(element *etree.Element) string {
	text := xmldoc.Trim(element.Text())
	for _, attr := range element.Attr {
		text += " " + attr.Value
	}
	return text
}

// findOriginal returns the first element of a section, which may be nil, that has a tag and a signature.
func findOriginal(section *etree.Element, tag, text string) (found *etree.Element) {
	xmldoc.Walk(section.NotNil(), func(element *etree.Element) {
		if found == nil && element.Tag == tag && signature(element) == text {
			found = element
		}
	})
	return found
}

// originIn is the origin for a copy of one section of the definition.
func (v *validator) originIn(section *etree.Element) origin {
	return func(tag, text string) diag.Position {
		if found := findOriginal(section, tag, text); found != nil {
			return v.at(found)
		}
		return v.at(section)
	}
}
