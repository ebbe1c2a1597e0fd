package simulation

import (
	"flag"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

var (
	seeds = flag.Uint64("seeds", defaultSeeds, "how many seeds to play")
	first = flag.Uint64("first", 1, "the first seed")
	trace = flag.Bool("steps", false, "print all that happens")
)

func TestPromisesHold(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(1000)) // Little of the heap is live.
	var out io.Writer
	workers := runtime.GOMAXPROCS(0)
	if *trace {
		out, workers = os.Stdout, 1
	}
	var played atomic.Uint64
	var mu sync.Mutex
	var group sync.WaitGroup
	total := Report{Faults: map[Fault]int{}}
	for range workers {
		group.Go(func() {
			for n := played.Add(1); n <= *seeds; n = played.Add(1) {
				seed := *first + n - 1
				report := Run(t, seed, out)
				if report.Broken != "" {
					t.Errorf("seed %d: %s\nreplay: go test ./integration/simulation -run TestPromisesHold -first %d -seeds 1 -steps", seed, report.Broken, seed)
				}
				mu.Lock()
				total.add(report)
				mu.Unlock()
			}
		})
	}
	group.Wait()
	t.Logf("%d seeds: %+v", *seeds, total)
	// Few seeds have such a wait.
	if total.WaitsForReruns == 0 && *seeds >= 200 {
		t.Error("no seed had a run wait for a rerun")
	}
	for _, f := range faults {
		if total.Faults[f.Fault] == 0 && *seeds >= defaultSeeds {
			t.Errorf("no seed met a %s", f.Fault)
		}
	}
}

func (r *Report) add(other Report) {
	r.Steps += other.Steps
	r.Jobs += other.Jobs
	r.Applications += other.Applications
	r.Commands += other.Commands
	r.WaitsForReruns += other.WaitsForReruns
	for fault, count := range other.Faults {
		r.Faults[fault] += count
	}
}

func TestASeedGivesTheSameTraceTwice(t *testing.T) {
	for seed := *first; seed <= *first+*seeds/10; seed++ {
		var traces [2][]string
		for i := range traces {
			var text strings.Builder
			Run(t, seed, &text)
			traces[i] = strings.Split(text.String()+"the end", "\n")
		}
		for i, line := range traces[0] {
			if other := traces[1][i]; line != other {
				t.Errorf("seed %d: after\n%s\ncomes\n%s\nor\n%s", seed, strings.Join(traces[0][max(i-10, 0):i], "\n"), line, other)
				break
			}
		}
	}
}
