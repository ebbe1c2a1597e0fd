package coordinatordef

import (
	"strconv"
	"strings"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// XML writes the coordinator as Oozie shows it once submitted, with each
// event's dataset in place.
func (a *App) XML() string { return a.write(nil, nil, nil) }

// XML writes the action as Oozie's dry run shows it. Its properties are evaluated once it is ready.
func (a *Action) XML(progress *Progress) (string, error) {
	var properties props.Map
	if progress.Ready {
		var err error
		properties, err = a.Properties(progress)
		if err != nil {
			return "", err
		}
	}
	return a.app.write(a, progress, properties), nil
}

func (a *App) write(action *Action, progress *Progress, properties props.Map) string {
	root := etree.NewElement(Root)
	set(root, "xmlns", a.Namespace, "name", a.Name, "frequency", a.Frequency.Value())
	if action == nil {
		set(root, "start", a.Date(a.Start), "end", a.Date(a.End))
	}
	writeTiming(root, a.Zone, a.Frequency)
	var inputs, outputs []Data
	if action != nil {
		set(root, "instance-number", strconv.Itoa(action.Number),
			"action-nominal-time", a.Date(action.Nominal), "action-actual-time", a.Date(action.Actual))
		inputs, outputs = action.Inputs, action.Outputs
	}
	a.Controls.write(root)
	a.writeEvents(root, "input-events", "data-in", a.Inputs, inputs, progress)
	if a.Logic != nil {
		a.Logic.writeChildren(root.CreateElement("input-logic"))
	}
	a.writeEvents(root, "output-events", "data-out", a.Outputs, outputs, &Progress{})

	body := root.CreateElement("action")
	workflow := body.CreateElement("workflow")
	xmldoc.AddChild(workflow, "app-path", a.WorkflowPath)
	for _, p := range a.Properties {
		property := child(workflow, "configuration").CreateElement("property")
		xmldoc.AddChild(property, "name", p.Name)
		if properties != nil {
			p.Value.Text = properties[p.Name]
		}
		xmldoc.AddChild(property, "value", p.Value.Text)
	}
	if a.SLA.Text != "" {
		body.AddChild(a.slaElement())
	}
	return xmldoc.String(root)
}

func set(el *etree.Element, namesAndValues ...string) {
	for i := 0; i < len(namesAndValues); i += 2 {
		if namesAndValues[i+1] != "" {
			el.CreateAttr(namesAndValues[i], namesAndValues[i+1])
		}
	}
}

// child returns the child with a tag, which it adds if need be.
func child(parent *etree.Element, tag string) *etree.Element {
	if found := parent.SelectElement(tag); found != nil {
		return found
	}
	return parent.CreateElement(tag)
}

func writeTiming(el *etree.Element, zone string, f Frequency) {
	endOf := "NONE"
	if f.Period.EndOf {
		endOf = "END_OF_" + f.Unit()
	}
	set(el, "timezone", zone, "freq_timeunit", f.Unit(), "end_of_duration", endOf)
}

// write leaves out what has its default.
func (c Controls) write(root *etree.Element) {
	for _, control := range [][3]string{
		{"timeout", strconv.Itoa(c.Timeout), strconv.Itoa(defaults.Timeout)},
		{"concurrency", strconv.Itoa(c.Concurrency), strconv.Itoa(defaults.Concurrency)},
		{"execution", string(c.Order), string(defaults.Order)},
		{"throttle", strconv.Itoa(c.Throttle), strconv.Itoa(defaults.Throttle)},
	} {
		if control[1] != control[2] {
			xmldoc.AddChild(child(root, "controls"), control[0], control[1])
		}
	}
}

// writeEvents writes each event's instances from data, or its expressions if that is nil.
func (a *App) writeEvents(root *etree.Element, list, tag string, events []Event, data []Data, progress *Progress) {
	for i, event := range events {
		el := child(root, list).CreateElement(tag)
		set(el, "name", event.Name, "dataset", event.Dataset.Name)
		if event.Keep {
			set(el, "nocleanup", "true")
		}
		if data != nil {
			data[i].write(el, progress)
		}
		a.writeDataset(el.CreateElement("dataset"), &event.Dataset)
		for j, x := range event.Instances {
			if data == nil && event.Range {
				xmldoc.AddChild(el, []string{"start-instance", "end-instance"}[j], x.Text)
			} else if data == nil {
				xmldoc.AddChild(el, "instance", x.Text)
			}
		}
	}
}

func (d *Data) write(el *etree.Element, progress *Progress) {
	searched, done := progress.Searched[d.Name]
	if uris := strings.Trim(strings.Join(searched, separator)+separator+strings.Join(d.URIs, separator), separator); uris != "" {
		xmldoc.AddChild(el, "uris", uris)
	}
	var calls []string
	for _, s := range d.Searches {
		calls = append(calls, s.Text)
	}
	if calls != nil && !done {
		xmldoc.AddChild(el, "unresolved-instances", strings.Join(calls, separator))
	}
}

func (a *App) writeDataset(el *etree.Element, d *Dataset) {
	set(el, "name", d.Name, "frequency", strconv.Itoa(d.Period.Count), "initial-instance", a.Date(d.Initial))
	writeTiming(el, d.Zone, Frequency{Period: d.Period})
	xmldoc.AddChild(el, "uri-template", d.Template.Text)
	if d.DoneFlag != defaultDoneFlag {
		xmldoc.AddChild(el, "done-flag", d.DoneFlag)
	}
}

func (c *Condition) writeChildren(parent *etree.Element) {
	for _, n := range c.Children {
		el := parent.CreateElement(n.Op)
		set(el, "name", n.Name, "dataset", n.Input)
		if n.Min != c.Min {
			set(el, "min", strconv.Itoa(n.Min))
		}
		if n.Wait != c.Wait {
			set(el, "wait", strconv.Itoa(n.Wait))
		}
		n.writeChildren(el)
	}
}
