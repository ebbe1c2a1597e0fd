package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/howdah/howdah/api/wire"
)

var ruler = strings.Repeat("-", 132)

var zoneFlags = []Flag{
	{Name: "timezone", Value: "ZONE", Help: "show times in this zone (default $OOZIE_TIMEZONE, or GMT)"},
	{Name: "localtime", Help: "show times in this machine's zone"},
	{Name: "verbose", Help: "show more columns, with tabs between"},
}

// printer writes Oozie's tables. Scripts parse them, so every blank counts.
type printer struct {
	out         *bufio.Writer
	zone, local *time.Location
	verbose     bool
}

func (c *Call) printer() (*printer, error) {
	p := &printer{out: bufio.NewWriter(c.Stdout), zone: wire.GMT, local: time.Local, verbose: c.Has("verbose")}
	if zone, err := wire.ParseZone(cmp.Or(c.system["user.timezone"], c.Getenv("TZ"))); err == nil {
		p.local = zone
	}
	if c.Has("localtime") {
		p.zone = p.local
		return p, nil
	}
	var err error
	if id := cmp.Or(c.Get("timezone"), c.Getenv("OOZIE_TIMEZONE")); id != "" {
		p.zone, err = wire.ParseZone(id)
	}
	return p, err
}

func (p *printer) lines(lines ...string) {
	for _, line := range lines {
		fmt.Fprintln(p.out, line)
	}
}

func (p *printer) linef(format string, args ...any) { fmt.Fprintf(p.out, format+"\n", args...) }

// fields prints labels and values, given in turn, with the labels padded to width.
func (p *printer) fields(width int, pairs ...any) {
	for i := 0; i < len(pairs); i += 2 {
		p.linef("%-*s: %s", width, pairs[i], cell(pairs[i+1]))
	}
}

// row pads each cell to its width, and cuts none. Without widths it puts tabs between them.
func (p *printer) row(widths []int, cells ...any) {
	for i, value := range cells {
		text := cell(value)
		if widths != nil {
			text += strings.Repeat(" ", max(widths[i]-len(utf16.Encode([]rune(text))), 0))
		} else if i > 0 {
			text = "\t" + text
		}
		fmt.Fprint(p.out, text)
	}
	p.lines("")
}

// ruled is a row with a ruler below.
func (p *printer) ruled(widths []int, cells ...any) {
	p.row(widths, cells...)
	p.lines(ruler)
}

func cell(value any) string { return cmp.Or(fmt.Sprint(value), "-") }

// orNull is how Java prints a value that may be absent.
func orNull(text wire.Text) string { return cmp.Or(string(text), "null") }

// time has seconds only in verbose output.
func (p *printer) time(t wire.Time) string {
	if p.verbose {
		return stamp(t, p.zone, time.DateTime)
	}
	return p.minute(t)
}

const minuteLayout = "2006-01-02 15:04"

func (p *printer) minute(t wire.Time) string { return stamp(t, p.zone, minuteLayout) }

func stamp(t wire.Time, zone *time.Location, layout string) string {
	if t.IsZero() {
		return "-"
	}
	local := t.In(zone)
	name := wire.ZoneName(local)
	if len(name) == len("GMT+00:00") {
		name = strings.TrimPrefix(name, "GMT")
	}
	return local.Format(layout) + " " + name
}
