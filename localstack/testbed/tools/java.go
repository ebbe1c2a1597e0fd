package tools

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/howdah/howdah/localstack/testbed/hadoop"
)

// LauncherDir is hadoop.LauncherDir with the Java runner in it too.
func LauncherDir(t testing.TB, c *hadoop.Cluster) string {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	dir := t.TempDir()
	run(t, c, filepath.Join(filepath.Dir(here), "../../../launcher/runner/build.sh"), dir)
	launcher := "howdah-launcher-linux-" + runtime.GOARCH
	must(t, os.Symlink(filepath.Join(hadoop.LauncherDir(t), launcher), filepath.Join(dir, launcher)))
	return dir
}

// Jar compiles Java files against Hadoop, Spark's Hive and the classpath, and
// returns the path of a jar that holds them.
func Jar(t testing.TB, c *hadoop.Cluster, classpath string, sources ...string) string {
	t.Helper()
	_, spark, err := sparkHome(t.Context())
	must(t, err)
	classes, jar := t.TempDir(), filepath.Join(t.TempDir(), "test.jar")
	classpath += ":" + c.Jars + "/*:" + spark + "/jars/*"
	run(t, c, c.JavaHome+"/bin/javac", append([]string{"-proc:none", "-nowarn", "-cp", classpath, "-d", classes}, sources...)...)
	run(t, c, c.JavaHome+"/bin/jar", "cf", jar, "-C", classes, ".")
	return jar
}

func run(t testing.TB, c *hadoop.Cluster, program string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env = append(os.Environ(), c.Env()...)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, out)
	}
}
