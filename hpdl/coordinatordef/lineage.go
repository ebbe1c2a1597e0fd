package coordinatordef

import (
	"slices"
	"strings"
	"time"
)

const day = 24 * time.Hour

// Instance is one instance of a dataset.
type Instance struct {
	URI string
	// Flag exists once the instance is complete.
	Flag string
}

// Reads lists an action's inputs, with what latest and future have given so far.
func (a *Action) Reads(progress *Progress) []Instance {
	var instances []Instance
	for _, input := range a.Inputs {
		for _, uri := range slices.Concat(input.URIs, progress.Searched[input.Name]) {
			instances = append(instances, Instance{URI: uri, Flag: input.Dataset.flag(uri)})
		}
	}
	return instances
}

// Searching lists the patterns of the datasets in which latest and future have yet to choose.
func (a *Action) Searching(progress *Progress) []string {
	var patterns []string
	for _, input := range a.Inputs {
		if len(input.Searches) > 0 && !progress.Ready {
			patterns = append(patterns, input.Dataset.Pattern())
		}
	}
	return patterns
}

// Pattern is the URI template with a * for each expression, so it fits every instance.
func (d *Dataset) Pattern() string { return expressions.ReplaceAllString(d.Template.Text, "*") }

// OutputReach is how far from the nominal time those times lie that the action's
// outputs stand for. Runs whose reaches do not meet, and that have a run between
// them with other outputs, write different paths.
func (a *Action) OutputReach() time.Duration {
	var reach time.Duration
	for _, output := range a.Outputs {
		d := &output.Dataset
		period := d.grid.At(1).Sub(d.grid.At(0))
		for _, t := range output.times {
			reach = max(reach, t.Sub(a.Nominal).Abs()+period+d.recurrence())
		}
	}
	return reach
}

// recurrence is the time after which a template that lacks a larger field gives
// the same URI again, as ${HOUR} without ${DAY} does after a day. Otherwise it is 0.
func (d *Dataset) recurrence() time.Duration {
	has := func(field string) bool { return strings.Contains(d.Template.Text, "${"+field+"}") }
	switch {
	case has("MONTH") && !has("YEAR"):
		return 366 * day
	case has("DAY") && !has("MONTH"):
		return 62 * day
	case has("HOUR") && !has("DAY"):
		return day
	case has("MINUTE") && !has("HOUR"):
		return time.Hour
	}
	return 0
}
