//go:build integration && shared

package hpdl_test

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/howdah/howdah/engine/action/builtin"
	"github.com/howdah/howdah/hpdl"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/el"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/workflowdef"
	"github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
)

func readShared(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "..", "shared", filepath.Join(path...)))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestValidateAgreesWithOozieOnTheCorpus(t *testing.T) {
	rows := strings.Split(strings.TrimSpace(string(readShared(t, "corpus", "verdicts.tsv"))), "\n")[1:]
	if len(rows) == 0 {
		t.Fatal("the corpus is empty")
	}
	for _, row := range rows {
		fields := strings.Split(row, "\t")
		path, kind, verdict := fields[0], fields[1], fields[2]
		root, problems := hpdl.Validate(builtin.Types.Language, path, readShared(t, "corpus", path))
		if got := cmp.Or(diag.Code(problems.Err()), "valid"); got != verdict || got == "valid" && root != kind+"-app" {
			t.Errorf("%s: %s is %s, want %s %s\n%s", path, root, got, kind, verdict, problems)
		} else if len(problems) > 0 {
			t.Log(problems)
		}
	}
}

// Each recorded text stands in a decision, and then in a kill node's message.
func TestExpressionsAgreeWithOozie(t *testing.T) {
	var suite struct {
		Properties props.Map
		Files      map[string]string
		Cases      []struct {
			Name  string
			Fill  map[string]string
			Steps []struct {
				Expect struct{ Status, Message string }
			}
		}
	}
	if err := json.Unmarshal(readShared(t, "conformance", "expressions.json"), &suite); err != nil || len(suite.Cases) == 0 {
		t.Fatalf("%d cases, error %v", len(suite.Cases), err)
	}
	const root = "file:///ROOT"
	conf, err := props.Merge(suite.Properties, props.Map{"root": root, "user.name": "ada"}).Expand()
	if err != nil {
		t.Fatal(err)
	}
	run := &workflowtest.Run{
		Info:  workflowdef.Job{ID: "ID-W", Name: "w", AppPath: root + "/app", User: "ada", Conf: conf},
		Nodes: map[string]workflowdef.NodeState{"first": {Transition: "try", ExternalID: "-", ExternalStatus: "OK", TrackerURI: "-"}},
		Files: map[string]int64{},
	}
	for name, text := range suite.Files {
		run.Files[root+"/"+name] = int64(len(text))
	}
	env := workflowdef.NewEnv(run)

	for _, c := range suite.Cases {
		app, problems := builtin.Types.Language.Parse("workflow.xml", []byte(strings.ReplaceAll(suite.Files["app/workflow.xml"], "@TEXT@", c.Fill["TEXT"])))
		if app == nil {
			t.Fatalf("%s: %s", c.Name, problems)
		}
		message := ""
		_, _, err := app.Node("try").Decide(env)
		if err == nil {
			message, err = el.Evaluate(app.Node("show").Message, env)
		}
		want := c.Steps[0].Expect
		if message != want.Message || (diag.Code(err) == el.Code) != (want.Status == "FAILED") {
			t.Errorf("%s: got %q and error %v, want %+v", c.Name, message, err, want)
		} else if err != nil {
			t.Log(err)
		}
	}
}
