package workflowdef

import (
	"slices"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/el"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// commandLines holds the elements whose text a program reads as options.
var commandLines = []string{"arg", "args", "argument", "command", "java-opt", "java-opts", "spark-opts"}

// Warnings returns the mistakes that Oozie's validation lets through, and that
// a job would meet later: in expressions, and in pasted command lines.
func (a *App) Warnings() diag.Problems {
	var warnings diag.Problems
	mistake := func(e *etree.Element, err error) {
		if err != nil {
			warnings.Warn(a.doc.Position(e), el.Code, diag.Message(err), "")
		}
	}
	scope := el.Scope{Functions: functions}
	check := func(element *etree.Element) {
		if element == nil || warnings.Full() {
			return
		}
		el.CheckElement(element, scope, mistake)
		for child := range element.ChildElementsSeq() {
			if hint := diag.Pasted(child.Text()); hint != "" && slices.Contains(commandLines, child.Tag) {
				warnings.Warn(a.doc.Position(child), "", xmldoc.Tag(child)+" has a character that only looks plain", hint)
			}
		}
	}

	for _, text := range a.submissionTexts() {
		mistake(text.at, el.Check(text.text, el.Scope{}))
	}
	check(a.Global)
	for _, n := range a.Nodes {
		check(n.Body)
		if n.Kind == Kill {
			mistake(n.element.SelectElement("message"), el.Check(n.Message, scope))
		}
	}
	return warnings
}
