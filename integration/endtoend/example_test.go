//go:build integration && shared && examples

package endtoend

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/howdah/howdah/localstack/testbed/toolcache"
)

func TestOoziesMapReduceExample(t *testing.T) {
	const example = "../../../shared/corpus/apache+oozie/apps/map-reduce/"
	jars, err := toolcache.Maven(t.Context(), "oozie-examples", "org.apache.oozie:oozie-examples:5.2.1", "!*:*")
	must(t, err)
	onCluster(t, func(d *deployment, h *home) {
		for to, from := range map[string]string{"workflow.xml": example + "workflow.xml", "lib/examples.jar": filepath.Join(jars, "oozie-examples-5.2.1.jar")} {
			content, err := os.ReadFile(from)
			must(d.t, err)
			h.put("apps/map-reduce/"+to, string(content))
		}
		h.put("input-data/text/data.txt", "one line\n")
		submit := func() string { return d.submit(example+"job.properties", "-DexamplesRoot="+h.name) }
		expectMapReduceRuns(d, h, submit, "mr-node", "output-data/map-reduce", "0\tone line\n")
	})
}
