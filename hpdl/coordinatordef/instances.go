package coordinatordef

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/howdah/howdah/hpdl/calendar"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/el"
	"github.com/howdah/howdah/hpdl/props"
)

// MaxInstances bounds the instances of one action, and those that one latest or future looks at.
const MaxInstances = 100_000

// separator parts the instances that one expression gives.
const separator = "#"

var (
	errTooMany   = fmt.Errorf("an action has at most %d instances", MaxInstances)
	errBackwards = errors.New("the start-instance is later than the end-instance")
)

// uri fills the template in, with the processing zone's clock.
func (d *Dataset) uri(t time.Time, processing *time.Location) (string, error) {
	uri, err := el.Evaluate(d.Template.Text, uriFields(t.In(processing)))
	if err != nil {
		return "", d.Template.fail(codeExpression, err)
	}
	return uri, nil
}

// fillFields returns the trace of an instance, given that of its template.
func fillFields(template props.Trace, t time.Time) props.Trace {
	return template.Map(func(text string) string {
		if filled, err := el.Evaluate(text, uriFields(t)); err == nil {
			return filled
		}
		return text
	})
}

// flag returns the URI that exists once an instance is complete.
func (d *Dataset) flag(uri string) string {
	if d.DoneFlag == "" || IsPartition(uri) {
		return uri
	}
	return uri + "/" + d.DoneFlag
}

// uriFields is the el.Env of a URI template.
type uriFields time.Time

var fieldLayouts = map[string]string{"YEAR": "2006", "MONTH": "01", "DAY": "02", "HOUR": "15", "MINUTE": "04"}

func (t uriFields) Variable(name string) (any, bool) {
	layout, ok := fieldLayouts[name]
	return time.Time(t).Format(layout), ok
}

func (uriFields) Function(string) (el.Function, bool) { return el.Function{}, false }

func (uriFields) Names() (variables, functions []string) { return nil, nil }

// current returns the instances from current(from) to current(to), newest first.
// None is before the initial one, and there are none if the nominal time is.
func (d *Dataset) current(nominal time.Time, from, to int) ([]time.Time, error) {
	now := d.grid.Floor(nominal)
	from = max(from, -now)
	if now < 0 || from > to {
		return nil, nil
	}
	if to-from >= MaxInstances {
		return nil, errTooMany
	}
	// As in Oozie, each is a step from the one before, and not from the initial one.
	times := []time.Time{d.grid.At(now + from)}
	for range to - from {
		times = append(times, calendar.Add(times[len(times)-1], d.Period.Count, d.Period.Unit))
	}
	slices.Reverse(times)
	return times, nil
}

// shifted is the time that lies n units from current(0).
func (d *Dataset) shifted(nominal time.Time, n int, unitName string) (time.Time, error) {
	unit, err := calendar.ParseUnit(unitName)
	return calendar.Add(d.grid.At(d.grid.Floor(nominal)), n, unit), err
}

func (d *Dataset) offset(nominal time.Time, n int, unit string) ([]time.Time, error) {
	t, err := d.shifted(nominal, n, unit)
	if err != nil {
		return nil, err
	}
	steps := d.grid.Floor(t) - d.grid.Floor(nominal)
	return d.current(nominal, steps, steps)
}

// call is what an echo function gives.
type call struct {
	name string
	args []string
	// numbers holds each argument as a number, or 0.
	numbers []int
}

// A property may hold a call as plain text.
var callForm = regexp.MustCompile(`^(?:\$\{)?\s*coord:(\w+)\((.*)\)\s*\}?$`)

var arity = map[string]int{
	"current": 1, "offset": 2, "absolute": 1, "endOfDays": 1, "endOfWeeks": 1, "endOfMonths": 1,
	"latest": 1, "latestRange": 2, "future": 2, "futureRange": 3,
}

// parseCall gives a call without a name if text is not one.
func parseCall(text string) call {
	match := callForm.FindStringSubmatch(text)
	if match == nil || strings.Count(match[2], ",")+1 != arity[match[1]] {
		return call{}
	}
	c := call{name: match[1]}
	for arg := range strings.SplitSeq(match[2], ",") {
		arg = strings.Trim(arg, ` '"`)
		n, err := strconv.ParseInt(arg, 10, 32)
		if isText := c.name == "absolute" || c.name == "offset" && len(c.args) == 1; err != nil && !isText {
			return call{}
		}
		c.args, c.numbers = append(c.args, arg), append(c.numbers, int(n))
	}
	return c
}

var endOfUnits = map[string]calendar.Unit{"endOfDays": calendar.Day, "endOfWeeks": calendar.Week, "endOfMonths": calendar.Month}

// between returns the instances of a range whose ends need no search, newest first.
func (d *Dataset) between(nominal time.Time, start, end call) ([]time.Time, error) {
	unit, isEndOf := endOfUnits[start.name]
	switch {
	case start.name == "current" && end.name == "current":
		if start.numbers[0] > end.numbers[0] {
			return nil, errBackwards
		}
		return d.current(nominal, start.numbers[0], end.numbers[0])
	case start.name == "offset" && end.name == "offset":
		return d.betweenOffsets(nominal, start, end)
	case start.name == "absolute" && end.name == "current":
		first, err := calendar.Parse(start.args[0])
		if err != nil {
			return nil, err
		}
		return d.since(first, nominal, end.numbers[0])
	case isEndOf && end.name == "current":
		own := calendar.Boundary(nominal.In(d.zone), 0, unit)
		return d.since(calendar.Add(own, start.numbers[0]+1, unit), nominal, end.numbers[0])
	}
	return nil, errors.New("both ends of a range must be coord:current, offset, latest or future, or it must go from coord:absolute or endOf… to current")
}

func (d *Dataset) betweenOffsets(nominal time.Time, start, end call) ([]time.Time, error) {
	first, err := d.shifted(nominal, start.numbers[0], start.args[1])
	if err != nil {
		return nil, err
	}
	last, err := d.shifted(nominal, end.numbers[0], end.args[1])
	if err != nil {
		return nil, err
	}
	if first.After(last) {
		return nil, errBackwards
	}
	now := d.grid.Floor(nominal)
	return d.current(nominal, d.grid.Floor(first.Add(-time.Second))+1-now, d.grid.Floor(last)-now)
}

// since returns the instances from first, which must be one, to current(to).
func (d *Dataset) since(first, nominal time.Time, to int) ([]time.Time, error) {
	k, now := d.grid.Floor(first), d.grid.Floor(nominal)
	switch {
	case k < 0 || !d.grid.At(k).Equal(first):
		return nil, fmt.Errorf("the start-instance, %s, is not an instance of the dataset %s, which begins at %s",
			calendar.Format(first, time.UTC), diag.Quote(d.Name), calendar.Format(d.grid.At(0), time.UTC))
	case now < 0:
		return nil, fmt.Errorf("the nominal time is before the initial instance of the dataset %s", diag.Quote(d.Name))
	case k-now > to:
		return nil, errBackwards
	}
	return d.current(nominal, k-now, to)
}
