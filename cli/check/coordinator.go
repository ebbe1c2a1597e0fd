package check

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/bundledef"
	"github.com/howdah/howdah/hpdl/coordinatordef"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/el"
	"github.com/howdah/howdah/hpdl/grammar"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// spot is an element's text, or one of its attributes; see coordinatordef.Texts.
type spot struct {
	element *etree.Element
	place   string
}

// reading is what is known of a coordinator's texts, and of those that it includes.
type reading struct {
	values map[spot]string
	// vague lists, for each element, the places whose values are not known or are wrong.
	vague map[diag.Position][]string
	// included has the files of datasets, by the path that includes them.
	included map[string]*document
}

func (r *reading) text(element *etree.Element) string { return r.values[spot{element, element.Tag}] }

func (v *visit) coordinator() {
	root := v.doc.Root
	if !v.problems(grammar.CheckAs(v.doc.Document, coordinatordef.Root)) || !v.configure(v.defaults(filepath.Join(v.dir, coordinatordef.DefaultsFile))) {
		return
	}
	r := &reading{values: map[spot]string{}, vague: map[diag.Position][]string{}, included: map[string]*document{}}
	v.read(r, v.doc)
	v.load(r)
	v.scheduleTraps(r)

	workflow := root.FindElement("action/workflow")
	own := props.Map{}
	for _, property := range workflow.FindElements("configuration/property") {
		own[r.text(property.SelectElement("name"))] = r.text(property.SelectElement("value"))
	}
	child := given{conf: v.conf, from: v.from}
	if child.from != "" {
		child.from = strings.TrimSuffix(child.from, ", nor does the coordinator") + ", nor does the coordinator"
	}
	child.add(own)
	appPath := workflow.SelectElement("app-path")
	v.follow(v.at(appPath), job.Workflow, r.text(appPath), child)
}

func (v *visit) read(r *reading, doc *document) {
	coordinatordef.Texts(doc.Root, func(element *etree.Element, place, text string, language el.Env) {
		at := doc.Position(element)
		value, g := v.evaluate(func() diag.Position { return at }, text, language)
		r.values[spot{element, place}] = value
		if g.vague {
			r.vague[at] = append(r.vague[at], place)
		}
		if _, seen := r.included[value]; place != "include" || seen {
			return
		}
		r.included[value] = nil
		if local := v.appFile(at, "the file of datasets", value); local != "" {
			if included := v.document(local); v.problems(included.problems) {
				r.included[value] = included
				v.read(r, included)
			}
		}
	})
}

var errNotHere = errors.New("the file is not in the checkout")

// load has the real loader look for mistakes, and keeps those that no unknown value can have caused.
func (v *visit) load(r *reading) {
	app, _, err := coordinatordef.Load(coordinatordef.Source{
		File: v.part.File, Data: v.doc.data, Submitted: v.conf, ProcessingZone: v.Settings.TimeZone,
		HadoopConf: func(string, string) string { return unknown },
		Include: func(uri string) ([]byte, error) {
			if r.included[uri] == nil {
				return nil, errNotHere
			}
			return r.included[uri].data, nil
		},
	})
	if errors.Is(err, errNotHere) {
		return
	}
	if err == nil && len(r.vague) == 0 {
		var first *coordinatordef.Action
		nominal := app.From(app.Start)
		first, err = app.Materialize(coordinatordef.Occasion{Number: 1, Nominal: nominal, Actual: nominal})
		if err == nil {
			_, err = first.Properties(&coordinatordef.Progress{})
		}
	}
	v.refusal(v.whole(), err, func(at diag.Position, message string) bool {
		if included := r.included[at.File]; included != nil {
			at.File = included.Position(included.Root).File
		}
		if name, _, _ := strings.Cut(message, ": "); slices.Contains([]string{"frequency", "start", "end", "timezone", "initial-instance"}, name) {
			return slices.Contains(r.vague[at], "@"+name)
		}
		return r.vague[at] != nil || strings.Contains(message, "cannot be resolved")
	})
}

func (v *visit) bundle() {
	root := v.doc.Root
	if !v.problems(grammar.CheckAs(v.doc.Document, bundledef.Root)) || !v.configure(v.defaults(filepath.Join(v.dir, "bundle-config-default.xml"))) {
		return
	}
	vague := false
	value := func(element *etree.Element, text string) string {
		value, g := v.evaluate(func() diag.Position { return v.at(element) }, text, bundledef.Language())
		vague = vague || g.vague
		return value
	}
	text := func(element *etree.Element) string { return value(element, xmldoc.Trim(element.NotNil().Text())) }
	value(root, root.SelectAttrValue("name", ""))
	text(root.FindElement("controls/kick-off-time"))
	for member := range root.SelectElementsSeq("coordinator") {
		value(member, member.SelectAttrValue("name", ""))
		own := props.Map{}
		for _, property := range member.FindElements("configuration/property") {
			own[text(property.SelectElement("name"))] = text(property.SelectElement("value"))
		}
		child := given{conf: v.conf, from: v.from}
		child.add(own)
		appPath := member.SelectElement("app-path")
		uri, enabled := text(appPath), value(member, member.SelectAttrValue("enabled", "true"))
		if strings.EqualFold(enabled, "true") || isUnknown(enabled) {
			v.follow(v.at(appPath), job.Coordinator, uri, child)
		}
		if value(member, member.SelectAttrValue("critical", "")) == "true" {
			v.report(Note, "trap", v.at(member), "`critical` has no effect, as in Oozie: any coordinator that is refused fails the bundle")
		}
	}
	if !vague {
		_, err := bundledef.Load(v.part.File, v.doc.data, props.Traced{Values: v.conf}, nil)
		v.refusal(v.whole(), err, nil)
	}
}
