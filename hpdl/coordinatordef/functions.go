package coordinatordef

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/howdah/howdah/hpdl/calendar"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/el"
)

const (
	instances = instancePhase | rangePhase
	ofAction  = propertyPhase | slaPhase

	str = el.String
	num = el.Int
)

func takes(types ...el.Type) []el.Type { return types }

var functions = map[string]function{
	"coord:conf": {in: everywhere, params: takes(str), call: func(e *env, a el.Args) (any, error) { return e.conf(a.String(0)), nil }},
	"coord:user": {in: everywhere, call: func(e *env, _ el.Args) (any, error) { return e.conf("user.name"), nil }},
	"hadoop:conf": {in: everywhere, params: takes(str, str), call: func(e *env, a el.Args) (any, error) {
		return e.app.hadoopConf(a.String(0), a.String(1))
	}},

	"coord:minutes":     every(1, calendar.Minute, false),
	"coord:hours":       every(60, calendar.Minute, false),
	"coord:days":        every(1, calendar.Day, false),
	"coord:months":      every(1, calendar.Month, false),
	"coord:endOfDays":   either(every(1, calendar.Day, true), echo("endOfDays(%d)", num)),
	"coord:endOfWeeks":  either(every(1, calendar.Week, true), echo("endOfWeeks(%d)", num)),
	"coord:endOfMonths": either(every(1, calendar.Month, true), echo("endOfMonths(%d)", num)),

	"coord:current": either(ofDataset(func(d *Dataset, nominal time.Time, a el.Args) ([]time.Time, error) {
		return d.current(nominal, a.Int(0), a.Int(0))
	}, num), echo("current(%d)", num)),
	"coord:currentRange": ofDataset(func(d *Dataset, nominal time.Time, a el.Args) ([]time.Time, error) {
		return d.current(nominal, a.Int(0), a.Int(1))
	}, num, num),
	"coord:offset": either(ofDataset(func(d *Dataset, nominal time.Time, a el.Args) ([]time.Time, error) {
		return d.offset(nominal, a.Int(0), a.String(1))
	}, num, str), echo("offset(%d, %s)", num, str)),
	"coord:absolute":    echo("absolute(%s)", str),
	"coord:latest":      echo("latest(%d)", num),
	"coord:latestRange": echo("latestRange(%d, %d)", num, num),
	"coord:future":      echo("future(%d, %d)", num, num),
	"coord:futureRange": echo("futureRange(%d, %d, %d)", num, num, num),

	"coord:hoursInDay":  measure(calendar.HoursInDay),
	"coord:daysInMonth": measure(calendar.DaysInMonth),
	"coord:tzOffset": {in: instances, call: func(e *env, _ el.Args) (any, error) {
		_, data := e.action.Nominal.In(e.dataset.zone).Zone()
		_, own := e.action.Nominal.In(e.app.zone).Zone()
		return (data - own) / 60, nil
	}},

	"coord:nominalTime": about(func(a *Action) string { return a.app.Date(a.Nominal) }),
	"coord:actualTime":  about(func(a *Action) string { return a.app.Date(a.Actual) }),
	"coord:actionId":    about(func(a *Action) string { return a.ID }),
	"coord:name":        about(func(a *Action) string { return a.app.Name }),

	"coord:dateOffset": ofDate(initialPhase, func(app *App, t time.Time, a el.Args) (string, error) {
		unit, err := calendar.ParseUnit(a.String(2))
		return app.Date(calendar.Add(t, a.Int(1), unit)), err
	}, num, str),
	// The result shows the other zone's clock, but is marked as the processing zone's.
	"coord:dateTzOffset": ofDate(initialPhase, func(app *App, t time.Time, a el.Args) (string, error) {
		zone, err := calendar.Zone(a.String(1))
		if err != nil {
			return "", err
		}
		return t.In(zone).Format("2006-01-02T15:04") + t.Format("Z0700"), nil
	}, str),
	"coord:formatTime": ofDate(0, func(_ *App, t time.Time, a el.Args) (string, error) {
		return calendar.FormatPattern(t, a.String(1))
	}, str),
	"coord:epochTime": ofDate(0, func(_ *App, t time.Time, a el.Args) (string, error) {
		if strings.EqualFold(a.String(1), "true") {
			return strconv.FormatInt(t.UnixMilli(), 10), nil
		}
		return strconv.FormatInt(t.Unix(), 10), nil
	}, str),

	"coord:dataIn":  {in: propertyPhase, params: takes(str), call: dataIn, try: knownInput},
	"coord:dataOut": {in: ofAction, params: takes(str), call: dataOut, try: knownOutput},

	"coord:databaseIn":            ofInput(database),
	"coord:tableIn":               ofInput(table),
	"coord:dataInPartitionFilter": ofInput(partitionFilter, str),
	"coord:dataInPartitions":      ofInput(exportPartition, str),
	"coord:dataInPartitionMin":    ofInput(extreme(slices.Min), str),
	"coord:dataInPartitionMax":    ofInput(extreme(slices.Max), str),
	"coord:databaseOut":           ofOutput(database),
	"coord:tableOut":              ofOutput(table),
	"coord:dataOutPartitions":     ofOutput(storePartition),
	"coord:dataOutPartitionValue": ofOutput(firstValue, str),
}

func (e *env) conf(name string) any {
	if _, ok := e.app.Conf[name]; !ok {
		return nil
	}
	return e.app.Traced().Part(name).Trim()
}

// every makes a frequency function. It gives a number, and leaves the unit in the env.
func every(factor int, unit calendar.Unit, endOf bool) function {
	return function{in: frequencyPhase, params: takes(num), call: func(e *env, a el.Args) (any, error) {
		if a.Int(0) < 1 {
			return nil, el.Errorf("a frequency must be positive, not %d", a.Int(0))
		}
		e.period = calendar.Period{Unit: unit, EndOf: endOf}
		return a.Int(0) * factor, nil
	}}
}

// echo makes a function whose meaning depends on more than its own expression:
// on a range's other end, or on what exists. It gives its own call, for parseCall.
func echo(form string, params ...el.Type) function {
	return function{in: instances, params: params, call: func(_ *env, a el.Args) (any, error) {
		return el.Deferred(fmt.Sprintf("coord:"+form, a...)), nil
	}}
}

// either is the first function where that is allowed, and otherwise the second.
func either(first, second function) function {
	return function{in: first.in | second.in, params: first.params, call: func(e *env, a el.Args) (any, error) {
		if first.in&e.phase != 0 {
			return first.call(e, a)
		}
		return second.call(e, a)
	}}
}

// ofDataset makes a function that gives the dates of instances.
func ofDataset(find func(*Dataset, time.Time, el.Args) ([]time.Time, error), params ...el.Type) function {
	return function{in: instancePhase, params: params, call: func(e *env, a el.Args) (any, error) {
		times, err := find(e.dataset, e.action.Nominal, a)
		dates := make([]string, len(times))
		for i, t := range times {
			dates[i] = e.app.Date(t)
		}
		return strings.Join(dates, separator), mistake(err)
	}}
}

// measure makes a function of the time that is n of the dataset's periods from the nominal time.
func measure(length func(time.Time) int) function {
	return function{in: instances, params: takes(num), call: func(e *env, a el.Args) (any, error) {
		d := e.dataset
		if d.grid.Floor(e.action.Nominal) < 0 {
			return -1, nil
		}
		return length(calendar.Add(e.action.Nominal.In(d.zone), a.Int(0)*d.Period.Count, d.Period.Unit)), nil
	}}
}

func about(get func(*Action) string) function {
	return function{in: ofAction, call: func(e *env, _ el.Args) (any, error) { return get(e.action), nil }}
}

// ofDate makes a function whose first argument is a date, which f gets in the processing zone.
func ofDate(also phase, f func(*App, time.Time, el.Args) (string, error), more ...el.Type) function {
	return function{in: also | instances | ofAction, params: append(takes(str), more...), call: func(e *env, a el.Args) (any, error) {
		t, err := calendar.Parse(a.String(0))
		if err != nil {
			return nil, mistake(err)
		}
		text, err := f(e.app, t.In(e.app.processing), a)
		return text, mistake(err)
	}}
}

func mistake(err error) error {
	if err == nil {
		return nil
	}
	return el.Errorf("%s", diag.Message(err))
}
