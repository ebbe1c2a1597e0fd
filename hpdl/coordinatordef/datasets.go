package coordinatordef

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/el"
	"github.com/howdah/howdah/hpdl/grammar"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// MaxIncludes bounds the files of datasets that one coordinator reads.
const MaxIncludes = 100

const defaultDoneFlag = "_SUCCESS"

// readDatasets returns the datasets by name. The coordinator's own override
// those that it includes, which must all differ.
func (l *loader) readDatasets(datasets *etree.Element) map[string]Dataset {
	all := map[string]Dataset{}
	own := map[string]Dataset{}
	for at := range datasets.SelectElementsSeq("dataset") {
		d := l.readDataset(at)
		own[d.Name] = d
	}
	l.readIncludes(datasets, all)
	maps.Copy(all, own)
	return all
}

func (l *loader) readIncludes(datasets *etree.Element, all map[string]Dataset) {
	for at := range datasets.SelectElementsSeq("include") {
		doc := l.include(at)
		if doc == nil {
			continue
		}
		outer := l.doc
		l.doc = doc
		for at := range doc.Root.SelectElementsSeq("dataset") {
			d := l.readDataset(at)
			if first, ok := all[d.Name]; ok {
				l.refuse(at, codeOther, "the dataset "+diag.Quote(d.Name)+" is already included, from "+first.Template.At)
			}
			all[d.Name] = d
		}
		l.readIncludes(doc.Root, all)
		l.doc = outer
	}
}

// include reads nothing after a mistake, which ends a circle of files.
func (l *loader) include(at *etree.Element) *xmldoc.Document {
	uri, _ := l.constant(at, at.Text())
	l.includes++
	if l.includes == MaxIncludes+1 {
		l.refuse(at, codeOther, fmt.Sprintf("more than %d files are included; do they include each other?", MaxIncludes))
	}
	if l.readErr != nil || l.problems.Err() != nil {
		return nil
	}
	data, err := l.Include(uri)
	if diag.IsMistake(err) {
		l.refuse(at, diag.Code(err), diag.Message(err))
		return nil
	} else if err != nil {
		l.readErr = err
		return nil
	}
	doc, problems := xmldoc.Parse(uri, data)
	l.problems = append(l.problems, problems...)
	return doc
}

func (l *loader) readDataset(at *etree.Element) Dataset {
	d := Dataset{
		Name:     at.SelectAttrValue("name", ""),
		Period:   l.frequency(at, false).Period,
		Initial:  l.date(at, "initial-instance", initialPhase),
		Zone:     l.zone(at),
		DoneFlag: defaultDoneFlag,
	}
	if !d.Initial.IsZero() && d.Initial.Unix() < 0 {
		l.refuse(at, codeInstance, "initial-instance must not be before 1970")
	}
	// No schema has checked an included file.
	if template := at.SelectElement("uri-template"); template == nil {
		l.refuse(at, grammar.Code, "the dataset "+diag.Quote(d.Name)+" has no `<uri-template>`")
	} else {
		text, ok := l.constant(template, template.Text())
		trace, _ := el.Trace(xmldoc.Trim(template.Text()), l.app.env(constantPhase)) // Any mistake is noted already.
		if fillFields(trace, d.Initial).CheckRemovable() != nil {
			d.Trace = trace
		}
		d.Template = l.expression(template, text)
		if ok && text == "" {
			l.refuse(template, codeAttribute, "`<uri-template>` is empty")
		}
	}
	if flag := at.SelectElement("done-flag"); flag != nil {
		d.DoneFlag, _ = l.constant(flag, flag.Text())
	}
	return d
}

func (l *loader) readEvents(root *etree.Element, datasets map[string]Dataset) {
	// Without all of its includes, a coordinator would seem to name unknown datasets.
	complete := l.includes == 0 || l.problems.Err() == nil
	read := func(list, tag string) (events []Event) {
		names := map[string]bool{}
		for at := range root.SelectElement(list).NotNil().SelectElementsSeq(tag) {
			event := Event{Name: at.SelectAttrValue("name", "")}
			event.Keep = slices.Contains([]string{"true", "1"}, xmldoc.Trim(at.SelectAttrValue("nocleanup", "")))
			if names[event.Name] {
				l.refuse(at, codeOther, "there is already a "+xmldoc.Tag(at)+" named "+diag.Quote(event.Name))
			}
			names[event.Name] = true
			l.readInstances(at, &event, len(events) == 0)

			name, evaluated := l.constant(at, at.SelectAttrValue("dataset", ""))
			var known bool
			event.Dataset, known = datasets[name]
			if !known && evaluated && complete {
				l.problems.Add(l.doc.Position(at), codeOther, "no dataset is named "+diag.Quote(name),
					diag.Hint(name, slices.Sorted(maps.Keys(datasets))))
			}
			events = append(events, event)
		}
		return events
	}
	l.app.Inputs, l.app.Outputs = read("input-events", "data-in"), read("output-events", "data-out")
}

var expressions = regexp.MustCompile(`(?s)\$\{.*?\}`)

// readInstances lets an empty instance pass in all events but the first, as Oozie does.
func (l *loader) readInstances(at *etree.Element, event *Event, first bool) {
	for child := range at.ChildElementsSeq() {
		text := xmldoc.Trim(child.Text())
		_, ok := l.evaluate(child, text, l.app.trialEnv(instancePhase))
		if text == "" && first {
			l.refuse(child, codeInstance, xmldoc.Tag(child)+" is empty")
		} else if ok && strings.Contains(expressions.ReplaceAllString(text, ""), ",") {
			l.refuse(child, codeInstance, xmldoc.Tag(child)+" holds more than one instance")
		}
		event.Range = child.Tag != "instance"
		event.Instances = append(event.Instances, l.expression(child, text))
	}
}
