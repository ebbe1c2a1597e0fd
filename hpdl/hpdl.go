// Package hpdl checks files in Oozie's Hadoop Process Definition Language. The
// packages below it read and evaluate them. None of them does any I/O.
package hpdl

import (
	"slices"

	"github.com/howdah/howdah/hpdl/diag"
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
