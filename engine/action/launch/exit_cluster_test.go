//go:build integration

package launch

import (
	"os"
	"strings"
	"testing"

	"github.com/howdah/howdah/connectors/clusters"
	"github.com/howdah/howdah/localstack/testbed/hadoop"
	"github.com/howdah/howdah/localstack/testbed/toolcache"
	"github.com/howdah/howdah/localstack/testbed/tools"
)

// addExits builds the runner, and puts testdata/Exits.java into lib.
func (r *rig) addExits() {
	c := hadoop.Shared(r.t)
	r.settings.LauncherDir = tools.LauncherDir(r.t, c)
	data, err := os.ReadFile(tools.Jar(r.t, c, "", "testdata/Exits.java"))
	r.must(err)
	r.write("lib/exits.jar", string(data))
}

func TestEveryJavaGivesItsWholeExitCode(t *testing.T) {
	t.Parallel()
	r := localRig(t)
	r.addExits()
	newest, err := toolcache.Java(t.Context(), "25")
	r.must(err)
	for _, home := range []string{hadoop.Shared(t).JavaHome, newest} {
		java := func(args string) *try {
			return r.try("<java>" + configuration("oozie.launcher.env", "JAVA_HOME="+home) + "<main-class>Exits</main-class>" + elements("arg", strings.Fields(args)...) + "</java>")
		}
		java("exit 0").succeed()
		for args, code := range map[string]string{
			"exit 256": "256", "exit -512": "-512", "halt 10240": "10240", "thread 65536": "65536",
			"exit 1000": "1000", "exit 255": "255", "exit -1": "JA019", "exit 1": "1",
		} {
			java(args).start().fails(code, "System.exit("+strings.Fields(args)[1]+")")
		}
	}
}

func TestRealHivesError10240FailsItsAction(t *testing.T) {
	r := toolRig(t, tools.Hive)
	r.addExits()
	conf := configuration("hive.semantic.analyzer.hook", "Exits$Error10240", "hive.metastore.warehouse.dir", "APP/warehouse", "hive.exec.scratchdir", "APP/scratch")
	r.try(`<hive>`+conf+`<query>SHOW TABLES;</query></hive>`).start().fails("10240", "Error 10240", "System.exit(10240)")
}

// Each tool is made to run a class of the user's, which ends its JVM.
func TestRealToolsGiveTheirWholeExitCode(t *testing.T) {
	r := toolRig(t, tools.Spark, tools.Pig, tools.Sqoop)
	r.addExits()
	r.write("ls.pig", "fs -ls exits://a/;\n")
	// The test cluster's Beeline is Spark's, which has a classpath of its own.
	conf := configuration("fs.exits.impl", "ExitsOnLoad", "oozie.launcher.env", "SPARK_DIST_CLASSPATH=exits.jar")
	for name, body := range map[string]string{
		"spark":      conf + "<master>yarn-client</master><name>n</name><class>Exits</class><jar>exits.jar</jar>" + elements("arg", "exit", "512"),
		"sqoop":      conf + "<command>eval --connect jdbc:x:y --driver ExitsOnLoad --query q</command>",
		"distcp":     conf + elements("arg", "exits://a/in", "exits://a/out"),
		"map-reduce": conf + configuration("mapred.output.dir", "exits://a/out"),
		"pig":        conf + "<script>ls.pig</script>",
		"hive2":      conf + "<jdbc-url>jdbc:none</jdbc-url><query>!connect jdbc:x u p ExitsOnLoad</query><argument>--force=true</argument>",
	} {
		t.Run(name, func(t *testing.T) {
			own := *r
			own.t = t
			own.try("<"+name+">"+body+"</"+name+">").start().fails("512", "System.exit(512)")
		})
	}
}

func TestPrepareAndUploadsFollowTheClustersUmask(t *testing.T) {
	t.Parallel()
	r := clusterRig(t)
	r.write("in", "")
	cluster := r.settings.Clusters["test"]
	cluster.Hadoop = map[string]string{clusters.UmaskProperty: "027"}
	r.settings.Clusters["test"] = cluster
	r.wantModes("cluster", "", 0o750, 0o640)
	r.wantModes("action", configuration(clusters.UmaskProperty, "002"), 0o775, 0o664)
}

// The two names of this property are not among those that Howdah knows.
func TestALaterLayerWinsUnderAnyOldName(t *testing.T) {
	t.Parallel()
	r := clusterRig(t)
	r.write("in", "line\n")
	r.write("job.xml", configuration("mapreduce.output.textoutputformat.separator", "earlier"))
	r.try("<map-reduce><job-xml>job.xml</job-xml>" + configuration(append([]string{"mapred.textoutputformat.separator", "later",
		"mapred.reduce.tasks", "0", "mapred.input.dir", "APP/in", "mapred.output.dir", "APP/out"}, small...)...) + "</map-reduce>").succeed()
	r.wantFile("out/part-00000", "0laterline\n")
}
