package el

import (
	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// Evaluated is a copy of an element with its expressions evaluated.
type Evaluated struct {
	*etree.Element
	traces map[place]props.Trace
}

// place is an element's attribute, or its text if attribute is "".
type place struct {
	element   *etree.Element
	attribute string
}

// EvaluateElement evaluates each attribute and text on its own, so that no value can become markup.
//
// Oozie evaluates the element's XML source, and parses the result. So, as there, operators
// with < > or & are mistakes outside CDATA, and values are decoded as EvaluateXML says.
func EvaluateElement(element *etree.Element, env Env) (Evaluated, error) {
	result := Evaluated{xmldoc.Copy(element), map[place]props.Trace{}}
	var failure error
	e := evaluator{env: env}
	size := 0
	evaluate := func(at place, text string, inCData bool) string {
		if failure != nil || isPlain(text) {
			return text
		}
		e.inXML = !inCData
		result.traces[at], failure = e.text(text, at.attribute == "" && !inCData)
		text = result.traces[at].String()
		size += len(text)
		if size > MaxResult {
			failure = errTooLong()
		}
		return text
	}
	xmldoc.Walk(result.Element, func(element *etree.Element) {
		for i, attr := range element.Attr {
			element.Attr[i].Value = evaluate(place{element, attr.FullKey()}, attr.Value, false)
		}
		if text := element.Text(); !isPlain(text) {
			element.SetText(evaluate(place{element, ""}, text, xmldoc.HasCData(element)))
		}
	})
	if failure != nil {
		return Evaluated{}, failure
	}
	return result, nil
}

// AttributeTrace returns how the expressions in an attribute came out, or nil if it had none.
func (e Evaluated) AttributeTrace(element *etree.Element, attribute string) props.Trace {
	return e.traces[place{element, attribute}]
}

// Configuration reads the element's <configuration> as props.FromElement does, with the traces of its values.
func (e Evaluated) Configuration() props.Traced {
	configuration := e.SelectElement("configuration")
	traces := props.Traces{}
	for property := range configuration.NotNil().SelectElementsSeq("property") {
		if trace, ok := e.traces[place{property.SelectElement("value"), ""}]; ok {
			traces[xmldoc.Text(property, "name")] = trace.Trim()
		}
	}
	return props.MergeTraced(props.Traced{Values: props.FromElement(configuration), Traces: traces})
}

// CheckElement reports each mistake that Check finds in an element or below it,
// by the rules of EvaluateElement.
func CheckElement(element *etree.Element, env Env, report func(*etree.Element, error)) {
	xmldoc.Walk(element, func(e *etree.Element) {
		for _, attr := range e.Attr {
			if err := check(attr.Value, env, false); err != nil {
				report(e, err)
			}
		}
		if err := check(e.Text(), env, !xmldoc.HasCData(e)); err != nil {
			report(e, err)
		}
	})
}
