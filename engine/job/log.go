package job

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
)

const (
	maxLogLines = 100
	maxLogLine  = 1000
)

// Level is how much a log line matters.
type Level string

const (
	Info  Level = "INFO"
	Warn  Level = "WARN"
	Error Level = "ERROR"
	// Audit lines are commands.
	Audit Level = "AUDIT"
)

// Line is one line of a job's log.
type Line struct {
	Time  time.Time `json:"time"`
	Level Level     `json:"level"`
	Text  string    `json:"text"`
	// Action is the id of the action that the line is about. It is set when a log is read.
	Action string `json:"-"`
}

// Log is the latest lines about one record. They are stored in the record, so
// that logging costs no write of its own and never disagrees with the state.
type Log []Line

// Infof adds a line about the normal course of things.
func (l *Log) Infof(now time.Time, format string, args ...any) { l.add(now, Info, format, args) }

// Warnf adds a line about trouble that may pass.
func (l *Log) Warnf(now time.Time, format string, args ...any) { l.add(now, Warn, format, args) }

// Errorf adds a line about a failure.
func (l *Log) Errorf(now time.Time, format string, args ...any) { l.add(now, Error, format, args) }

// Append adds lines. One that repeats the last is dropped. A full log drops its oldest
// line but for the first, and keeps all commands.
func (l *Log) Append(lines ...Line) {
	for _, line := range lines {
		if n := len(*l); n > 0 && line.Level != Audit && (*l)[n-1].Text == line.Text {
			continue
		}
		if len(*l) >= maxLogLines {
			if i := slices.IndexFunc((*l)[1:], func(old Line) bool { return old.Level != Audit }); i >= 0 {
				*l = slices.Delete(*l, i+1, i+2)
			}
		}
		*l = append(*l, line)
	}
}

func (l *Log) add(now time.Time, level Level, format string, args []any) {
	text := fmt.Sprintf(format, args...)
	if len(text) > maxLogLine {
		text = strings.ToValidUTF8(text[:maxLogLine], "") + "…"
	}
	l.Append(Line{Time: now, Level: level, Text: text})
}

// Printable drops the control characters with which a job's text could steer a reader's terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}
