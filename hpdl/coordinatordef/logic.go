package coordinatordef

import (
	"math"
	"slices"
	"time"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/diag"
)

// The kinds of condition, by their tags.
const (
	opAnd     = "and"
	opOr      = "or"
	opCombine = "combine"
	opInput   = "data-in"
)

// Condition is a node of <input-logic>.
type Condition struct {
	Op   string `json:"op"`
	Name string `json:"name,omitempty"`
	// Input names the <data-in> of a leaf.
	Input    string       `json:"input,omitempty"`
	Children []*Condition `json:"children,omitempty"`
	// Min instances will do, once Wait minutes have passed. Both are inherited, and -1 if unset.
	Min  int    `json:"min"`
	Wait int    `json:"wait"`
	At   string `json:"at"`
}

func (l *loader) readLogic(logic *etree.Element) {
	if len(logic.ChildElements()) > 0 {
		l.app.Logic = l.readCondition(logic, &Condition{Min: -1, Wait: -1})
		l.app.Logic.Op = opAnd
	}
}

func (l *loader) readCondition(at *etree.Element, parent *Condition) *Condition {
	number := func(name string, inherited int) int {
		if at.SelectAttrValue(name, "") == "" {
			return inherited
		}
		return attribute(l, at, name, l.app.env(constantPhase), integer)
	}
	c := &Condition{Op: at.Tag, Min: number("min", parent.Min), Wait: number("wait", parent.Wait), At: l.doc.Position(at).String()}
	c.Name, _ = l.constant(at, at.SelectAttrValue("name", ""))
	if c.Op == opInput {
		var ok bool
		c.Input, ok = l.constant(at, at.SelectAttrValue("dataset", ""))
		if ok {
			if err := known(c.Input, "data-in", eventNames(l.app.Inputs)); err != nil {
				l.refuse(at, codeLogic, diag.Message(err))
			}
		}
	} else if len(at.ChildElements()) == 0 {
		l.refuse(at, codeLogic, "`<"+c.Op+">` is empty")
	}
	for child := range at.ChildElementsSeq() {
		c.Children = append(c.Children, l.readCondition(child, c))
	}
	return c
}

// named finds the condition with a name. c may be nil.
func (c *Condition) named(name string) *Condition {
	if c == nil || c.Name == name && name != "" {
		return c
	}
	for _, child := range c.Children {
		if found := child.named(name); found != nil {
			return found
		}
	}
	return nil
}

// checkCombines refuses to combine inputs whose instances cannot be paired. c may be nil.
func (c *Condition) checkCombines(a *Action) error {
	if c == nil {
		return nil
	}
	for _, child := range c.Children {
		if c.Op == opCombine && len(find(a.Inputs, child.Input).Searches) > 0 {
			return diag.Errorf(codeLogic, "%s: `<combine>` cannot use coord:latest or coord:future", child.At)
		}
		if err := child.checkCombines(a); err != nil {
			return err
		}
	}
	return nil
}

type verdict int

const (
	unmet verdict = iota
	// held is unmet within its wait, which keeps an <or> from trying what follows.
	held
	met
)

type result struct {
	verdict verdict
	uris    []string
}

// satisfying returns the instances by which a condition was met, if it was.
func (a *Action) satisfying(condition *Condition, progress *Progress) ([]string, bool) {
	r := (&checker{action: a, progress: progress, waited: math.MaxInt64}).condition(condition)
	return r.uris, r.verdict == met && progress.Ready
}

func (c *checker) condition(n *Condition) result {
	switch n.Op {
	case opInput:
		return c.input(n)
	case opCombine:
		return c.combine(n)
	case opOr:
		for _, child := range n.Children {
			if r := c.condition(child); r.verdict != unmet {
				return r
			}
		}
		return result{}
	}
	var uris []string
	for _, child := range n.Children {
		r := c.condition(child)
		if r.verdict != met {
			return r
		}
		uris = append(r.uris, uris...) // Oozie lists the last child first.
	}
	return result{met, uris}
}

func (c *checker) input(n *Condition) result {
	input := find(c.action.Inputs, n.Input)
	fixed, complete := c.gather(n, []*Data{input})
	var searched []string
	if len(input.Searches) > 0 && (len(fixed) == len(input.URIs) || n.Min >= 0) {
		searched, complete = c.searchAll(input)
		complete = complete && len(fixed) == len(input.URIs)
	}
	r := c.judge(n, slices.Concat(searched, fixed), complete)
	if r.verdict == met {
		c.keep(input, searched)
	}
	return r
}

func (c *checker) combine(n *Condition) result {
	inputs := make([]*Data, len(n.Children))
	for i, child := range n.Children {
		inputs[i] = find(c.action.Inputs, child.Input)
	}
	uris, complete := c.gather(n, inputs)
	return c.judge(n, uris, complete)
}

// gather takes each of the first input's instances from the first input that has
// it. As in Oozie, an input without instances is never complete.
func (c *checker) gather(n *Condition, inputs []*Data) (uris []string, complete bool) {
	for i := range inputs[0].URIs {
		if from := slices.IndexFunc(inputs, func(input *Data) bool { return i < len(input.URIs) && c.has(input, i) }); from >= 0 {
			uris = append(uris, inputs[from].URIs[i])
		} else if n.Min < 0 {
			break
		}
	}
	return uris, len(uris) > 0 && len(uris) == len(inputs[0].URIs)
}

func (c *checker) judge(n *Condition, uris []string, complete bool) result {
	wait := time.Duration(min(n.Wait, maxWait)) * time.Minute
	switch {
	case !complete && c.waited < wait:
		c.outcome.Wait = wait
		return result{verdict: held}
	case complete || n.Min >= 0 && len(uris) >= n.Min:
		return result{met, uris}
	}
	return result{}
}

// maxWait, a century in minutes, keeps a wait within a time.Duration.
const maxWait = 100 * 365 * 24 * 60
