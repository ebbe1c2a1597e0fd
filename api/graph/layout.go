package graph

import (
	"cmp"
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/howdah/howdah/hpdl/workflowdef"
)

// Sizes are in pixels. Labels are in a font of fixed width.
const (
	fontSize   = 13
	charWidth  = 7.8
	nodeHeight = 40
	layerPitch = 84
	gap        = 16
	margin     = 20
	// sweeps is how often the order and the places are refined.
	sweeps = 8
	// maxBoxes bounds the nodes and the bends of long edges together.
	maxBoxes = 200_000
)

var errTooLarge = errors.New("the graph is too large to draw in this format; ask for format=dot")

type point struct{ x, y float64 }

// box is a node's place, or, without a node, where an edge crosses a layer.
type box struct {
	*node
	point
	width    float64
	layer    int
	up, down []*box
}

// layout is a drawing in layers: each node lies below all that lead to it.
type layout struct {
	layers [][]*box
	// routes holds, for each of the graph's edges, the boxes along it.
	routes        [][]*box
	width, height float64
}

func (g *Graph) layout() (*layout, error) {
	boxes := map[*node]*box{}
	outgoing := map[*node][]*node{}
	for _, e := range g.edges {
		outgoing[e.from] = append(outgoing[e.from], e.to)
	}
	for _, n := range g.nodes {
		width := float64(max(utf8.RuneCountInString(n.label), len(n.caption())))*charWidth + 24
		if n.kind != workflowdef.Action {
			width += 20
		}
		boxes[n] = &box{node: n, width: width}
	}
	l := &layout{}
	for _, n := range g.nodes {
		for _, next := range outgoing[n] {
			boxes[next].layer = max(boxes[next].layer, boxes[n].layer+1)
		}
		for len(l.layers) <= boxes[n].layer {
			l.layers = append(l.layers, nil)
		}
	}

	// Edges that go to one node share their bends, so the many ways to an error handler make one line.
	type lane struct {
		to    *node
		layer int
	}
	bends := map[lane]*box{}
	steps := 0
	for _, e := range g.edges {
		route := []*box{boxes[e.from]}
		for layer := boxes[e.from].layer + 1; layer < boxes[e.to].layer; layer++ {
			bend, shared := bends[lane{e.to, layer}]
			if !shared {
				bend = &box{layer: layer}
				bends[lane{e.to, layer}] = bend
			}
			route = append(route, bend)
			if shared && !e.taken {
				break
			}
		}
		if last := route[len(route)-1]; last.layer == boxes[e.to].layer-1 && (len(route) == 1 || e.taken || len(last.down) == 0) {
			route = append(route, boxes[e.to])
		}
		for i := 1; i < len(route); i++ {
			if from, to := route[i-1], route[i]; from.node != nil || len(from.down) == 0 {
				from.down, to.up = append(from.down, to), append(to.up, from)
			}
		}
		l.routes = append(l.routes, route)
		steps += len(route)
		if steps > maxBoxes {
			return nil, errTooLarge
		}
	}
	l.fill(boxes[g.nodes[0]], map[*box]bool{})
	l.order()
	l.place()
	return l, nil
}

// fill puts the boxes into their layers depth first, which keeps each branch together and in the author's order.
func (l *layout) fill(b *box, seen map[*box]bool) {
	if seen[b] {
		return
	}
	seen[b] = true
	b.x = float64(len(l.layers[b.layer]))
	l.layers[b.layer] = append(l.layers[b.layer], b)
	for _, next := range b.down {
		l.fill(next, seen)
	}
}

// sweep visits the layers downwards and upwards in turn, ending downwards, with
// where each box's neighbours in the layer before would have it.
func (l *layout) sweep(visit func(layer []*box, wish func(*box) float64)) {
	for round := range sweeps + 1 {
		for i := range l.layers {
			neighbours := func(b *box) []*box { return b.up }
			if round%2 == 1 {
				i, neighbours = len(l.layers)-1-i, func(b *box) []*box { return b.down }
			}
			visit(l.layers[i], func(b *box) float64 { return centre(b, neighbours(b)) })
		}
	}
}

// centre is the mean of the neighbours' places. Those of a box's own sort count
// for more, which keeps chains of nodes, and long edges, straight.
func centre(b *box, neighbours []*box) float64 {
	if len(neighbours) == 0 {
		return b.x
	}
	var sum, weights float64
	for _, other := range neighbours {
		weight := 1.0
		if (other.node == nil) == (b.node == nil) {
			weight = 100
		}
		sum, weights = sum+other.x*weight, weights+weight
	}
	return sum / weights
}

// order lessens crossings by sorting each layer by its neighbours.
func (l *layout) order() {
	l.sweep(func(layer []*box, wish func(*box) float64) {
		wishes := make(map[*box]float64, len(layer))
		for _, b := range layer {
			wishes[b] = wish(b)
		}
		slices.SortStableFunc(layer, func(a, b *box) int { return cmp.Compare(wishes[a], wishes[b]) })
		for i, b := range layer {
			b.x = float64(i)
		}
	})
}

// place moves each box as near to its neighbours as the others in its layer
// allow: boxes that would overlap join into a run, which stands at their mean wish.
func (l *layout) place() {
	l.sweep(func(layer []*box, wish func(*box) float64) {
		type run struct{ sum, count float64 }
		var runs []run
		offsets := make([]float64, len(layer))
		for i, b := range layer {
			if i > 0 {
				offsets[i] = offsets[i-1] + (layer[i-1].width+b.width)/2 + gap
			}
			next := run{wish(b) - offsets[i], 1}
			for n := len(runs); n > 0 && runs[n-1].sum/runs[n-1].count > next.sum/next.count; n-- {
				next, runs = run{next.sum + runs[n-1].sum, next.count + runs[n-1].count}, runs[:n-1]
			}
			runs = append(runs, next)
		}
		i := 0
		for _, r := range runs {
			for range int(r.count) {
				layer[i].x = r.sum/r.count + offsets[i]
				i++
			}
		}
	})
	left := l.layers[0][0].x
	for _, layer := range l.layers {
		left = min(left, layer[0].x-layer[0].width/2)
	}
	for _, layer := range l.layers {
		for _, b := range layer {
			b.x, b.y = b.x-left+margin, margin+nodeHeight/2+float64(b.layer)*layerPitch
			l.width, l.height = max(l.width, b.x+b.width/2+margin), b.y+nodeHeight/2+margin
		}
	}
}
