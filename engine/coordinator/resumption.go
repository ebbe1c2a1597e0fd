package coordinator

import (
	"time"

	"github.com/howdah/howdah/hpdl/coordinatordef"
)

// maxImportedActions bounds the history of a job that is taken over.
const maxImportedActions = 1_000_000

const submitAnew = "end the job on Oozie, and submit it to Howdah with the start that you want"

// resumption finds where a job goes on: the number of Oozie's last action, and the
// first nominal time that Oozie has not run. It refuses unless Howdah's calendar,
// Oozie's newest action and Oozie's own next time all agree on that.
func resumption(app *coordinatordef.App, f *OozieJob, now time.Time, verdict *Verdict) (last int, next time.Time, err error) {
	c := cursor{app: app, previous: app.Start.Add(-time.Minute), at: app.From(app.Start)}
	var mismatches []OozieAction
	var expected time.Time
	shifted := 0
	for _, a := range f.Recent {
		if a.Number <= c.passed || a.Number > maxImportedActions {
			return 0, next, CannotImport("its action %d is out of order, or past the limit of %d", a.Number, maxImportedActions)
		}
		for c.passed < a.Number-1 {
			c.step()
		}
		if !c.matches(a.Nominal) {
			mismatches, expected = append(mismatches, a), c.at
		} else if !c.at.Equal(a.Nominal) {
			shifted++
		}
		c.step()
	}
	if shifted > 0 {
		verdict.notef("Oozie moved %d of its recent cron times for daylight saving. Howdah moves none, and does not run those again.", shifted)
	}
	if len(mismatches) > 0 {
		mismatch := mismatches[len(mismatches)-1]
		if mismatch.Number == c.passed {
			// Oozie counts periods, but finds each cron time from the one before.
			if app.Frequency.Cron == "" || !app.From(mismatch.Nominal).Equal(mismatch.Nominal) || !app.After(mismatch.Nominal).Equal(f.Next) {
				return 0, next, disagreement(app, mismatch.Number, mismatch.Nominal, expected)
			}
			c.previous, c.at = mismatch.Nominal, f.Next
		}
		verdict.notef("%d of its recent actions are not where Howdah's calendar puts them: action %d is for %s, not %s. They keep Oozie's times.",
			len(mismatches), mismatch.Number, app.Date(mismatch.Nominal), app.Date(expected))
	}
	if f.Next.IsZero() {
		return c.passed, c.at, nil
	}

	// Oozie can purge a live coordinator's old actions, even all of them.
	known := c.passed
	for !c.at.IsZero() && c.at.Before(f.Next) && !c.matches(f.Next) && c.at.Before(now) && c.passed < maxImportedActions {
		c.step()
	}
	// Oozie's next time for cron may be the start, from which it has yet to look.
	if !c.matches(f.Next) && (app.Frequency.Cron == "" || c.passed > known || !app.From(f.Next).Equal(c.at)) {
		return 0, next, disagreement(app, c.passed+1, f.Next, c.at)
	}
	// Oozie passes over one cron time if it meets its pause time just as its throttle runs out.
	if c.passed == known+1 && app.Frequency.Cron != "" {
		return 0, next, CannotImport("Oozie has no action for %s and has gone past it, so it has either purged or skipped that run; %s", app.Date(c.previous), submitAnew)
	}
	if c.passed > known {
		verdict.notef("Oozie has made and purged actions %d to %d. They are not run again.", known+1, c.passed)
	}
	return c.passed, c.at, nil
}

func disagreement(app *coordinatordef.App, number int, oozie, howdah time.Time) error {
	return CannotImport("the calendars disagree: action %d is for %s on Oozie, and would be for %s on Howdah; %s",
		number, app.Date(oozie), app.Date(howdah), submitAnew)
}

// cursor walks a coordinator's nominal times.
type cursor struct {
	app *coordinatordef.App
	// passed counts the times before at, which is zero after the last.
	passed       int
	previous, at time.Time
}

func (c *cursor) step() {
	c.passed++
	if !c.at.IsZero() {
		c.previous, c.at = c.at, c.app.After(c.at)
	}
}

// matches reports whether a time of Oozie's stands for the present one. While it catches up,
// Oozie moves a cron time that follows a gap of a day by the change of the clocks since the start.
func (c *cursor) matches(oozie time.Time) bool {
	if oozie.Equal(c.at) {
		return true
	}
	_, then := c.app.Start.In(c.app.Location()).Zone()
	_, since := c.at.In(c.app.Location()).Zone()
	return c.app.Frequency.Cron != "" && c.at.Sub(c.previous) >= 24*time.Hour && oozie.Equal(c.at.Add(time.Duration(then-since)*time.Second))
}
