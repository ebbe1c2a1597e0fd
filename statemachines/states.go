package statemachines

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/howdah/howdah/hpdl/workflowdef"
)

const (
	// maxStates stops copying early: no more states than this fit in MaxSize.
	maxStates    = MaxSize / 200
	maxStateName = 80
	// maxDepth keeps the JSON's nesting, four levels a fork, within what parsers accept.
	maxDepth = 20
	// taskRetries covers about a minute. After that the engine replaces the execution.
	taskRetries = 6
)

// compiler turns nodes into states.
type compiler struct {
	app      *workflowdef.App
	function string
	style    Style
	joins    joins

	names  map[string]int // how often each state name has been asked for
	states int
	depth  int
	gaveUp bool
}

// scope is the machine's top level, or one branch of a fork.
type scope struct {
	graph    *Graph
	isBranch bool
	// own is the nodes that the branch reaches without an error. It is set only
	// where the other nodes are followed and not copied.
	own map[string]bool
	// entries maps each node that the scope has drawn to its first state.
	entries map[string]string
	// ends tells whether an end node lies within.
	ends bool
}

func newScope(isBranch bool) *scope {
	return &scope{graph: &Graph{States: map[string]*State{}}, isBranch: isBranch, entries: map[string]string{}}
}

func (c *compiler) machine() *Graph {
	top := newScope(false)
	if c.style == FollowAll {
		top.graph.StartAt = c.follow(top, workflowdef.StartName)
	} else {
		top.graph.StartAt = c.enter(top, workflowdef.StartName)
	}
	top.graph.Comment = "Oozie workflow, compiled by Howdah"
	return top.graph
}

// enter returns the state at which the scope goes to a node, drawing it and what follows if need be.
func (c *compiler) enter(s *scope, name string) string {
	entry, drawn := s.entries[name]
	if drawn || c.gaveUp {
		return entry
	}
	node := c.app.Node(name)
	switch {
	case node.Kind == workflowdef.Join:
		// Any join ends a branch. Outside one it has no meaning that can be drawn.
		c.gaveUp = !s.isBranch
		entry = c.add(s, name, " (wait)", &State{Type: Succeed})
	case s.own != nil && !s.own[name]:
		entry = c.follow(s, name)
	default:
		entry = c.draw(s, node)
	}
	s.entries[name] = entry
	return entry
}

// draw adds a node's Task, and the states that lead on from it.
func (c *compiler) draw(s *scope, node *workflowdef.Node) string {
	task := c.task(node.Name)
	entry := c.add(s, node.Name, "", task)
	switch node.Kind {
	case workflowdef.Start, workflowdef.Join:
		c.link(s, task, node.To)
	case workflowdef.Action:
		c.link(s, task, node.To)
		task.Catch = []Catcher{{ErrorEquals: []string{ActionError}, Next: c.enter(s, node.ErrorTo)}}
	case workflowdef.Decision:
		task.Next = c.choice(s, node)
	case workflowdef.Fork:
		task.Next = c.parallel(s, node)
	case workflowdef.End:
		if s.isBranch {
			s.ends = true
			task.Next = c.add(s, node.Name, " (leave fork)", &State{Type: Fail, Error: Ended})
		} else {
			task.End = true
		}
	case workflowdef.Kill:
		task.End = true // The engine answers Stopped, which fails the execution from any depth.
	}
	return entry
}

// link leads a state on to a node.
func (c *compiler) link(s *scope, state *State, to string) {
	if s.isBranch && c.app.Node(to).Kind == workflowdef.Join {
		state.End = true
	} else {
		state.Next = c.enter(s, to)
	}
}

func (c *compiler) choice(s *scope, decision *workflowdef.Node) string {
	state := &State{Type: Choice}
	name := c.add(s, decision.Name, " (switch)", state)
	for _, to := range decision.Cases {
		if !slices.ContainsFunc(state.Choices, func(rule Rule) bool { return rule.StringEquals == to }) {
			state.Choices = append(state.Choices, whenNext(to, c.enter(s, to)))
		}
	}
	state.Default = c.enter(s, decision.Default)
	return name
}

func (c *compiler) parallel(s *scope, fork *workflowdef.Node) string {
	state := &State{Type: Parallel, ResultPath: json.RawMessage("null")}
	name := c.add(s, fork.Name, " (branches)", state)
	ends := false
	c.depth++
	c.gaveUp = c.gaveUp || c.depth > maxDepth
	for _, path := range fork.Paths {
		branch := newScope(true)
		if c.style == FollowWaysOut {
			branch.own = c.joins.withoutError(path)
		}
		branch.graph.StartAt = c.enter(branch, path)
		state.Branches = append(state.Branches, branch.graph)
		ends = ends || branch.ends
	}
	c.depth--
	if ends && !s.isBranch {
		done := c.add(s, fork.Name, " (ended)", &State{Type: Succeed})
		state.Catch = []Catcher{{ErrorEquals: []string{Ended}, Next: done}}
	}
	s.ends = s.ends || ends

	joins := c.joins.ofFork(fork)
	switch len(joins) {
	case 0:
		state.End = true
	case 1:
		state.Next = c.draw(s, c.app.Node(joins[0]))
	default:
		c.gaveUp = true
	}
	return name
}

// follow draws a loop that asks the engine for the next node on the way from
// the named one, until the scope is done.
func (c *compiler) follow(s *scope, from string) string {
	task := c.task(from)
	task.Parameters.Payload.Follow = true
	entry := c.add(s, from, " (and on)", task)
	task.Catch = []Catcher{{ErrorEquals: []string{ActionError}, Next: entry}}
	done := c.add(s, from, " (arrived)", &State{Type: Succeed})
	task.Next = c.add(s, from, " (more?)", &State{Type: Choice, Choices: []Rule{whenNext(Arrived, done)}, Default: entry})
	return entry
}

// task reads all it needs from the context object, so no state has to pass data on.
func (c *compiler) task(node string) *State {
	return &State{
		Type:     Task,
		Resource: "arn:aws:states:::lambda:invoke.waitForTaskToken",
		Parameters: &Parameters{
			FunctionName: c.function,
			Payload:      Payload{Execution: "$$.Execution.Input", Node: node, Token: "$$.Task.Token"},
		},
		Retry: []Retrier{
			{ErrorEquals: []string{ActionError, Stopped}},
			{ErrorEquals: []string{AnyError}, MaxAttempts: taskRetries},
		},
	}
}

func whenNext(node, state string) Rule {
	return Rule{Variable: "$.next", StringEquals: node, Next: state}
}

// add puts a state in the scope under the node's name and a role, cut to fit
// and numbered if that is taken. A node's name has no blank, so it never
// clashes with a role or a number.
func (c *compiler) add(s *scope, node, role string, state *State) string {
	const roomForNumber = len(" #9999")
	if node == workflowdef.StartName {
		node = "(start)"
	}
	name := node[:min(len(node), maxStateName-roomForNumber-len(role))] + role
	c.names[name]++
	if c.names[name] > 1 {
		name = fmt.Sprintf("%s #%d", name, c.names[name])
	}
	s.graph.States[name] = state
	c.states++
	if c.states > maxStates {
		c.gaveUp = true
	}
	return name
}
