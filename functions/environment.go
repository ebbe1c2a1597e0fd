// Package functions is Howdah on AWS: the three Lambda functions api, task and
// wake, which run one engine over the adapters in the packages below.
package functions

import (
	"fmt"
	"strings"
)

// Environment is the variables that the stack sets for the functions.
type Environment struct {
	// Stack is the dimension of the metrics. Without it, none are written.
	Stack    string
	Table    string
	Bucket   string
	QueueURL string
	// MachinePrefix begins the name of every state machine, and MachineRole is the ARN of the role that they run as.
	MachinePrefix string
	MachineRole   string
	// TaskFunction is the name or ARN of the task function.
	TaskFunction string
	// EventBus gets job and SLA events. Without it, none are published.
	EventBus string
	// URL is the REST API's, unless the settings give another.
	URL string

	// These name secrets in Secrets Manager. Only the api function is given AdminTokenSecret.
	CallbackSecret     string
	AdminTokenSecret   string
	SMTPPasswordSecret string
	SSHKeySecret       string
}

const stackVariable = "HOWDAH_STACK"

type variable struct {
	name     string
	value    *string
	required bool
}

func (e *Environment) variables() []variable {
	return []variable{
		{stackVariable, &e.Stack, false},
		{"HOWDAH_TABLE", &e.Table, true},
		{"HOWDAH_BUCKET", &e.Bucket, true},
		{"HOWDAH_QUEUE_URL", &e.QueueURL, true},
		{"HOWDAH_MACHINE_PREFIX", &e.MachinePrefix, true},
		{"HOWDAH_MACHINE_ROLE", &e.MachineRole, true},
		{"HOWDAH_TASK_FUNCTION", &e.TaskFunction, true},
		{"HOWDAH_EVENT_BUS", &e.EventBus, false},
		{"HOWDAH_URL", &e.URL, false},
		{"HOWDAH_CALLBACK_SECRET", &e.CallbackSecret, true},
		{"HOWDAH_ADMIN_TOKEN_SECRET", &e.AdminTokenSecret, false},
		{"HOWDAH_SMTP_PASSWORD_SECRET", &e.SMTPPasswordSecret, false},
		{"HOWDAH_SSH_KEY_SECRET", &e.SSHKeySecret, false},
	}
}

// ReadEnvironment reads the variables with getenv. Its error names all that are missing.
func ReadEnvironment(getenv func(string) string) (Environment, error) {
	var e Environment
	var missing []string
	for _, v := range e.variables() {
		*v.value = strings.TrimSpace(getenv(v.name))
		if *v.value == "" && v.required {
			missing = append(missing, v.name)
		}
	}
	if len(missing) > 0 {
		return e, fmt.Errorf("the function's environment lacks %s", strings.Join(missing, ", "))
	}
	return e, nil
}

// Variables is the inverse of ReadEnvironment, for whatever deploys the functions.
func (e Environment) Variables() map[string]string {
	variables := map[string]string{}
	for _, v := range e.variables() {
		if *v.value != "" {
			variables[v.name] = *v.value
		}
	}
	return variables
}

// MachinePrefix is the MachinePrefix of the named stack. No stack's name has an
// underscore, so no stack's prefix begins another's.
func MachinePrefix(stack string) string { return stack + "_" }
