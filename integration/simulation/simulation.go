// Package simulation runs several instances of the real engine on one store and
// a fake clock, with random jobs, commands and faults, and holds all that they do
// against the promises in docs/guarantees.md. A seed decides everything.
package simulation

import (
	"context"
	"io"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/statemachines"
)

const (
	// stormTime is how long faults strike and users give commands.
	stormTime = 8 * time.Minute
	// mostSteps is far more than any seed needs, unless the engine goes round in circles.
	mostSteps = 200_000
)

// Report is how one seed went.
type Report struct {
	// Broken describes the first broken promise, or is empty.
	Broken string
	// Faults counts those that struck.
	Faults                              map[Fault]int
	Steps, Jobs, Applications, Commands int
	// WaitsForReruns counts the times that a run was held back for its producer.
	WaitsForReruns int
}

// world is all that lies outside the engine.
type world struct {
	scheduler
	database
	ledger
	began  time.Time
	report Report

	faulty    bool
	chances   map[Fault]float64
	throttled map[string]time.Time

	processes []*process
	tasks     int

	executions map[statemachines.Execution]*execution
	tokens     map[string]*execution

	applications   []*application
	applicationIDs int

	// paths holds the content of each file, and "" for a folder or a flag.
	paths     map[string]string
	inputs    []string
	delivered map[string]time.Time
	// decisions maps PATH@NODE to the way that it must go.
	decisions map[string]string
	// readings says which outputs each coordinator reads, by the folder of its own.
	readings map[string]reading

	commands     []*command
	commandsLeft int
}

// Run plays one seed. If trace is not nil, it gets a line for all that happens.
func Run(t *testing.T, seed uint64, trace io.Writer) (report Report) {
	synctest.Test(t, func(*testing.T) {
		w := newWorld(seed, trace)
		defer w.close()
		w.play()
		report = w.report
		report.Steps = w.steps
		report.Jobs = len(w.jobs)
		report.Applications = len(w.applications)
		report.Commands = len(w.commands)
	})
	return report
}

func newWorld(seed uint64, trace io.Writer) *world {
	return &world{
		scheduler: scheduler{random: rand.New(rand.NewPCG(seed, 0)), trace: trace, over: make(chan struct{}), signal: make(chan struct{}, 1)},
		database: database{
			partitions: map[string]map[string]store.Item{}, blobs: map[string][]byte{},
			due: map[store.Key]store.Key{}, places: map[store.Key]store.Places{}, indexed: map[store.Key]store.Places{},
		},
		ledger: ledger{
			jobs: map[string]*tracked{}, fsSteps: map[string]int{},
			expected: map[stream][]expectation{}, received: map[stream][]message{}, slaEnded: map[string]bool{},
		},
		began: time.Now(), report: Report{Faults: map[Fault]int{}},
		chances: map[Fault]float64{}, throttled: map[string]time.Time{},
		executions: map[statemachines.Execution]*execution{}, tokens: map[string]*execution{},
		paths: map[string]string{root + "/apps": ""}, delivered: map[string]time.Time{}, decisions: map[string]string{},
		readings: map[string]reading{},
	}
}

func (w *world) play() {
	for range 2 + w.random.IntN(2) {
		w.processes = append(w.processes, w.newProcess())
	}
	w.faulty, w.commandsLeft = true, pick(&w.scheduler, 0, 3, 6, 12, 24)
	w.chooseFaults()
	for range w.commandsLeft / 3 {
		w.after(w.upTo(stormTime), w.randomCommand)
	}
	w.after(w.upTo(time.Minute), w.tick)
	w.after(0, w.submitWorkload)
	w.after(0, w.planInputs)
	w.runUntil(func() bool { return time.Since(w.began) > stormTime })

	w.logf("the faults stop")
	w.faulty = false
	w.commandsLeft = 0
	w.chances = nil
	w.rest()
	w.auditLastCommands()
	w.auditWaiting()
	// A job may wait for several things, one after the other.
	for rounds := 0; rounds < 10 && w.report.Broken == "" && w.unblock(); rounds++ {
		w.rest()
	}
	w.auditEnd()
}

func (w *world) runUntil(done func() bool) {
	for w.report.Broken == "" && !done() {
		w.step()
		w.require(w.steps < mostSteps, "the engine never comes to rest")
	}
}

// await runs work, which must succeed, to its end.
func (w *world) await(work func(context.Context, *engine.Engine) error) {
	ended := false
	w.after(0, func() {
		w.invoke("inspect", nil, work, func(err error) {
			ended = true
			w.require(err == nil, "%v", err)
		})
	})
	w.runUntil(func() bool { return ended })
}

// close lets every goroutine end.
func (w *world) close() {
	close(w.over)
	for _, p := range w.processes {
		p.end()
	}
	for _, x := range w.executions {
		x.Close()
	}
	time.Sleep(time.Hour)
}
