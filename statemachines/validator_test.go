//go:build integration

package statemachines_test

import (
	"encoding/json"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/howdah/howdah/localstack/testbed/toolcache"
	sm "github.com/howdah/howdah/statemachines"
)

// verdicts prints asl-validator's complaints about each machine on its standard input.
const verdicts = `
const validate = require("asl-validator");
const machines = JSON.parse(require("fs").readFileSync(0, "utf8"));
const complaints = {};
for (const [name, machine] of Object.entries(machines)) {
  const result = validate(machine, {checkPaths: true, checkArn: true});
  if (!result.isValid) complaints[name] = result.errorsText().slice(0, 500);
}
console.log(JSON.stringify(complaints));`

// validate has an independent validator check the machines, by name.
func validate(t *testing.T, machines map[string]json.RawMessage) {
	t.Helper()
	dir, err := toolcache.NPM(t.Context(), "asl-validator", "asl-validator@4.0.0")
	if err != nil {
		t.Fatal(err)
	}
	const broken = "a machine that must be refused"
	machines[broken] = json.RawMessage(`{"StartAt":"a","States":{"a":{"Type":"Pass","Next":"nowhere"}}}`)
	input, _ := json.Marshal(machines)
	command := exec.CommandContext(t.Context(), "node", "-e", verdicts)
	command.Dir, command.Stdin, command.Stderr = dir, strings.NewReader(string(input)), t.Output()
	output, err := command.Output()
	var complaints map[string]string
	if err != nil || json.Unmarshal(output, &complaints) != nil || complaints[broken] == "" {
		t.Fatalf("the validator does not work: %v: %s", err, output)
	}
	delete(complaints, broken)
	for _, name := range slices.Sorted(maps.Keys(complaints)) {
		t.Errorf("%s: %s", name, complaints[name])
	}
}

func TestAnIndependentValidatorAcceptsEveryStyle(t *testing.T) {
	t.Parallel()
	machines := map[string]json.RawMessage{}
	for name, definition := range samples() {
		for style, styleName := range []string{"copied", "followed", "one loop"} {
			if machine := sm.CompileIn(parse(t, definition), sm.DefaultFunction, sm.Style(style)); machine != nil {
				machines[name+", "+styleName] = machine.JSON
			}
		}
	}
	validate(t, machines)
}
