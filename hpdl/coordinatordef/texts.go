package coordinatordef

import (
	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/el"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// places maps an element, or an attribute after an @, to its phase if that is not constantPhase.
var places = map[string]phase{
	"@frequency": frequencyPhase, "timeout": frequencyPhase, "@initial-instance": initialPhase,
	"instance": instancePhase, "start-instance": instancePhase, "end-instance": instancePhase,
	"name": propertyPhase, "value": propertyPhase,
}

// Texts visits each text that Load evaluates in a coordinator or a file of datasets.
// place is the element's tag, or @ and an attribute's name. language has the place's
// constants and functions; those may be looked up, and not called.
func Texts(root *etree.Element, visit func(at *etree.Element, place, text string, language el.Env)) {
	app := &App{}
	for section := range root.ChildElementsSeq() {
		if section.Tag != "parameters" {
			xmldoc.Walk(section, func(at *etree.Element) { app.texts(at, visit) })
		}
	}
	app.texts(root, visit)
}

func (a *App) texts(at *etree.Element, visit func(*etree.Element, string, string, el.Env)) {
	each := func(place, text string) {
		p, special := places[place]
		if at.Parent() != nil && at.Parent().Tag == "info" {
			p = slaPhase
		} else if !special {
			p = constantPhase
		}
		text = xmldoc.Trim(text)
		if text != "" && place != "description" {
			visit(at, place, text, a.trialEnv(p))
		}
	}
	for _, attr := range at.Attr {
		if attr.Space == "" && attr.Key != "xmlns" {
			each("@"+attr.Key, attr.Value)
		}
	}
	each(at.Tag, at.Text())
}
