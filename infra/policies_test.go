//go:build integration

package main

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sfn"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/action/builtin"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/functions"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/localstack/testbed/cloud"
	"github.com/howdah/howdah/localstack/testbed/moto"
)

// as is a request of the named function.
func as(function, action, resource string) request {
	return request{action, resource, map[string]string{
		"aws:PrincipalArn": function + "Role", "aws:SecureTransport": "true", "lambda:SourceFunctionArn": cloud.ARN("lambda", "function:Howdah-"+function),
	}}
}

// notCalled is what a policy allows though no scenario's code calls it.
var notCalled = values{
	"ec2:*", "logs:*", "sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes", // Lambda's own calls
	"kms:*",                   // S3's, on a function's behalf
	"s3:AbortMultipartUpload", // after a failed copy of over 1 GB
}

func TestThePoliciesAllowEveryCallAndLittleElse(t *testing.T) {
	t.Parallel()
	permissions := callsOfScenarios(t)
	m, used := example(t, "emr"), map[string]bool{}
	guards := m.guards(t)
	for _, p := range permissions {
		r := as(p.Function, p.Action, p.Resource)
		r.context[p.Key], used[p.Action] = p.Value, true
		if !m.policyOf(t, p.Function).allows(r) || guards.says("Deny", r) {
			t.Errorf("%v is not allowed %s on %s", p.Call, p.Action, p.Resource)
		}
	}
	for _, function := range functionNames {
		for _, s := range m.policyOf(t, function).Statement {
			for _, action := range s.Action {
				if !used[action] && !notCalled.match(action) {
					t.Errorf("%s may %s, which no function did", function, action)
				}
			}
		}
	}
}

func TestWhatThePoliciesForbid(t *testing.T) {
	t.Parallel()
	m := example(t, "emr")
	table, blob := deployedAs["Table"].arn, deployedAs["Bucket"].arn+"/blobs/x"
	for _, c := range []struct{ functions, action, resource string }{
		{"task wake", "secretsmanager:GetSecretValue", secretARN("howdah/admin-token")},
		{"api task wake", "secretsmanager:GetSecretValue", secretARN("howdah/smtp-other")},
		{"api task wake", "s3:GetObject", "arn:aws:s3:::example-data-2/x"},
		{"api task wake", "glue:DeleteTable", cloud.ARN("glue", "table/payroll/x")},
		{"api task wake", "states:StartExecution", cloud.ARN("states", "stateMachine:Howdah-test_x")},
		{"api task wake", "iam:PassRole", deployedAs["MachineRole"].arn}, // to no service
		{"api task wake", "ec2:DeleteNetworkInterface", "*"},
		{"api task", "states:DeleteStateMachine", cloud.ARN("states", "stateMachine:Howdah_x")},
		{"api task", "s3:DeleteObject", blob},
	} {
		for function := range strings.FieldsSeq(c.functions) {
			if m.policyOf(t, function).allows(as(function, c.action, c.resource)) {
				t.Errorf("%s may %s on %s", function, c.action, c.resource)
			}
		}
	}
	// A job's role may allow everything.
	guards := m.guards(t)
	anyRole := map[string]string{"aws:PrincipalArn": "EMR_EC2_DefaultRole", "aws:SecureTransport": "true"}
	instance := maps.Clone(anyRole)
	instance["ec2:SourceInstanceARN"] = cloud.ARN("ec2", "instance/i-1")
	for _, r := range []request{
		{"s3:GetObject", blob, anyRole}, {"s3:PutObject", blob, anyRole}, {"s3:DeleteObjectVersion", blob, anyRole},
		{"dynamodb:Scan", table, anyRole}, {"dynamodb:UpdateItem", table, anyRole}, {"dynamodb:Query", table + "/index/user", anyRole},
		{"s3:PutBucketPolicy", deployedAs["Bucket"].arn, instance}, {"dynamodb:DeleteTable", table, instance}, {"sqs:PurgeQueue", deployedAs["Wakeups"].arn, instance},
	} {
		if !guards.says("Deny", r) {
			t.Errorf("a job may %s", r.action)
		}
	}
	if !m.policyOf(t, "task").allows(as("task", "secretsmanager:GetSecretValue", secretARN("howdah/ssh"))) {
		t.Error("the ssh action cannot read its key")
	}
	if !m.policyOf(t, "Machine").allows(request{action: "lambda:InvokeFunction", resource: cloud.ARN("lambda", "function:Howdah-task")}) {
		t.Error("executions cannot call the task function")
	}
}

// callsOfScenarios runs the example's settings on moto, through every adapter.
func callsOfScenarios(t *testing.T) []cloud.Permission {
	s, err := settings.Load("examples/emr.yaml", builtin.Types.Grants)
	must(t, err)
	s.AWS.Stack = "Howdah"
	var daysAgo atomic.Int64
	c := cloud.Start(t, s, cloud.Options{
		Tick: 2 * time.Second, Secrets: map[string]string{"howdah/smtp": "password", "howdah/ssh": "key"},
		Adjust: func(ports *engine.Ports) {
			ports.Now = func() time.Time { return time.Now().AddDate(0, 0, -int(daysAgo.Load())) }
		},
	})
	c.EMR.Set(cloud.EMRCluster{ID: s.Clusters["main"].EMR}) // With no primary node, nothing is dialled.
	u := c.Client(t)
	conf := putApplications(u)

	// A job whose properties need a blob, and that is old enough to be purged.
	daysAgo.Store(3)
	old := u.Run(with(conf, "oozie.wf.application.path", apps+"/child", "large", strings.Repeat("x", 200<<10)))
	u.Await(old, "SUCCEEDED")
	daysAgo.Store(0)
	u.Call(http.MethodPut, "/v2/admin/purge?wf=1", "", nil)

	runPipelines(u, conf)
	killAndAbort(u, c, conf)
	usePartitions(u, c, conf)
	u.Call(http.MethodPost, "/v2/admin/doctor", "", nil)
	u.Call(http.MethodPost, "/v2/tokens?user=ann", "", nil)
	u.Call(http.MethodGet, "/v2/jobs?filter=user=hadoop;status=SUCCEEDED", "", nil)

	client := sfn.NewFromConfig(u.AWS)
	_, err = client.CreateStateMachine(t.Context(), &sfn.CreateStateMachineInput{
		Name: new("Howdah_unused"), RoleArn: &c.Environment.MachineRole, Definition: new(`{"StartAt": "a", "States": {"a": {"Type": "Succeed"}}}`),
	})
	must(t, err)
	_, err = c.Deliver(t.Context(), fmt.Appendf(nil, `{"detail-type": %q, "time": "2200-01-01T03:47:00Z"}`, functions.TickEvent))
	must(t, err)
	u.Until("the purge of a blob", func() bool {
		return slices.ContainsFunc(c.Permissions(), func(p cloud.Permission) bool {
			return p.Action == "s3:DeleteObject" && strings.Contains(p.Resource, old)
		})
	})
	return c.Permissions()
}

// killAndAbort ends one waiting job through the API, and another in the Step Functions console.
func killAndAbort(u cloud.Client, c *cloud.Cloud, conf props.Map) {
	u.Put(apps+"/patient/workflow.xml", workflow("patient", `<action name="first" retry-max="1" retry-interval="600">
		<fs><move source="${data}/absent" target="${data}/x"/></fs><ok to="end"/><error to="fail"/></action>`))
	conf = with(conf, "oozie.wf.application.path", apps+"/patient")
	killed, aborted := u.Run(conf), u.Run(conf)
	u.Await(killed+"@first", "USER_RETRY")
	for _, command := range []string{"suspend", "resume", "kill"} {
		u.Call(http.MethodPut, "/v2/job/"+killed+"?action="+command, "", nil)
	}
	u.Await(aborted+"@first", "USER_RETRY")
	var info struct{ ExecutionURL string }
	u.Call(http.MethodGet, "/v2/job/"+aborted, "", &info)
	_, execution, _ := strings.Cut(info.ExecutionURL, "/details/")
	_, err := sfn.NewFromConfig(u.AWS).StopExecution(u.Context(), &sfn.StopExecutionInput{ExecutionArn: &execution})
	u.Must(err)
	u.Await(aborted, "KILLED")
}

func usePartitions(u cloud.Client, c *cloud.Cloud, conf props.Map) {
	for _, call := range [][2]string{
		{"CreateDatabase", `{"DatabaseInput": {"Name": "sales"}}`},
		{"CreateTable", `{"DatabaseName": "sales", "TableInput": {"Name": "orders", "PartitionKeys": [{"Name": "day", "Type": "string"}, {"Name": "shop", "Type": "string"}]}}`},
		{"CreatePartition", `{"DatabaseName": "sales", "TableName": "orders", "PartitionInput": {"Values": ["1", "a"]}}`},
	} {
		r, err := http.NewRequestWithContext(u.Context(), http.MethodPost, c.Moto.URL, strings.NewReader(call[1]))
		u.Must(err)
		r.Header.Set("X-Amz-Target", "AWSGlue."+call[0])
		r.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=testing/20260101/"+moto.Region+"/glue/aws4_request")
		response, err := http.DefaultClient.Do(r)
		u.Must(err)
		if response.Body.Close(); response.StatusCode != http.StatusOK {
			u.Fatalf("%s: %s", call[0], response.Status)
		}
	}
	u.Put(apps+"/glue/workflow.xml", workflow("glue", `<decision name="first"><switch>
		<case to="drop">${hcat:exists('hcat://glue/sales/orders/day=1;shop=a')}</case><default to="fail"/></switch></decision>
		<action name="drop"><fs><delete path="hcat://glue/sales/orders/day=1"/><delete path="hcat://glue/sales/orders"/></fs><ok to="end"/><error to="fail"/></action>`))
	u.Await(u.Run(with(conf, "oozie.wf.application.path", apps+"/glue")), "SUCCEEDED")
}
