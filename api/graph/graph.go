// Package graph draws a workflow, coloured by how far a run has come.
package graph

import (
	"bytes"
	"fmt"
	"image/color"
	"slices"
	"strings"

	"github.com/howdah/howdah/hpdl/workflowdef"
)

// State is what a run has made of a node. A node that it has not reached has none.
type State struct{ Status, Transition string }

// Graph is the nodes that the start can reach, each after all that lead to it.
type Graph struct {
	title string
	nodes []*node
	edges []edge
}

type node struct {
	name, label, detail string
	kind                workflowdef.Kind
	state               State
}

type edge struct {
	from, to       *node
	onError, taken bool
}

// New returns a workflow's graph. Kill nodes, to which most actions lead, are
// left out unless showKill is set or the run has come to one.
func New(app *workflowdef.App, title string, states map[string]State, showKill bool) *Graph {
	g := &Graph{title: title}
	seen := map[string]*node{}
	var visit func(def *workflowdef.Node) *node
	visit = func(def *workflowdef.Node) *node {
		if n, ok := seen[def.Name]; ok {
			return n
		}
		n := &node{name: def.Name, label: def.Name, detail: def.Type, kind: def.Kind, state: states[def.Name]}
		if def.Kind == workflowdef.Start {
			n.label = "start"
		}
		seen[def.Name] = n
		linked := map[string]bool{}
		for _, name := range def.Targets() {
			taken := n.state.Transition == name || def.Kind == workflowdef.Fork && n.state.Status == "OK"
			if target := app.Node(name); !linked[name] && (target.Kind != workflowdef.Kill || showKill || taken) {
				linked[name] = true
				g.edges = append(g.edges, edge{n, visit(target), name == def.ErrorTo && name != def.To, taken})
			}
		}
		g.nodes = append(g.nodes, n)
		return n
	}
	visit(app.Node(workflowdef.StartName))
	slices.Reverse(g.nodes)
	return g
}

var (
	ink   = color.RGBA{0x1f, 0x29, 0x37, 0xff}
	grey  = color.RGBA{0x9c, 0xa3, 0xaf, 0xff}
	green = color.RGBA{0x15, 0x80, 0x3d, 0xff}
	red   = color.RGBA{0xb9, 0x1c, 0x1c, 0xff}
	amber = color.RGBA{0xb4, 0x53, 0x09, 0xff}
	white = color.RGBA{0xff, 0xff, 0xff, 0xff}
)

func (n *node) colors() (line, fill color.RGBA) {
	status := n.state.Status
	switch {
	case status == "":
		return grey, white
	case status == "ERROR" || status == "FAILED" || status == "KILLED" || n.kind == workflowdef.Kill:
		return red, color.RGBA{0xfe, 0xe2, 0xe2, 0xff}
	case status == "OK":
		return green, color.RGBA{0xdc, 0xfc, 0xe7, 0xff}
	}
	return amber, color.RGBA{0xfe, 0xf3, 0xc7, 0xff}
}

// caption is the line below a node's name. It has the status in words, for those who cannot tell the colours apart.
func (n *node) caption() string {
	if n.kind != workflowdef.Action {
		return ""
	}
	return strings.TrimSpace(n.detail + " " + n.state.Status)
}

func (e edge) color() color.RGBA {
	switch {
	case e.taken && e.onError:
		return red
	case e.taken:
		return green
	}
	return grey
}

func hex(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

var dotShapes = map[workflowdef.Kind]string{
	workflowdef.Start: "circle", workflowdef.End: "doublecircle", workflowdef.Kill: "octagon", workflowdef.Decision: "diamond",
	workflowdef.Fork: "trapezium", workflowdef.Join: "invtrapezium", workflowdef.Action: "box",
}

// DOT writes the graph in Graphviz's language.
func (g *Graph) DOT(out *bytes.Buffer) {
	quote := func(text string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(text) + `"`
	}
	fmt.Fprintf(out, "digraph %s {\n  node [style=filled, fontname=Helvetica];\n", quote(g.title))
	for _, n := range g.nodes {
		line, fill := n.colors()
		fmt.Fprintf(out, "  %s [label=%s, shape=%s, color=%q, fillcolor=%q];\n",
			quote(n.name), quote(strings.TrimSpace(n.label+"\n"+n.caption())), dotShapes[n.kind], hex(line), hex(fill))
	}
	for _, e := range g.edges {
		style := "solid"
		if e.onError {
			style = "dashed"
		}
		fmt.Fprintf(out, "  %s -> %s [color=%q, style=%s];\n", quote(e.from.name), quote(e.to.name), hex(e.color()), style)
	}
	out.WriteString("}\n")
}
