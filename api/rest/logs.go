package rest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/howdah/howdah/engine/family"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/calendar"
	"github.com/howdah/howdah/hpdl/diag"
)

// logFilter is Oozie's logfilter parameter. Each zero member lets all through.
type logFilter struct {
	from, to time.Time
	levels   []string
	text     *regexp.Regexp
	limit    int
}

var logLevels = []string{"ALL", "TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL"}

// log serves log, errorlog and auditlog. After the engine's lines, a workflow's
// log has what its programs printed, unless the filter asks for times or levels, which that lacks.
func (c *call) log() error {
	filter, err := c.logFilter()
	if err != nil {
		return err
	}
	lines, err := c.kind().log(c)
	if err != nil {
		return err
	}
	var entries []string
	for _, line := range lines {
		if c.shows(line) && filter.passes(line) {
			entries = append(entries, c.logEntry(line))
		}
	}
	if c.route.variant == "log" && c.job.Kind() == job.Workflow && filter.levels == nil && filter.from.IsZero() && filter.to.IsZero() {
		outputs, err := c.Workflows.Outputs(c.ctx, c.job.ID)
		if err != nil {
			return err
		}
		for _, output := range outputs {
			if c.action != "" && output.Action != c.id {
				continue
			}
			_, node, _ := strings.Cut(output.Action, "@")
			entries = append(entries, fmt.Sprintf("Output of %s, run %d, attempt %d:", output.Action, output.Run, output.Attempt))
			for line := range strings.Lines(output.Text) {
				entries = append(entries, "["+node+"] "+job.Printable(strings.TrimRight(line, "\r\n")))
			}
		}
	}
	if filter.text != nil {
		// A search of the clear text would spell a password out.
		entries, err = family.Mask(c.view, entries)
		if err != nil {
			return err
		}
	}
	var out strings.Builder
	written := 0
	for _, entry := range entries {
		if (filter.text == nil || filter.text.MatchString(entry)) && (filter.limit == 0 || written < filter.limit) {
			out.WriteString(entry + "\n")
			written++
		}
	}
	return c.write(plainText, out.String())
}

func (c *call) shows(line job.Line) bool {
	switch {
	case c.action != "" && line.Action != c.id:
		return false
	case c.route.variant == "auditlog":
		return line.Level == job.Audit
	case c.route.variant == "errorlog":
		return line.Level == job.Warn || line.Level == job.Error
	}
	return true
}

func shownLevel(line job.Line) string {
	if line.Level == job.Audit {
		return string(job.Info)
	}
	return string(line.Level)
}

// logEntry has the layout of Oozie's log. Further lines are indented, so that none passes for an entry.
func (c *call) logEntry(line job.Line) string {
	entry := fmt.Sprintf("%s %5s Howdah - USER[%s] GROUP[%s] TOKEN[] APP[%s] JOB[%s] ACTION[%s] %s",
		line.Time.In(c.zone).Format("2006-01-02 15:04:05,000"), shownLevel(line),
		c.job.User, cmp.Or(c.job.Group, "-"), c.job.Name, c.job.ID, line.Action, strings.TrimSpace(line.Text))
	return strings.ReplaceAll(job.Printable(entry), "\n", "\n\t")
}

func (f logFilter) passes(line job.Line) bool {
	return !line.Time.Before(f.from) && (f.to.IsZero() || !line.Time.Truncate(time.Second).After(f.to)) &&
		(f.levels == nil || slices.Contains(f.levels, shownLevel(line)) || slices.Contains(f.levels, "ALL"))
}

func (c *call) logFilter() (logFilter, error) {
	var f logFilter
	values := map[string]string{}
	names := []string{"recent", "start", "end", "loglevel", "text", "limit", "debug"}
	for term := range strings.SplitSeq(c.param("logfilter"), ";") {
		name, value, _ := strings.Cut(term, "=")
		name = strings.ToLower(strings.TrimSpace(name))
		if name != "" && name != "null" && !slices.Contains(names, name) {
			return f, invalid("logfilter", term, cmp.Or(diag.Hint(name, names), "it takes "+strings.Join(names, ", ")))
		}
		values[name] = value
	}

	// An offset counts from the job's creation, and an end's from a start that is a date.
	origin := c.job.Created
	for _, name := range []string{"start", "end", "recent"} {
		value := values[name]
		if value == "" {
			continue
		}
		at, err := calendar.Parse(value)
		if err != nil {
			at, err = time.ParseInLocation(time.DateTime, value, c.zone)
		}
		offset, isOffset := parseAge(value)
		if !isOffset {
			offset, isOffset = parseAge(value + "h")
		}
		switch {
		case isOffset && name == "recent":
			f.from = cmp.Or(f.to, c.job.Ended, c.Now()).Add(-offset)
		case isOffset && name == "start":
			f.from = origin.Add(offset)
		case isOffset:
			f.to = origin.Add(offset)
		case err != nil || name == "recent":
			return f, invalid("logfilter", name+"="+value, "write 30m or 2h, or for start and end also 2027-01-31T18:30Z")
		case name == "start":
			f.from, origin = at, at
		default:
			f.to = at
		}
	}

	if value := values["loglevel"]; value != "" {
		f.levels = strings.Split(strings.ToUpper(value), "|")
		if slices.ContainsFunc(f.levels, func(level string) bool { return !slices.Contains(logLevels, level) }) {
			return f, invalid("logfilter", "loglevel="+value, "the levels are "+strings.Join(logLevels, "|"))
		}
	}
	var err error
	if value := values["text"]; value != "" {
		f.text, err = regexp.Compile(value)
		if err != nil {
			return f, invalid("logfilter", "text="+value, err.Error())
		}
	}
	if value := values["limit"]; value != "" {
		f.limit, err = strconv.Atoi(value)
		if err != nil || f.limit < 1 {
			return f, invalid("logfilter", "limit="+value, "write a number of lines")
		}
	}
	return f, nil
}
