package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/howdah/howdah/api/wire"
	"github.com/howdah/howdah/connectors/backoff"
	"github.com/howdah/howdah/engine/doctor"
)

var doctorCommand = Command{
	Name: "doctor", Summary: "check that the server reaches its store and clusters, and that they can call back",
	Flags: slices.Concat([]Flag{
		{Name: "quick", Help: "start no trial workflow on the clusters"},
		{Name: "wait", Value: "TIME", Help: "how long a trial workflow may take (default 3m)"},
	}, serverFlags),
	Examples: []string{"doctor", "doctor -quick -json"},
	Run:      runDoctor,
}

func runDoctor(ctx context.Context, c *Call) error {
	wait, err := time.ParseDuration(cmp.Or(c.Get("wait"), "3m"))
	if err != nil {
		return usagef("-wait takes a time such as 90s or 5m, not [%s]", c.Get("wait"))
	}
	report, err := fetch[wire.Checks](ctx, c, post("v2/admin/doctor", "probe", strconv.FormatBool(!c.Has("quick"))))
	if err != nil {
		return err
	}
	var outcome error
	deadline := time.Now().Add(wait)
	for i := range report.Checks {
		check := &report.Checks[i]
		if err := c.awaitProbe(ctx, check, deadline); err != nil {
			return err
		}
		if check.Status == doctor.Failed {
			outcome = Exit(1)
		}
		if !c.Has("json") {
			fmt.Fprintf(c.Stdout, "%-8s%s: %s\n", check.Status, check.Name, strings.ReplaceAll(check.Detail, "\n", "\n        "))
			if check.Fix != "" {
				fmt.Fprintf(c.Stdout, "        Fix: %s\n", check.Fix)
			}
		}
	}
	if c.Has("json") {
		return cmp.Or(c.PrintJSON(report), outcome)
	}
	return outcome
}

// awaitProbe waits for the result of a pending check. One that is still pending at the deadline has failed.
func (c *Call) awaitProbe(ctx context.Context, check *doctor.Check, deadline time.Time) error {
	for check.Status == doctor.Pending {
		if err := backoff.Sleep(ctx, time.Second); err != nil {
			return err
		}
		now, err := fetch[wire.Checks](ctx, c, get("v2/admin/doctor", "probe", check.Probe))
		if err != nil {
			return err
		}
		for _, latest := range now.Checks {
			check.Status = latest.Status
			check.Detail = latest.Detail
			check.Fix = latest.Fix
		}
		if check.Status == doctor.Pending && time.Now().After(deadline) {
			check.Status = doctor.Failed
		}
	}
	return nil
}
