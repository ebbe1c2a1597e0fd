//go:build integration

package cloud_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/google/go-cmp/cmp"

	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/functions"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/localstack/testbed/cloud"
)

// pipeline forks, decides on what a branch made, and then fails into a handler.
const pipeline = `<workflow-app xmlns="uri:oozie:workflow:0.5" name="smoke">
  <start to="split"/>
  <fork name="split"><path start="left"/><path start="right"/></fork>
  <action name="left"><fs><touchz path="${root}/left"/></fs><ok to="meet"/><error to="fail"/></action>
  <action name="right"><fs><touchz path="${root}/right"/></fs><ok to="meet"/><error to="fail"/></action>
  <join name="meet" to="made"/>
  <decision name="made">
    <switch><case to="move">${fs:exists(concat(root, '/left'))}</case><default to="fail"/></switch>
  </decision>
  <action name="move"><fs><move source="${root}/absent" target="${root}/x"/></fs><ok to="fail"/><error to="mend"/></action>
  <action name="mend"><fs><move source="${root}/right" target="${root}/mended"/></fs><ok to="end"/><error to="fail"/></action>
  <kill name="fail"><message>${wf:lastErrorNode()}</message></kill>
  <end name="end"/>
</workflow-app>`

// patient waits for a retry, which is ten hours away.
const patient = `<workflow-app xmlns="uri:oozie:workflow:0.5" name="patient">
  <start to="move"/>
  <action name="move" retry-max="1" retry-interval="600">
    <fs><move source="${root}/absent" target="${root}/x"/></fs><ok to="end"/><error to="end"/>
  </action>
  <end name="end"/>
</workflow-app>`

// script ends well only if its program's output comes back.
const script = `<workflow-app xmlns="uri:oozie:workflow:0.5" name="script">
  <start to="echo"/>
  <action name="echo">
    <shell xmlns="uri:oozie:shell-action:0.3"><exec>echo</exec><argument>said=hello</argument><capture-output/></shell>
    <ok to="heard"/><error to="fail"/>
  </action>
  <decision name="heard"><switch><case to="end">${wf:actionData('echo')['said'] eq 'hello'}</case><default to="fail"/></switch></decision>
  <kill name="fail"><message>no</message></kill>
  <end name="end"/>
</workflow-app>`

type user struct{ cloud.Client }

type workflow struct {
	ID, Status string
	Actions    []struct{ Name, Status, Transition string }
}

// run puts an application in a bucket of its own, and starts it.
func (u user) run(bucket, definition string) string {
	u.Put("s3://"+bucket+"/app/workflow.xml", definition)
	return u.Run(props.Map{"oozie.wf.application.path": "s3://" + bucket + "/app", "root": "s3://" + bucket + "/data"})
}

// await returns the job's status, under "", and each node's status and transition, once one is as wanted.
func (u user) await(id, node, want string) map[string]string {
	u.Helper()
	var got map[string]string
	u.Until(fmt.Sprintf("%s to have %q at %q", id, want, node), func() bool {
		var job workflow
		u.Call(http.MethodGet, "/v2/job/"+id, "", &job)
		got = map[string]string{"": job.Status}
		for _, action := range job.Actions {
			got[action.Name] = strings.TrimSpace(action.Status + " " + action.Transition)
		}
		if got[node] != want && job.Status != "RUNNING" {
			u.Fatalf("%s is %v, want %q at %q", id, got, want, node)
		}
		return got[node] == want
	})
	return got
}

func TestCloud(t *testing.T) {
	s := settings.Default()
	s.Admins, s.LocalDir = []string{"ann"}, t.TempDir()
	s.Grants = map[string]settings.Grant{"ann": {S3: []string{"s3://smoke/", "s3://script/", "s3://patient/"}}}
	c := cloud.Start(t, s, cloud.Options{Tick: time.Second, Copies: func([]byte) int { return 2 }})

	t.Run("a workflow forks, decides and takes an error path, with every event twice", func(t *testing.T) {
		u := user{c.Client(t)}
		got := u.await(u.run("smoke", pipeline), "", "SUCCEEDED")
		want := map[string]string{
			"": "SUCCEEDED", ":start:": "OK split", "split": "OK *", "left": "OK meet", "right": "OK meet", "meet": "OK made",
			"made": "OK move", "move": "ERROR mend", "mend": "OK end", "end": "OK",
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
		_, err := s3.NewFromConfig(c.Moto.Config()).HeadObject(t.Context(), &s3.HeadObjectInput{Bucket: new("smoke"), Key: new("data/mended")})
		u.Must(err)

		// Start and End, nine Tasks, a Parallel and a Choice.
		u.Until("the execution's end", func() bool {
			usage, err := c.Usage(t.Context())
			u.Must(err)
			return usage.Transitions == 13 && usage.Calls[cloud.Call{Function: "task", Service: "Lambda", Operation: "Invoke"}].Count == 9
		})

		for filter, want := range map[string]int{"name=smoke;status=SUCCEEDED": 1, "name=smoke;status=KILLED": 0} {
			var list struct{ Workflows []workflow }
			if u.Call(http.MethodGet, "/v2/jobs?filter="+filter, "", &list); len(list.Workflows) != want {
				t.Errorf("%s gave %v", filter, list)
			}
		}
	})

	t.Run("a local program's end answers its token", func(t *testing.T) {
		u := user{c.Client(t)}
		u.await(u.run("script", script), "", "SUCCEEDED")
	})

	t.Run("aborting the execution kills the job", func(t *testing.T) {
		u := user{c.Client(t)}
		id := u.run("patient", patient)
		u.await(id, "move", "USER_RETRY")
		job, err := c.Runtime.Workflows.Job(t.Context(), id)
		u.Must(err)
		client := sfn.NewFromConfig(c.Moto.Config())
		listed, err := client.ListExecutions(t.Context(), &sfn.ListExecutionsInput{StateMachineArn: new(c.Runtime.Executions.MachineARN(job.Machine))})
		u.Must(err)
		_, err = client.StopExecution(t.Context(), &sfn.StopExecutionInput{ExecutionArn: listed.Executions[0].ExecutionArn})
		u.Must(err)
		u.await(id, "", "KILLED")
	})

	t.Run("a function loads from its environment, its package and its secrets", func(t *testing.T) {
		u, root := user{c.Client(t)}, t.TempDir()
		c.Moto.Setenv(t)
		_, err := secretsmanager.NewFromConfig(c.Moto.Config()).CreateSecret(t.Context(), &secretsmanager.CreateSecretInput{Name: new("short"), SecretString: new("x")})
		u.Must(err)
		u.Must(os.WriteFile(filepath.Join(root, functions.SettingsFile), []byte("admins: [bob]"), 0o600))
		t.Setenv("LAMBDA_TASK_ROOT", root)
		for name, value := range c.Environment.Variables() {
			t.Setenv(name, value)
		}
		api, err := functions.Load(t.Context(), "api")
		u.Must(err)
		for token, want := range map[string]string{c.Token: `"statusCode":200`, "wrong": `"statusCode":401`} {
			got, err := api.Invoke(t.Context(), []byte(`{"httpMethod": "GET", "path": "/v2/jobs", "headers": {"authorization": "Bearer `+token+`"}}`))
			if err != nil || !strings.Contains(string(got), want) {
				t.Errorf("got %s, %v, want %s", got, err, want)
			}
		}
		for _, c := range []struct{ variable, value, want string }{
			{"HOWDAH_CALLBACK_SECRET", "absent", "read secret absent"},
			{"HOWDAH_ADMIN_TOKEN_SECRET", "short", "at least 16 characters"},
			{"LAMBDA_TASK_ROOT", t.TempDir(), "read the settings"},
		} {
			t.Setenv(c.variable, c.value)
			if _, err := functions.Load(t.Context(), "api"); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%+v gave %v", c, err)
			}
		}
	})
}
