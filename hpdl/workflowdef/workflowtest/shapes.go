package workflowtest

import (
	"fmt"
	"strings"
)

// App wraps nodes in a definition that starts at the first of them. It adds an
// end node named end, and a kill node named fail.
func App(nodes ...string) string {
	_, rest, _ := strings.Cut(nodes[0], `name="`)
	first, _, _ := strings.Cut(rest, `"`)
	return fmt.Sprintf(`<workflow-app xmlns="uri:oozie:workflow:1.0" name="test">
<start to="%s"/>
%s
<kill name="fail"><message>${wf:lastErrorNode()} failed</message></kill>
<end name="end"/>
</workflow-app>`, first, strings.Join(nodes, "\n"))
}

// Action is an action node with the given element.
func Action(name, body, ok, onError string, attributes ...string) string {
	return fmt.Sprintf(`<action name="%s" %s>%s<ok to="%s"/><error to="%s"/></action>`, name, strings.Join(attributes, " "), body, ok, onError)
}

// Fork is a fork node, and its join, whose name is the fork's and "-join".
func Fork(name, next string, paths ...string) string {
	return fmt.Sprintf(`<fork name="%s"><path start="%s"/></fork><join name="%s-join" to="%s"/>`, name, strings.Join(paths, `"/><path start="`), name, next)
}

// Chain is the nodes prefix0 to prefix(n-1), one after the other, and then next.
func Chain(prefix string, n int, body, next, onError string) string {
	var nodes strings.Builder
	for i := range n {
		ok := fmt.Sprint(prefix, i+1)
		if i == n-1 {
			ok = next
		}
		nodes.WriteString(Action(fmt.Sprint(prefix, i), body, ok, onError))
	}
	return nodes.String()
}

// Wide is a fork of n actions, and then next.
func Wide(name string, n int, body, next, onError string) string {
	var paths []string
	var nodes strings.Builder
	for i := range n {
		paths = append(paths, fmt.Sprint(name, i))
		nodes.WriteString(Action(paths[i], body, name+"-join", onError))
	}
	return Fork(name, next, paths...) + nodes.String()
}
