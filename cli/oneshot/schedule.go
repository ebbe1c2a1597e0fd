package oneshot

import (
	"fmt"
	"time"

	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/calendar"
)

func (p *progress) date(t time.Time) string { return calendar.Format(t, p.engine.Settings.Location()) }

func (p *progress) bundle(id string) error {
	j, err := p.engine.Bundles.Job(p.ctx, id)
	if err != nil {
		return err
	}
	if j.Status == job.Prep && j.KickOff.After(p.engine.Now()) {
		p.line(id, j.Status, j.Name, "bundle, kicks off at "+p.date(j.KickOff))
	}
	over := j.Finished()
	for _, member := range j.Members {
		if member.ID == "" {
			continue
		}
		if err := p.job(member.ID, ""); err != nil {
			return err
		}
		over = over && p.over[member.ID]
	}
	p.over[id] = over
	return nil
}

func (p *progress) coordinator(id string) error {
	j, err := p.engine.Coordinators.Job(p.ctx, id)
	if err != nil {
		return err
	}
	if p.shown[id] == "" {
		p.line(id, job.Running, j.Name, fmt.Sprintf("coordinator, from %s until %s", p.date(j.Start), p.date(j.End)))
	}
	actions, _, err := p.engine.Coordinators.Actions(p.ctx, j, coordinator.Query{Skip: p.passed[id], Limit: j.Last})
	if err != nil {
		return err
	}
	for _, a := range actions {
		if err := p.action(j, a); err != nil {
			return err
		}
		if a.Finished() && (a.Workflow == "" || p.over[a.Workflow]) && a.Number == p.passed[id]+1 {
			p.passed[id]++
		}
	}
	idle := p.passed[id] >= j.Last
	switch {
	case idle && j.Finished():
		p.over[id] = true
		if j.Parent != "" {
			p.line(id, j.Status, j.Name, "coordinator")
		}
	case idle && j.Next.After(p.engine.Now()) && j.Next.Before(j.End):
		p.line(id, coordinator.Waiting, j.Name, "coordinator, next run at "+p.date(j.Next))
	}
	return nil
}

func (p *progress) action(j *coordinator.Job, a *coordinator.ActionInfo) error {
	name, detail := fmt.Sprintf("%s@%d", j.Name, a.Number), p.date(a.Nominal)
	if a.Workflow != "" && !p.over[a.Workflow] {
		p.line(a.ID(), coordinator.Running, name, detail)
		if err := p.job(a.Workflow, name+" / "); err != nil || !p.over[a.Workflow] {
			return err
		}
	}
	missing := a.Missing.BlockedOn()
	if missing != "" && p.rehearsal != nil && len(a.Missing[0].URIs) > 0 {
		missing = p.rehearsal.Local(missing)
	}
	switch {
	case a.Status == coordinator.Ready && j.Counts[coordinator.Running] > 0 && j.Counts[coordinator.Running] >= j.Controls.Concurrency:
		detail += fmt.Sprintf(", waits for a slot: the concurrency is %d", j.Controls.Concurrency)
	case a.Status == coordinator.Waiting && missing != "":
		detail += ", waits for " + missing
	case a.Status == coordinator.TimedOut:
		detail += ", without " + missing
	case !a.Finished():
		return nil
	}
	if p.line(a.ID(), a.Status, name, detail) {
		p.quote(a.ErrorMessage)
	}
	return nil
}
