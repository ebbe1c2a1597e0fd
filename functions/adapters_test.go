//go:build integration

package functions_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/sfn"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/outbox"
	"github.com/howdah/howdah/engine/porttest"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/engine/workflow"
	"github.com/howdah/howdah/functions"
	"github.com/howdah/howdah/functions/bucket"
	"github.com/howdah/howdah/functions/dynamo"
	"github.com/howdah/howdah/functions/eventbus"
	"github.com/howdah/howdah/functions/queue"
	"github.com/howdah/howdah/functions/stepfunctions"
	"github.com/howdah/howdah/localstack/testbed/await"
	"github.com/howdah/howdah/localstack/testbed/moto"
	"github.com/howdah/howdah/statemachines"
)

const role = "arn:aws:iam::" + moto.Account + ":role/machines"

// emulator is one moto for all the adapters' tests, since starting it takes seconds.
type emulator struct {
	*moto.Server
	count atomic.Int32
}

func (e *emulator) name() string { return fmt.Sprintf("test-%d", e.count.Add(1)) }

func TestAdapters(t *testing.T) {
	e := &emulator{Server: moto.Start(t)}
	for name, test := range map[string]func(*testing.T){
		"DynamoDB":       func(t *testing.T) { porttest.Table(t, e.table) },
		"S3":             func(t *testing.T) { porttest.Blobs(t, e.blobs) },
		"SQS":            func(t *testing.T) { porttest.Wakeups(t, e.wakeups) },
		"Step Functions": func(t *testing.T) { porttest.Executions(t, e.executions) },
		"an aborted execution is told apart, and wakes its job": e.testAbort,
		"Prune removes only our own old and unused machines":    e.testPrune,
		"a new object is announced to the engine":               e.testObjects,
		"events reach a rule":                                   e.testEvents,
	} {
		t.Run(name, func(t *testing.T) { t.Parallel(); test(t) })
	}
}

func (e *emulator) table(t *testing.T) store.Table {
	name := e.name()
	_, err := dynamodb.NewFromConfig(e.Config()).CreateTable(t.Context(), dynamo.Definition(name))
	must(t, err)
	return dynamo.New(e.Config(), name)
}

func (e *emulator) blobs(t *testing.T) store.Blobs {
	name := e.name()
	_, err := s3.NewFromConfig(e.Config()).CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &name})
	must(t, err)
	return bucket.New(e.Config(), name)
}

type wakeOnly struct {
	functions.Sleeper
	wake func(context.Context, store.Key) error
}

func (w wakeOnly) Wake(ctx context.Context, key store.Key) error { return w.wake(ctx, key) }

func (e *emulator) wakeups(t *testing.T, wake func(context.Context, store.Key) error) job.Wakeups {
	handler := &functions.Wake{Engine: wakeOnly{wake: wake}, Log: slog.Default()}
	url, err := e.Queue(t.Context(), e.name(), handler)
	must(t, err)
	handler.Queue = queue.New(e.Config(), url)
	return handler.Queue
}

// ownFunction sends each case's Tasks to a function of its own.
type ownFunction struct {
	*stepfunctions.Executions
	name string
}

func (o ownFunction) Start(ctx context.Context, machine *statemachines.Machine, x statemachines.Execution) error {
	definition := strings.ReplaceAll(string(machine.JSON), statemachines.DefaultFunction, o.name)
	return o.Executions.Start(ctx, &statemachines.Machine{Name: machine.Name, JSON: []byte(definition)}, x)
}

func (e *emulator) machines(t *testing.T, prefix, role string) *stepfunctions.Executions {
	executions, err := stepfunctions.New(e.Config(), prefix, role)
	must(t, err)
	return executions
}

func (e *emulator) executions(t *testing.T, arrive porttest.Arrive) workflow.Executions {
	name := e.name()
	name += strings.Repeat("x", stepfunctions.MaxPrefix-len(name))
	e.Function(name, functions.Task{Arrive: arrive, Log: slog.New(slog.DiscardHandler)})
	return ownFunction{e.machines(t, name, role), name}
}

var (
	execution = statemachines.Execution{Job: jobID}
	waiting   = &statemachines.Machine{Name: "waiting", JSON: []byte(`{"StartAt": "a", "States": {"a": {"Type": "Task", "End": true,
		"Resource": "arn:aws:states:::lambda:invoke.waitForTaskToken",
		"Parameters": {"FunctionName": "howdah-task", "Payload": {"execution.$": "$$.Execution.Input", "token.$": "$$.Task.Token"}}}}}`)}
)

func (e *emulator) testAbort(t *testing.T) {
	tokens, woken := make(chan string, 1), make(chan store.Key, 1)
	executions := e.executions(t, func(_ context.Context, a statemachines.Arrival) error { tokens <- a.Token; return nil }).(ownFunction)
	wake := wakeOnly{wake: func(_ context.Context, key store.Key) error { woken <- key; return nil }}
	must(t, e.Rule(t.Context(), e.name(), functions.ExecutionPattern(executions.MachineARN("")), functions.Wake{Engine: wake, Queue: diaryQueue{diary: new(diary)}}))
	must(t, executions.Start(t.Context(), waiting, execution))
	token, arn := await.Receive(t, "a delivery", tokens, await.NoSteps), executions.ExecutionARN(waiting.Name, execution)

	_, err := sfn.NewFromConfig(e.Config()).StopExecution(t.Context(), &sfn.StopExecutionInput{ExecutionArn: &arn})
	must(t, err)
	must(t, executions.Answer(t.Context(), token, statemachines.Answer{}))
	if key := await.Receive(t, "a delivery", woken, await.NoSteps); key != job.Workflow.Key(jobID) {
		t.Errorf("woke %s", key)
	}
	if status, err := executions.Status(t.Context(), waiting.Name, execution); status != workflow.ExecutionAborted {
		t.Errorf("got %s, %v", status, err)
	}
	if link := executions.Link(waiting.Name, execution); link != "https://console.aws.amazon.com/states/home?region=us-east-1#/v2/executions/details/"+arn {
		t.Errorf("got link %s", link)
	}
}

func (e *emulator) testPrune(t *testing.T) {
	client, executions := sfn.NewFromConfig(e.Config()), e.machines(t, "prune-", role)
	for name, role := range map[string]string{"prune-unused": role, "prune-foreign": role + "-of-others", "pruned-elsewhere": role} {
		_, err := client.CreateStateMachine(t.Context(), &sfn.CreateStateMachineInput{Name: &name, RoleArn: &role, Definition: new(string(waiting.JSON))})
		must(t, err)
	}
	e.Function(statemachines.DefaultFunction, lambda.NewHandler(func() {}))
	must(t, executions.Start(t.Context(), waiting, execution))

	left := []string{"prune-foreign", "prune-unused", "prune-waiting", "pruned-elsewhere"}
	for _, madeBefore := range []time.Time{time.Now().Add(-48 * time.Hour), time.Now().Add(48 * time.Hour)} {
		must(t, executions.Prune(t.Context(), madeBefore))
		listed, err := client.ListStateMachines(t.Context(), &sfn.ListStateMachinesInput{})
		must(t, err)
		var got []string
		for _, machine := range listed.StateMachines {
			if strings.HasPrefix(*machine.Name, "prune") {
				got = append(got, *machine.Name)
			}
		}
		if slices.Sort(got); !slices.Equal(got, left) {
			t.Fatalf("%v are left, want %v", got, left)
		}
		left = slices.Delete(left, 1, 2)
	}
}

type pathsOnly struct {
	functions.Sleeper
	paths chan string
}

func (p pathsOnly) PathCreated(_ context.Context, uri string) error { p.paths <- uri; return nil }

func (e *emulator) testObjects(t *testing.T) {
	client, name, engine := s3.NewFromConfig(e.Config()), e.name(), pathsOnly{paths: make(chan string, 1)}
	must(t, e.Rule(t.Context(), name, functions.ObjectPattern([]string{name}, nil), functions.Wake{Engine: engine}))
	for _, bucket := range []string{name + "-unwatched", name} {
		_, err := client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &bucket})
		must(t, err)
		_, err = client.PutBucketNotificationConfiguration(t.Context(), &s3.PutBucketNotificationConfigurationInput{
			Bucket: &bucket, NotificationConfiguration: &types.NotificationConfiguration{EventBridgeConfiguration: &types.EventBridgeConfiguration{}},
		})
		must(t, err)
		_, err = client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: &bucket, Key: new("day=1/_SUCCESS")})
		must(t, err)
	}
	if uri := await.Receive(t, "a delivery", engine.paths, await.NoSteps); uri != "s3://"+name+"/day=1/_SUCCESS" {
		t.Errorf("got %s", uri)
	}
}

func (e *emulator) testEvents(t *testing.T) {
	got := make(chan events.EventBridgeEvent, 1)
	must(t, e.Rule(t.Context(), e.name(), `{"source": ["howdah"]}`, lambda.NewHandler(func(event events.EventBridgeEvent) { got <- event })))
	sent := outbox.Event{Type: "Workflow Status Change", Time: time.Unix(1e9, 0), Detail: outbox.JobChange{AppName: `"é"`}}
	must(t, eventbus.New(e.Config(), "default").Publish(t.Context(), sent))
	event := await.Receive(t, "a delivery", got, await.NoSteps)
	var detail map[string]string
	must(t, json.Unmarshal(event.Detail, &detail))
	if event.DetailType != string(sent.Type) || !event.Time.Equal(sent.Time) || detail["appName"] != `"é"` {
		t.Errorf("got %+v", event)
	}
	// An event without a type is refused entry by entry, inside a success.
	if err := eventbus.New(e.Config(), "default").Publish(t.Context(), outbox.Event{Detail: sent.Detail}); err == nil {
		t.Error("a refused entry passed for published")
	}
}
