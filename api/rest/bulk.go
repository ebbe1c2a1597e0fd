package rest

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/api/wire"
	"github.com/howdah/howdah/engine/bundle"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/family"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/props"
)

// bulkQuery asks for actions across the coordinators of some bundles.
type bulkQuery struct {
	bundles, coordinators  []string
	filter                 coordinator.Filter
	createdFrom, createdTo time.Time
}

func (c *call) bulkQuery() (q bulkQuery, err error) {
	t, err := parseTerms(c.param("bulk"), "bundle", "coordinators", "actionstatus", "filterlevel",
		"startcreatedtime", "endcreatedtime", "startscheduledtime", "endscheduledtime")
	if err != nil {
		return q, err
	}
	list := func(name string) []string { return props.SplitList(strings.Join(t.values[name], ",")) }
	q.bundles, q.coordinators = list("bundle"), list("coordinators")
	if q.bundles == nil {
		return q, missing("bundle")
	}
	statuses := cmp.Or(strings.Join(list("actionstatus"), ";status="), "KILLED;status=FAILED")
	q.filter, err = coordinator.ParseFilter("status=" + statuses)
	if err != nil {
		return q, t.errorf("invalid action status [%s]", strings.Join(list("actionstatus"), ","))
	}
	var errs [4]error
	q.createdFrom, errs[0] = t.time("startcreatedtime", c.Now())
	q.createdTo, errs[1] = t.time("endcreatedtime", c.Now())
	q.filter.From, errs[2] = t.time("startscheduledtime", c.Now())
	q.filter.Before, errs[3] = t.time("endscheduledtime", c.Now())
	if !q.filter.Before.IsZero() {
		q.filter.Before = q.filter.Before.Add(time.Second)
	}
	return q, cmp.Or(errs[:]...)
}

// bulk lists bundles' actions, by default the killed and the failed.
func (c *call) bulk() error {
	q, err := c.bulkQuery()
	page, pageErr := c.page(pageLength)
	err = cmp.Or(err, pageErr)
	if err != nil {
		return err
	}
	jobs, err := c.namedBundles(q.bundles)
	if err != nil {
		return err
	}
	out := wire.BulkList{Page: page, Rows: []wire.BulkRow{}}
	for _, b := range jobs {
		members, err := c.Bundles.Coordinators(c.ctx, b)
		if err != nil {
			return err
		}
		for _, member := range members {
			shown, err := family.Mask(c.view, job.Named{ID: member.ID, Name: member.Name})
			if err != nil {
				return err
			}
			if q.coordinators != nil && !slices.Contains(q.coordinators, shown.Name) && !slices.Contains(q.coordinators, member.ID) {
				continue
			}
			actions, total, err := c.bulkActions(q, member, wire.Page{Offset: max(page.Offset-out.Total, 1), Len: page.Len - len(out.Rows)})
			if err != nil {
				return err
			}
			out.Total += total
			for _, a := range actions {
				out.Rows = append(out.Rows, wire.BulkRow{Bundle: c.bundle(b), Coordinator: c.coordinator(member), Action: c.coordinatorAction(&member.Header, a)})
			}
		}
	}
	return c.json(out)
}

func (c *call) bulkActions(q bulkQuery, j *coordinator.Job, page wire.Page) ([]*coordinator.ActionInfo, int, error) {
	if q.createdFrom.IsZero() && q.createdTo.IsZero() {
		return c.Coordinators.Actions(c.ctx, j, coordinator.Query{Filter: q.filter, Skip: page.Offset - 1, Limit: page.Len})
	}
	actions, _, err := c.Coordinators.Actions(c.ctx, j, coordinator.Query{Filter: q.filter, Limit: j.Last})
	actions = slices.DeleteFunc(actions, func(a *coordinator.ActionInfo) bool {
		return a.Created.Before(q.createdFrom) || !q.createdTo.IsZero() && a.Created.After(q.createdTo)
	})
	return cut(actions, page), len(actions), err
}

// namedBundles reads the bundles with the given ids or names, oldest first.
func (c *call) namedBundles(names []string) ([]*bundle.Job, error) {
	found, err := c.List(c.ctx, job.Filter{Kind: job.Bundle, Names: names}, 0, maxGathered)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if job.KindOf(name) == job.Bundle && !slices.Contains(found.Keys, job.Bundle.Key(name)) {
			found.Keys = append([]store.Key{job.Bundle.Key(name)}, found.Keys...)
		}
	}
	jobs, err := c.Bundles.Jobs(c.ctx, found.Keys)
	slices.SortFunc(jobs, func(a, b *bundle.Job) int { return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID)) })
	return jobs, err
}
