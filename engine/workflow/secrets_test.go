package workflow_test

import (
	"strings"
	"testing"

	"github.com/howdah/howdah/connectors/clusters"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/props"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	et "github.com/howdah/howdah/localstack/testbed/enginetest"
)

func TestHadoopConfGivesNoneOfTheServersSecrets(t *testing.T) {
	et.Run(t, func(w *et.World) {
		hadoop := map[string]string{"plain": "shown", "fs.s3a.secret.key": "s3same", "db.url": "jdbc:x://h?password=s3same"}
		w.Settings.Clusters = map[string]clusters.Cluster{"c": {Name: "c", NameNodes: []string{"127.0.0.1:1"}, Hadoop: hadoop}}
		for name, value := range hadoop {
			id := w.Start(wt.App(wt.Action("a", et.Do("ok", "${hadoop:conf('127.0.0.1:1', '"+name+"')}"), "end", "fail")))
			if n := w.Node(id, "a"); name == "plain" && n.Data["said"] != value || name != "plain" && !strings.Contains(n.ErrorMessage, "holds a password") {
				w.T.Errorf("%s gives %q, %q", name, n.Data["said"], n.ErrorMessage)
			}
		}
	})
}

func TestAColleaguesRerunCannotQuoteTheJobsProperties(t *testing.T) {
	et.Run(t, func(w *et.World) {
		id := w.Start(one("ok"), "db.password", "sesame-42")
		w.Expect(id, job.Succeeded)
		for _, name := range []string{"oozie.wf.rerun.skip.nodes", "oozie.wf.rerun.failnodes"} {
			w.Refused(w.Workflows.Rerun(w.Ctx, id, "colleague", props.Map{name: "${db.password}"}), "E0508")
		}
		w.Must(w.Workflows.Rerun(w.Ctx, id, "colleague", props.Map{"oozie.wf.rerun.skip.nodes": " a "}))
	})
}
