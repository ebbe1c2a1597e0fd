// Package why says, in a sentence or two, why a job or an action waits or has failed.
package why

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/family"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/calendar"
	"github.com/howdah/howdah/hpdl/secret"
)

// Explain follows a job or an action of any kind down to what holds it up or made
// it fail. The answer is one line, with passwords masked, for those who may read the job.
func Explain(ctx context.Context, e *engine.Engine, id string) (string, error) {
	ctx, view := e.Families.View(ctx)
	view.About(id)
	x := &explainer{ctx: ctx, Engine: e}
	owner, _, isAction := strings.Cut(id, "@")
	explain := explainers[subjectKind{job.KindOf(owner), isAction}]
	if explain == nil {
		return "", job.NotFound(id)
	}
	f, err := explain(x, id)
	if err != nil {
		return "", err
	}
	text, err := family.Mask(view, f.String())
	return plain(text), err
}

// subjectKind is a kind of job, or its actions.
type subjectKind struct {
	kind     job.Kind
	isAction bool
}

var explainers = map[subjectKind]func(x *explainer, id string) (finding, error){
	{job.Workflow, false}:    (*explainer).workflow,
	{job.Workflow, true}:     (*explainer).workflowAction,
	{job.Coordinator, false}: (*explainer).coordinator,
	{job.Coordinator, true}:  (*explainer).coordinatorActionID,
	{job.Bundle, false}:      (*explainer).bundle,
}

// explainer is one call of Explain.
type explainer struct {
	ctx context.Context
	*engine.Engine
}

// finding is what is the matter with one job or action.
type finding struct {
	// subject and state make a sentence: "Workflow etl" "is suspended".
	subject, state string
	// cause is the part of it that is to blame, if any.
	cause *finding
	// step names the subject on the way to a cause, and id is its id.
	step, id string
}

// because returns f with a cause.
func (f finding) because(cause finding) finding {
	f.cause = &cause
	return f
}

func (f finding) is(format string, args ...any) finding {
	f.state = fmt.Sprintf(format, args...)
	return f
}

// String gives a sentence on the subject, and one on the deepest cause with the way there.
func (f finding) String() string {
	text := sentence(f.subject + " " + f.state)
	if f.cause == nil {
		return text
	}
	var way []string
	cause := f.cause
	for ; cause.cause != nil; cause = cause.cause {
		way = append(way, cause.step)
	}
	way = slices.DeleteFunc(way, func(step string) bool { return step == "" })
	if len(way) > 0 {
		return text + " " + sentence(fmt.Sprintf("In %s, %s (%s) %s", strings.Join(way, " > "), cause.subject, cause.id, cause.state))
	}
	return text + " " + sentence(cause.subject+" "+cause.state)
}

func sentence(text string) string {
	text = strings.ToUpper(text[:1]) + strings.TrimSpace(text[1:])
	if strings.ContainsAny(text[len(text)-1:], ".!?") {
		return text
	}
	return text + "."
}

// plain drops the control characters with which a job's text could steer a terminal.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r):
			return -1
		}
		return r
	}, text)
}

// summary shortens an error to its first line and its last few, without stack frames.
func (x *explainer) summary(message string) string {
	const lastLines, longestLine = 3, 300
	var lines []string
	for line := range strings.Lines(message) {
		line = strings.TrimSpace(line)
		if line == "" || lines != nil && (strings.HasPrefix(line, "at ") || strings.HasPrefix(line, "... ")) {
			continue
		}
		lines = append(lines, secret.Head(line, longestLine))
	}
	if len(lines) == 0 {
		return "it gave no message"
	}
	return strings.TrimSpace(lines[0] + " " + strings.Join(lines[max(1, len(lines)-lastLines):], " | "))
}

func (x *explainer) date(t time.Time) string { return calendar.Format(t, x.Settings.Location()) }

// by says who gave a command, as " by alice at 2027-01-31T18:30Z", or gives "".
func (x *explainer) by(command job.Command) string {
	switch {
	case command.Time.IsZero():
		return ""
	case command.User == "" && command.Via != "":
		return " because of " + command.Via + " at " + x.date(command.Time)
	case command.User == "":
		return " at " + x.date(command.Time)
	}
	return " by " + command.User + " at " + x.date(command.Time)
}

// lastProblem returns the newest warning or error of a log, as ": text", or gives "".
func (x *explainer) lastProblem(log []job.Line) string {
	for _, line := range slices.Backward(log) {
		if line.Level == job.Warn || line.Level == job.Error {
			return ": " + x.summary(line.Text)
		}
	}
	return ""
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
