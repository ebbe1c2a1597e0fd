package cli

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/family"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/calendar"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/secret"
)

var planCommand = Command{
	Name:    "plan",
	Args:    "APP_DIR",
	Summary: "List a coordinator's coming runs with their inputs and outputs, and run nothing",
	Flags: []Flag{
		ConfigFlag, PropertyFlag, JSONFlag, settingsFlag,
		{Name: "from", Value: "DATE", Help: "the first nominal time to list (default: now)"},
		{Name: "len", Value: "N", Help: "how many runs to list (default: 10)"},
	},
	Examples: []string{"plan examples/daily", "plan daily -from 2027-03-27T00:00Z -len 3 --json"},
	Run:      plan,
}

func plan(ctx context.Context, c *Call) error {
	limit, err := c.Int("len", 10)
	from := time.Now()
	if err == nil && c.Has("from") {
		from, err = calendar.Parse(c.Get("from"))
	}
	if err != nil {
		return err
	}
	return withApplication(c, func(e *engine.Engine, kind job.Kind, conf props.Map) error {
		if kind != job.Coordinator {
			return fmt.Errorf("%s is a %s, and only a coordinator has a plan; name its coordinator.xml", c.Args[0], kind)
		}
		ctx, view := e.Families.View(ctx)
		secret.Note(ctx, conf)
		p, err := e.Coordinators.Plan(ctx, coordinator.Submission{User: c.User(), Conf: conf}, from, limit)
		if err != nil {
			return view.Error(err)
		}
		p, err = family.Mask(view, p)
		switch {
		case err != nil:
			return err
		case c.Has(JSONFlag.Name):
			return c.PrintJSON(p)
		}
		printPlan(c.Stdout, p)
		return nil
	})
}

func printPlan(out io.Writer, p *coordinator.Plan) {
	fmt.Fprintf(out, "%s: frequency %s %s in %s, from %s until %s\nworkflow: %s\n",
		p.Name, p.Frequency, p.Unit, p.Zone, calendar.Format(p.Start, time.UTC), calendar.Format(p.End, time.UTC), p.Workflow)
	if p.Earlier > 0 {
		fmt.Fprintf(out, "\nA job would first catch up on %d earlier runs.\n", p.Earlier)
	}
	for _, a := range p.Actions {
		fmt.Fprintf(out, "\n@%d  %s  (%s)\n", a.Number, calendar.Format(a.Nominal, time.UTC), a.Local.Format("Mon 2006-01-02 15:04 MST"))
		printData(out, "input", a.Inputs)
		printData(out, "output", a.Outputs)
		for _, name := range a.Properties.Names() {
			fmt.Fprintf(out, "    %-8s  %s = %s\n", "property", name, a.Properties[name])
		}
	}
	if p.More {
		fmt.Fprintln(out, "\nMore follow; -len lists more.")
	}
}

func printData(out io.Writer, role string, events []coordinator.PlannedData) {
	for _, event := range events {
		for _, uri := range append(event.URIs, event.Unresolved...) {
			fmt.Fprintf(out, "    %-8s  %s: %s\n", role, event.Name, uri)
		}
	}
}
