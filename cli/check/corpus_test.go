//go:build integration && shared

package check_test

import (
	"os"
	"strings"
	"testing"

	"github.com/howdah/howdah/cli/check"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/hpdl/props"
)

// TestCorpus holds a check of other people's definitions to Oozie's verdict on each.
// Those that have no properties must not be blamed for that.
func TestCorpus(t *testing.T) {
	t.Chdir("../../../shared/corpus")
	report, err := check.Paths([]string{"."}, check.Options{Settings: settings.Default(), Conf: props.Map{"user.name": "alice"}})
	if err != nil {
		t.Fatal(err)
	}
	codes := map[string]string{}
	var note func(a *check.Application)
	note = func(a *check.Application) {
		codes[a.File] = "valid"
		for _, f := range a.Findings {
			if f.Rule == "undefined" || f.Rule == "expression" {
				t.Errorf("a false finding: %s", f)
			} else if strings.HasPrefix(f.Message, "E07") {
				codes[a.File] = f.Message[:5]
			}
		}
		for _, used := range a.Uses {
			note(used)
		}
	}
	for _, a := range report.Applications {
		note(a)
	}
	verdicts, err := os.ReadFile("verdicts.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(verdicts)), "\n")[1:] {
		if fields := strings.Split(line, "\t"); codes[fields[0]] != fields[2] {
			t.Errorf("%s: got %q, and Oozie says %s", fields[0], codes[fields[0]], fields[2])
		}
	}
}
