package workflowdef_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/howdah/howdah/engine/action/builtin"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/workflowdef"
)

func definition(content string) []byte {
	return []byte(`<workflow-app xmlns="uri:oozie:workflow:1.0" name="w">` + content + `<end name="end"/></workflow-app>`)
}

func parse(t testing.TB, content string) *workflowdef.App {
	t.Helper()
	app, problems := builtin.Types.Language.Parse("workflow.xml", definition(content))
	if app == nil {
		t.Fatal(problems)
	}
	return app
}

const (
	actionXML   = `<action name="%s"><fs/><ok to="%s"/><error to="%s"/></action>`
	decisionXML = `<decision name="%s"><switch><case to="%s">x</case><default to="%s"/></switch></decision>`
	forkXML     = `<fork name="%s"><path start="%s"/><path start="%s"/></fork>`
	joinXML     = `<join name="%s" to="%s"/>`
	killXML     = `<kill name="kill"><message/></kill>`
)

// randomGraph builds nested blocks back to front. Now and then a transition
// strays to any node made before, which keeps the graph free of loops.
func randomGraph(r *rand.Rand) string {
	xml, names := killXML, []string{"kill", "end"}
	add := func(format string, targets ...string) string {
		args := []any{fmt.Sprint("n", len(names))}
		for _, target := range targets {
			if r.IntN(10) == 0 {
				target = names[r.IntN(len(names))]
			}
			args = append(args, target)
		}
		xml, names = xml+fmt.Sprintf(format, args...), append(names, args[0].(string))
		return names[len(names)-1]
	}
	var block func(next string, depth int) string
	block = func(next string, depth int) string {
		switch kind := r.IntN(4); {
		case depth == 0:
			return add(actionXML, next, []string{"kill", next}[r.IntN(2)])
		case kind == 0:
			return add(decisionXML, block(next, depth-1), block(next, depth-1))
		case kind == 1:
			return add(actionXML, block(next, depth-1), block("kill", depth-1))
		}
		join := add(joinXML, next)
		return add(forkXML, block(join, r.IntN(depth)), block(join, depth-1))
	}
	start := block(block("end", r.IntN(2)), r.IntN(4))
	return `<start to="` + start + `"/>` + xml
}

// everyRoute states the fork rules directly, by walking each route in full.
type everyRoute struct {
	app               *workflowdef.App
	decisions, forkOf map[string]string
}

func (e everyRoute) walk(name, fork, decision string, ok bool) (code string) {
	n := e.app.Node(name)
	if ok && !slices.Contains([]workflowdef.Kind{workflowdef.Kill, workflowdef.Join, workflowdef.End}, n.Kind) {
		if before, seen := e.decisions[name]; seen && (before == "" || before != decision) {
			return "E0743"
		}
		e.decisions[name] = decision
	}
	inner := fork
	switch {
	case n.Kind == workflowdef.End && fork != "":
		return "E0737"
	case n.Kind == workflowdef.Join && fork == "":
		return "E0742"
	case n.Kind == workflowdef.Join && cmp.Or(e.forkOf[name], fork) != fork:
		return "E0758"
	case n.Kind == workflowdef.Join:
		e.forkOf[name] = fork
		return ""
	case n.Kind == workflowdef.Decision:
		decision = cmp.Or(decision, name)
	case n.Kind == workflowdef.Fork:
		if kind := e.app.Node(n.Paths[0]).Kind; n.Paths[0] == n.Paths[1] && kind != workflowdef.Join && kind != workflowdef.Kill {
			return "E0744"
		}
		inner = name
	}
	for i, target := range n.Targets() {
		if code := e.walk(target, inner, decision, ok && (n.Kind != workflowdef.Action || i == 0)); code != "" {
			return code
		}
	}
	if n.Kind != workflowdef.Fork {
		return ""
	}
	var joins []string
	for join, paired := range e.forkOf {
		if paired == name {
			joins = append(joins, join)
		}
	}
	if len(joins) != 1 {
		return []string{"E0733", "E0757"}[min(len(joins), 1)]
	}
	return e.walk(e.app.Node(joins[0]).To, fork, decision, ok)
}

func TestCheckForksAgreesWithAWalkOfEveryRoute(t *testing.T) {
	r, met := rand.New(rand.NewPCG(1, 2)), map[string]int{}
	for range 4000 {
		graph := randomGraph(r)
		app := parse(t, graph)
		count := map[workflowdef.Kind]int{}
		for _, n := range app.Nodes {
			if app.Reachable(n) {
				count[n.Kind]++
			}
		}
		want := "E0730"
		if count[workflowdef.Fork] == count[workflowdef.Join] {
			want = everyRoute{app, map[string]string{}, map[string]string{}}.walk(workflowdef.StartName, "", "", true)
		}
		if err := app.CheckForks().Err(); diag.Code(err) != want {
			t.Fatalf("got %v, want %q for %s", err, want, graph)
		}
		met[want]++
	}
	for _, code := range []string{"", "E0730", "E0737", "E0742", "E0743", "E0744", "E0757", "E0758"} {
		if met[code] == 0 {
			t.Errorf("no graph gave %q: %v", code, met)
		}
	}
}

// ladder has more routes than any walk could take: each step is a fork whose
// action fails into one long chain of handlers, each of which goes on either way.
func ladder(steps int) string {
	var xml strings.Builder
	xml.WriteString(`<start to="f0"/>` + killXML)
	for i := range steps {
		name := func(prefix string) string { return fmt.Sprint(prefix, i) }
		next, handler := fmt.Sprint("f", i+1), fmt.Sprint("h", i+1)
		if i == steps-1 {
			next, handler = "end", "kill"
		}
		fmt.Fprintf(&xml, forkXML+actionXML+joinXML+decisionXML+actionXML, name("f"), name("a"), name("j"),
			name("a"), name("j"), "h0", name("j"), name("d"), name("d"), next, next, name("h"), handler, handler)
	}
	return xml.String()
}

func TestAHugeGraphIsChecked(t *testing.T) {
	app := parse(t, ladder(3900)+`<kill name="long"><message>`+strings.Repeat("x", 3<<20)+`</message></kill>`)
	if problems := app.CheckForks(); len(problems) > 0 || len(app.Text) < 4<<20 {
		t.Errorf("%d bytes: %s", len(app.Text), problems)
	}
}

func BenchmarkParseAThousandNodes(b *testing.B) {
	data := definition(ladder(200))
	for b.Loop() {
		app, _ := builtin.Types.Language.Parse("workflow.xml", data)
		app.CheckForks()
	}
}
