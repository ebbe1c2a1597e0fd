package why

import (
	"slices"

	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
)

func (x *explainer) bundle(id string) (finding, error) {
	j, err := x.Bundles.Job(x.ctx, id)
	if err != nil {
		return finding{}, err
	}
	f := finding{subject: "bundle " + j.Name, step: j.Name, id: id}
	switch {
	case j.Commanded == job.Killed:
		return f.is("was killed%s", x.by(j.Audit.Last(job.Kill))), nil
	case j.Commanded == job.Suspended && !j.Finished():
		return f.is("was suspended%s, and waits to be resumed", x.by(j.Audit.Last(job.Suspend, job.Resume))), nil
	case j.Commanded == job.Failed:
		return f.is("failed%s", x.lastProblem(j.Log)), nil
	case j.Failures > 0:
		return f.is("is held up%s", x.lastProblem(j.Log)), nil
	case j.Status == job.Succeeded:
		return f.is("succeeded"), nil
	case j.Status == coordinator.PrepPaused:
		return f.is("is paused from %s, and does not start until its pausetime is changed", x.date(j.Pause)), nil
	case j.Status == job.Prep && j.KickOff.After(x.Now()):
		return f.is("waits for its kick-off time, %s", x.date(j.KickOff)), nil
	}
	members, err := x.Bundles.Coordinators(x.ctx, j)
	if err != nil {
		return f, err
	}
	members = slices.DeleteFunc(members, func(c *coordinator.Job) bool { return c.Status == job.Succeeded || c.Status == coordinator.JobIgnored })
	if len(members) == 0 {
		return f.is("is %s, and about to look at its coordinators", j.Status), nil
	}
	f = f.is("is %s: %d of its %s did not succeed", j.Status, len(members), count(len(j.Members), "coordinator"))
	if !j.Finished() {
		if slices.ContainsFunc(members, func(c *coordinator.Job) bool { return !c.Finished() }) {
			members = slices.DeleteFunc(members, (*coordinator.Job).Finished)
		}
		f = f.is("is %s, and waits for %d of its %s", j.Status, len(members), count(len(j.Members), "coordinator"))
	}
	cause, err := x.coordinator(slices.MaxFunc(members, func(a, b *coordinator.Job) int { return concern(a) - concern(b) }).ID)
	return f.because(cause), err
}

// concern ranks coordinators. One that has failed is often why another waits.
func concern(c *coordinator.Job) int {
	switch {
	case c.Failure != "" || slices.ContainsFunc(failures[:2], func(s coordinator.ActionStatus) bool { return c.Counts[s] > 0 }):
		return 4
	case c.Commanded != "" || c.Counts[coordinator.Suspended]+c.Counts[coordinator.TimedOut] > 0:
		return 3
	case c.Counts[coordinator.Running] > 0:
		return 2
	case c.Counts[coordinator.Waiting]+c.Counts[coordinator.Ready] > 0:
		return 1
	}
	return 0
}
