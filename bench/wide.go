package main

import (
	_ "embed"
	"fmt"
	"log"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
)

//go:embed steps.txt
var stepsText string

// A step is a line of steps.txt.
type step struct {
	words []string
	// keeps is the name for the id of the job that it makes.
	keeps   string
	changes bool
}

func (s step) String() string { return "`" + strings.Join(s.words, " ") + "`" }

func (s step) isCommand() bool { return s.words[0] == "howdah" }

func readSteps() (steps []step) {
	for line := range strings.Lines(stepsText) {
		s := step{words: strings.Fields(line)}
		if len(s.words) == 0 || s.words[0] == "#" {
			continue
		}
		if name, ok := strings.CutPrefix(s.words[0], "="); ok {
			s.keeps, s.words = name, s.words[1:]
		}
		s.changes = s.words[0] == "~"
		if s.changes {
			s.words = s.words[1:]
		}
		steps = append(steps, s)
	}
	return steps
}

// steepest is the most that a time may grow for ten times the input. Linear
// work gives 10 and quadratic work 100; the rest is room for noise and sorting.
const steepest = 20

// growth is by what factor the time above a fixed cost has grown. What is
// close to the fixed cost is noise, so that small is counted as at least noise.
func growth(small, large, fixed, noise time.Duration) float64 {
	return max(large-fixed, noise).Seconds() / max(small-fixed, noise).Seconds()
}

// stepTimes is the elapsed time of a step, and the processor time of the server
// and the command. Growth is judged by the least of the latter, which is steadier.
type stepTimes struct{ elapsed, cpu samples }

func measureGrowth(b *bench) {
	steps, n := readSteps(), b.size(96, 10)
	small, commands, failures := b.timeSteps(steps, n)
	large, _, more := b.timeSteps(steps, 10*n)
	failures = append(failures, more...)
	fixed := func(words ...string) time.Duration {
		i := slices.IndexFunc(steps, func(s step) bool { return slices.Equal(s.words, words) })
		return slices.Min(append(small[i].cpu, large[i].cpu...))
	}
	command, request := fixed("howdah", "version"), fixed("GET", "/versions")

	var steep []string
	details := report{}
	details.table("Step", fmt.Sprint("n = ", n), fmt.Sprint("n = ", 10*n), "Processor time", "Its growth")
	for i, s := range steps {
		if small[i].cpu == nil || large[i].cpu == nil {
			continue
		}
		less, more := slices.Min(small[i].cpu), slices.Min(large[i].cpu)
		factor := growth(less, more, request, time.Millisecond)
		if s.isCommand() {
			factor = growth(less, more, command, 3*time.Millisecond)
		}
		details.row(s, small[i].elapsed, large[i].elapsed, short(less)+", "+short(more), fmt.Sprintf("%.1f", factor))
		if factor > steepest {
			steep = append(steep, fmt.Sprintf("%s (%.0f)", s, factor))
		}
	}
	b.targets()
	b.target(fmt.Sprintf("Of %d steps, those that take over %d times the processor time for ten times the input", len(steps), steepest),
		strings.Join(append([]string{fmt.Sprint(len(steep))}, steep...), "; "), "none", steep == nil)
	b.paragraph("<details><summary>All steps</summary>\n%s\n</details>", details.text)
	commands = slices.DeleteFunc(commands, func(name string) bool {
		return slices.ContainsFunc(steps, func(s step) bool { return s.isCommand() && s.words[1] == name })
	})
	b.paragraph("Commands that have no step: `%s`.", strings.Join(commands, "`, `"))
	expect(failures == nil, "%s", strings.Join(failures, "\n"))
}

var (
	jobID      = regexp.MustCompile(`\d{7}-\d{15}-\w+-[WCB]`)
	helpedName = regexp.MustCompile(`(?m)^  ([a-z]+) `)
)

// timeSteps goes through the steps a few times on a server of their own. A step
// that changes something is timed until the server has done all that follows from it.
func (b *bench) timeSteps(steps []step, n int) (all []stepTimes, commands, failures []string) {
	const rest = 20 * time.Millisecond
	h := b.serve(b.folder())
	defer h.stop()
	h.signIn()
	names := h.fixture(n)
	b.awaitIdle(h.process, 5*rest)
	all = make([]stepTimes, len(steps))
	deadline := time.Now().Add(time.Duration(b.effort) * 15 * time.Second)
	for round := 0; round < min(b.repeats, 3) && failures == nil && time.Now().Before(deadline); round++ {
		log.Printf("n = %d, round %d", n, round+1)
		for i, s := range steps {
			names["fresh"] = b.folder()
			err := attempt(func() {
				b.awaitIdle(h.process, 2*time.Millisecond)
				began, used := time.Now(), h.cpu()+h.commandsCPU
				answer := h.take(s, names)
				ended := time.Now()
				if s.changes {
					ended = b.awaitIdle(h.process, rest)
				}
				all[i].elapsed, all[i].cpu = append(all[i].elapsed, ended.Sub(began)), append(all[i].cpu, h.cpu()+h.commandsCPU-used)
				names[s.keeps] = jobID.FindString(answer[:min(len(answer), 100)])
			})
			check(b.ctx.Err())
			if err != nil {
				failures = append(failures, fmt.Sprintf("n = %d: %s: %v", n, s, err))
			}
		}
	}
	for _, match := range helpedName.FindAllStringSubmatch(h.cli("help"), -1) {
		commands = append(commands, match[1])
	}
	return all, commands, failures
}

func (h *howdah) take(s step, names map[string]string) string {
	var words []string
	for _, word := range s.words {
		words = append(words, os.Expand(word, func(name string) string {
			expect(names[name] != "", "nothing is named %s", name)
			return names[name]
		}))
	}
	if s.isCommand() {
		return h.cli(words[1:]...)
	}
	var body []byte
	if len(words) > 2 {
		body = must(os.ReadFile(words[2]))
	}
	return string(h.call(words[0], words[1], string(body)))
}
