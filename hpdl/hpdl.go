// Package hpdl checks files in Oozie's Hadoop Process Definition Language. The
// packages below it read and evaluate them. None of them does any I/O.
package hpdl

import (
	"slices"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/bundledef"
	"github.com/howdah/howdah/hpdl/coordinatordef"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/el"
	"github.com/howdah/howdah/hpdl/workflowdef"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// Validate checks a workflow, a coordinator or a bundle as far as that can be
// done without its properties. root is the name of its root element, such as
// "workflow-app", or "" if the file is not XML.
func Validate(language *workflowdef.Language, file string, data []byte) (root string, problems diag.Problems) {
	doc, problems := xmldoc.Parse(file, data)
	switch {
	case doc == nil:
		return "", problems
	case doc.Root.Tag == workflowdef.Root:
		return doc.Root.Tag, append(problems, language.Validate(doc)...)
	}
	return doc.Root.Tag, slices.Concat(problems, language.Grammar.Check(doc), expressionWarnings(doc))
}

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
