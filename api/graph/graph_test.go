package graph

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image/png"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/howdah/howdah/engine/action/builtin"
	"github.com/howdah/howdah/hpdl/workflowdef"
)

func parse(t *testing.T, nodes string) *workflowdef.App {
	t.Helper()
	app, problems := builtin.Types.Language.Parse("test", []byte(`<workflow-app xmlns="uri:oozie:workflow:0.5" name="a"><start to="n0"/>`+nodes+
		`<kill name="fail"><message>m</message></kill><end name="end"/></workflow-app>`))
	if app == nil {
		t.Fatal(problems)
	}
	return app
}

func action(name, ok, failed string) string {
	return fmt.Sprintf(`<action name=%q><fs/><ok to=%q/><error to=%q/></action>`, name, ok, failed)
}

func TestLayoutOfRandomGraphs(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		count, nodes := 1+random.IntN(25), ""
		for i := range count {
			later := func() string {
				if j := i + 1 + random.IntN(6); j < count {
					return fmt.Sprint("n", j)
				}
				return []string{"end", "fail"}[random.IntN(2)]
			}
			nodes += action(fmt.Sprint("n", i), later(), later())
		}
		g := New(parse(t, nodes), "a", nil, true)
		for i := range g.edges {
			g.edges[i].taken = random.IntN(4) == 0
		}
		l, err := g.layout()
		if err != nil {
			t.Fatal(err)
		}
		placed := 0
		for _, layer := range l.layers {
			right := 0.0
			for _, b := range layer {
				if b.x-b.width/2 <= right || b.x+b.width/2 > l.width {
					t.Fatalf("seed %d: a box in layer %d overlaps another, or the border", seed, b.layer)
				}
				if right = b.x + b.width/2; b.node != nil {
					placed++
				}
			}
		}
		if placed != len(g.nodes) {
			t.Fatalf("seed %d: %d of %d nodes are placed", seed, placed, len(g.nodes))
		}
		drawn := map[[2]*box]bool{}
		for _, route := range l.routes {
			for i := 1; i < len(route); i++ {
				drawn[[2]*box{route[i-1], route[i]}] = true
			}
		}
		for i, e := range g.edges {
			at := l.routes[i][1]
			for ; at.node == nil && drawn[[2]*box{at, at.down[0]}]; at = at.down[0] {
			}
			if at.node != e.to || at.y <= l.routes[i][0].y {
				t.Fatalf("seed %d: no line leads down from %s to %s", seed, e.from.name, e.to.name)
			}
		}
	}
}

func TestFormats(t *testing.T) {
	app := parse(t, action("n0", "n1", "fail")+action("n1", "end", "fail"))
	states := map[string]State{workflowdef.StartName: {"OK", "n0"}, "n0": {"OK", "n1"}, "n1": {"RUNNING", ""}}
	g := New(app, `<script>"a"`, states, false)

	var dot, svg, picture bytes.Buffer
	g.DOT(&dot)
	if text := dot.String(); !strings.Contains(text, `digraph "<script>\"a\""`) || !strings.Contains(text, `"n0" -> "n1" [color="#15803d"`) || strings.Contains(text, "fail") {
		t.Errorf("DOT:\n%s", text)
	}
	var parsed struct {
		Title string   `xml:"title"`
		Texts []string `xml:"text"`
	}
	if err := g.SVG(&svg); err != nil {
		t.Fatal(err)
	}
	err := xml.Unmarshal(svg.Bytes(), &parsed)
	if got := strings.Join(parsed.Texts, ","); err != nil || parsed.Title != g.title || got != "start,n0,fs OK,n1,fs RUNNING,end" {
		t.Errorf("SVG has the title %q and the texts %q: %v", parsed.Title, got, err)
	}
	if err := g.PNG(&picture); err != nil {
		t.Fatal(err)
	}
	decoded, err := png.Decode(&picture)
	if err != nil {
		t.Fatal(err)
	}
	l, _ := g.layout()
	for _, layer := range l.layers {
		b := layer[0]
		if _, fill := b.colors(); decoded.At(int(b.x-b.width/2+6), int(b.y)) != fill {
			t.Errorf("%s is not filled with %v", b.name, fill)
		}
	}
}

func TestLongChainIsScaledDown(t *testing.T) {
	var nodes strings.Builder
	for i := range 1000 {
		nodes.WriteString(action(fmt.Sprint("n", i), fmt.Sprint("n", i+1), "fail"))
	}
	var out bytes.Buffer
	if err := New(parse(t, nodes.String()+action("n1000", "end", "fail")), "a", nil, true).PNG(&out); err != nil {
		t.Fatal(err)
	}
	if size, err := png.DecodeConfig(&out); err != nil || size.Width*size.Height > maxPixels {
		t.Errorf("%+v, %v", size, err)
	}
}
