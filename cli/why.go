package cli

import (
	"context"

	"github.com/howdah/howdah/api/wire"
)

var whyCommand = Command{
	Name: "why", Args: "JOB", Summary: "say why a job or an action waits, or has failed",
	Flags:    serverFlags,
	Examples: []string{"why 0000012-270131183000000-howdah-W", "why 0000003-270131183000000-howdah-C@14"},
	Run: func(ctx context.Context, c *Call) error {
		if len(c.Args) != 1 {
			return UsageError("name one job or action by its id")
		}
		return show(ctx, c, get(jobPath(c.Args[0]), "show", "why"), func(p *printer, answer wire.Why) { p.lines(answer.Why) })
	},
}
