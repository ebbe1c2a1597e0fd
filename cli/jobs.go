package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/howdah/howdah/api/wire"
)

var jobsCommand = Command{
	Name: "jobs", Summary: "list jobs, or kill, suspend or resume many",
	Flags: slices.Concat([]Flag{
		{Name: "jobtype", Value: "TYPE", Help: "wf (default), coordinator or bundle", Choices: []string{"wf", "coordinator", "bundle"}},
		{Name: "filter", Value: "FILTER", Help: "NAME=VALUE;… with name, user, group, status, id, text, frequency, unit, startcreatedtime, endcreatedtime, sortby"},
		{Name: "offset", Value: "N", Help: "the first job to show (default 1)"},
		{Name: "len", Value: "N", Help: "how many jobs (default 50)"},
		{Name: "kill", Help: "kill the jobs that -filter matches"},
		{Name: "suspend", Help: "suspend the jobs that -filter matches"},
		{Name: "resume", Help: "resume the jobs that -filter matches"},
		{Name: "bulk", Value: "FILTER", Help: "list bundles' actions: bundle=B;coordinators=C;actionstatus=S;startscheduledtime=T;…"},
	}, zoneFlags, serverFlags),
	Examples: []string{
		"jobs -filter 'status=KILLED;status=FAILED;startcreatedtime=-1d'",
		"jobs -jobtype coordinator --json",
		"jobs -suspend -jobtype coordinator -filter user=etl",
		"jobs -bulk 'bundle=nightly;actionstatus=KILLED,FAILED'",
	},
	Run: runJobs,
}

func runJobs(ctx context.Context, c *Call) error {
	page := []string{"offset", c.Get("offset"), "len", c.Get("len")}
	query := append(slices.Clone(page), "jobtype", cmp.Or(strings.ToLower(c.Get("jobtype")), "wf"), "filter", c.Get("filter"))
	if !c.Has("kill") && !c.Has("suspend") && !c.Has("resume") {
		if c.Has("bulk") {
			return show(ctx, c, get("v2/jobs", append(page, "bulk", cmp.Or(c.Get("bulk"), ";"))...), (*printer).bulk)
		}
		return show(ctx, c, get("v2/jobs", query...), (*printer).jobs)
	}
	action, err := c.one([]string{"kill", "suspend", "resume"})
	if err != nil {
		return err
	}
	return show(ctx, c, put("v2/jobs", append(query, "action", action)...), func(p *printer, list wire.Jobs) {
		if len(list.Workflows)+len(list.Coordinators)+len(list.Bundles) == 0 {
			p.lines("bulk modify command did not modify any jobs")
			return
		}
		p.verbose = false
		p.linef("the following jobs have been %sed", strings.TrimSuffix(action, "e"))
		p.jobs(list)
	})
}

var slaCommand = Command{
	Name: "sla", Summary: "show SLA events as XML, or with -summary how each SLA stands",
	Flags: slices.Concat([]Flag{
		{Name: "summary", Help: "print a table, one SLA a row; -json prints the same"},
		{Name: "filter", Value: "FILTER", Help: "jobid=ID;appname=NAME, or for -summary id, parent_id, app_name, bundle, sla_status, event_status, nominal_start, …"},
		{Name: "offset", Value: "N", Help: "show the events after this sequence id (default 0)"},
		{Name: "len", Value: "N", Help: "how many (default 100)"},
	}, zoneFlags, serverFlags),
	Examples: []string{"sla -summary -filter 'app_name=daily-load;sla_status=MISS'", "sla -filter appname=daily-load"},
	Run:      runSLA,
}

func runSLA(ctx context.Context, c *Call) error {
	length := cmp.Or(c.Get("len"), "100")
	if !c.Has("summary") && !c.Has("json") {
		body, err := c.send(ctx, get("v1/sla", "gt-sequence-id", cmp.Or(c.Get("offset"), "0"), "max-events", length, "filter", c.Get("filter")))
		fmt.Fprint(c.Stdout, strings.ReplaceAll(string(body), "\r\n", "\n"))
		return err
	}
	filter := strings.NewReplacer(";jobid=", ";id=", ";appname=", ";app_name=").Replace(";" + c.Get("filter"))[1:]
	return show(ctx, c, get("v2/sla", "filter", cmp.Or(filter, ";"), "len", length, "timezone", "GMT"), func(p *printer, list wire.SLAList) {
		if len(list.SLAs) == 0 {
			p.lines("No SLAs match your criteria!")
			return
		}
		table := tabwriter.NewWriter(p.out, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "ID\tApp Name\tSLA\tEvents\tJob\tNominal Time\tShould End\tEnded")
		for _, s := range list.SLAs {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", s.ID, s.AppName, s.SLAStatus, cell(s.EventStatus), cell(s.JobStatus),
				p.time(s.Nominal.Time), p.time(s.ExpectedEnd.Time), p.time(s.ActualEnd.Time))
		}
		table.Flush()
	})
}
