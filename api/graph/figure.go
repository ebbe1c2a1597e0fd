package graph

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/howdah/howdah/hpdl/workflowdef"
)

// Figure is a graph laid out, for a page that gives it its own colours and links.
type Figure struct {
	Width, Height int
	// Top is where the picture begins; Height counts from there.
	Top    int
	Shapes []Shape
	// Lines has the taken edges last, since edges share lanes.
	Lines []Line
}

// Shape is a node. Outline is SVG path data, around the centre X, Y.
type Shape struct {
	Name, Label, Caption, Status string
	Kind                         workflowdef.Kind
	X, Y                         int
	Outline                      string
}

// Line is an edge. Path and Head, which may be empty, are SVG path data.
type Line struct {
	Path, Head     string
	OnError, Taken bool
}

// Figure lays the graph out.
func (g *Graph) Figure() (*Figure, error) {
	l, err := g.layout()
	if err != nil {
		return nil, err
	}
	f := &Figure{Width: int(l.width), Height: int(l.height)}
	hidden := func(n *node) bool { return n.name == "" }
	if hidden(g.nodes[0]) {
		f.Top, f.Height = layerPitch, f.Height-layerPitch
	}
	for _, taken := range []bool{false, true} {
		for i, e := range g.edges {
			if e.taken != taken || hidden(e.from) {
				continue
			}
			points := path(l.routes[i])
			line := Line{Path: pathData(points), OnError: e.onError, Taken: e.taken}
			if tip := points[len(points)-1]; l.routes[i][len(l.routes[i])-1].node != nil {
				line.Head = pathData([]point{{tip.x - 4, tip.y}, {tip.x + 4, tip.y}, {tip.x, tip.y + arrow - 1}}) + "Z"
			}
			f.Lines = append(f.Lines, line)
		}
	}
	for _, b := range slices.Concat(l.layers...) {
		if b.node != nil && !hidden(b.node) {
			f.Shapes = append(f.Shapes, Shape{b.name, b.label, b.caption(), b.state.Status, b.kind, int(b.x), int(b.y), pathData(b.outline()) + "Z"})
		}
	}
	return f, nil
}

func pathData(points []point) string {
	var data strings.Builder
	for _, p := range points {
		fmt.Fprintf(&data, " %g %g", math.Round(p.x*10)/10, math.Round(p.y*10)/10)
	}
	return "M" + data.String()
}

// Step is a box in a Flow. Next names the steps that it leads to.
type Step struct {
	Name, Status string
	Next         []string
}

// Flow returns a graph of anything but a workflow, for Figure alone. It leaves
// out each edge that would close a circle.
func Flow(steps []Step) *Graph {
	g := &Graph{}
	// The layout needs one root. Without a name, it is not drawn.
	root := Step{}
	byName, led := map[string]Step{}, map[string]bool{}
	for _, step := range steps {
		byName[step.Name] = step
		for _, name := range step.Next {
			led[name] = true
		}
	}
	for _, first := range []bool{true, false} {
		for _, step := range steps {
			if led[step.Name] != first {
				root.Next = append(root.Next, step.Name)
			}
		}
	}
	seen, open := map[string]*node{}, map[string]bool{}
	var visit func(step Step) *node
	visit = func(step Step) *node {
		if n, ok := seen[step.Name]; ok {
			return n
		}
		n := &node{name: step.Name, label: step.Name, kind: workflowdef.Action, state: State{Status: step.Status}}
		seen[step.Name], open[step.Name] = n, true
		for _, name := range step.Next {
			if !open[name] && (step.Name != "" || seen[name] == nil) {
				to := visit(byName[name])
				g.edges = append(g.edges, edge{from: n, to: to})
			}
		}
		open[step.Name], g.nodes = false, append(g.nodes, n)
		return n
	}
	visit(root)
	slices.Reverse(g.nodes)
	return g
}
