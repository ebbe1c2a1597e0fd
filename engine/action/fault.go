package action

import "fmt"

// Severity is what a Fault does to its job. The four are Oozie's error types.
type Severity int

const (
	// Error ends the attempt as Failed.
	Error Severity = iota
	// Transient is retried a few times, and then treated as Manual.
	Transient
	// Manual suspends the job, with the action in START_MANUAL, until someone resumes it.
	Manual
	// Fatal fails the job, whatever the action's error transition.
	Fatal
)

// Fault is an action's error, under Oozie's code for it.
type Fault struct {
	Severity Severity
	Code     string
	Message  string
}

// Faultf makes a Fault.
func Faultf(severity Severity, code, format string, args ...any) *Fault {
	return &Fault{Severity: severity, Code: code, Message: fmt.Sprintf(format, args...)}
}

func (f *Fault) Error() string { return f.Code + ": " + f.Message }
