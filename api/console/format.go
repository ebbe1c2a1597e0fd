package console

import (
	"cmp"
	"fmt"
	"html/template"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/calendar"
	"github.com/howdah/howdah/hpdl/coordinatordef"
	"github.com/howdah/howdah/hpdl/diag"
)

const minuteForm = "2006-01-02 15:04"

func functions(zone *time.Location) template.FuncMap {
	in := func(layout string) func(time.Time) string {
		return func(t time.Time) string { return formatTime(t, zone, layout) }
	}
	return template.FuncMap{
		"second": in(time.DateTime), "minute": in(minuteForm), "milli": in(time.DateTime + ".000"),
		"span": span, "tone": tone, "word": word, "count": count,
		"job": jobURL, "xml": highlight, "clean": printable, "web": isWeb, "linked": linked, "part": partName,
		"after": func(id string) string { _, part, _ := strings.Cut(id, "@"); return part },
		"asset": func(name string) string { return root + "/static/" + assetVersion() + "/" + name },
	}
}

func formatTime(t time.Time, zone *time.Location, layout string) string {
	if t.IsZero() {
		return "–"
	}
	return t.In(zone).Format(layout)
}

func (v *call) second(t time.Time) string { return formatTime(t, v.zone, time.DateTime) }
func (v *call) minute(t time.Time) string { return formatTime(t, v.zone, minuteForm) }

// tones maps statuses to the classes that give them a colour and a sign. All others are idle.
var tones = map[string]string{
	"SUCCEEDED": "ok", "OK": "ok", "MET": "ok",
	"FAILED": "bad", "KILLED": "bad", "ERROR": "bad", "DONEWITHERROR": "bad",
	"RUNNING": "run", "SUBMITTED": "run", "IN_PROCESS": "run",
	"WAITING": "wait", "READY": "wait", "PREP": "wait", "USER_RETRY": "wait", "START_RETRY": "wait",
	"SUSPENDED": "hold", "PREPSUSPENDED": "hold", "PAUSED": "hold", "PREPPAUSED": "hold", "START_MANUAL": "hold",
	"TIMEDOUT": "late", "MISS": "late",
}

func tone(status any) string { return cmp.Or(tones[fmt.Sprint(status)], "idle") }

var words = map[string]string{
	"OK": "OK", "DONEWITHERROR": "Done with error", "TIMEDOUT": "Timed out", "PREPSUSPENDED": "Prep, suspended", "PREPPAUSED": "Prep, paused",
	"MISS": "Missed", "": "Not reached",
}

// word is a status as a person would write it.
func word(status any) string {
	text := fmt.Sprint(status)
	if known, ok := words[text]; ok {
		return known
	}
	return text[:1] + strings.ToLower(strings.ReplaceAll(text[1:], "_", " "))
}

// span writes a duration in its two largest units. A negative one is unknown.
func span(d time.Duration) string {
	const day = 24 * time.Hour
	two := func(large, small time.Duration, form string) string {
		text := fmt.Sprintf(form, d/large, d%large/small)
		if first, rest, _ := strings.Cut(text, " "); rest[0] == '0' {
			return first
		}
		return text
	}
	switch {
	case d < 0:
		return "–"
	case d < time.Second:
		return fmt.Sprintf("%dms", d.Milliseconds())
	case d < time.Minute:
		return strings.TrimSuffix(fmt.Sprintf("%.1f", d.Seconds()), ".0") + "s"
	case d < time.Hour:
		return two(time.Minute, time.Second, "%dm %ds")
	case d < day:
		return two(time.Hour, time.Minute, "%dh %dm")
	}
	return two(day, time.Hour, "%dd %dh")
}

// elapsed is how long something took or has taken so far, and negative before it starts.
func (v *call) elapsed(started, ended time.Time) time.Duration {
	if started.IsZero() {
		return -1
	}
	return max(cmp.Or(ended, v.Now()).Sub(started), 0)
}

// count writes a number with separators.
func count(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", count(n/1000), n%1000)
}

func percent[T int | time.Duration](part, whole T) string {
	return strconv.FormatFloat(100*float64(part)/float64(max(whole, 1)), 'f', 2, 64) + "%"
}

func frequency(f coordinatordef.Frequency) string {
	n, unit := f.Period.Count, strings.ToLower(string(f.Period.Unit))
	if unit == "minute" && n%60 == 0 {
		n, unit = n/60, "hour"
	}
	switch {
	case f.Cron != "":
		return "cron " + f.Cron
	case n == 1:
		return "every " + unit
	}
	return fmt.Sprintf("every %d %ss", n, unit)
}

// parseTime reads a date or a time, in the user's zone unless it names one.
// It returns the first and the last moment that the text stands for.
func (v *call) parseTime(text string) (first, last time.Time, err error) {
	first, err = time.ParseInLocation(time.DateOnly, text, v.zone)
	if err == nil {
		return first, first.AddDate(0, 0, 1).Add(-time.Second), nil
	}
	first, err = time.ParseInLocation(minuteForm, strings.Replace(text, "T", " ", 1), v.zone)
	if err != nil {
		first, err = calendar.Parse(text)
	}
	if err != nil {
		return first, first, badRequest(diag.Quote(text) + " is not a date like 2027-01-31, or a time like 2027-01-31 18:30.")
	}
	return first, first.Add(time.Minute - time.Second), nil
}

// partName is how a page names what follows the @ in an id: a run's number, or a node.
func partName(part string) string {
	if _, err := strconv.Atoi(part); err == nil {
		return "#" + part
	}
	return part
}

func isWeb(url string) bool {
	return strings.HasPrefix(url, "https://") || strings.HasPrefix(url, "http://")
}

var mentionedID = regexp.MustCompile(`\d{7}-\d{15}-[\w-]{1,32}-[WCB](@[\w-]+)?`)

// linked cuts a text into parts, of which the ids of jobs and actions are links.
func linked(text string) (parts []link) {
	done := 0
	for _, at := range mentionedID.FindAllStringIndex(text, -1) {
		// In a path, an id is only part of a name.
		if at[0] == 0 || text[at[0]-1] == ' ' || text[at[0]-1] == '(' {
			id := text[at[0]:at[1]]
			parts, done = append(parts, link{Text: text[done:at[0]]}, link{Text: id, URL: jobURL(id)}), at[1]
		}
	}
	return append(parts, link{Text: text[done:]})
}

var terminalCode = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)

// printable drops what a program wrote for a terminal.
func printable(text string) string { return job.Printable(terminalCode.ReplaceAllString(text, "")) }

// maxHighlighted keeps a huge definition's page quick and small.
const maxHighlighted = 128 << 10

var xmlToken = regexp.MustCompile(`(?s)<!--.*?-->|\$\{[^}\n]*\}|</?[\w:.-]+>?|/>|="[^"$\n]*"`)

// highlight is the only source of markup besides the templates. It escapes every byte of text.
func highlight(text string) template.HTML {
	var out strings.Builder
	done := 0
	for _, at := range xmlToken.FindAllStringIndex(text[:min(len(text), maxHighlighted)], -1) {
		token, class := text[at[0]:at[1]], "tag"
		switch {
		case strings.HasPrefix(token, "<!"):
			class = "comment"
		case token[0] == '$':
			class = "el"
		case token[0] == '=':
			class = "value"
		}
		fmt.Fprintf(&out, `%s<span class="x-%s">%s</span>`, template.HTMLEscapeString(text[done:at[0]]), class, template.HTMLEscapeString(token))
		done = at[1]
	}
	return template.HTML(out.String() + template.HTMLEscapeString(text[done:]))
}
