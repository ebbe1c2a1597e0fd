//go:build integration

package endtoend

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	"github.com/howdah/howdah/localstack/testbed/hadoop"
)

func TestAnInstalledAndAnUnpackedHowdahNeedNoCheckout(t *testing.T) {
	t.Parallel()
	cluster := hadoop.Shared(t)
	d := &deployment{t: t, dir: t.TempDir()}
	run := func(program string, args ...string) string {
		t.Helper()
		command := exec.Command(program, args...)
		command.Dir = d.dir
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", command, err, output)
		}
		return string(output)
	}
	run("git", "clone", "--quiet", "file://"+filepath.Dir(bin), "clone")
	run("make", "-C", "clone", "install", "dist", "PREFIX="+d.dir+"/prefix", "VERSION=test", "SYSTEMS=linux", "ARCHS="+runtime.GOARCH)
	unpacked := "howdah-test-linux-" + runtime.GOARCH
	run("tar", "-xzf", "clone/dist/"+unpacked+".tar.gz")
	must(t, os.RemoveAll(filepath.Join(d.dir, "clone")))

	onYARN := d.write("app/workflow.xml", wt.App(wt.Action("a", d.sh("echo ran in $CONTAINER_ID"), "end", "fail")))
	settings := settingsFile(t, map[string]any{"clusters": map[string]any{"test": map[string]any{"conf_dir": cluster.ConfDir}}})
	for _, howdah := range []string{d.dir + "/prefix/bin/howdah", d.dir + "/" + unpacked + "/howdah"} {
		mustMention(t, run(howdah, "run", unpacked+"/examples/word-count", "-Dout=file://"+d.dir+"/out"), "word-count SUCCEEDED")
		mustMention(t, run(howdah, "run", onYARN, "--settings", settings), "ran in container_", "test SUCCEEDED")
	}
}
