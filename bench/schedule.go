package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/props"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
)

// A run counts as started once its first action has made its folder, since the
// API gives times only to the second.
type schedules struct {
	*howdah
	hourly, awaiting props.Map
}

// measureSchedules does its other work between the minutes that it must wait for.
func measureSchedules(b *bench) {
	h := b.serve(b.folder())
	defer h.stop()
	s := schedules{h, b.coordinator(chain(1).xml(), ""), b.coordinator(chain(1).xml(), awaitsFlag)}
	const few = 20
	crowd := b.size(1000, 50)
	year := b.size(8760, 240)
	paths := b.size(100, 10)

	late := s.dueTogether(few)
	polled := s.afterFlags(paths, func(dir string) { write(dir, "_SUCCESS", "") })
	touch := b.application(job.Workflow, wt.App(wt.Action("flag", `<fs><touchz path="file://${input}/_SUCCESS"/></fs>`, "end", "fail")))
	byJob := s.afterFlags(paths, func(dir string) { h.run(touch, props.Map{"input": dir}) })
	if !b.quick {
		late = append(late, s.dueTogether(few)...)
	}
	var young, old backfilled
	day := b.repeat(4*time.Second, func() time.Duration { return s.backfill(&young, backfillRuns) })
	long := b.repeat(10*time.Second, func() time.Duration { return s.backfill(&old, year) })
	youngTurn := b.often(func() { s.extend(&young) })
	oldTurn := b.often(func() { s.extend(&old) })
	crowded := s.dueTogether(crowd)

	b.targets()
	within := func(what string, all samples, limit time.Duration) {
		worst := all.quantile(0.99)
		b.target(what, fmt.Sprintf("p99 %s; median %s", short(worst), all), "p99 under "+short(limit), worst < limit)
	}
	within(fmt.Sprintf("From nominal time to start, with %d due at once", few), late, 100*time.Millisecond)
	last := slices.Max(crowded)
	b.target("The last of "+thousands(crowd)+" coordinators due in one minute", samples{last}, "under 5 s", last < 5*time.Second)
	b.under("Backfill of 24, until the coordinator is SUCCEEDED", day, 500*time.Millisecond)
	b.under("Backfill of "+thousands(year), long, time.Minute)
	within(fmt.Sprintf("From done flag to start, with up to %d paths awaited", paths), polled, time.Second)
	within("The same when a Howdah job writes the flag", byJob, 100*time.Millisecond)
	b.figure("One more run and its roll-up, after 24 finished actions", youngTurn)
	b.target("The same after "+thousands(year), oldTurn, "at most 1.5 times that", oldTurn.median() <= youngTurn.median()*3/2)
}

// dueTogether returns how late each of so many runs starts, all due in the coming minute.
func (s schedules) dueTogether(n int) (late samples) {
	ids, dirs := make([]string, n), make([]string, n)
	due := time.Now().Add(2*time.Second + time.Duration(n)*10*time.Millisecond).Truncate(time.Minute).Add(time.Minute)
	parallel(clients, n, func(i int) {
		dirs[i] = s.folder()
		ids[i] = s.submit(s.hourly, hours(due, 1, dirs[i]))
	})
	expect(time.Now().Before(due), "submitting %d coordinators took until after their nominal time", n)
	s.sleep(time.Until(due))
	for _, dir := range dirs {
		late = append(late, s.appeared(firstFolder(dir, due)).Sub(due))
	}
	const clockTick = 10 * time.Millisecond
	expect(slices.Min(late) > -clockTick, "a run started %s early", short(-slices.Min(late)))
	s.finishAll(ids)
	return late
}

// afterFlags returns how long after its done flag each of so many waiting runs starts.
func (s schedules) afterFlags(n int, raise func(dir string)) (late samples) {
	ids := make([]string, n)
	dirs := make([]string, n)
	inputs := make([]string, n)
	for i := range n {
		dirs[i], inputs[i] = s.folder(), s.folder()
		ids[i] = s.submit(s.awaiting, hours(longAgo, 1, dirs[i]), props.Map{"input": inputs[i]})
	}
	s.sleep(2 * time.Second)
	for i := range n {
		expect(entries(dirs[i]) == 0, "%s started without its input", ids[i])
		raise(inputs[i])
		// Flags come at any point between two polls.
		s.sleep(rand.N(100 * time.Millisecond))
	}
	for i := range n {
		late = append(late, s.appeared(firstFolder(dirs[i], longAgo)).Sub(s.appeared(inputs[i]+"/_SUCCESS")))
	}
	s.finishAll(ids)
	return late
}

func (s schedules) finishAll(ids []string) {
	for _, id := range ids {
		s.finish(id, time.Now())
	}
}

// backfilled is a coordinator that has done all its runs.
type backfilled struct {
	id, dir string
	runs    int
}

func (s schedules) backfill(c *backfilled, runs int) (took time.Duration) {
	c.dir, c.runs = s.folder(), runs
	c.id, took = s.run(s.hourly, hours(longAgo, runs, c.dir))
	expectFolders(c.dir, runs)
	return took
}

// extend moves a coordinator's end by an hour, so that it wakes, makes one more action, runs it and rolls up.
func (s schedules) extend(c *backfilled) {
	nominal := longAgo.Add(time.Duration(c.runs) * time.Hour)
	c.runs++
	s.call(http.MethodPut, "/v2/job/"+c.id+"?action=change&value="+url.QueryEscape("endtime="+date(nominal.Add(time.Hour))), "")
	s.finish(c.id, time.Now())
	expect(exists(firstFolder(c.dir, nominal)), "%s succeeded without its new run", c.id)
}
