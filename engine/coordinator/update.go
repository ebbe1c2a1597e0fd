package coordinator

import (
	"context"
	"fmt"

	"github.com/pmezard/go-difflib/difflib"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/bundledef"
	"github.com/howdah/howdah/hpdl/coordinatordef"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/secret"
)

// Update reads a job's definition again, with conf in place of its properties
// unless that is empty, and returns Oozie's text of what differs. Actions that exist
// stay as they are, so on a finished job it serves a rerun with Refresh. Only the owner and
// administrators may give properties.
func (s *Service) Update(ctx context.Context, id, user string, conf props.Map, dryRun bool) (diff string, err error) {
	err = s.command(ctx, id, func(t *turn) error {
		j, old := t.job, t.app
		if len(conf) > 0 && !s.mayReconfigure(t.job, user) {
			return diag.Errorf("E0508", "Only the job's owner or an administrator may update its properties")
		}
		d, err := s.read(ctx, j.User, props.Traced{Values: replacement(old.Conf, conf), Traces: old.Traces})
		if err != nil {
			return err
		}
		if err := sameSchedule(j, old, d.App); err != nil {
			return err
		}
		diff = differences(old, d.App, len(conf) > 0)
		if dryRun {
			return nil
		}
		t.record(job.Command{Verb: job.Update, User: user})
		j.Revision++
		if j.Controls.Order != d.App.Controls.Order {
			j.give(orderLook, j.Waiting.plus(j.Ready))
		}
		j.Controls, j.AppPath = d.App.Controls, d.App.Conf[job.Coordinator.PathProperty()]
		// Without properties, an imported job keeps an ACL that its own may not state.
		if acl := job.ACL(d.App.Conf); len(conf) > 0 || acl != "" || job.ACL(old.Conf) != "" {
			j.setACL(acl)
		}
		d.Job, d.Revision = j.ID, j.Revision
		t.others = append(t.others, store.Save(d))
		return nil
	})
	return diff, err
}

// replacement returns the properties after an update. They keep the path and the bundle.
func replacement(old, given props.Map) props.Map {
	if len(given) == 0 {
		return old
	}
	path := job.Coordinator.PathProperty()
	return props.Merge(props.Map{path: old[path]}, given.Defined(), props.Map{bundledef.IDProperty: old[bundledef.IDProperty]})
}

// sameSchedule refuses what would move nominal times. The end may be the one that a change has set.
func sameSchedule(j *Job, old, app *coordinatordef.App) error {
	end := old.End
	if app.End.Equal(j.End) {
		end = j.End
	}
	frequency := func(f coordinatordef.Frequency) string {
		if f.Period.EndOf {
			return f.Value() + " END_OF_" + f.Unit()
		}
		return f.Value() + " " + f.Unit()
	}
	for _, part := range [][3]string{
		{"Frequency", frequency(old.Frequency), frequency(app.Frequency)},
		{"End time", old.Date(end), old.Date(app.End)},
		{"Start time", old.Date(old.Start), old.Date(app.Start)},
		{"Coord name", old.Name, app.Name},
		{"TimeZone", old.Zone, app.Zone},
		{"The processing time zone", old.ProcessingZone, app.ProcessingZone},
	} {
		if part[1] != part[2] {
			return diag.Errorf("E1023", "%s can't be changed. Old = %s, new = %s", part[0], part[1], part[2])
		}
	}
	return nil
}

// differences masks before it compares, since a diff parts a password from the name that it is known by.
func differences(old, app *coordinatordef.App, confGiven bool) string {
	var masker secret.Masker
	oldConf, newConf := masker.Props(old.Conf), masker.Props(app.Conf)
	conf := "No conf update requested\n"
	if confGiven {
		conf = unified(oldConf.XML(), newConf.XML())
	}
	const rule = "******************************************\n"
	return fmt.Sprint("**********Job definition changes**********\n", unified(masker.Text(old.XML()), masker.Text(app.XML())), rule,
		"**********Job conf changes****************\n", conf, rule)
}

func unified(before, after string) string {
	// Writing to a string cannot fail.
	text, _ := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{A: difflib.SplitLines(before), B: difflib.SplitLines(after), Context: 3})
	return text
}
