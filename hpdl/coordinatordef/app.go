// Package coordinatordef reads coordinator applications, and works out what each
// of their actions needs, writes and passes to its workflow. It does no I/O.
package coordinatordef

import (
	"strconv"
	"time"

	"github.com/howdah/howdah/hpdl/calendar"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
)

// Order is the order in which ready actions run.
type Order string

const (
	FIFO Order = "FIFO"
	LIFO Order = "LIFO"
	// LastOnly skips an action that has not started by the next nominal time.
	LastOnly Order = "LAST_ONLY"
	// None skips an action that has not started a minute after its nominal time.
	None Order = "NONE"
)

// App is a coordinator as it is once submitted: all that its properties decide
// is filled in. It can be stored as JSON, and then needs Open before use.
type App struct {
	Namespace string    `json:"namespace"`
	Name      string    `json:"name"`
	Frequency Frequency `json:"frequency"`
	Start     time.Time `json:"start"`
	End       time.Time `json:"end"`
	Zone      string    `json:"zone"`
	Controls  Controls  `json:"controls"`

	Inputs  []Event `json:"inputs,omitempty"`
	Outputs []Event `json:"outputs,omitempty"`
	// Logic is nil if all inputs are needed.
	Logic *Condition `json:"logic,omitempty"`

	WorkflowPath string     `json:"workflowPath"`
	Properties   []Property `json:"properties,omitempty"`
	// SLA is the XML of <sla:info>, unevaluated.
	SLA Expression `json:"sla,omitzero"`

	// Conf holds the job's properties.
	Conf           props.Map    `json:"conf"`
	Traces         props.Traces `json:"traces,omitempty"`
	ProcessingZone string       `json:"processingZone"`

	zone, processing *time.Location
	schedule         calendar.Schedule
	hadoopConf       HadoopConf
}

// HadoopConf looks up a property of the cluster at an address, for hadoop:conf.
type HadoopConf func(hostPort, name string) (string, error)

// Frequency is a cron expression, or else a period.
type Frequency struct {
	Period calendar.Period `json:"period,omitzero"`
	Cron   string          `json:"cron,omitempty"`
}

// Value is the frequency as Oozie shows it, without its unit.
func (f Frequency) Value() string {
	if f.Cron != "" {
		return f.Cron
	}
	return strconv.Itoa(f.Period.Count)
}

// Unit is MINUTE, DAY, WEEK, MONTH or CRON.
func (f Frequency) Unit() string {
	if f.Cron != "" {
		return "CRON"
	}
	return string(f.Period.Unit)
}

// Controls govern how actions wait and run.
type Controls struct {
	// Timeout is in minutes. A negative one never expires.
	Timeout int `json:"timeout"`
	// Concurrency bounds the running actions, unless it is negative.
	Concurrency int `json:"concurrency"`
	// Throttle bounds the waiting actions.
	Throttle int   `json:"throttle"`
	Order    Order `json:"order"`
}

// Dataset is a series of instances, each with a time and a URI.
type Dataset struct {
	Name    string          `json:"name"`
	Period  calendar.Period `json:"period"`
	Initial time.Time       `json:"initial"`
	Zone    string          `json:"zone"`
	// Template refers to YEAR, MONTH, DAY, HOUR and MINUTE.
	Template Expression `json:"template"`
	// Trace tells how the template was made, if that has left its instances unfit to delete.
	Trace props.Trace `json:"trace,omitempty"`
	// DoneFlag is empty if the instance's own URI shows that it is complete.
	DoneFlag string `json:"doneFlag"`

	zone *time.Location
	grid calendar.Grid
}

// Event is a <data-in> or a <data-out>: some instances of a dataset.
type Event struct {
	Name    string  `json:"name"`
	Dataset Dataset `json:"dataset"`
	// Instances lists them or, if Range is set, holds the first and the last.
	Instances []Expression `json:"instances"`
	Range     bool         `json:"range,omitempty"`
	// Keep spares an output from a rerun's clean-up.
	Keep bool `json:"keep,omitempty"`
}

// Property is one of the properties that an action gives its workflow.
type Property struct {
	Name  string     `json:"name"`
	Value Expression `json:"value"`
}

// Expression is a text that is evaluated for each action.
type Expression struct {
	Text string `json:"text"`
	// At is its file and line.
	At string `json:"at"`

	// position is At in parts. It is not stored, so only Load gives it.
	position diag.Position
}

// fail blames the expression for an error.
func (x Expression) fail(code string, err error) error {
	failure := diag.Errorf(code, "%s: %s", x.At, diag.Message(err))
	if x.position.Line > 0 {
		failure.Problems.Add(x.position, code, diag.Message(err), "")
	}
	return failure
}

// Open readies an App that was read from JSON. It is then safe for concurrent use.
func (a *App) Open(hadoopConf HadoopConf) (err error) {
	a.hadoopConf = hadoopConf
	a.processing, err = calendar.ProcessingZone(a.ProcessingZone)
	if err != nil {
		return err
	}
	a.zone, err = calendar.Zone(a.Zone)
	if err != nil {
		return err
	}
	for _, events := range [][]Event{a.Inputs, a.Outputs} {
		for i := range events {
			d := &events[i].Dataset
			d.zone, err = calendar.Zone(d.Zone)
			if err != nil {
				return err
			}
			d.grid = d.Period.Grid(d.Initial, d.zone)
		}
	}
	if a.Frequency.Cron != "" {
		a.schedule, err = calendar.ParseCron(a.Frequency.Cron, a.processing)
		return err
	}
	a.schedule = a.Frequency.Period.Grid(a.Start, a.zone)
	return nil
}

// Traced returns the job's properties with their traces.
func (a *App) Traced() props.Traced { return props.Traced{Values: a.Conf, Traces: a.Traces} }

// Location is the coordinator's own time zone.
func (a *App) Location() *time.Location { return a.zone }

// From returns the first nominal time that is not before t, whatever the end
// is. It is zero if there is none.
func (a *App) From(t time.Time) time.Time {
	if t.Before(a.Start) {
		t = a.Start
	}
	return calendar.From(a.schedule, t)
}

// After returns the nominal time that follows one, like From.
func (a *App) After(nominal time.Time) time.Time { return a.From(nominal.Add(time.Second)) }

// Date writes a time in the processing zone.
func (a *App) Date(t time.Time) string { return calendar.Format(t, a.processing) }
