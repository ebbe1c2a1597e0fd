package statemachines

import (
	"slices"

	"github.com/howdah/howdah/hpdl/workflowdef"
)

// joins finds where branches end. As in Oozie, any join closes the innermost
// open fork; only the fork/join checks, which a job may turn off, pair them up.
type joins struct {
	app   *workflowdef.App
	known map[string][]string
}

// ofFork returns the joins that the fork's branches can end at: none, one, or two of several.
func (j *joins) ofFork(fork *workflowdef.Node) []string { return j.from(fork.Paths) }

// from returns up to two joins that close the fork which is open at the named nodes.
func (j *joins) from(names []string) []string {
	var found []string
	for _, name := range names {
		for _, join := range j.fromNode(j.app.Node(name)) {
			if len(found) < 2 && !slices.Contains(found, join) {
				found = append(found, join)
			}
		}
	}
	return found
}

func (j *joins) fromNode(node *workflowdef.Node) []string {
	found, known := j.known[node.Name]
	if known {
		return found
	}
	switch node.Kind {
	case workflowdef.Join:
		found = []string{node.Name}
	case workflowdef.Fork:
		found = j.from(j.after(node))
	default:
		found = j.from(node.Targets())
	}
	j.known[node.Name] = found
	return found
}

// after returns the nodes that can come once a fork has joined.
func (j *joins) after(fork *workflowdef.Node) []string {
	var names []string
	for _, join := range j.ofFork(fork) {
		names = append(names, j.app.Node(join).To)
	}
	return names
}

// withoutError returns the nodes of the branch that begins at start, as far as
// it goes without an error, and leaving out the insides of its own forks.
func (j *joins) withoutError(start string) map[string]bool {
	own := map[string]bool{}
	for todo := []string{start}; len(todo) > 0; todo = todo[1:] {
		node := j.app.Node(todo[0])
		if own[node.Name] || node.Kind == workflowdef.Join {
			continue
		}
		own[node.Name] = true
		switch node.Kind {
		case workflowdef.Action:
			todo = append(todo, node.To)
		case workflowdef.Fork:
			todo = append(todo, j.after(node)...)
		default:
			todo = append(todo, node.Targets()...)
		}
	}
	return own
}
