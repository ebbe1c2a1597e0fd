// Package ssh runs the ssh action: a command that runs detached on its host, and is polled.
package ssh

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

const (
	// MaxOutput bounds captured output, and what is shown and kept of each stream.
	MaxOutput = 1 << 20

	codeFailed = "E1111"
)

// executor stores only the target, as the attempt's TrackerURI. All else is on the host.
type executor struct {
	settings *settings.Settings
	// handshakes holds a semaphore for each address.
	handshakes sync.Map
}

var _ action.External = (*executor)(nil)

func (e *executor) Start(ctx context.Context, a *action.Attempt) (action.Result, error) {
	to, err := parseTarget(xmldoc.Text(a.Body, "host"), a.Job.User)
	if err != nil {
		return action.Result{}, action.Faultf(action.Error, "BAD_HOST", "%v", err)
	}
	argv, err := commandLine(a.Body)
	if err != nil {
		return action.Result{}, action.Faultf(action.Error, "BAD_COMMAND", "%v", err)
	}
	if !mayLogIn(e.settings, a.Job.User, to.account, to.host) {
		return action.Result{}, action.Faultf(action.Error, "NOT_GRANTED",
			"%s is not among the `ssh` grants of user %s in howdah.yaml", to, a.Job.User)
	}
	host, err := e.connect(ctx, to, a.Job.User)
	if err != nil {
		return action.Result{}, err
	}
	defer host.close()
	if a.Progress.TrackerURI == "" {
		a.Progress.TrackerURI, a.Progress.ConsoleURL = to.String(), to.String()
		if err := a.Save(ctx); err != nil {
			return action.Result{}, err
		}
	}
	a.Logf("Starting %s on %s", argv[0], to)
	report, err := host.call(a.Key(), "start", append([]string{a.CallbackURL, capture(a)}, argv...)...)
	if failure, ok := errors.AsType[*scriptError](err); ok {
		return action.Result{}, action.Faultf(action.Transient, "SETUP_FAILED", "%v", failure)
	} else if err != nil {
		return action.Result{}, err
	}
	return readReport(a, report)
}

// capture is the number of bytes of stdout to fetch: one more than may be captured.
func capture(a *action.Attempt) string {
	if a.Body.SelectElement("capture-output") == nil {
		return "0"
	}
	return strconv.Itoa(MaxOutput + 1)
}

// again calls a function of the script on the host that Start reached. Its error
// is never a Fault, because the command may be running still.
func (e *executor) again(ctx context.Context, a *action.Attempt, function string, args ...string) (string, error) {
	to, err := parseTarget(a.Progress.TrackerURI, a.Job.User)
	if err != nil {
		return "", err
	}
	host, err := e.connect(ctx, to, a.Job.User)
	if err != nil {
		return "", errors.New(err.Error())
	}
	defer host.close()
	return host.call(a.Key(), function, args...)
}

func (e *executor) Check(ctx context.Context, a *action.Attempt) (action.Result, error) {
	report, err := e.again(ctx, a, "report", capture(a))
	if err != nil {
		return action.Result{}, err
	}
	return readReport(a, report)
}

// readReport reads a line "PID STATE", and then the output that the state calls for.
func readReport(a *action.Attempt, report string) (action.Result, error) {
	line, output, _ := strings.Cut(report, "\n")
	pid, state, _ := strings.Cut(line, " ")
	if pid != "" {
		a.Progress.ExternalID = pid
	}
	failed := func(code, format string, args ...any) (action.Result, error) {
		message := strings.TrimSpace(strings.ToValidUTF8(fmt.Sprintf(format, args...), "\uFFFD"))
		return action.Result{State: action.Failed, ExternalStatus: "ERROR", ErrorCode: code, ErrorMessage: message}, nil
	}
	exit, err := strconv.Atoi(state)
	switch {
	case state == "running":
		again := min(max(time.Since(a.Began)/5, 200*time.Millisecond), 30*time.Second)
		return action.Result{ExternalStatus: "RUNNING", Again: again}, nil
	case state == "lost":
		return failed(codeFailed, "The command is gone from %s without an exit code: it was killed, or the host restarted.\n%s", a.Progress.TrackerURI, output)
	case err != nil:
		return action.Result{}, fmt.Errorf("%s gave the report %.100q", a.Progress.TrackerURI, line)
	case exit != 0:
		return failed(codeFailed, "Exit code:%d\n%s", exit, output)
	case len(output) > MaxOutput:
		return failed("ERR_OUTPUT_EXCEED_MAX_LEN", "The captured output is above the limit of %d MB", MaxOutput>>20)
	}
	result := action.Result{State: action.OK, ExternalStatus: "OK"}
	if output != "" {
		var err error
		result.Data, err = props.ParseProperties("stdout", []byte(output))
		if err != nil {
			return failed("ERR_UNKNOWN_ERROR", "The captured output is not in properties syntax: %v", err)
		}
	}
	return result, nil
}

// Release leaves the end of the output on the host, for as long as workflows are kept.
func (e *executor) Release(ctx context.Context, a *action.Attempt) error {
	if a.Progress.TrackerURI == "" {
		return nil
	}
	_, err := e.again(ctx, a, "release", strconv.Itoa(MaxOutput), strconv.Itoa(e.settings.Retention.Workflows), string(a.Outcome))
	return err
}

func (e *executor) Log(ctx context.Context, a *action.Attempt, w io.Writer) error {
	if a.Progress.TrackerURI == "" {
		return nil
	}
	output, err := e.again(ctx, a, "output", strconv.Itoa(MaxOutput))
	if err == nil {
		_, err = io.WriteString(w, output)
	}
	return err
}
