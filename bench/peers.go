package main

import (
	"fmt"
	"log"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// A system is a running scheduler, called as its users would call it.
type system interface {
	// install readies a graph, and returns how to start a run of it. done
	// reports whether the run has succeeded, and may wait for that.
	install(g graph) (start func(out string) (done func() bool))
	// backfill starts so many hourly runs of one action in the past, one at a
	// time, with their folders in dir. done reports whether all have succeeded.
	backfill(runs int, dir string) (done func() bool)
	// pollPause is the least time between two calls of done.
	pollPause() time.Duration
	stop()
}

// A peer is a system with its settings.
type peer struct {
	name, title, settings string
	start                 func(*bench) system
	// workflows is how many of the 200 it is given, where all would take minutes.
	workflows int
	// cutOff is when to give up on the backfill or a fork.
	cutOff time.Duration
}

const (
	manyWorkflows = 200
	backfillRuns  = 24
)

var (
	ourselves = peer{"howdah", "Howdah", "its defaults, with token authentication", startHowdah, manyWorkflows, timeLimit}
	allPeers  = []peer{
		{"oozie", "Oozie", oozieSettings, startOozie(false), 2 * clients, 8 * time.Second},
		{"oozie-tuned", "Oozie, tuned", tunedOozieSettings(), startOozie(true), manyWorkflows, time.Minute},
		{"temporal", "Temporal, tuned", temporalSettings, startTemporal, manyWorkflows, time.Minute},
		{"airflow", "Airflow, tuned", airflowSettings, startAirflow, clients, 20 * time.Second},
	}
	compared = []graph{chain(50), fork(10), fork(50)}
)

func peerNames() (names []string) {
	for _, p := range allPeers {
		names = append(names, p.name)
	}
	return names
}

// result is how a system did at one piece of work.
type result struct {
	samples
	// done is how many of the actions the samples cover.
	done, of int
	cut      bool
}

// pace is the time for each action, which compares work of different sizes.
func (r result) pace() float64 {
	if r.done == 0 {
		return math.Inf(1)
	}
	return r.median().Seconds() / float64(r.done)
}

func (r result) String() string {
	switch {
	case r.samples == nil:
		return "not run, as the smaller fork was cut off"
	case r.cut:
		return fmt.Sprintf("cut off at %s, with %d of %d actions done", short(r.median()), r.done, r.of)
	case r.done < r.of:
		return fmt.Sprintf("%s for only %s of the %s actions", r.samples, thousands(r.done), thousands(r.of))
	}
	return r.samples.String()
}

// The pieces of work are the compared graphs, and then these.
var (
	manyRow     = len(compared)
	backfillRow = manyRow + 1
	workNames   = []string{"Chain of 50", "Fork of 10", "Fork of 50", "200 workflows of 10, 8 clients", "Backfill of 24"}
)

// comparePeers runs one system at a time, so that each has the machine to itself.
func comparePeers(b *bench) {
	results := map[string][]result{}
	var ran []peer
	var failed []string
	for _, p := range append([]peer{ourselves}, allPeers...) {
		if p.name != ourselves.name && !slices.Contains(b.peers, p.name) {
			continue
		}
		if err := attempt(func() { results[p.name] = b.exercise(p) }); err != nil {
			failed = append(failed, p.name+": "+err.Error())
		} else {
			ran = append(ran, p)
		}
	}
	heads := []string{"Work"}
	for _, p := range ran {
		heads = append(heads, p.title)
	}
	b.table(heads...)
	for row, name := range workNames {
		cells := []any{name}
		for _, p := range ran {
			cells = append(cells, results[p.name][row])
		}
		b.row(cells...)
	}
	if results[ourselves.name] != nil {
		b.judgePeers(results)
	}
	b.table("System", "Version and settings")
	for _, p := range ran {
		b.row(p.title, p.settings)
	}
	expect(failed == nil, "%s", strings.Join(failed, "\n"))
}

func (b *bench) judgePeers(results map[string][]result) {
	ours := results[ourselves.name]
	faster := func(row int, goal float64, than string, peers ...string) {
		what, target := workNames[row]+", beside "+than, digits(goal)+" times as fast"
		var paces []float64
		for _, name := range peers {
			if results[name] == nil {
				b.row(what, name+" was not run", target, "not judged")
				return
			}
			paces = append(paces, results[name][row].pace())
		}
		ratio := slices.Min(paces) / ours[row].pace()
		b.target(what, digits(ratio)+" times", target, ratio >= goal)
	}
	b.targets()
	for row := range compared {
		faster(row, 30, "the better Oozie", "oozie", "oozie-tuned")
		faster(row, 5, "the better of Temporal and Airflow", "temporal", "airflow")
	}
	faster(manyRow, 50, "the better Oozie", "oozie", "oozie-tuned")
	faster(manyRow, 10, "Temporal", "temporal")
	faster(backfillRow, 20, "tuned Oozie", "oozie-tuned")
	rate := 1 / ours[manyRow].pace()
	b.target("Actions a second in the 200 workflows", thousands(int(rate)), "2,000", rate >= 2000)
	each := ours[0].median() / time.Duration(compared[0].Actions)
	b.target("One action of the chain", short(each), "at most 2 ms", each <= 2*time.Millisecond)
}

// exercise gives a system all the work. The largest piece comes first, to warm
// a JVM up, and the forks last, since they keep a server busy after a cut-off.
func (b *bench) exercise(p peer) []result {
	const budget = 3 * time.Second
	log.Print("starting ", p.title)
	s := p.start(b)
	defer s.stop()
	results := make([]result, len(workNames))
	measure := func(row int, budget, cutOff time.Duration, w work) {
		results[row] = b.measureWork(w, s.pollPause(), budget, cutOff)
		log.Printf("%s: %s: %s", p.title, workNames[row], results[row])
	}
	b.measureWork(workflows(s, chain(1), 1), s.pollPause(), 0, timeLimit)
	many := workflows(s, chain(10), min(p.workflows, b.size(manyWorkflows, clients)))
	many.full = manyWorkflows * 10
	measure(manyRow, 3*budget, timeLimit, many)
	measure(0, budget, timeLimit, workflows(s, compared[0], 1))
	measure(backfillRow, budget, p.cutOff, work{backfillRuns, backfillRuns, func(dir string) []func() bool {
		return []func() bool{s.backfill(backfillRuns, dir)}
	}})
	measure(1, budget, p.cutOff, workflows(s, compared[1], 1))
	if !results[1].cut {
		measure(2, budget, p.cutOff, workflows(s, compared[2], 1))
	}
	return results
}

// work is jobs whose actions each make a folder in dir.
type work struct {
	// actions is less than full where the work is scaled down.
	actions, full int
	// submit returns, for each job, whether it has succeeded yet.
	submit func(dir string) []func() bool
}

// workflows is so many runs of a graph, which the clients submit as fast as they are accepted.
func workflows(s system, g graph, runs int) work {
	start := s.install(g)
	return work{runs * g.Actions, runs * g.Actions, func(dir string) []func() bool {
		jobs := make([]func() bool, runs)
		parallel(min(clients, runs), runs, func(i int) { jobs[i] = start(fmt.Sprintf("%s/%d", dir, i)) })
		return jobs
	}}
}

// measureWork times work from its first submission until all its jobs are known to have succeeded.
func (b *bench) measureWork(w work, pause, budget, cutOff time.Duration) result {
	r := result{of: w.full}
	r.samples = b.repeat(budget, func() time.Duration {
		dir := b.folder()
		began := time.Now()
		jobs := w.submit(dir)
		var cut atomic.Bool
		parallel(min(clients, len(jobs)), len(jobs), func(i int) {
			b.await("a job to succeed", began, pause, func() bool {
				if cutOff < timeLimit && time.Since(began) > cutOff {
					cut.Store(true)
				}
				return cut.Load() || jobs[i]()
			})
		})
		took := time.Since(began)
		r.done, r.cut = entries(dir), cut.Load()
		if !r.cut {
			expectFolders(dir, w.actions)
		}
		return took
	})
	return r
}
