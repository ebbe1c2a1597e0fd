//go:build integration

package cloud_test

import (
	"context"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/howdah/howdah/cli"
	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/action/builtin"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/localstack/testbed/cloud"
	"github.com/howdah/howdah/localstack/testbed/hadoop"
)

func oneAction(body string) string {
	return `<workflow-app xmlns="uri:oozie:workflow:1.0" name="one"><start to="a"/><action name="a">` + body + `<ok to="end"/><error to="fail"/></action>
		<kill name="fail"><message>${wf:errorMessage('a')}</message></kill><end name="end"/></workflow-app>`
}

// stalling takes the rest of an invocation's time over one change.
type stalling struct {
	filesystem.Mounts
	filesystem.Files
	changes *atomic.Int32
	at      int32
}

func (s stalling) As(user string) filesystem.Files {
	s.Files = s.Mounts.As(user)
	return s
}

func (s stalling) Chmod(ctx context.Context, uri string, mode fs.FileMode) error {
	if s.changes.Add(1) == s.at {
		<-ctx.Done()
		return ctx.Err()
	}
	return s.Files.Chmod(ctx, uri, mode)
}

func TestAnFsActionThatOutlastsItsFunctionGoesOnInAnother(t *testing.T) {
	t.Parallel()
	const files, cutAt = 700, 600
	s, dir := settings.Default(), t.TempDir()
	s.LocalDir = t.TempDir()
	var changes atomic.Int32
	u := cloud.Start(t, s, cloud.Options{Timeout: 10 * time.Second, Adjust: func(ports *engine.Ports) {
		ports.Files = stalling{Mounts: ports.Files, changes: &changes, at: cutAt}
	}}).Client(t)
	for i := range files {
		u.Must(os.WriteFile(filepath.Join(dir, strconv.Itoa(i)), nil, 0o600))
	}
	u.Put("s3://apps/workflow.xml", oneAction(`<fs><chmod path="file://`+dir+`" permissions="750"/></fs>`))
	u.Await(u.Run(props.Map{"oozie.wf.application.path": "s3://apps/"}), "SUCCEEDED")
	for i := range files {
		if info, err := os.Stat(filepath.Join(dir, strconv.Itoa(i))); err != nil || info.Mode() != 0o750 {
			t.Fatalf("file %d: %v, %v", i, info, err)
		}
	}
	if got := changes.Load(); got >= files+cutAt {
		t.Errorf("%d changes: it began again", got)
	}
}

// The test cluster stands in for EMR's: it is at EMR's ports.
func TestOnAnEMRCluster(t *testing.T) {
	t.Parallel()
	cluster := hadoop.Shared(t)
	s, err := settings.Parse("howdah.yaml", []byte("admins: [emr-admin]\nclusters: {main: {emr: nightly, aliases: [ip-10-0-0-1.ec2.internal]}}"), builtin.Types.Grants)
	if err != nil {
		t.Fatal(err)
	}
	s.LauncherDir = hadoop.LauncherDir(t)
	c := cloud.Start(t, s)
	c.EMR.Set(cloud.EMRCluster{ID: "j-2", Name: "nightly", Primaries: []string{"localhost"}})

	t.Run("an application on S3 that names an earlier cluster runs a script on YARN", func(t *testing.T) {
		u := c.Client(t)
		u.ResourceManager = cluster.ResourceManagerURL
		u.Put("s3://apps/one/say.sh", "echo said=$(cat words.txt)\n")
		u.Put("s3://apps/one/lib/words.txt", "hello")
		u.Put("s3://apps/one/workflow.xml", oneAction(`<shell xmlns="uri:oozie:shell-action:1.0">
			<resource-manager>${old}:8032</resource-manager><name-node>hdfs://${old}:8020</name-node>
			<prepare><delete path="hdfs://${old}:8020/tmp/${wf:id()}"/></prepare>
			<exec>sh</exec><argument>say.sh</argument><file>say.sh</file><capture-output/></shell>`))
		id := u.Run(props.Map{"oozie.wf.application.path": "s3://apps/one", "old": "ip-10-0-0-1.ec2.internal"})
		u.Await(id, "SUCCEEDED")
		var action struct{ Data, ConsoleURL string }
		if u.Call(http.MethodGet, "/v2/job/"+id+"@a", "", &action); !strings.Contains(action.Data, "said=hello") || !strings.HasPrefix(action.ConsoleURL, "http://localhost:8088/cluster/app/application_") {
			t.Errorf("got %+v", action)
		}
	})

	t.Run("the doctor finds it well", func(t *testing.T) {
		var out strings.Builder
		program := cli.New("test")
		program.Stdout, program.Stderr = &out, &out
		program.Getenv = func(name string) string { return map[string]string{"OOZIE_URL": c.URL, "HOWDAH_TOKEN": c.Token}[name] }
		status := program.Run(t.Context(), []string{"doctor"})
		for _, check := range []string{"store", "scheduling", "main: addresses", "main: HDFS", "main: staging", "main: YARN", "main: history server", "main: launch and callback"} {
			if status != 0 || !strings.Contains(out.String(), "ok      "+check+":") {
				t.Fatalf("exit status %d, and %s is not ok:\n%s", status, check, &out)
			}
		}
	})
}
