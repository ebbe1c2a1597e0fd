package sandbox

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/howdah/howdah/cli/checkout"
	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
)

// Rule says what becomes of the actions that a glob matches. The glob is for a
// node's name or, if it has a slash, for the workflow's name, a slash and the node's.
type Rule struct {
	glob string
	real bool
	// errorCode is empty for a mock that succeeds.
	errorCode string
	output    props.Map
	used      atomic.Bool
}

// ParseReal reads a glob of the actions to run on this machine.
func ParseReal(glob string) (*Rule, error) {
	if _, err := path.Match(glob, ""); err != nil || glob == "" {
		return nil, fmt.Errorf("%s is not a glob of node names, such as load-*", diag.Quote(glob))
	}
	return &Rule{glob: glob, real: true}, nil
}

var nextPair = regexp.MustCompile(`,([\w.-]+=)`)

// ParseMock reads GLOB=ok, GLOB=ok:name=value,name=value, GLOB=ok:@FILE, GLOB=error or GLOB=error:CODE.
func ParseMock(text string) (*Rule, error) {
	glob, outcome, _ := strings.Cut(text, "=")
	outcome, more, _ := strings.Cut(outcome, ":")
	rule, err := ParseReal(glob)
	if err != nil {
		return nil, err
	}
	rule.real = false
	switch {
	case outcome == "error":
		rule.errorCode = cmp.Or(more, "1")
	case outcome != "ok":
		return nil, fmt.Errorf("a mock is NODE-GLOB=ok or NODE-GLOB=error, not %s", diag.Quote(text))
	case strings.HasPrefix(more, "@"):
		data, err := checkout.Read(more[1:])
		if err == nil {
			rule.output, err = props.ParseProperties(more[1:], data)
		}
		return rule, err
	case more != "":
		rule.output = props.Map{}
		for pair := range strings.SplitSeq(nextPair.ReplaceAllString(more, "\x00$1"), "\x00") {
			name, value, ok := strings.Cut(pair, "=")
			if !ok || name == "" {
				return nil, fmt.Errorf("a mock's output is name=value,name=value or @FILE, not %s", diag.Quote(more))
			}
			rule.output[name] = value
		}
	}
	return rule, nil
}

// choose returns the last mock that matches an attempt, or else a rule that makes it real, or nil.
func choose(rules []*Rule, a *action.Attempt) (chosen *Rule) {
	for _, rule := range slices.Backward(rules) {
		name := a.Node
		if strings.Contains(rule.glob, "/") {
			name = a.Job.Name + "/" + name
		}
		if matches, _ := path.Match(rule.glob, name); matches {
			rule.used.Store(true)
			if chosen == nil || chosen.real {
				chosen = rule
			}
		}
	}
	return chosen
}
