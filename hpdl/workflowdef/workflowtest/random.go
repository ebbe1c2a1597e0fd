package workflowtest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Random returns a valid definition with nested forks, decisions and shared
// error handlers. action gives the element of the named action. Each decision
// is constant, so that a test can tell from the text which way it goes.
func Random(random *rand.Rand, action func(name string) string) string {
	g := &generator{random: random, action: action}
	g.node(`<kill name="fail"><message>failed</message></kill>`)
	g.handlers = []string{"fail"}
	for range random.IntN(3) {
		g.handlers = append(g.handlers, g.sequence(g.handler(), 1))
	}
	start := g.sequence("end", 3)
	return fmt.Sprintf(`<workflow-app xmlns="uri:oozie:workflow:1.0" name="random"><start to="%s"/>%s<end name="end"/></workflow-app>`, start, g.nodes.String())
}

// generator writes a graph backwards, from each part's successor.
type generator struct {
	random *rand.Rand
	action func(name string) string
	nodes  strings.Builder
	count  int
	// handlers are the nodes from which all ways lead to a kill.
	handlers []string
}

func (g *generator) node(format string, args ...any) { fmt.Fprintf(&g.nodes, "\n"+format, args...) }

func (g *generator) name(prefix string) string {
	g.count++
	return fmt.Sprint(prefix, g.count)
}

func (g *generator) handler() string { return g.handlers[g.random.IntN(len(g.handlers))] }

// sequence writes one to three parts that lead to next, and returns the first.
func (g *generator) sequence(next string, depth int) string {
	for range 1 + g.random.IntN(3) {
		roll := g.random.IntN(6)
		switch {
		case roll == 0 && depth > 0:
			next = g.decision(next, depth-1)
		case roll <= 2 && depth > 0:
			next = g.fork(next, depth-1)
		default:
			next = g.step(next)
		}
	}
	return next
}

func (g *generator) step(next string) string {
	name, onError := g.name("a"), next
	if g.random.IntN(3) > 0 {
		onError = g.handler()
	}
	g.node(`<action name="%s">%s<ok to="%s"/><error to="%s"/></action>`, name, g.action(name), next, onError)
	return name
}

func (g *generator) decision(next string, depth int) string {
	name := g.name("d")
	yes := g.sequence(next, depth)
	no := next
	if g.random.IntN(2) == 0 {
		no = g.sequence(next, depth)
	}
	g.node(`<decision name="%s"><switch><case to="%s">%t</case><default to="%s"/></switch></decision>`, name, yes, g.random.IntN(2) == 0, no)
	return name
}

func (g *generator) fork(next string, depth int) string {
	name := g.name("f")
	join := g.name("j")
	paths := ""
	for range 2 + g.random.IntN(2) {
		paths += fmt.Sprintf(`<path start="%s"/>`, g.sequence(join, depth))
	}
	g.node(`<fork name="%s">%s</fork><join name="%s" to="%s"/>`, name, paths, join, next)
	return name
}
