package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/howdah/howdah/api/wire"
	"github.com/howdah/howdah/engine/action/builtin"
	"github.com/howdah/howdah/hpdl"
	"github.com/howdah/howdah/hpdl/diag"
)

var validateCommand = Command{
	Name: "validate", Args: "FILE…", Summary: "check workflow, coordinator and bundle files; local ones need no server",
	Flags:    serverFlags,
	Examples: []string{"validate workflow.xml coordinator.xml", "validate hdfs://namenode:8020/apps/daily/workflow.xml"},
	Run:      runValidate,
}

// verdict is what -json prints for one file.
type verdict struct {
	File     string    `json:"file"`
	Valid    bool      `json:"valid"`
	Problems []problem `json:"problems"`
}

type problem struct {
	Line    int    `json:"line,omitempty"`
	Column  int    `json:"column,omitempty"`
	Warning bool   `json:"warning,omitempty"`
	Code    string `json:"code,omitempty"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

func runValidate(ctx context.Context, c *Call) error {
	if len(c.Args) == 0 {
		return errors.New("One file must be specified") //nolint:staticcheck // Oozie's words
	}
	var outcome error
	for _, file := range c.Args {
		problems, err := c.check(ctx, file)
		if err != nil {
			return err
		}
		code := diag.Code(problems.Err())
		if problems.Err() != nil {
			outcome = Exit(Failure)
		}
		if c.Has("json") {
			v := verdict{File: file, Valid: problems.Err() == nil, Problems: []problem{}}
			for _, p := range problems.Sorted() {
				v.Problems = append(v.Problems, problem{p.Line, p.Column, p.Warning, p.Code, p.Message, p.Hint})
			}
			if err := c.PrintJSON(v); err != nil {
				return err
			}
			continue
		}
		switch {
		case problems.Err() != nil:
			fmt.Fprintf(c.Stderr, "Error: %s: %s is not valid\n", code, file)
		case len(c.Args) > 1:
			fmt.Fprintf(c.Stdout, "%s: %s\n", file, wire.Valid)
		default:
			fmt.Fprintln(c.Stdout, wire.Valid)
		}
		if len(problems) > 0 {
			fmt.Fprintln(c.Stderr, problems)
		}
	}
	return outcome
}

// check reads a local file itself, and leaves any other to the server.
func (c *Call) check(ctx context.Context, file string) (diag.Problems, error) {
	path := strings.TrimPrefix(file, "file://")
	if strings.Contains(path, "://") {
		_, err := c.send(ctx, post("v2/validate", "file", file, "user", c.User()))
		if refused, ok := errors.AsType[*refusal](err); ok && strings.HasPrefix(refused.code, "E07") {
			return diag.Problems{{Code: refused.code, Message: strings.TrimPrefix(refused.message, refused.code+": ")}}, nil
		}
		return nil, err
	}
	data, err := os.ReadFile(path)
	if os.IsNotExist(err) {
		absolute, _ := filepath.Abs(path)
		return nil, fmt.Errorf("File does not exist : %s", absolute) //nolint:staticcheck // Oozie's words
	}
	if err != nil {
		return nil, err
	}
	_, problems := hpdl.Validate(builtin.Types.Language, path, data)
	return problems, nil
}
