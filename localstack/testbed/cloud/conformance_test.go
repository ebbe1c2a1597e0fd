//go:build integration && shared

package cloud_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/localstack/testbed/cloud"
)

func TestWorkflowsConformToOozie(t *testing.T) {
	const suites = "../../../../shared/conformance/"
	s := settings.Default()
	s.LocalDir = t.TempDir()
	c := cloud.Start(t, s)
	runner := exec.CommandContext(t.Context(), "python3", suites+"run.py", "--url", c.URL, "--patience", "60", suites+"workflows.json")
	runner.Env = append(os.Environ(), "HOWDAH_TOKEN="+c.Token)
	out, err := runner.CombinedOutput()
	if t.Logf("%s", out); err != nil {
		t.Fatal(err)
	}
}
