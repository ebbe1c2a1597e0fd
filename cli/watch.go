package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/api/wire"
	"github.com/howdah/howdah/connectors/backoff"
)

var endStatuses = []string{"SUCCEEDED", "KILLED", "FAILED", "DONEWITHERROR", "IGNORED", "SKIPPED", "TIMEDOUT"}

func text(view, end string) func(*Call, context.Context, string) error {
	return func(c *Call, ctx context.Context, id string) error {
		body, err := c.send(ctx, get(jobPath(id), "show", view))
		if err != nil {
			return err
		}
		if c.Has("json") {
			return c.PrintJSON(map[string]string{view: string(body)})
		}
		_, err = fmt.Fprint(c.Stdout, string(body), end)
		return err
	}
}

func (c *Call) log(ctx context.Context, id string) error {
	scope, err := c.scope()
	if err != nil {
		return err
	}
	// Lines of several actions are merged by time, and old ones are dropped, so
	// a follower remembers lines rather than an offset.
	var printed map[string]int
	printNew := func() error {
		body, err := c.send(ctx, get(jobPath(id), append(scope, "show", "log", "logfilter", c.Get("logfilter"))...))
		if err != nil {
			return err
		}
		var fresh strings.Builder
		seen := map[string]int{}
		for line := range strings.Lines(string(body)) {
			seen[line]++
			if seen[line] > printed[line] {
				fresh.WriteString(line)
			}
		}
		first := printed == nil
		printed = seen
		if c.Has("json") && (first || fresh.Len() > 0) {
			return c.PrintJSON(map[string]string{"log": fresh.String()})
		}
		_, err = fmt.Fprint(c.Stdout, fresh.String())
		return err
	}
	if !c.Has("follow") {
		return printNew()
	}
	return c.watch(ctx, id, time.Second, func(string) (bool, error) { return true, printNew() })
}

// poll ends with status 0 however the job ends, and also when its time is up, as Oozie's does.
func (c *Call) poll(ctx context.Context, id string) error {
	timeout, err := c.Int("timeout", 30)
	if err != nil {
		return err
	}
	interval, err := c.Int("interval", 5)
	if err != nil {
		return err
	}
	if interval < 1 {
		return UsageError("-interval must be a positive number of minutes")
	}
	var last string
	var printedAt time.Time
	began := time.Now()
	err = c.watch(ctx, id, 15*time.Second, func(status string) (bool, error) {
		due := slices.Contains(endStatuses, status) || time.Since(printedAt) >= time.Duration(interval)*time.Minute
		last = status
		if due && c.Has("verbose") && !c.Has("json") {
			fmt.Fprintln(c.Stdout, status)
			printedAt = time.Now()
		}
		return timeout < 1 || time.Since(began) < time.Duration(timeout)*time.Minute, nil
	})
	if err == nil && c.Has("json") {
		return c.PrintJSON(wire.Status{Status: last})
	}
	return err
}

// watch calls look after each reading of the status, until the job ends or look
// says no more. The waits grow to longest, so a short job is not waited for long.
func (c *Call) watch(ctx context.Context, id string, longest time.Duration, look func(status string) (more bool, err error)) error {
	for wait := 50 * time.Millisecond; ; wait = min(wait*3/2, longest) {
		job, err := fetch[wire.Status](ctx, c, get(jobPath(id), "show", "status"))
		if err != nil {
			return err
		}
		if more, err := look(job.Status); err != nil || !more || slices.Contains(endStatuses, job.Status) {
			return err
		}
		if err := backoff.Sleep(ctx, wait); err != nil {
			return err
		}
	}
}
