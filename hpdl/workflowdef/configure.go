package workflowdef

import (
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/el"
	"github.com/howdah/howdah/hpdl/props"
)

// reserved holds the names of constants, which no property may have.
var reserved = []string{
	"DAYS", "HOURS", "MINUTES", "KB", "MB", "GB", "TB", "PB",
	"RECORDS", "MAP_IN", "MAP_OUT", "REDUCE_IN", "REDUCE_OUT", "GROUPS",
}

// PathProperty names the property that holds a workflow's application path.
const PathProperty = "oozie.wf.application.path"

// DefaultsFile, beside a workflow's definition, holds its default properties.
const DefaultsFile = "config-default.xml"

// SharedDefaults lists the further files of defaults that a job's properties name.
// They override DefaultsFile, and come in the order in which to merge them: the weakest first.
func SharedDefaults(received props.Map) []string {
	files := props.SplitList(received["oozie.default.configuration.path"])
	slices.Reverse(files)
	return files
}

// Layer returns a workflow job's final properties. The received ones (see props.Receive)
// override the defaults, which override <parameters>. None of the result is empty.
func Layer(root *etree.Element, received props.Traced, defaults props.Map) (props.Traced, error) {
	conf, err := received.Over(defaults, root.SelectElement("parameters"))
	if err != nil {
		return props.Traced{}, err
	}
	if err := conf.Values.Forbid(reserved...); err != nil {
		return props.Traced{}, err
	}
	conf, err = conf.Resolve()
	conf.Values = conf.Values.Defined()
	return conf, err
}

// Configure is Layer, but also refuses what Oozie evaluates at submission, if that
// fails: the workflow's name and the actions' retry attributes.
func (a *App) Configure(received props.Traced, defaults props.Map) (props.Traced, error) {
	conf, err := Layer(a.doc.Root, received, defaults)
	if err != nil {
		return props.Traced{}, err
	}
	var problems diag.Problems
	for _, text := range a.submissionTexts() {
		if _, err := el.Evaluate(text.text, el.Scope{Properties: conf.Values}); err != nil {
			problems.Add(a.doc.Position(text.at), text.code, diag.Message(err), "")
		}
	}
	return conf, problems.Err()
}

// submissionText is an attribute that sees only properties, and no functions.
type submissionText struct {
	text string
	at   *etree.Element
	code string
}

func (a *App) submissionTexts() []submissionText {
	var texts []submissionText
	for _, n := range a.Nodes {
		for _, text := range []string{n.RetryMax, n.RetryInterval, n.RetryPolicy} {
			if text != "" {
				texts = append(texts, submissionText{text, n.element, "E0703"})
			}
		}
	}
	return append(texts, submissionText{a.Name, a.doc.Root, "E0803"})
}

// ActionDefaults returns config-default.xml as it enters actions, for
// EffectiveBody. Its references resolve within the file first. A value that the
// file cannot resolve alone gives way to the job's property of that name.
func ActionDefaults(defaults, conf props.Map) (props.Map, error) {
	resolved, err := defaults.Resolve()
	if err != nil {
		return nil, err
	}
	for name, value := range resolved {
		if own, ok := conf[name]; ok && strings.Contains(value, "$") {
			resolved[name] = own
		}
	}
	return resolved, nil
}
