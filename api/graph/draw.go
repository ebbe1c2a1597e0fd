package graph

import (
	"image/color"
	"math"

	"github.com/howdah/howdah/hpdl/workflowdef"
)

// canvas is what both picture formats can do.
type canvas interface {
	polygon(corners []point, line, fill color.RGBA)
	line(points []point, c color.RGBA, dashed bool)
	// text centres the text on a point of its baseline.
	text(at point, text string, c color.RGBA)
}

func (g *Graph) draw(l *layout, c canvas) {
	// Taken edges go on top, since edges share lanes.
	for _, taken := range []bool{false, true} {
		for i, e := range g.edges {
			if e.taken != taken {
				continue
			}
			route := l.routes[i]
			points := path(route)
			c.line(points, e.color(), e.onError && !e.taken)
			if tip := points[len(points)-1]; route[len(route)-1].node != nil {
				c.polygon([]point{{tip.x - 4, tip.y}, {tip.x + 4, tip.y}, {tip.x, tip.y + arrow - 1}}, e.color(), e.color())
			}
		}
	}
	for _, layer := range l.layers {
		for _, b := range layer {
			if b.node == nil {
				continue
			}
			line, fill := b.colors()
			c.polygon(b.outline(), line, fill)
			if b.caption() == "" {
				c.text(point{b.x, b.y + 4}, b.label, ink)
				continue
			}
			c.text(point{b.x, b.y - 3}, b.label, ink)
			c.text(point{b.x, b.y + 13}, b.caption(), color.RGBA{0x4b, 0x55, 0x63, 0xff})
		}
	}
}

// arrow is the length of an arrow's head.
const arrow = 8

// path runs straight through each layer, and curves only in the space between, where no node is.
func path(route []*box) []point {
	const segments = 10
	var points []point
	for i := 1; i < len(route); i++ {
		from, to := point{route[i-1].x, route[i-1].y + nodeHeight/2}, point{route[i].x, route[i].y - nodeHeight/2}
		if route[i].node != nil {
			to.y -= arrow
		}
		points = append(points, from)
		for step := 1; step < segments && math.Abs(to.x-from.x) > 1; step++ {
			t := float64(step) / segments
			points = append(points, point{from.x + (to.x-from.x)*t*t*(3-2*t), from.y + (to.y-from.y)*t*(1.5-1.5*t+t*t)})
		}
		points = append(points, to)
	}
	return points
}

func (b *box) outline() []point {
	left := b.x - b.width/2
	right := b.x + b.width/2
	top := b.y - nodeHeight/2
	bottom := b.y + nodeHeight/2
	const slant = 14
	switch b.kind {
	case workflowdef.Decision:
		return []point{{left, b.y}, {left + slant, top}, {right - slant, top}, {right, b.y}, {right - slant, bottom}, {left + slant, bottom}}
	case workflowdef.Fork:
		return []point{{left + slant, top}, {right - slant, top}, {right, bottom}, {left, bottom}}
	case workflowdef.Join:
		return []point{{left, top}, {right, top}, {right - slant, bottom}, {left + slant, bottom}}
	}
	radius := float64(nodeHeight) / 2
	if b.kind == workflowdef.Action {
		radius = 5
	}
	var corners []point
	for quarter, centre := range []point{{right - radius, bottom - radius}, {left + radius, bottom - radius}, {left + radius, top + radius}, {right - radius, top + radius}} {
		for step := range 7 {
			sin, cos := math.Sincos((float64(quarter) + float64(step)/6) * math.Pi / 2)
			corners = append(corners, point{centre.x + radius*cos, centre.y + radius*sin})
		}
	}
	return corners
}
