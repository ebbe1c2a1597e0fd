package console

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/howdah/howdah/engine/coordinator"
)

// calendarRuns is a month of hourly runs, or two years of daily ones.
const calendarRuns = 744

// A calendarScale is how a calendar puts runs into rows and columns.
type calendarScale struct {
	// row is the layout of a row's label, and slot a time's column, of so many.
	row     string
	columns int
	slot    func(time.Time) int
	label   func(column int) string
}

// scaleFor picks the calendarScale for runs that are at least gap apart.
func scaleFor(gap time.Duration) calendarScale {
	const day = 24 * time.Hour
	minutes := max(int(gap/time.Minute), 1)
	clock := func(minute int) string { return time.Time{}.Add(time.Duration(minute) * time.Minute).Format("15:04") }
	switch {
	case gap < 15*time.Minute:
		return calendarScale{"2006-01-02 15:00", 59/minutes + 1, func(t time.Time) int { return t.Minute() / minutes }, func(c int) string { return clock(c * minutes)[2:] }}
	case gap < day-time.Hour:
		minutes = min(minutes, 60)
		return calendarScale{"Mon 2006-01-02", 1439/minutes + 1, func(t time.Time) int { return (t.Hour()*60 + t.Minute()) / minutes }, func(c int) string { return clock(c * minutes) }}
	case gap < 27*day:
		return calendarScale{"Jan 2006", 31, func(t time.Time) int { return t.Day() - 1 }, func(c int) string { return strconv.Itoa(c + 1) }}
	}
	return calendarScale{"2006", 12, func(t time.Time) int { return int(t.Month()) - 1 }, func(c int) string { return time.Month(c + 1).String()[:3] }}
}

type calendarLabel struct {
	Text string
	Span int
}

type calendarView struct {
	Bar    runsBar
	Labels []calendarLabel
	Rows   []gridRow
	// Dense says that the cells must be narrow.
	Dense bool
}

func (p *coordinatorPage) calendar() error {
	runs, err := p.briefs(p.ID, p.newest, calendarRuns)
	if err != nil {
		return err
	}
	view := layOutCalendar(runs, p.zone)
	view.Bar = p.bar(p.newest-len(runs)+1, calendarRuns)
	return p.show(p.frame, "calendar", view)
}

func runCell(run *coordinator.Brief, zone *time.Location) cell {
	return cell{jobURL(run.ID()), tone(run.Status), "#" + strconv.Itoa(run.Number) + " · " + formatTime(run.Nominal, zone, minuteForm) + " · " + word(run.Status)}
}

// layOutCalendar puts the newest row first. Where a clock change gives two runs one place, the later moves right.
func layOutCalendar(runs []*coordinator.Brief, zone *time.Location) (view calendarView) {
	var gap time.Duration
	for i := 1; i < len(runs); i++ {
		apart := runs[i].Nominal.Sub(runs[i-1].Nominal)
		gap = min(cmp.Or(gap, apart), apart)
	}
	r := scaleFor(cmp.Or(gap, time.Hour))
	for _, run := range runs {
		at := run.Nominal.In(zone)
		if name := at.Format(r.row); len(view.Rows) == 0 || view.Rows[len(view.Rows)-1].Name != name {
			view.Rows = append(view.Rows, gridRow{Name: name})
		}
		row := &view.Rows[len(view.Rows)-1]
		row.Cells = append(append(row.Cells, make([]cell, max(r.slot(at)-len(row.Cells), 0))...), runCell(run, zone))
	}
	for i, row := range view.Rows {
		view.Rows[i].Cells = append(row.Cells, make([]cell, max(r.columns-len(row.Cells), 0))...)
	}
	slices.Reverse(view.Rows)
	every := (r.columns + 11) / 12
	for c := 0; c < r.columns; c += every {
		view.Labels = append(view.Labels, calendarLabel{r.label(c), min(every, r.columns-c)})
	}
	view.Dense = r.columns > 32
	return view
}
