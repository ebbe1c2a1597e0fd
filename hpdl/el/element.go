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
	result := Copy(element)
	var failure error
	e := evaluator{env: env}
	size := 0
	evaluate := func(element *etree.Element, attribute, text string) {
		if failure != nil || isPlain(text) {
			return
		}
		e.inXML = attribute != "" || !xmldoc.HasCData(element)
		var trace props.Trace
		trace, failure = e.text(text, attribute == "" && e.inXML)
		size += len(trace.String())
		if size > MaxResult {
			failure = errTooLong()
		}
		result.Set(element, attribute, trace)
	}
	xmldoc.Walk(result.Element, func(element *etree.Element) {
		for _, attr := range element.Attr {
			evaluate(element, attr.FullKey(), attr.Value)
		}
		evaluate(element, "", element.Text())
	})
	if failure != nil {
		return Evaluated{}, failure
	}
	return result, nil
}

// Copy returns a copy of an element in which nothing is evaluated yet.
func Copy(element *etree.Element) Evaluated {
	return Evaluated{xmldoc.Copy(element), map[place]props.Trace{}}
}

// Set gives an attribute of one of the copy's elements its value, or the element its text if attribute is "".
func (e Evaluated) Set(element *etree.Element, attribute string, value props.Trace) {
	e.traces[place{element, attribute}] = value
	if attribute == "" {
		element.SetText(value.String())
	} else {
		element.CreateAttr(attribute, value.String())
	}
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
