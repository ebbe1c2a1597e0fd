package coordinatordef

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/calendar"
	"github.com/howdah/howdah/hpdl/el"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// Occasion is what sets one action of a coordinator apart from the others.
type Occasion struct {
	ID      string
	Number  int
	Nominal time.Time
	// Actual is when the action was made.
	Actual time.Time
}

// Action is what a coordinator says for one occasion. It depends on nothing
// else, so it can be worked out again and need not be stored.
type Action struct {
	Occasion
	Inputs, Outputs []Data

	app *App
}

// Data is the instances of one event.
type Data struct {
	*Event
	URIs     []string
	Searches []Search

	// times are those of the URIs.
	times []time.Time

	// traces has one trace for each of URIs, if the dataset has a Trace.
	traces []props.Trace
}

// CheckRemovable refuses the deletion of the instances if an expression in their template has widened them.
func (d *Data) CheckRemovable() error {
	if len(d.traces) == 0 {
		return nil
	}
	return d.traces[0].CheckRemovable()
}

func find(data []Data, name string) *Data {
	if i := slices.IndexFunc(data, func(d Data) bool { return d.Name == name }); i >= 0 {
		return &data[i]
	}
	return nil
}

// Materialize works out an action's instances. Its errors are the author's mistakes.
func (a *App) Materialize(occasion Occasion) (*Action, error) {
	action := &Action{Occasion: occasion, app: a}
	room := MaxInstances
	for i := range len(a.Inputs) + len(a.Outputs) {
		var data Data
		if i < len(a.Inputs) {
			data.Event = &a.Inputs[i]
		} else {
			data.Event = &a.Outputs[i-len(a.Inputs)]
		}
		if err := action.resolve(&data, room); err != nil {
			return nil, err
		}
		room -= len(data.URIs)
		switch {
		case i < len(a.Inputs):
			action.Inputs = append(action.Inputs, data)
		case len(data.Searches) > 0:
			return nil, data.Instances[0].fail("E1006", errors.New("an output cannot use coord:latest or coord:future"))
		default:
			action.Outputs = append(action.Outputs, data)
		}
	}
	return action, a.Logic.checkCombines(action)
}

func (a *Action) resolve(data *Data, room int) error {
	e := &env{app: a.app, phase: instancePhase, action: a, dataset: &data.Dataset}
	if data.Range {
		e.phase = rangePhase
	}
	var times []time.Time
	var start call
	for i, x := range data.Instances {
		text, err := el.Evaluate(x.Text, e)
		if err != nil {
			return x.fail(codeExpression, err)
		}
		var more []time.Time
		var search *Search
		c := parseCall(text)
		switch {
		case !data.Range:
			search, err = searchOf(c, text)
			if search == nil && err == nil {
				more, err = parseDates(text)
			}
		case i == 0:
			start = c
		default:
			search, err = searchBetween(start, c)
			if search == nil && err == nil {
				more, err = data.Dataset.between(a.Nominal, start, c)
			}
		}
		times = append(times, more...)
		if len(times) > room {
			err = errTooMany
		}
		if err != nil {
			return x.fail(codeRange, err)
		}
		if search != nil {
			data.Searches = append(data.Searches, *search)
		}
	}
	data.times = times
	data.URIs = make([]string, len(times))
	for i, t := range times {
		var err error
		data.URIs[i], err = data.Dataset.uri(t, a.app.processing)
		if err != nil {
			return err
		}
		if data.Dataset.Trace != nil {
			data.traces = append(data.traces, fillFields(data.Dataset.Trace, t.In(a.app.processing)))
		}
	}
	return nil
}

func parseDates(text string) (times []time.Time, err error) {
	for date := range strings.SplitSeq(text, separator) {
		if xmldoc.Trim(date) == "" {
			continue
		}
		t, err := calendar.Parse(date)
		if err != nil {
			return nil, err
		}
		times = append(times, t)
	}
	return times, nil
}

// Properties evaluates the action's own <configuration>. Where progress does not
// yet tell an input's instances, the call that asks for them stays.
func (a *Action) Properties(progress *Progress) (props.Map, error) {
	properties, err := a.properties(a.app, progress)
	return properties.Values, err
}

func (a *Action) properties(app *App, progress *Progress) (props.Traced, error) {
	e := &env{app: app, phase: propertyPhase, action: a, progress: progress}
	properties, size := props.MergeTraced(), 0
	for _, property := range app.Properties {
		trace, err := el.Trace(property.Value.Text, e)
		value := trace.String()
		size += len(value)
		if size > props.MaxExpandedSize {
			err = errors.New("the action's properties are longer than 16 MB")
		}
		if err != nil {
			return props.Traced{}, property.Value.fail(codeExpression, err)
		}
		if xmldoc.Trim(value) != "" {
			properties.Set(property.Name, trace.Trim())
		}
	}
	return properties, nil
}

// WorkflowConf returns the properties to submit the action's workflow with. Those that were
// made from one that a rerun changes are derived again. No layer can change the user.
func (a *Action) WorkflowConf(progress *Progress, rerun props.Map) (props.Traced, error) {
	app := *a.app
	if len(rerun) > 0 {
		changed, err := app.Traced().Change(props.Traced{Values: rerun})
		if err != nil {
			return props.Traced{}, err
		}
		app.Conf, app.Traces = changed.Values, changed.Traces
	}
	own, err := a.properties(&app, progress)
	if err != nil {
		return props.Traced{}, err
	}
	workflow := Workflow{Path: app.WorkflowPath, Nominal: strconv.FormatInt(a.Nominal.UnixMilli(), 10), Own: own, Rerun: rerun}
	conf := workflow.Layer(app.Traced())
	for _, name := range props.UserNames {
		if _, ok := conf.Values[name]; ok {
			conf.Values[name] = a.app.Conf["user.name"]
		}
	}
	return conf, nil
}

// SLA returns the action's evaluated <sla:info>, or nil if it has none.
func (a *Action) SLA() (*etree.Element, error) {
	sla := a.app.SLA
	if sla.Text == "" {
		return nil, nil
	}
	info := a.app.slaElement()
	for child := range info.ChildElementsSeq() {
		text, err := el.Evaluate(child.Text(), &env{app: a.app, phase: slaPhase, action: a})
		if err != nil {
			return nil, sla.fail(codeExpression, err)
		}
		child.SetText(text)
	}
	return info, nil
}

// slaElement returns a new copy of the SLA, whose text Load wrote itself.
func (a *App) slaElement() *etree.Element {
	doc := etree.NewDocument()
	_ = doc.ReadFromString(a.SLA.Text)
	return doc.Root().NotNil().Copy()
}
