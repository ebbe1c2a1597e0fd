package coordinatordef

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/calendar"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/el"
	"github.com/howdah/howdah/hpdl/grammar"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// Root is the name of a coordinator's root element.
const Root = "coordinator-app"

// Oozie's codes.
const (
	codeAttribute  = "E1003"
	codeExpression = "E1004"
	codeRange      = "E1010"
	codeInstance   = "E1021"
	codeLogic      = "E1028"
	codeOther      = "E0803"
)

// The bounds that Oozie puts on controls.
const (
	maxTimeout  = 60 * 24 * 60
	maxThrottle = 500
)

var defaults = Controls{Timeout: 120, Concurrency: 1, Throttle: 12, Order: FIFO}

// Source is what a coordinator is read from.
type Source struct {
	// File names Data in messages.
	File string
	Data []byte
	// Submitted holds the job's properties, expanded. They override Defaults,
	// from DefaultsFile, which override <parameters>.
	Submitted, Defaults props.Map
	// Traces are those of Submitted.
	Traces         props.Traces
	ProcessingZone string
	// Include reads a file of datasets. An error without a code is not the
	// author's mistake, and Load returns it as it is.
	Include    func(uri string) ([]byte, error)
	HadoopConf HadoopConf
}

// Load reads a coordinator and refuses what Oozie refuses at submission. It also
// returns the file's text, in UTF-8.
func Load(source Source) (app *App, text string, err error) {
	doc, problems := xmldoc.Parse(source.File, source.Data)
	if doc == nil {
		for i := range problems {
			problems[i].Code = grammar.Code
		}
		return nil, "", problems.Err()
	}
	if err := grammar.Core.CheckAs(doc, Root).Err(); err != nil {
		return nil, "", err
	}
	app = &App{Namespace: doc.Root.NamespaceURI(), ProcessingZone: source.ProcessingZone, hadoopConf: source.HadoopConf}
	conf, err := Layer(doc.Root, props.Traced{Values: source.Submitted, Traces: source.Traces}, source.Defaults)
	if err != nil {
		return nil, "", err
	}
	app.Conf, app.Traces = conf.Values, conf.Traces
	app.processing, err = calendar.ProcessingZone(source.ProcessingZone)
	if err != nil {
		return nil, "", err
	}
	l := &loader{Source: source, app: app, doc: doc}
	l.readSchedule(doc.Root)
	l.readControls(doc.Root.SelectElement("controls").NotNil())
	l.readEvents(doc.Root, l.readDatasets(doc.Root.SelectElement("datasets").NotNil()))
	l.readLogic(doc.Root.SelectElement("input-logic").NotNil())
	l.readAction(doc.Root.SelectElement("action"))
	if err := cmp.Or(l.readErr, l.problems.Err()); err != nil {
		return nil, "", err
	}
	if err := app.Open(source.HadoopConf); err != nil {
		return nil, "", err
	}
	if first := app.From(app.Start); !app.Start.Before(app.End) {
		l.refuse(doc.Root, codeAttribute, "the start, "+app.Date(app.Start)+", must be earlier than the end, "+app.Date(app.End))
	} else if app.Frequency.Cron != "" && (first.IsZero() || !first.Before(app.End)) {
		l.refuse(doc.Root, codeAttribute, "the frequency "+diag.Quote(app.Frequency.Cron)+" gives no time between the start and the end")
	}
	if err := l.problems.Err(); err != nil {
		return nil, "", err
	}
	return app, doc.Text, nil
}

// loader fills in an App, and gathers all the mistakes that it meets.
type loader struct {
	Source
	app *App
	// doc is the file being read.
	doc      *xmldoc.Document
	problems diag.Problems
	// readErr is a failure to read an included file, which is not the author's mistake.
	readErr  error
	includes int
}

func (l *loader) refuse(at *etree.Element, code, message string) {
	l.problems.Add(l.doc.Position(at), code, message, "")
}

// evaluate reports false once it has noted a mistake.
func (l *loader) evaluate(at *etree.Element, text string, e *env) (string, bool) {
	value, err := el.Evaluate(xmldoc.Trim(text), e)
	if err != nil {
		l.refuse(at, codeExpression, diag.Message(err))
	}
	return value, err == nil
}

// constant evaluates a text that depends on the job's properties alone.
func (l *loader) constant(at *etree.Element, text string) (string, bool) {
	return l.evaluate(at, text, l.app.env(constantPhase))
}

func (l *loader) expression(at *etree.Element, text string) Expression {
	position := l.doc.Position(at)
	return Expression{Text: text, At: position.String(), position: position}
}

// attribute evaluates an attribute and reads its value with parse.
func attribute[T any](l *loader, at *etree.Element, name string, e *env, parse func(string) (T, error)) (value T) {
	text, ok := l.evaluate(at, at.SelectAttrValue(name, ""), e)
	if !ok {
		return value
	}
	value, err := parse(text)
	if err != nil && !l.problems.Full() {
		message := name + ": " + diag.Message(err)
		l.problems = append(l.problems, diag.Problem{Position: l.doc.Position(at), Attribute: name, Code: codeAttribute, Message: message})
	}
	return value
}

func (l *loader) date(at *etree.Element, name string, p phase) time.Time {
	return attribute(l, at, name, l.app.env(p), calendar.Parse)
}

func (l *loader) zone(at *etree.Element) string {
	return attribute(l, at, "timezone", l.app.env(constantPhase), func(id string) (string, error) {
		_, err := calendar.Zone(id)
		return id, err
	})
}

func integer(text string) (int, error) {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		return 0, diag.Errorf(codeAttribute, "%s is not an integer", diag.Quote(text))
	}
	return int(n), nil
}

func (l *loader) frequency(at *etree.Element, cronAllowed bool) Frequency {
	e := l.app.env(frequencyPhase)
	return attribute(l, at, "frequency", e, func(text string) (Frequency, error) {
		count, err := integer(text)
		switch {
		case err != nil && cronAllowed:
			_, err = calendar.ParseCron(text, time.UTC)
			return Frequency{Cron: text}, err
		case err == nil && count < 1:
			err = diag.Errorf(codeAttribute, "it must be positive, not %d", count)
		}
		e.period.Count = count
		return Frequency{Period: e.period}, err
	})
}

func (l *loader) readSchedule(root *etree.Element) {
	l.app.Frequency = l.frequency(root, true)
	name, err := el.Evaluate(root.SelectAttrValue("name", ""), l.app.env(constantPhase))
	if err != nil {
		l.refuse(root, codeOther, "name: "+diag.Message(err))
	}
	l.app.Name = name
	l.app.Start, l.app.End = l.date(root, "start", constantPhase), l.date(root, "end", constantPhase)
	l.app.Zone = l.zone(root)
}

func (l *loader) readControls(controls *etree.Element) {
	number := func(name string, e *env, fallback int) int {
		at := controls.SelectElement(name)
		text, _ := l.evaluate(at, at.NotNil().Text(), e)
		if text == "" {
			return fallback
		}
		n, err := integer(text)
		if err != nil {
			l.refuse(at, codeAttribute, name+": "+diag.Message(err))
		}
		return n
	}
	c, e := &l.app.Controls, l.app.env(frequencyPhase)
	timeout := number("timeout", e, defaults.Timeout)
	c.Timeout = min(max(timeout*minutesIn(e.period.Unit), -1), maxTimeout)
	c.Concurrency = number("concurrency", l.app.env(constantPhase), defaults.Concurrency)
	c.Throttle = number("throttle", l.app.env(constantPhase), defaults.Throttle)
	if c.Throttle < 1 || c.Throttle > maxThrottle {
		c.Throttle = maxThrottle
	}

	at := controls.SelectElement("execution")
	order, _ := l.constant(at, at.NotNil().Text())
	c.Order = cmp.Or(Order(order), defaults.Order)
	if !slices.Contains([]Order{FIFO, LIFO, LastOnly, None}, c.Order) {
		l.refuse(at, codeAttribute, "execution must be FIFO, LIFO, LAST_ONLY or NONE, not "+diag.Quote(order))
	}
}

// minutesIn is a unit's length in a timeout.
func minutesIn(unit calendar.Unit) int {
	const day = 24 * 60
	return map[calendar.Unit]int{calendar.Minute: 1, calendar.Day: day, calendar.Week: 7 * day, calendar.Month: 30 * day}[unit]
}

// readAction keeps the properties and the SLA for later, but tries them now.
func (l *loader) readAction(action *etree.Element) {
	workflow := action.SelectElement("workflow")
	path := workflow.SelectElement("app-path")
	l.app.WorkflowPath, _ = l.constant(path, path.Text())

	trial := l.app.trialEnv(propertyPhase)
	for property := range workflow.SelectElement("configuration").NotNil().SelectElementsSeq("property") {
		name, _ := l.evaluate(property.SelectElement("name"), xmldoc.Text(property, "name"), trial)
		value := property.SelectElement("value")
		l.evaluate(value, value.Text(), trial)
		l.app.Properties = append(l.app.Properties, Property{name, l.expression(value, xmldoc.Trim(value.Text()))})
	}
	if info := action.SelectElement("info"); info != nil {
		l.readSLA(info)
	}
}

// readSLA fills in the texts that need only properties. As in Oozie, such a
// property may itself hold an expression, like ${30 * MINUTES}.
func (l *loader) readSLA(info *etree.Element) {
	filled, originals := xmldoc.Copy(info), info.ChildElements()
	for i, child := range filled.ChildElements() {
		if text, err := el.Evaluate(child.Text(), l.app.env(constantPhase)); err == nil {
			child.SetText(text)
		}
		l.evaluate(originals[i], child.Text(), l.app.trialEnv(slaPhase))
	}
	l.app.SLA = l.expression(info, xmldoc.String(filled))
}
