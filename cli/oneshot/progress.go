package oneshot

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/family"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/engine/workflow"
	"github.com/howdah/howdah/hpdl/diag"
)

// progress prints what a job and those below it do, as they do it. Each line
// names its subject by the way to it, such as "daily@3 / load / count".
type progress struct {
	// ctx and lines are those of the look that is under way.
	ctx       context.Context
	lines     []string
	engine    *engine.Engine
	out       io.Writer
	rehearsal Rehearsal
	// shown is what was last printed of each job and action, by id.
	shown map[string]string
	// over has the jobs that have ended and left nothing running.
	over map[string]bool
	// passed counts each coordinator's first actions that are over.
	passed map[string]int
	// suspended is a workflow that waits for a person, if there is one.
	suspended string
}

// look prints what has changed since the last look.
func (p *progress) look(ctx context.Context, id string) error {
	ctx, view := p.engine.Families.View(ctx)
	view.About(id)
	p.ctx, p.lines = ctx, nil
	if err := p.job(id, ""); err != nil {
		return err
	}
	lines, err := family.Mask(view, p.lines)
	for _, line := range lines {
		fmt.Fprintln(p.out, line)
	}
	return err
}

// job notes what has changed in a job. prefix begins its subjects' names.
func (p *progress) job(id, prefix string) error {
	kind := job.KindOf(id)
	switch {
	case p.over[id]:
		return nil
	case kind == job.Bundle:
		return p.bundle(id)
	case kind == job.Coordinator:
		return p.coordinator(id)
	}
	return p.workflow(id, prefix)
}

// line prints a subject's state, and reports whether that is new.
func (p *progress) line(id string, status any, name, detail string) bool {
	text := fmt.Sprintf("%-12s %s", status, name)
	if detail != "" {
		text += "  (" + detail + ")"
	}
	if p.shown[id] == text {
		return false
	}
	p.shown[id] = text
	p.lines = append(p.lines, text)
	return true
}

func (p *progress) quote(text string) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		p.lines = append(p.lines, fmt.Sprintf("%12s | %s", "", strings.TrimRight(line, "\r\n")))
	}
}

func (p *progress) workflow(id, prefix string) error {
	info, err := p.engine.Workflows.Info(p.ctx, id)
	if err != nil {
		return err
	}
	over := info.Finished()
	for _, a := range info.Actions {
		for _, child := range a.Children() {
			if p.shown[a.ID()] == "" {
				p.line(a.ID(), workflow.Running, prefix+a.Name, a.Type)
			}
			// A child's id is stored before the child is, and it may then be refused.
			if err := p.job(child, prefix+a.Name+" / "); !diag.IsNoJob(err) {
				over = over && p.over[child]
				if err != nil {
					return err
				}
			}
		}
		if err := p.node(a, prefix); err != nil {
			return err
		}
		over = over && a.CleanedUp()
	}
	p.over[id] = over
	if info.Status == job.Suspended {
		p.suspended = id
	}
	return nil
}

func (p *progress) node(a workflow.Action, prefix string) error {
	standIn := ""
	if p.rehearsal != nil {
		standIn = p.rehearsal.StandIn(a.Node)
		if err := p.hurry(a.Node); err != nil {
			return err
		}
	}
	if a.Type == workflow.TypeStart || a.Status == workflow.Prep || !p.line(a.ID(), a.Status, prefix+a.Name, p.detail(a, standIn)) {
		return nil
	}
	if a.Status == workflow.OK && a.ExternalID != "" || a.Done() && standIn != "" {
		outputs, err := p.engine.Workflows.Outputs(p.ctx, a.Job, a.Name)
		if err != nil {
			return err
		}
		if len(outputs) > 0 {
			p.quote(outputs[len(outputs)-1].Text)
		}
	}
	p.quote(a.ErrorMessage)
	return nil
}

// hurry ends the wait for a retry.
func (p *progress) hurry(shown *workflow.Node) error {
	now := p.engine.Now()
	if shown.Status != workflow.UserRetry || !shown.StartAt.After(now) {
		return nil
	}
	n, err := store.Load[workflow.Node](p.ctx, p.engine.Records, shown.Key())
	if err != nil || n.Status != workflow.UserRetry {
		return err
	}
	n.StartAt, n.WakeAt = now, now
	if err := p.engine.Records.Commit(p.ctx, store.Save(n)); !errors.Is(err, store.ErrConflict) {
		p.engine.Soon(p.ctx, n.Key(), now)
		return err
	}
	return nil // The next look tries again.
}

// detail is what follows a node's name.
func (p *progress) detail(a workflow.Action, standIn string) string {
	parts := []string{strings.ToLower(strings.Trim(a.Type, ":"))}
	switch {
	case a.Type == workflow.TypeDecision && a.Status == workflow.OK:
		parts = []string{"decision, to " + a.Transition}
	case a.Status == workflow.UserRetry && p.rehearsal != nil:
	case standIn != "":
		parts = append(parts, standIn)
	case a.Done() && a.Body != nil:
		parts = append(parts, a.Ended.Sub(a.Started).Round(time.Millisecond).String())
	case a.Waiting != "":
		parts = append(parts, a.Waiting)
	case !a.StartAt.IsZero():
		parts = append(parts, "again at "+a.StartAt.Local().Format(time.TimeOnly))
	}
	if a.UserRetries > 0 {
		parts = append(parts, fmt.Sprintf("retry %d of %d", a.UserRetries, a.Retry.Max))
	}
	if a.ErrorCode != "" && a.Type != workflow.TypeKill {
		parts = append(parts, "error code "+a.ErrorCode)
	}
	return strings.Join(parts, ", ")
}
