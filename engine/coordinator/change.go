package coordinator

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/calendar"
	"github.com/howdah/howdah/hpdl/coordinatordef"
	"github.com/howdah/howdah/hpdl/diag"
)

// Change is a request to change a job. What is nil or zero stays as it is.
type Change struct {
	End time.Time
	// Pause may point to the zero time, which lifts a pause.
	Pause       *time.Time
	Concurrency *int
	// Status is RUNNING, to revive a job, or IGNORED.
	Status job.Status
}

// ParseChange reads Oozie's form: endtime=DATE;concurrency=N;pausetime=DATE;status=RUNNING.
func ParseChange(text string) (change Change, err error) {
	for pair := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ';' }) {
		name, value, ok := strings.Cut(pair, "=")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		switch {
		case ok && name == "endtime":
			change.End, err = calendar.Parse(value)
		case ok && name == "pausetime":
			change.Pause = new(time.Time)
			if value != "" {
				*change.Pause, err = calendar.Parse(value)
			}
		case ok && name == "concurrency":
			n, bad := strconv.ParseInt(value, 10, 32)
			change.Concurrency = new(int(n))
			if bad != nil {
				return Change{}, badChange(pair, "it must be an integer")
			}
		case ok && name == "status":
			change.Status = job.Status(value)
			if change.Status != job.Running && change.Status != JobIgnored {
				return Change{}, badChange(pair, "it must be RUNNING or IGNORED")
			}
		default:
			return Change{}, badChange(pair, "must change endtime|concurrency|pausetime|status")
		}
		if err != nil {
			return Change{}, badChange(pair, err.Error())
		}
	}
	if change == (Change{}) {
		return change, badChange(text, "must change endtime|concurrency|pausetime|status")
	}
	return change, nil
}

func badChange(value, why string) error {
	return diag.Errorf("E1015", "Invalid coordinator job change value %s, %s", diag.Quote(value), why)
}

// Change changes a job. An earlier end or a pause removes the actions from then
// on, and is refused if any of them has started.
func (s *Service) Change(ctx context.Context, id, user string, change Change) error {
	return s.command(ctx, id, func(t *turn) error { return t.change(user, "", change) })
}

// CheckChange gives the refusal that Change would give now, if any. It changes j, which must not be saved.
func (s *Service) CheckChange(ctx context.Context, j *Job, change Change) error {
	app, err := s.app(ctx, j.ID, j.Revision)
	if err != nil {
		return err
	}
	return s.trialTurn(ctx, j, app).change("", "", change)
}

// ChangeOnce is Change for a bundle, which numbers its changes. It does nothing for a number that the job has had.
func (s *Service) ChangeOnce(ctx context.Context, id, user string, number int, change Change) error {
	return s.command(ctx, id, func(t *turn) error {
		if number <= t.job.LastChange {
			return nil
		}
		t.job.LastChange = number
		return t.change(user, t.job.Parent, change)
	})
}

func (t *turn) change(user, via string, change Change) error {
	j := t.job
	if (j.Status == job.Killed || j.Status == JobIgnored) && (change.Status == "" || change != Change{Status: change.Status}) {
		return diag.Errorf("E1016", "Cannot change a coordinator job that is %s, but for its status", j.Status)
	}
	if err := j.changeStatus(change.Status); err != nil {
		return err
	}
	t.record(job.Command{Verb: job.Change, Detail: strings.TrimSpace(change.describe(t.app)), User: user, Via: via})
	if change.Concurrency != nil {
		j.Controls.Concurrency = *change.Concurrency
	}
	if change.Pause != nil {
		j.Pause = *change.Pause
	}
	if !change.End.IsZero() {
		j.End = change.End
		j.Stopped = false
		j.Failure = ""
		if j.Controls.Order == coordinatordef.LastOnly {
			j.give(orderLook, j.Waiting.plus(j.Ready))
		}
	}
	if change.End.IsZero() && change.Pause == nil {
		return nil
	}
	return t.removeActionsFrom(job.Earliest(j.End, j.Pause))
}

func (c Change) describe(app *coordinatordef.App) (text string) {
	if !c.End.IsZero() {
		text += " endtime=" + app.Date(c.End)
	}
	if c.Pause != nil {
		text += " pausetime="
		if !c.Pause.IsZero() {
			text += app.Date(*c.Pause)
		}
	}
	if c.Concurrency != nil {
		text += " concurrency=" + strconv.Itoa(*c.Concurrency)
	}
	if c.Status != "" {
		text += " status=" + string(c.Status)
	}
	return text
}

func (j *Job) changeStatus(status job.Status) error {
	over := j.Status == job.Failed || j.Status == job.Killed
	switch {
	case status == "":
	case status == job.Running && (over || j.Status == JobIgnored):
		j.Commanded = ""
		j.Stopped = false
		j.Failure = ""
	case status == JobIgnored && over && len(j.live()) == 0:
		j.Commanded, j.Stopped = JobIgnored, true
	default:
		return badChange("status="+string(status), "only a FAILED or KILLED job can be ignored, and only such a job or an IGNORED one can run again; this one is "+string(j.Status))
	}
	return nil
}

// removeActionsFrom removes the actions from a nominal time on. They are made again if their time returns.
func (t *turn) removeActionsFrom(from time.Time) error {
	j := t.job
	first, err := t.read.numberFrom(j, from)
	if err != nil || first > j.Last {
		return err
	}
	removed := span(first, j.Last)
	refuse := func(number int) error {
		return diag.Errorf("E1022", "Cannot delete running/completed coordinator action: [%s@%d]", j.ID, number)
	}
	if started := removed.minus(j.Waiting.plus(j.Ready)); len(started) > 0 {
		return refuse(started.highest())
	}
	actions, err := t.read.actions(j.ID, removed)
	if err != nil || len(actions) == 0 {
		return err
	}
	if i := slices.IndexFunc(actions, func(a *Action) bool { return !a.RerunAt.IsZero() }); i >= 0 {
		return refuse(actions[i].Number)
	}
	j.Last, j.Next = first-1, actions[0].Nominal
	j.give(orderRemove, removed)
	return nil
}
