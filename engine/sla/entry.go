package sla

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/calendar"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// Verdict is one term of an SLA, met or missed.
type Verdict string

const (
	StartMet     Verdict = "START_MET"
	StartMiss    Verdict = "START_MISS"
	DurationMet  Verdict = "DURATION_MET"
	DurationMiss Verdict = "DURATION_MISS"
	EndMet       Verdict = "END_MET"
	EndMiss      Verdict = "END_MISS"
)

var verdicts = []Verdict{StartMet, StartMiss, DurationMet, DurationMiss, EndMet, EndMiss}

// The terms of an SLA, by their elements' names.
const (
	nominalTime = "nominal-time"
	shouldStart = "should-start"
	shouldEnd   = "should-end"
	maxDuration = "max-duration"
)

var terms = []string{nominalTime, shouldStart, shouldEnd, maxDuration}

// longestTerm, a century in minutes, keeps the terms within a time.Duration.
const longestTerm = 100 * 365 * 24 * 60

// State is how a subject stands.
type State struct {
	// Status is the subject's own, or "" if it has not come to be.
	Status    string    `json:"status,omitempty"`
	Started   time.Time `json:"started,omitzero"`
	Ended     time.Time `json:"ended,omitzero"`
	Succeeded bool      `json:"succeeded,omitempty"`
	// Skipped says that the subject was rightly never run, so nothing more is judged.
	Skipped bool `json:"skipped,omitempty"`
}

func (s State) equal(other State) bool {
	return s.Status == other.Status && s.Started.Equal(other.Started) && s.Ended.Equal(other.Ended) && s.Skipped == other.Skipped
}

// Entry is the SLA of one job or action.
type Entry struct {
	Type     job.SubjectType `json:"type"`
	ID       string          `json:"id"`
	Parent   string          `json:"parent,omitempty"`
	User     string          `json:"user"`
	AppName  string          `json:"appName"`
	Created  time.Time       `json:"created"`
	Modified time.Time       `json:"modified"`

	Nominal time.Time `json:"nominal"`
	// ShouldStart and ShouldEnd count from Nominal. ShouldStart and MaxDuration are nil if not set.
	ShouldStart *time.Duration `json:"shouldStart,omitempty"`
	ShouldEnd   time.Duration  `json:"shouldEnd"`
	MaxDuration *time.Duration `json:"maxDuration,omitempty"`

	AlertOn  []Verdict `json:"alertOn"`
	Contacts []string  `json:"contacts,omitempty"`
	Message  string    `json:"message,omitempty"`
	Upstream string    `json:"upstream,omitempty"`
	// Muted entries are judged, but send no mail and no event.
	Muted bool `json:"muted,omitempty"`
	// AskParent says that the first judgement must find out whether a backfill started the workflow.
	// That cannot be read sooner: a coordinator's action is committed together with its workflow.
	AskParent bool `json:"askParent,omitempty"`

	State `json:"state"`
	// Start, Duration and End are "" until they are judged.
	Start    Verdict `json:"start,omitempty"`
	Duration Verdict `json:"duration,omitempty"`
	End      Verdict `json:"end,omitempty"`
}

func newEntry(subject job.Subject, now time.Time) (Entry, error) {
	e := Entry{
		Type: subject.Type, ID: subject.ID, Parent: subject.Parent, User: subject.User, AppName: subject.AppName,
		Created: now, Modified: now,
		Contacts: props.SplitList(xmldoc.Text(subject.SLA, "alert-contact")),
		Message:  xmldoc.Text(subject.SLA, "notification-msg"),
		Upstream: xmldoc.Text(subject.SLA, "upstream-apps"),
	}
	// As in Oozie, a word that is no verdict, or none at all, stands for END_MISS.
	for word := range strings.SplitSeq(xmldoc.Text(subject.SLA, "alert-events"), ",") {
		verdict := Verdict(strings.ToUpper(strings.TrimSpace(word)))
		if !slices.Contains(verdicts, verdict) {
			verdict = EndMiss
		}
		e.AlertOn = append(e.AlertOn, verdict)
	}
	for _, term := range terms {
		if text := xmldoc.Text(subject.SLA, term); text != "" || term == nominalTime || term == shouldEnd {
			if err := e.set(term, text); err != nil {
				return e, err
			}
		}
	}
	return e, nil
}

// set reads one term. Durations are in minutes, and may have a fraction.
func (e *Entry) set(term, text string) (err error) {
	if term == nominalTime {
		e.Nominal, err = calendar.Parse(text)
		if err != nil {
			return diag.Errorf("E0302", "Invalid %s of the SLA of %s: %v", term, e.ID, err)
		}
		return nil
	}
	minutes, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(minutes) || minutes < 0 && term != maxDuration || minutes > longestTerm {
		return diag.Errorf("E0302", "Invalid %s of the SLA of %s: %s is not a number of minutes", term, e.ID, diag.Quote(text))
	}
	span := time.Duration(max(minutes, 0) * float64(time.Minute)).Round(time.Millisecond)
	switch {
	case term == shouldStart:
		e.ShouldStart = &span
	case term == shouldEnd:
		e.ShouldEnd = span
	case span > 0:
		e.MaxDuration = &span
	default:
		e.MaxDuration = new(time.Duration(-1))
	}
	return nil
}

// ExpectedStart is zero if the SLA says nothing of the start.
func (e *Entry) ExpectedStart() time.Time {
	if e.ShouldStart == nil {
		return time.Time{}
	}
	return e.Nominal.Add(*e.ShouldStart)
}

// ExpectedEnd is when the subject must have succeeded.
func (e *Entry) ExpectedEnd() time.Time { return e.Nominal.Add(e.ShouldEnd) }

// ExpectedDuration is negative if the SLA says nothing of it. As in Oozie, it
// defaults to the time between the expected start and end.
func (e *Entry) ExpectedDuration() time.Duration {
	switch {
	case e.MaxDuration != nil:
		return *e.MaxDuration
	case e.ShouldStart != nil:
		return e.ShouldEnd - *e.ShouldStart
	}
	return -1
}

// ActualDuration is negative until the subject has started and ended.
func (e *Entry) ActualDuration() time.Duration {
	if e.Started.IsZero() || e.Ended.IsZero() {
		return -1
	}
	return e.Ended.Sub(e.Started)
}

// Verdicts lists what has been judged so far.
func (e *Entry) Verdicts() []Verdict {
	return slices.DeleteFunc([]Verdict{e.Start, e.Duration, e.End}, func(v Verdict) bool { return v == "" })
}

// Summary is Oozie's word for the SLA as a whole: NOT_STARTED, IN_PROCESS, MET or MISS.
func (e *Entry) Summary() string {
	switch {
	case e.End == EndMiss:
		return "MISS"
	case e.End == EndMet:
		return "MET"
	case e.Started.IsZero():
		return "NOT_STARTED"
	}
	return "IN_PROCESS"
}

// judge takes in the subject's state, and returns the verdicts that are new.
// A term is missed as soon as its time has passed, whatever happens later.
func (e *Entry) judge(state State, now time.Time) []Verdict {
	e.State = state
	if e.Skipped {
		return nil
	}
	var fresh []Verdict
	rule := func(verdict *Verdict, deadline, happened time.Time, met, missed Verdict) {
		switch {
		case *verdict != "" || deadline.IsZero():
			return
		case !happened.IsZero() && !happened.After(deadline):
			*verdict = met
		case !happened.IsZero() || now.After(deadline):
			*verdict = missed
		default:
			return
		}
		fresh = append(fresh, *verdict)
	}
	if e.Ended.IsZero() || !e.Started.IsZero() {
		rule(&e.Start, e.ExpectedStart(), e.Started, StartMet, StartMiss)
		rule(&e.Duration, e.durationDeadline(), e.Ended, DurationMet, DurationMiss)
	}
	onTime := EndMiss // A subject that ends badly misses its end, however early.
	if e.Succeeded {
		onTime = EndMet
	}
	rule(&e.End, e.ExpectedEnd(), e.Ended, onTime, EndMiss)
	return fresh
}

func (e *Entry) durationDeadline() time.Time {
	if e.Started.IsZero() || e.ExpectedDuration() < 0 {
		return time.Time{}
	}
	return e.Started.Add(e.ExpectedDuration())
}

// nextMiss is the first moment at which a term would be missed, or zero if none can be.
func (e *Entry) nextMiss() time.Time {
	var first time.Time
	for verdict, deadline := range map[*Verdict]time.Time{&e.Start: e.ExpectedStart(), &e.Duration: e.durationDeadline(), &e.End: e.ExpectedEnd()} {
		if *verdict == "" && !deadline.IsZero() && e.Ended.IsZero() && !e.Skipped {
			first = job.Earliest(first, deadline.Add(time.Millisecond))
		}
	}
	return first
}
