package cloud

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"
	"github.com/aws/smithy-go/middleware"
)

// Call is one kind of call by one function, such as {"task", "DynamoDB", "PutItem"}.
// The service is named by its SDK id: DynamoDB, S3, SFN, SQS, EventBridge, Secrets Manager, EMR or Glue.
type Call struct{ Function, Service, Operation string }

// Tally is what calls of one kind add up to.
type Tally struct {
	// Count leaves out the SDK's own retries.
	Count int
	// These are DynamoDB's on-demand request units, worked out from the items' sizes by its rules.
	// IndexWriteUnits come on top of WriteUnits.
	ReadUnits, WriteUnits, IndexWriteUnits float64
	// Events counts those put on EventBridge, which bills each and not the call.
	Events int
	// Time is how long a function ran, here and not on AWS.
	Time time.Duration
}

func (t Tally) plus(sign int, other Tally) Tally {
	f := float64(sign)
	return Tally{
		t.Count + sign*other.Count, t.ReadUnits + f*other.ReadUnits, t.WriteUnits + f*other.WriteUnits,
		t.IndexWriteUnits + f*other.IndexWriteUnits, t.Events + sign*other.Events, t.Time + time.Duration(sign)*other.Time,
	}
}

// Usage is what AWS would bill, but for storage, logs, and the polls by which Lambda reads the queue.
type Usage struct {
	// Calls also has each function's own invocations, as {function, "Lambda", "Invoke"}.
	// Those of api are API Gateway's requests too.
	Calls map[Call]Tally
	// Transitions counts each state entered, each retry, and each execution's start and end.
	Transitions int
}

// Since is the usage that came after an earlier reading.
func (u Usage) Since(earlier Usage) Usage {
	since := Usage{Calls: map[Call]Tally{}, Transitions: u.Transitions - earlier.Transitions}
	for call, tally := range u.Calls {
		tally = tally.plus(-1, earlier.Calls[call])
		if tally.Count > 0 {
			since.Calls[call] = tally
		}
	}
	return since
}

// Total adds up all functions' calls of a service.
func (u Usage) Total(service string) (total Tally) {
	for call, tally := range u.Calls {
		if call.Service == service {
			total = total.plus(1, tally)
		}
	}
	return total
}

// Usage is all that the functions have used so far.
func (c *Cloud) Usage(ctx context.Context) (Usage, error) {
	c.recorder.mu.Lock()
	usage, executions := Usage{Calls: maps.Clone(c.recorder.calls)}, slices.Collect(maps.Keys(c.recorder.executions))
	c.recorder.mu.Unlock()
	client := sfn.NewFromConfig(c.Moto.Config())
	for _, execution := range executions {
		for pages := sfn.NewGetExecutionHistoryPaginator(client, &sfn.GetExecutionHistoryInput{ExecutionArn: &execution}); pages.HasMorePages(); {
			page, err := pages.NextPage(ctx)
			if err != nil {
				return Usage{}, err
			}
			for _, event := range page.Events {
				if isTransition(event.Type) {
					usage.Transitions++
				}
			}
		}
	}
	return usage, nil
}

// isTransition counts a Task each time that it is scheduled, and so its retries.
func isTransition(event types.HistoryEventType) bool {
	return event == types.HistoryEventTypeTaskScheduled || strings.HasPrefix(string(event), "Execution") ||
		event != types.HistoryEventTypeTaskStateEntered && strings.HasSuffix(string(event), "StateEntered")
}

// Permissions is what IAM would have had to allow for the calls so far.
func (c *Cloud) Permissions() []Permission {
	c.recorder.mu.Lock()
	defer c.recorder.mu.Unlock()
	return slices.Collect(maps.Keys(c.recorder.permissions))
}

// recorder notes every call that the functions make.
type recorder struct {
	mu          sync.Mutex
	calls       map[Call]Tally
	permissions map[Permission]bool
	executions  map[string]bool
	items       items
}

func newRecorder() *recorder {
	return &recorder{calls: map[Call]Tally{}, permissions: map[Permission]bool{}, executions: map[string]bool{}, items: items{}}
}

// watch returns cfg for the named function's clients.
func (r *recorder) watch(function string, cfg aws.Config) aws.Config {
	note := func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
		out, metadata, err := next.HandleInitialize(ctx, in)
		r.note(Call{function, awsmiddleware.GetServiceID(ctx), awsmiddleware.GetOperationName(ctx)}, in.Parameters, out.Result, err)
		return out, metadata, err
	}
	cfg.APIOptions = append(cfg.APIOptions, func(stack *middleware.Stack) error {
		return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("Record", note), middleware.After)
	})
	return cfg
}

func (r *recorder) note(call Call, input, output any, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	tally := r.items.units(input, output, err)
	tally.Count = 1
	if put, ok := input.(*eventbridge.PutEventsInput); ok {
		tally.Events = len(put.Entries)
	}
	r.calls[call] = r.calls[call].plus(1, tally)
	for _, permission := range permissions(call, input) {
		permission.Call = call
		r.permissions[permission] = true
	}
	if started, ok := output.(*sfn.StartExecutionOutput); ok && err == nil {
		r.executions[aws.ToString(started.ExecutionArn)] = true
	}
}

// invoked is a function as Lambda runs it: counted, and with a deadline.
type invoked struct {
	name     string
	handler  lambda.Handler
	timeout  time.Duration
	recorder *recorder
}

func (f invoked) Invoke(ctx context.Context, payload []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, f.timeout)
	defer cancel()
	began := time.Now()
	result, err := f.handler.Invoke(ctx, payload)
	f.recorder.mu.Lock()
	defer f.recorder.mu.Unlock()
	call := Call{f.name, "Lambda", "Invoke"}
	f.recorder.calls[call] = f.recorder.calls[call].plus(1, Tally{Count: 1, Time: time.Since(began)})
	return result, err
}
