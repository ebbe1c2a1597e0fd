package statemachines

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/howdah/howdah/hpdl/workflowdef"
)

const (
	// MaxName is the longest Machine.Name. It leaves room for a prefix in Step Functions' 80.
	MaxName = 60
	// MaxSize is Step Functions' limit on a definition, in bytes.
	MaxSize = 1 << 20
	// DefaultFunction is the function that Tasks call where no stack names one.
	DefaultFunction = "howdah-task"
)

// Style is how much of the graph a machine spells out.
type Style int

const (
	// CopyWaysOut gives each branch its own copy of all that it can reach.
	CopyWaysOut Style = iota
	// FollowWaysOut leaves a branch's error paths to a loop that asks the engine.
	FollowWaysOut
	// FollowAll is one such loop, which fits any graph.
	FollowAll
)

// Compile returns the fullest picture of the graph that Step Functions accepts.
// Each Task calls the named Lambda function.
func Compile(app *workflowdef.App, function string) *Machine {
	for style := CopyWaysOut; ; style++ {
		if machine := CompileIn(app, function, style); machine != nil {
			return machine
		}
	}
}

// CompileIn compiles in one style. It returns nil if the graph cannot be drawn so, or would be too large.
func CompileIn(app *workflowdef.App, function string, style Style) *Machine {
	c := &compiler{app: app, function: function, style: style, joins: joins{app, map[string][]string{}}, names: map[string]int{}}
	graph := c.machine()
	if c.gaveUp {
		return nil
	}
	definition, _ := json.Marshal(graph) // Strings, numbers and booleans always marshal.
	if len(definition) > MaxSize {
		return nil
	}
	return &Machine{Name: machineName(app.Name, definition), JSON: definition, Graph: graph}
}

var unfitForName = regexp.MustCompile(`[^\w-]+`)

func machineName(app string, definition []byte) string {
	hash := fmt.Sprintf("-%.8x", sha256.Sum256(definition))
	name := unfitForName.ReplaceAllString(app, "_")
	return name[:min(len(name), MaxName-len(hash))] + hash
}
