package hpdl

import (
	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/bundledef"
	"github.com/howdah/howdah/hpdl/coordinatordef"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/el"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// expressionWarnings returns the mistakes in a coordinator's or a bundle's
// expressions that Oozie's validation lets through, and its submission does not.
func expressionWarnings(doc *xmldoc.Document) (warnings diag.Problems) {
	warn := func(at *etree.Element, err error) {
		if err != nil {
			warnings.Warn(doc.Position(at), el.Code, diag.Message(err), "")
		}
	}
	switch doc.Root.Tag {
	case coordinatordef.Root:
		coordinatordef.Texts(doc.Root, func(at *etree.Element, _, text string, language el.Env) { warn(at, el.Check(text, language)) })
	case bundledef.Root:
		warn(doc.Root, el.Check(doc.Root.SelectAttrValue("name", ""), bundledef.Language()))
		for section := range doc.Root.ChildElementsSeq() {
			if section.Tag != "parameters" {
				el.CheckElement(section, bundledef.Language(), warn)
			}
		}
	}
	return warnings
}
