package console

import (
	"cmp"
	"fmt"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/workflow"
)

// timeline has a lane for each node of a run, and a bar for each attempt.
type timeline struct {
	Ticks []tick
	Lanes []lane
}

type tick struct{ X, Text string }

type lane struct {
	link
	Status  workflow.Status
	Control bool
	// Note stands in for the bars of a node that a rerun kept.
	Note string
	Took time.Duration
	Bars []bar
}

// bar is a part of a width, in percent.
type bar struct{ X, Width, Status, Title string }

var tickSteps = []time.Duration{
	time.Millisecond, 5 * time.Millisecond, 20 * time.Millisecond, 100 * time.Millisecond, 250 * time.Millisecond,
	time.Second, 2 * time.Second, 5 * time.Second, 15 * time.Second, 30 * time.Second,
	time.Minute, 2 * time.Minute, 5 * time.Minute, 15 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 6 * time.Hour, 12 * time.Hour, 24 * time.Hour, 7 * 24 * time.Hour, 30 * 24 * time.Hour, 365 * 24 * time.Hour,
}

func (p *workflowPage) timeline() *timeline {
	shown := func(a workflow.AttemptView) bool { return a.Run == p.review.Number && !a.Began.IsZero() }
	var first, last time.Time
	for _, attempts := range p.attempts {
		for _, a := range attempts {
			if end := cmp.Or(a.Finished, p.Now()); shown(a) {
				first = job.Earliest(first, a.Began)
				if end.After(last) {
					last = end
				}
			}
		}
	}
	// The margin keeps the last node's mark in sight.
	whole := max(last.Sub(first), time.Millisecond) / 50 * 51

	t := &timeline{}
	const mostTicks = 6
	for _, step := range tickSteps {
		if whole/step < mostTicks {
			for at := time.Duration(0); at < whole/10*9; at += step {
				t.Ticks = append(t.Ticks, tick{percent(at, whole), span(at)})
			}
			t.Ticks[0].Text = "0"
			break
		}
	}
	for _, n := range p.review.Nodes {
		l := lane{link: link{n.Name, p.url(n.Name, "timeline"), n.Name == p.selected}, Status: n.Status, Control: !isAction(n), Took: -1}
		if n.Run != p.review.Number {
			l.Note = fmt.Sprintf("kept from run %d", n.Run)
		}
		for _, a := range p.attempts[n.Name] {
			if took := p.elapsed(a.Began, a.Finished); shown(a) {
				l.Took = max(l.Took, 0) + took
				l.Bars = append(l.Bars, bar{
					percent(a.Began.Sub(first), whole), percent(max(took, whole/150), whole), string(a.Status),
					fmt.Sprintf("Attempt %d: %s, from %s, %s", a.Number, word(a.Status), p.second(a.Began), span(took)),
				})
			}
		}
		t.Lanes = append(t.Lanes, l)
	}
	return t
}
