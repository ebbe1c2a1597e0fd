package coordinator

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/diag"
)

// RerunDraft is a rerun that has been planned and not yet stored.
type RerunDraft struct {
	rerun *storedRerun
	list  *rerunList
	// basis is the group's newest rerun when this one was planned.
	basis int
	// actions are to be rerun. unstarted and succeeded describe those that are left alone.
	actions              []*Action
	unstarted, succeeded []string
}

// Changes store the rerun, provided that no other has been stored in its group since it was
// planned. Each coordinator then takes its part on with the next command that reaches it.
func (d *RerunDraft) Changes() []store.Change {
	if len(d.actions) == 0 {
		return nil
	}
	return []store.Change{store.Save(d.rerun), store.Save(d.list)}
}

// Includes reports whether any action of a coordinator is to be rerun.
func (d *RerunDraft) Includes(id string) bool { return len(d.rerun.members[id]) > 0 }

// LogLeftAlone says which actions of the scope are not rerun.
func (d *RerunDraft) LogLeftAlone(log *job.Log, now time.Time) {
	if len(d.unstarted) > 0 {
		log.Infof(now, "Not rerun, since they have yet to start: %s", listed(d.unstarted))
	}
	if len(d.succeeded) > 0 {
		log.Infof(now, "Not rerun, since they have not failed: %s", listed(d.succeeded))
	}
}

func listed(items []string) string {
	const named = 10
	if len(items) <= named {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s, and %d more", strings.Join(items[:named], ", "), len(items)-named)
}

// PrepareRerun plans a rerun of the actions in some scopes, which are by their coordinators' ids
// and stand in for the request's own. jobs are all the coordinators of one bundle, or one that
// has no bundle; it changes them, so they must not be saved. A refusal is for the whole rerun.
func (s *Service) PrepareRerun(ctx context.Context, jobs []*Job, scopes map[string]Scope, command job.Command, request Rerun) (*RerunDraft, error) {
	draft := &RerunDraft{rerun: &storedRerun{
		Command: command, Refresh: request.Refresh, Failed: request.Failed, Conf: request.Conf,
	}}
	if len(jobs) == 0 {
		return draft, nil
	}
	open, err := s.openReruns(ctx, jobs[0])
	if err != nil {
		return nil, err
	}
	v := &factReader{Service: s, ctx: ctx, request: request, locator: s.locator(jobs[0].User), jobs: jobs, open: open}
	for _, j := range jobs {
		ignored := j.Commanded == JobIgnored
		j.accept(open.reruns...)
		scope, named := scopes[j.ID]
		if !named {
			continue
		}
		if ignored {
			return nil, diag.Errorf("E1018", "Cannot rerun: the coordinator %s is IGNORED; change its status to RUNNING first", j.Name)
		}
		if err := v.choose(j, scope, draft); err != nil {
			return nil, err
		}
	}
	if err := v.addEarlier(); err != nil {
		return nil, err
	}
	if err := v.addOtherWriters(); err != nil {
		return nil, err
	}
	draft.rerun.Runs, err = planRerun(&v.facts)
	if err != nil {
		return nil, err
	}
	draft.basis = open.list.Last
	draft.list = open.with(v.chosen, jobs)
	draft.rerun.Group = draft.list.Group
	draft.rerun.Number = draft.list.Last
	draft.rerun.index()
	return draft, nil
}

// choose sorts the actions in a scope into those to rerun and those to leave alone.
func (v *factReader) choose(j *Job, scope Scope, draft *RerunDraft) error {
	inScope, err := v.resolve(v.ctx, j, scope)
	if err != nil {
		return err
	}
	actions, err := v.load(v.ctx, j.ID, inScope)
	if err != nil {
		return err
	}
	of := ""
	if j.Parent != "" {
		of = " of " + j.Name
	}
	queued := j.queued()
	var underWay []string
	for _, a := range actions {
		if queued.has(a.Number) {
			a.Status = Waiting
		}
		state := fmt.Sprintf("action %d%s is %s", a.Number, of, a.Status)
		switch {
		case a.Status == Waiting || a.Status == Ready:
			draft.unstarted = append(draft.unstarted, state)
		case !a.Finished():
			underWay = append(underWay, state)
		case v.request.Failed && a.Status == Succeeded:
			draft.succeeded = append(draft.succeeded, state)
		case v.request.Failed && a.Workflow != "" && len(a.Runs) == 0:
			return diag.Errorf("E1018", "Cannot rerun action %d from its failed nodes: it ran on Oozie. Rerun all of it, without -failed", a.Number)
		default:
			draft.actions = append(draft.actions, a)
			if err := v.addChosen(j, a); err != nil {
				return err
			}
		}
	}
	if len(underWay) > 0 {
		return diag.Errorf("E1018", "Cannot rerun: %s", listed(underWay))
	}
	return nil
}
