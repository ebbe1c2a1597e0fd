//go:build integration

package endtoend

import (
	"crypto/rand"
	"path/filepath"
	"strings"
	"testing"

	"github.com/howdah/howdah/hpdl/props"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	"github.com/howdah/howdah/localstack/testbed/hadoop"
	"github.com/howdah/howdah/localstack/testbed/oozie"
)

func TestEscapedValuesReachAProgramAsOnOozie(t *testing.T) {
	t.Parallel()
	cluster := hadoop.Shared(t)
	client, err := cluster.HDFS(osUser(t))
	must(t, err)
	h := &home{t: t, Cluster: cluster, client: client, user: osUser(t), name: "escapes-" + rand.Text()}
	t.Cleanup(func() {
		must(t, client.RemoveAll(h.path("")))
		client.Close()
	})

	shell := func(inside string) string {
		return `<shell xmlns="uri:oozie:shell-action:1.0"><resource-manager>` + cluster.ResourceManager + `</resource-manager><name-node>` + cluster.NameNode +
			`</name-node>` + props.Map{"oozie.launcher.javaopts": cluster.JavaOptions()}.XML() + `<exec>sh</exec><argument>-c</argument>` + inside + `</shell>`
	}
	h.put("workflow.xml", wt.App(
		wt.Action("say", shell(`<argument>echo 'k=c&amp;amp;amp;d'</argument><capture-output/>`), "same", "fail"),
		`<decision name="same"><switch><case to="show">${wf:actionData('say')['k'] eq 'c&amp;amp;d'}</case><default to="fail"/></switch></decision>`,
		wt.Action("show", shell(`<argument>echo "$@" > ${out}</argument><argument>sh</argument><argument>${v}</argument><argument>${wf:conf('v')}</argument>`+
			`<argument><![CDATA[${v}]]></argument><argument>${plain}</argument><argument>${wf:actionData('say')['k']}</argument>`+
			`<argument>${toJsonStr(wf:actionData('say'))}</argument>`), "end", "fail")))
	const want = `a&amp;b a&amp;b a&amp;amp;b x&y c&amp;d {"k":"c&amp;amp;d"}`

	for name, d := range map[string]*deployment{
		"Oozie":  {t: t, url: oozie.ForTest(t, oozie.Options{Tuned: true, Cluster: cluster}).URL, dir: t.TempDir()},
		"Howdah": serve(t, map[string]any{"clusters": map[string]any{"test": map[string]any{"conf_dir": cluster.ConfDir}}}).deployment,
	} {
		id := d.run("oozie.wf.application.path="+cluster.NameNode+h.path(""), "out="+filepath.Join(d.dir, "got"), "v=a&amp;amp;b", "plain=x&y")
		d.awaitStatus(id, "SUCCEEDED")
		if got := strings.Join(d.lines("got"), " "); got != want {
			t.Errorf("on %s the program got %s, want %s", name, got, want)
		}
	}
}
