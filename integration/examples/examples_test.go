//go:build integration && shared && examples

package examples

import (
	"context"
	"crypto/rand"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/howdah/howdah/connectors/clusters"
	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/connectors/mail"
	"github.com/howdah/howdah/connectors/mail/mailtest"
	"github.com/howdah/howdah/engine/bundle"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/engine/why"
	"github.com/howdah/howdah/engine/workflow"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/localstack/embedded"
	"github.com/howdah/howdah/localstack/testbed/hadoop"
	"github.com/howdah/howdah/localstack/testbed/toolcache"
	"github.com/howdah/howdah/localstack/testbed/tools"
)

const exampleApps = "../../../shared/corpus/apache+oozie/apps"

// TestOozieExamples runs the examples of Oozie 5.2.1. Their scripts and
// data are not in its artifacts: HOWDAH_OOZIE_SOURCE names its unpacked source.
func TestOozieExamples(t *testing.T) {
	c, user := hadoop.Shared(t), "examples"+strings.ToLower(rand.Text()[:8])
	tools.Install(t, c, tools.Spark, tools.Hive, tools.Pig, tools.Sqoop)
	sshAddress, sshClient := tools.SSHServer(t)
	s := settings.Default()
	s.Clusters, s.DefaultCluster = map[string]clusters.Cluster{"test": c.Settings()}, "test"
	s.LauncherDir, s.SSH, s.Admins = tools.LauncherDir(t, c), sshClient, []string{user}
	s.SMTP = mailtest.Start(t, mail.Server{}).Settings
	s.Grants = map[string]settings.Grant{user: {Actions: map[string][]string{"ssh": {user + "@" + sshAddress}}}}
	runtime, err := embedded.Open(t.TempDir(), s)
	check(t, err)
	t.Cleanup(func() { check(t, runtime.Close()) })

	// These two addresses are in the definitions, and the others in properties.
	inDefinitions := strings.NewReplacer("https://github.com/apache/oozie", "file://"+tools.Repository(t), "<host>localhost<", "<host>"+sshAddress+"<")
	addresses := props.Map{"user.name": user, "nameNode": c.NameNode, "resourceManager": c.ResourceManager, "jdbcURL": tools.HiveServer(t, c, "")}
	mounts := filesystem.New(s)
	home := c.NameNode + "/user/" + user
	t.Cleanup(func() {
		check(t, mounts.As(c.Superuser).Delete(context.Background(), home))
		mounts.Close()
	})
	for name, content := range exampleFiles(t) {
		if filepath.Ext(name) == ".xml" {
			content = inDefinitions.Replace(content)
		}
		check(t, mounts.As(user).Create(t.Context(), home+"/examples/"+name, strings.NewReader(content), 0o644))
	}

	properties := func(t *testing.T, config string) props.Map {
		conf, err := props.ParseProperties(config, []byte(readFile(t, filepath.Join(exampleApps, config))))
		check(t, err)
		return props.Merge(conf, addresses)
	}
	t.Run("schedules", func(t *testing.T) {
		t.Parallel()
		runSchedules(t, runtime, user, properties)
	})
	run := func(t *testing.T, config string) *workflow.Info {
		id, err := runtime.Workflows.Submit(t.Context(), workflow.Submission{User: user, Conf: properties(t, config), Start: true})
		check(t, err)
		for ; ; time.Sleep(250 * time.Millisecond) {
			info, err := runtime.Workflows.Info(t.Context(), id)
			if check(t, err); info.Finished() || info.Status == job.Suspended {
				return info
			}
		}
	}
	succeed := func(t *testing.T, config string) {
		if info := run(t, config); info.Status != job.Succeeded {
			t.Errorf("%s is %s:%s", config, info.Status, errorsOf(info))
		}
	}
	for _, name := range strings.Fields(`demo hive pyspark subwf hadoop-el streaming sqoop sqoop-freeform pig distcp hive2 spark
		java-main datelist-java-main shell git ssh no-op`) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			succeed(t, name+"/job.properties")
		})
	}
	t.Run("map-reduce", func(t *testing.T) {
		t.Parallel()
		// The two write to one folder.
		succeed(t, "map-reduce/job.properties")
		succeed(t, "map-reduce/job-with-config-class.properties")
	})
	t.Run("custom-main is refused", func(t *testing.T) {
		t.Parallel()
		if info := run(t, "custom-main/job.properties"); !strings.Contains(errorsOf(info), "oozie.launcher.action.main.class") {
			t.Errorf("it is %s:%s", info.Status, errorsOf(info))
		}
	})
}

// runSchedules runs the coordinators and the bundle in turn, since several write to one folder.
func runSchedules(t *testing.T, runtime *embedded.Runtime, user string, properties func(*testing.T, string) props.Map) {
	succeed := func(t *testing.T, id string, err error) {
		for check(t, err); ; time.Sleep(250 * time.Millisecond) {
			header, err := runtime.Header(t.Context(), id)
			if check(t, err); header.Status == job.Succeeded {
				return
			} else if header.Finished() {
				reason, _ := why.Explain(t.Context(), runtime.Engine, id)
				t.Fatal(reason)
			}
		}
	}
	for _, config := range strings.Fields("cron/job cron-schedule/job aggregator/job aggregator/job-with-offset coord-input-logic/job sla/job") {
		t.Run(config, func(t *testing.T) {
			id, err := runtime.Coordinators.Submit(t.Context(), coordinator.Submission{User: user, Conf: properties(t, config+".properties")})
			succeed(t, id, err)
		})
	}
	t.Run("bundle", func(t *testing.T) {
		id, err := runtime.Bundles.Submit(t.Context(), bundle.Submission{User: user, Conf: properties(t, "bundle/job.properties")})
		succeed(t, id, err)
	})
	t.Run("ten minutes of cron-schedule", func(t *testing.T) {
		conf := props.Merge(properties(t, "cron-schedule/job.properties"), props.Map{"start": "2010-01-01T18:40Z", "end": "2010-01-01T18:50Z"})
		id, err := runtime.Coordinators.Submit(t.Context(), coordinator.Submission{User: user, Conf: conf})
		succeed(t, id, err)
		actions, err := runtime.Coordinators.Select(t.Context(), id, coordinator.Scope{Numbers: "1-9"})
		if check(t, err); len(actions) != 1 {
			t.Fatalf("%d actions", len(actions))
		}
		if run, err := runtime.Header(t.Context(), actions[0].Workflow); err != nil || run.Parent != actions[0].ID() {
			t.Errorf("its external id is %+v, %v", run, err)
		}
	})
}

// exampleFiles returns the contents of the examples' folder, laid out as in Oozie's release.
func exampleFiles(t *testing.T) map[string]string {
	source := os.Getenv("HOWDAH_OOZIE_SOURCE")
	if source == "" {
		t.Fatal("set HOWDAH_OOZIE_SOURCE to the unpacked source of Oozie 5.2.1")
	}
	files := readTree(t, source+"/examples/src/main/apps", "apps/")
	maps.Copy(files, readTree(t, exampleApps, "apps/"))
	maps.Copy(files, readTree(t, source+"/sharelib/spark/src/main/resources", "apps/pyspark/lib/"))
	files["input-data/text/data.txt"] = readFile(t, source+"/examples/src/main/data/data.txt")
	for i, slot := range strings.Fields("00/20 00/40 01/00 01/20 01/40 02/00") {
		folder, log := "input-data/rawLogs/2010/01/01/"+slot, fmt.Sprintf("/log%02d.txt", i+1)
		files[folder+log], files[folder+"/_SUCCESS"] = readFile(t, source+"/examples/src/main/data"+log), ""
	}
	files["input-data/table/int.txt"] = "1\n2\n3\n"

	jars, err := toolcache.Maven(t.Context(), "oozie-examples", "!*:*", "org.apache.oozie:oozie-examples:5.2.1")
	check(t, err)
	for _, app := range strings.Fields("aggregator coord-input-logic sla custom-main demo hadoop-el java-main datelist-java-main map-reduce spark") {
		files["apps/"+app+"/lib/oozie-examples.jar"] = readFile(t, jars+"/oozie-examples-5.2.1.jar")
	}
	return files
}

func readTree(t *testing.T, dir, prefix string) map[string]string {
	files := map[string]string{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[prefix+name] = readFile(t, filepath.Join(dir, name))
		}
		return err
	}))
	return files
}

func errorsOf(info *workflow.Info) (text string) {
	for _, action := range info.Actions {
		text += "\n" + action.Name + " " + action.ErrorCode + " " + action.ErrorMessage
	}
	return text
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	check(t, err)
	return string(data)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
