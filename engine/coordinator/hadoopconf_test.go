package coordinator_test

import (
	"strings"
	"testing"

	"github.com/howdah/howdah/connectors/clusters"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	et "github.com/howdah/howdah/localstack/testbed/enginetest"
)

func TestHadoopConfGivesSettingsAndRefusesPasswords(t *testing.T) {
	et.Run(t, func(w *et.World) {
		hadoop := map[string]string{"plain": "shown", "fs.s3a.secret.key": "s3same"}
		w.Settings.Clusters = map[string]clusters.Cluster{"c": {Name: "c", NameNodes: []string{"127.0.0.1:1"}, Hadoop: hadoop}}
		app := w.Write("wf/workflow.xml", wt.App(wt.Action("a", et.Do("ok", "${value}"), "end", "fail")))
		asking := func(arguments string) string {
			conf := "<configuration><property><name>value</name><value>[${hadoop:conf(" + arguments + ")}]</value></property></configuration>"
			return strings.Replace(et.Hourly(app, 1, ""), "</workflow>", conf+"</workflow>", 1)
		}
		for arguments, want := range map[string]string{"'127.0.0.1:1', 'plain'": "[shown]", "'127.0.0.1:2', 'plain'": "[]"} {
			id := w.Submit(job.Coordinator, asking(arguments))
			action := must(w.Coordinators.Action(w.Ctx, id+"@1"))
			if got := w.Node(action.Workflow, "a").Data["said"]; got != want {
				w.T.Errorf("hadoop:conf(%s) gives %q, want %q", arguments, got, want)
			}
		}
		conf := w.Conf(job.Coordinator, asking("'127.0.0.1:1', 'fs.s3a.secret.key'"))
		_, err := w.Coordinators.Submit(w.Ctx, coordinator.Submission{User: et.User, Conf: conf})
		w.Refused(err, "E1004")
	})
}
