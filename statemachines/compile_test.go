package statemachines_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/howdah/howdah/engine/action/builtin"
	"github.com/howdah/howdah/hpdl/workflowdef"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	sm "github.com/howdah/howdah/statemachines"
)

const fs = `<fs><mkdir path="/a"/></fs>`

func parse(t *testing.T, definition string) *workflowdef.App {
	t.Helper()
	app, problems := builtin.Types.Language.Parse("workflow.xml", []byte(definition))
	if err := problems.Err(); err != nil {
		t.Fatal(err)
	}
	return app
}

func compile(t *testing.T, definition string) *sm.Machine {
	t.Helper()
	return sm.Compile(parse(t, definition), sm.DefaultFunction)
}

// outline writes a graph on one line: each state, and where it leads.
func outline(g *sm.Graph) string {
	var states []string
	for _, name := range slices.Sorted(maps.Keys(g.States)) {
		state := g.States[name]
		for _, branch := range state.Branches {
			name += " [" + outline(branch) + "]"
		}
		for _, rule := range state.Choices {
			name += " ? " + rule.Next
		}
		if next := state.Next + state.Default; next != "" {
			name += " > " + next
		}
		for _, catcher := range state.Catch {
			name += " ! " + catcher.Next
		}
		states = append(states, name)
	}
	return strings.Join(states, "; ")
}

func TestAMachineLooksLikeItsGraph(t *testing.T) {
	for definition, want := range map[string]string{
		wt.App(wt.Action("a", fs, "d", "fail"), `<decision name="d"><switch><case to="end">x</case><case to="end">y</case><default to="fail"/></switch></decision>`): "(start) > a; a > d ! fail; d > d (switch); d (switch) ? end > fail; end; fail",

		wt.App(wt.Fork("f", "end", "a", "b"), wt.Action("a", fs, "f-join", "mail"), wt.Action("b", fs, "f-join", "mail"), wt.Action("mail", fs, "fail", "fail")): "(start) > f; end; f > f (branches); f (branches) [a ! mail; fail; mail > fail ! fail] [b ! mail #2; fail #2; mail #2 > fail #2 ! fail #2] > f-join; f-join > end",

		wt.App(wt.Fork("f", "end", "a", "f-join"), wt.Action("a", fs, "f-join", "f-join")): "(start) > f; end; f > f (branches); f (branches) [a ! f-join (wait); f-join (wait)] [f-join (wait) #2] > f-join; f-join > end",
	} {
		if got := outline(compile(t, definition).Graph); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestOneGraphIsOneMachine(t *testing.T) {
	machine := compile(t, wt.App(wt.Action("a", fs, "end", "fail")))
	if other := compile(t, wt.App(wt.Action("a", `<fs><delete path="${secret}"/></fs>`, "end", "fail"))); other.Name != machine.Name {
		t.Errorf("the same graph is %s and %s", machine.Name, other.Name)
	}
	if other := compile(t, wt.App(wt.Action("a", fs, "end", "end"))); other.Name == machine.Name {
		t.Errorf("two graphs are both %s", machine.Name)
	}
	named := compile(t, strings.Replace(wt.App(wt.Action("a", fs, "end", "fail")), `"test"`, `"日次 ${day}/`+strings.Repeat("x", 99)+`"`, 1))
	if len(named.Name) != sm.MaxName || !strings.HasPrefix(named.Name, "_day_xxx") {
		t.Errorf("the name is %q", named.Name)
	}
}

// samples are definitions that strain the compiler, by name.
func samples() map[string]string {
	long := strings.Repeat("n", 120)
	definitions := map[string]string{
		"chain of 1000":         wt.App(wt.Chain("a", 1000, fs, "end", "fail")),
		"chain of 5000":         wt.App(wt.Chain("a", 5000, fs, "end", "fail")),
		"fork of 200":           wt.App(wt.Wide("f", 200, fs, "end", "fail")),
		"long shared way out":   wt.App(wt.Wide("f", 200, fs, "end", "h0"), wt.Chain("h", 20, fs, "fail", "fail")),
		"long names":            wt.App(wt.Chain(long, 3, fs, long+"f", "fail"), wt.Wide(long+"f", 2, fs, "end", "fail")),
		"end inside a fork":     wt.App(wt.Wide("f", 2, fs, "fail", "end")),
		"fork that never joins": wt.App(wt.Fork("f", "end", "a", "b"), wt.Action("a", fs, "fail", "fail"), wt.Action("b", fs, "fail", "fail")),
	}
	// Each fork's errors lead to the next, so that copies would double at every level.
	var levels []string
	for i := range 40 {
		levels = append(levels, wt.Wide(fmt.Sprintf("f%d-", i), 2, fs, "fail", fmt.Sprintf("f%d-", i+1)))
	}
	definitions["forks in error handlers"] = wt.App(append(levels, wt.Action("f40-", fs, "fail", "fail"))...)
	var nested []string
	for i := range 300 {
		next := "end"
		if i > 0 {
			next = fmt.Sprintf("f%d-join", i-1)
		}
		nested = append(nested, wt.Fork(fmt.Sprint("f", i), next, fmt.Sprint("f", i+1), fmt.Sprintf("f%d-join", i)))
	}
	definitions["forks 300 deep"] = wt.App(append(nested, wt.Action("f300", fs, "f299-join", "fail"))...)
	for seed := range uint64(20) {
		definitions[fmt.Sprint("seed ", seed)] = wt.Random(rand.New(rand.NewPCG(seed, 2)), func(string) string { return fs })
	}
	return definitions
}

func TestMachinesKeepToTheLimitsOfStepFunctions(t *testing.T) {
	loops := map[string]int{"chain of 1000": 0, "fork of 200": 0, "chain of 5000": 1, "long shared way out": 200, "forks 300 deep": 1}
	for name, definition := range samples() {
		machine := compile(t, definition)
		if len(machine.JSON) > sm.MaxSize {
			t.Errorf("%s has %d bytes", name, len(machine.JSON))
		}
		if want, stated := loops[name]; stated && strings.Count(string(machine.JSON), `"follow":true`) != want {
			t.Errorf("%s has %d loops, want %d", name, strings.Count(string(machine.JSON), `"follow":true`), want)
		}
		seen := map[string]bool{}
		for graphs := []*sm.Graph{machine.Graph}; len(graphs) > 0; graphs = graphs[1:] {
			for stateName, state := range graphs[0].States {
				if len(stateName) > 80 || seen[stateName] {
					t.Errorf("%s: the state name %q is too long or repeated", name, stateName)
				}
				seen[stateName], graphs = true, append(graphs, state.Branches...)
			}
		}
	}
}
