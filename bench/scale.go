package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"log"
	"math/rand/v2"
	"net/url"
	"path/filepath"
	"syscall"
	"time"
)

// A read is something that users ask of a large store.
type read struct {
	what string
	// limit is its target with 100,000 jobs.
	limit time.Duration
	do    func(h *howdah, id string)
}

func listing(filter string) func(*howdah, string) {
	return func(h *howdah, _ string) {
		expect(bytes.Contains(h.get("/v2/jobs?filter="+url.QueryEscape(filter)), []byte("-W")), "no job matches %s", filter)
	}
}

var reads = append([]read{
	{"`job -info`, at the server", 5 * time.Millisecond, func(h *howdah, id string) {
		expect(bytes.Contains(h.get("/v2/job/"+id), []byte(id+"@a0")), "%s lacks its action", id)
	}},
	{"A page of `jobs`", 20 * time.Millisecond, listing("")},
	{"… by name", 20 * time.Millisecond, listing("name=app-7")},
	{"… by user and status", 20 * time.Millisecond, listing("user=user-2;status=KILLED")},
	{"… by a part of a rare name", 20 * time.Millisecond, listing("text=seldom")},
	{"The whole command `howdah job -info`", 30 * time.Millisecond, func(h *howdah, id string) { h.cli("job", "-info", id) }},
	{"The whole command `howdah jobs -filter`", 30 * time.Millisecond, func(h *howdah, _ string) { h.cli("jobs", "-filter", "user=user-2;status=KILLED") }},
}, consoleReads...)

// timeReads times each read, of a job picked at random each time.
func (a *archive) timeReads(h *howdah) (all []samples) {
	h.signIn()
	a.awaitIdle(h.process, 200*time.Millisecond)
	for _, r := range reads {
		all = append(all, a.often(func() { r.do(h, a.ids[rand.N(len(a.ids))]) }))
	}
	return all
}

func (a *archive) readsWith(jobs int) []samples {
	a.growTo(jobs)
	h := a.serve(a.data)
	defer h.stop()
	return a.timeReads(h)
}

func measureScale(b *bench) {
	b.targets()
	var idle float64
	b.under("Start to first answer, on an empty folder", b.repeat(5*time.Second, func() time.Duration {
		h := b.serve(b.folder())
		defer h.stop()
		b.sleep(200 * time.Millisecond)
		idle = max(idle, h.memory("VmRSS"))
		return h.startup
	}), 100*time.Millisecond)
	b.target("Idle memory", megabytes(idle), "under 40 MB", idle < 40)

	const few = 1000
	many := b.size(100_000, 3000)
	most := b.size(1_000_000, 30_000)
	live := b.size(10_000, 200)
	a := b.newArchive()
	withFew, withMany := a.readsWith(few), a.readsWith(many)
	a.growTo(most)
	withMost := a.underLoad(live)

	b.table("Read", thousands(few)+" jobs", thousands(many)+" jobs", "Target", "Met", thousands(most)+" jobs, and the live ones", "Within 1.5 times the first, or 1 ms")
	for i, r := range reads {
		first, last := withFew[i].median(), withMost[i].median()
		b.row(r.what, withFew[i], withMany[i], "under "+short(r.limit), b.verdict(withMany[i].median() < r.limit),
			withMost[i], b.verdict(last <= max(first*3/2, first+time.Millisecond)))
	}
}

// underLoad adds live coordinators, each with a running workflow, and measures the server that has them all.
func (a *archive) underLoad(live int) []samples {
	h := a.serve(a.data)
	defer func() { h.stop() }()
	hourly := a.coordinator(waiting, "")
	dir := a.folder()
	now := time.Now()
	// Their next nominal times are spread over the hour.
	parallel(4*clients, live, func(i int) { h.submit(hourly, hours(now.Add(-time.Duration(i%60)*time.Minute), 24*365, dir)) })
	running := func(kind string) int {
		return decode[struct{ Total int }](h.get("/v2/jobs?len=1&filter=status%3DRUNNING&jobtype=" + kind)).Total
	}
	allRun := func() bool { return running("wf") == live && running("coordinator") == live }
	a.await("all to run", now, 100*time.Millisecond, allRun)
	log.Printf("started %s coordinators in %s", thousands(live), short(time.Since(now)))
	timings := a.timeReads(h)

	memory := func(when string) {
		peak := h.memory("VmHWM")
		a.target("Peak memory "+when, fmt.Sprintf("%s (then %s of its own, and %s of files that the kernel may drop)",
			megabytes(peak), megabytes(h.memory("RssAnon")), megabytes(h.memory("RssFile"))), "under 1,000 MB", peak < 1000)
	}
	memory(fmt.Sprintf("with %s stored jobs, %s live coordinators and as many running workflows", thousands(len(a.ids)), thousands(live)))
	a.figure("The data folder", megabytes(diskUse(a.data)))

	var answered samples
	recovered := a.repeat(10*time.Second, func() time.Duration {
		h.stop()
		began := time.Now()
		h = a.serve(a.data)
		answered = append(answered, h.startup)
		took := a.awaitIdle(h.process, time.Second).Sub(began)
		expect(allRun(), "jobs stopped running in the restart")
		return took
	})
	a.figure("Restart after `kill -9`, to the first answer", answered[len(answered)-len(recovered):])
	a.under("… until it has taken up every job and is at rest", recovered, 10*time.Second)
	memory("after that")
	return timings
}

// diskUse is the MB that a folder takes.
func diskUse(dir string) (total float64) {
	check(filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			total += float64(info.Sys().(*syscall.Stat_t).Blocks) * 512 / 1e6
		}
		return err
	}))
	return total
}
