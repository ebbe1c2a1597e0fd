package rest

import (
	"cmp"
	"context"
	"fmt"

	"github.com/howdah/howdah/api/wire"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
)

// The routes here are about some of a coordinator's actions.

// scope reads which actions the request names: by an action's id, by type and
// scope, or by action-list and date. It is zero if it names none.
func (c *call) scope() (coordinator.Scope, error) {
	switch {
	case c.job.Kind() != job.Coordinator:
		return coordinator.Scope{}, c.unfit()
	case c.action != "":
		return coordinator.Scope{Numbers: c.action}, nil
	case c.query.Has("scope"):
		return coordinator.ParseScope(cmp.Or(c.param("type"), "action"), c.param("scope"))
	}
	return coordinator.Scope{Numbers: c.param("action-list"), Dates: c.param("date")}, nil
}

type actionCommand func(ctx context.Context, id, user string, scope coordinator.Scope) ([]*coordinator.Action, error)

// onActions runs a command on the actions that the request names, and answers
// with them. If it names none, otherwise does the work.
func (c *call) onActions(run actionCommand, otherwise func() error) error {
	scope, err := c.scope()
	if err != nil {
		return err
	}
	if scope == (coordinator.Scope{}) {
		return otherwise()
	}
	changed, err := run(c.ctx, c.job.ID, c.user, scope)
	if err != nil {
		return err
	}
	actions, err := c.Coordinators.Describe(c.ctx, changed...)
	if err != nil {
		return err
	}
	return c.json(wire.Actions{Actions: c.coordinatorActions(actions)})
}

func (c *call) kill() error {
	if c.job.Kind() != job.Coordinator {
		return c.command()
	}
	return c.onActions(c.Coordinators.KillActions, func() error {
		if c.query.Has("type") || c.query.Has("action-list") || c.query.Has("date") {
			return missing("scope")
		}
		return c.command()
	})
}

func (c *call) ignore() error {
	return c.onActions(c.Coordinators.IgnoreActions, func() error {
		return c.Coordinators.Change(c.ctx, c.job.ID, c.user, coordinator.Change{Status: coordinator.JobIgnored})
	})
}

func (c *call) rerunOptions() (request coordinator.Rerun, err error) {
	var errs [4]error
	request.Refresh, errs[0] = c.flag("refresh", false)
	request.NoCleanup, errs[1] = c.flag("nocleanup", false)
	request.Failed, errs[2] = c.flag("failed", false)
	request.Conf, errs[3] = c.conf()
	// Clients put their own name into every configuration.
	delete(request.Conf, "user.name")
	return request, cmp.Or(errs[:]...)
}

func (c *call) rerunActions() error {
	request, err := c.rerunOptions()
	if err != nil {
		return err
	}
	return c.onActions(func(ctx context.Context, id, user string, scope coordinator.Scope) ([]*coordinator.Action, error) {
		request.Scope = scope
		return c.Coordinators.Rerun(ctx, id, user, request)
	}, func() error { return missing("scope") })
}

func (c *call) update() error {
	dryRun, dryRunErr := c.flag("dryrun", false)
	showDiff, diffErr := c.flag("diff", true)
	changes, kept, err := c.properties()
	err = cmp.Or(c.needJob(job.Coordinator), dryRunErr, diffErr, err)
	if err != nil {
		return err
	}
	// An update replaces all the properties.
	conf := props.Merge(kept, changes)
	delete(conf, "user.name")
	diff, err := c.Coordinators.Update(c.ctx, c.job.ID, c.user, conf, dryRun)
	if err != nil {
		return err
	}
	var out wire.Updated
	if showDiff {
		out.Update.Diff = diff
	}
	return c.json(out)
}

func (c *call) allRuns() error {
	scope, err := c.scope()
	if err != nil {
		return err
	}
	runs, err := c.Coordinators.Runs(c.ctx, c.job.ID, scope)
	if err != nil {
		return err
	}
	out := []wire.Workflow{}
	for _, run := range runs {
		out = append(out, c.workflow(run))
	}
	return c.json(map[string][]wire.Workflow{"workflows": out})
}

func (c *call) missingInputs() error {
	scope, err := c.scope()
	if err != nil {
		return err
	}
	actions, err := c.Coordinators.Missing(c.ctx, c.job.ID, scope)
	if err != nil {
		return err
	}
	out := wire.MissingList{Actions: []wire.MissingInputs{}}
	for _, a := range actions {
		inputs := wire.MissingInputs{Number: a.Number, BlockedOn: wire.Text(a.Missing.BlockedOn())}
		for _, lack := range a.Missing {
			inputs.Datasets = append(inputs.Datasets, wire.MissingDataset{Name: lack.Input, Missing: lack.Items()})
		}
		out.Actions = append(out.Actions, inputs)
	}
	return c.json(out)
}

// nodeInEachRun shows one node of the workflow of each of a coordinator's actions.
func (c *call) nodeInEachRun() error {
	name := c.param("action-name")
	if name == "" {
		return missing("action-name")
	}
	if err := c.needJob(job.Coordinator); err != nil {
		return err
	}
	_, actions, _, err := coordinators{c.Coordinators}.page(c)
	if err != nil {
		return err
	}
	out := wire.NodeRuns{Coordinator: c.job.ID, Runs: make([]wire.NodeRun, len(actions))}
	for i, a := range actions {
		out.Runs[i] = wire.NodeRun{Number: a.Number, Reason: "Could not get workflow action, workflow instance is null"}
		if a.Workflow == "" {
			continue
		}
		info, err := c.Workflows.Info(c.ctx, a.Workflow)
		if diag.IsNoJob(err) {
			continue
		} else if err != nil {
			return err
		}
		out.Runs[i].Reason = wire.Text(fmt.Sprintf("Could not get workflow action, no action named %s in workflow %s", name, a.Workflow))
		if node, err := info.Action(name); err == nil {
			shown := c.workflowAction(&info.Header, node)
			out.Runs[i].Action, out.Runs[i].Reason = &shown, ""
		}
	}
	return c.json(out)
}
