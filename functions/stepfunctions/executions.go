// Package stepfunctions runs the engine's state machines on AWS Step Functions.
package stepfunctions

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"

	"github.com/howdah/howdah/connectors/backoff"
	"github.com/howdah/howdah/engine/workflow"
	"github.com/howdah/howdah/statemachines"
)

const (
	// MaxPrefix is what Step Functions' 80 characters leave for a prefix.
	MaxPrefix = 80 - statemachines.MaxName

	// The limits of SendTaskFailure.
	maxError = 256
	maxCause = 32768
)

// untilVisible waits some seconds for a new machine to become visible.
var untilVisible = backoff.Policy{First: 20 * time.Millisecond, Max: 2 * time.Second, Tries: 10}

var prefixForm = regexp.MustCompile(fmt.Sprintf(`^[\w-]{1,%d}$`, MaxPrefix))

// Executions is a workflow.Executions. It needs StartExecution, CreateStateMachine and
// DescribeExecution under its prefix, PassRole of its role, SendTaskSuccess and SendTaskFailure.
type Executions struct {
	client *sfn.Client
	prefix string
	role   string
	// home is where the machines are: an ARN without a resource.
	home arn.ARN
}

// New returns executions whose machines have names that begin with prefix, and
// run as the role with the given ARN, in its account.
func New(cfg aws.Config, prefix, role string) (*Executions, error) {
	if !prefixForm.MatchString(prefix) {
		return nil, fmt.Errorf("the prefix of state machines, %q, must be 1 to %d letters, digits, hyphens and underscores", prefix, MaxPrefix)
	}
	owner, err := arn.Parse(role)
	if err != nil {
		return nil, fmt.Errorf("the role of state machines, %q: %w", role, err)
	}
	home := arn.ARN{Partition: owner.Partition, Service: "states", Region: cfg.Region, AccountID: owner.AccountID}
	return &Executions{client: sfn.NewFromConfig(cfg), prefix: prefix, role: role, home: home}, nil
}

// MachineARN is the ARN of the machine that has this Machine.Name.
func (e *Executions) MachineARN(machine string) string {
	return e.home.String() + "stateMachine:" + e.prefix + machine
}

// ExecutionARN is the ARN of an execution of that machine.
func (e *Executions) ExecutionARN(machine string, x statemachines.Execution) string {
	return e.home.String() + "execution:" + e.prefix + machine + ":" + x.Name()
}

// Start tries the execution first: nearly always the machine is there, and
// Step Functions allows only one creation a second.
func (e *Executions) Start(ctx context.Context, machine *statemachines.Machine, x statemachines.Execution) error {
	err := e.start(ctx, machine.Name, x)
	if is[*types.StateMachineDoesNotExist](err) {
		err = e.create(ctx, machine)
		if err == nil {
			err = untilVisible.Retry(ctx, func() (bool, error) {
				err := e.start(ctx, machine.Name, x)
				return is[*types.StateMachineDoesNotExist](err), err
			})
		}
	}
	if err != nil {
		return fmt.Errorf("start execution %s: %w", x.Name(), err)
	}
	return nil
}

func (e *Executions) start(ctx context.Context, machine string, x statemachines.Execution) error {
	input, _ := json.Marshal(x) // Strings and numbers always marshal.
	_, err := e.client.StartExecution(ctx, &sfn.StartExecutionInput{
		StateMachineArn: new(e.MachineARN(machine)), Name: new(x.Name()), Input: new(string(input)),
	})
	if is[*types.ExecutionAlreadyExists](err) {
		return nil
	}
	return err
}

func (e *Executions) create(ctx context.Context, machine *statemachines.Machine) error {
	_, err := e.client.CreateStateMachine(ctx, &sfn.CreateStateMachineInput{
		Name: new(e.prefix + machine.Name), Definition: new(string(machine.JSON)), RoleArn: &e.role, Type: types.StateMachineTypeStandard,
	})
	// The name holds a hash of the definition, so whoever came first made the same machine.
	if is[*types.StateMachineAlreadyExists](err) || is[*types.ConflictException](err) {
		return nil
	}
	return err
}

// Status may lag: an execution that has just begun can be missing.
func (e *Executions) Status(ctx context.Context, machine string, x statemachines.Execution) (workflow.ExecutionStatus, error) {
	out, err := e.client.DescribeExecution(ctx, &sfn.DescribeExecutionInput{ExecutionArn: new(e.ExecutionARN(machine, x))})
	if is[*types.ExecutionDoesNotExist](err) {
		return workflow.ExecutionMissing, nil
	} else if err != nil {
		return "", fmt.Errorf("look at execution %s: %w", x.Name(), err)
	}
	switch out.Status {
	case types.ExecutionStatusSucceeded, types.ExecutionStatusFailed, types.ExecutionStatusTimedOut:
		return workflow.ExecutionClosed, nil
	case types.ExecutionStatusAborted:
		return workflow.ExecutionAborted, nil
	}
	return workflow.ExecutionRunning, nil
}

// Answer cuts an error and its cause to the lengths that Step Functions takes.
func (e *Executions) Answer(ctx context.Context, token string, answer statemachines.Answer) error {
	var err error
	if answer.Error == "" {
		output, _ := json.Marshal(answer) // Strings always marshal.
		_, err = e.client.SendTaskSuccess(ctx, &sfn.SendTaskSuccessInput{TaskToken: &token, Output: new(string(output))}, tokenIsFinal)
	} else {
		_, err = e.client.SendTaskFailure(ctx, &sfn.SendTaskFailureInput{
			TaskToken: &token, Error: cut(answer.Error, maxError), Cause: cut(answer.Cause, maxCause),
		}, tokenIsFinal)
	}
	if err == nil || is[*types.TaskTimedOut](err) || is[*types.TaskDoesNotExist](err) || is[*types.InvalidToken](err) {
		return nil
	}
	return fmt.Errorf("answer a task: %w", err)
}

// tokenIsFinal keeps the SDK from retrying InvalidToken, which it takes for a fault of the credentials.
func tokenIsFinal(o *sfn.Options) { o.Retryer = tokenRetryer{o.Retryer} }

type tokenRetryer struct{ aws.Retryer }

func (r tokenRetryer) IsErrorRetryable(err error) bool {
	return !is[*types.InvalidToken](err) && r.Retryer.IsErrorRetryable(err)
}

var consoles = map[string]string{
	"aws":        "console.aws.amazon.com",
	"aws-cn":     "console.amazonaws.cn",
	"aws-us-gov": "console.amazonaws-us-gov.com",
}

// Link is the execution's page in the AWS console.
func (e *Executions) Link(machine string, x statemachines.Execution) string {
	host, known := consoles[e.home.Partition]
	if !known {
		return ""
	}
	return fmt.Sprintf("https://%s/states/home?region=%s#/v2/executions/details/%s", host, e.home.Region, e.ExecutionARN(machine, x))
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func cut(text string, size int) *string {
	return new(strings.ToValidUTF8(text[:min(len(text), size)], ""))
}
