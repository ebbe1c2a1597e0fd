package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/howdah/howdah/engine/action/builtin"
	"github.com/howdah/howdah/statemachines"
)

var compileCommand = Command{
	Name:     "compile",
	Args:     "FILE",
	Summary:  "Print a workflow's Step Functions state machine",
	Examples: []string{"compile examples/word-count/workflow.xml"},
	Run:      compile,
}

func compile(_ context.Context, c *Call) error {
	if len(c.Args) != 1 {
		return UsageError("name one workflow.xml")
	}
	data, err := os.ReadFile(c.Args[0])
	if err != nil {
		return err
	}
	app, problems := builtin.Types.Language.Parse(c.Args[0], data)
	if err := problems.Err(); err != nil {
		return err
	}
	definition := statemachines.Compile(app, statemachines.DefaultFunction).JSON
	// Indenting must not take the definition past what Step Functions accepts.
	var indented bytes.Buffer
	if json.Indent(&indented, definition, "", "  ") == nil && indented.Len() < statemachines.MaxSize {
		definition = indented.Bytes()
	}
	_, err = fmt.Fprintf(c.Stdout, "%s\n", definition)
	return err
}
