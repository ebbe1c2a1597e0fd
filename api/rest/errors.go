package rest

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/howdah/howdah/api/wire"
	"github.com/howdah/howdah/hpdl/diag"
)

// maxHeaderMessage keeps an error's header within what proxies and clients accept.
const maxHeaderMessage = 2000

// statusError is a refusal whose HTTP status does not follow from its code.
type statusError struct {
	error
	status int
}

func (e statusError) Unwrap() error { return e.error }

func failure(status int, code, format string, args ...any) error {
	return statusError{diag.Errorf(code, format, args...), status}
}

func missing(parameter string) error {
	return diag.Errorf("E0305", "Missing parameter [%s]", parameter)
}

func invalid(parameter, value, hint string) error {
	return diag.Errorf("E0303", "Invalid parameter value, [%s] = [%s]%s", parameter, value, withHint(hint))
}

func withHint(hint string) string {
	if hint == "" {
		return ""
	}
	return "; " + hint
}

func statusOf(err error) int {
	if refusal, ok := errors.AsType[statusError](err); ok {
		return refusal.status
	}
	code := diag.Code(err)
	switch {
	case err == nil:
		return http.StatusOK
	case code == "":
		return http.StatusInternalServerError
	case code == "E0503" || code == "E0507" || code == "E0508" || code == "E0509" || code == "E1400":
		return http.StatusForbidden
	}
	return http.StatusBadRequest
}

func codeOf(err error) string {
	if err == nil {
		return ""
	}
	return cmp.Or(diag.Code(err), "E0307")
}

func (c *call) refuse(err error) {
	// A refusal quotes the request. With the job's secrets, its masking would confirm a stranger's guess.
	if c.job == nil || !c.mayRead(c.job) {
		c.view.About("")
	}
	err = c.view.Error(err)
	status := statusOf(err)
	code := codeOf(err)
	message := err.Error()
	if status == http.StatusInternalServerError && c.ctx.Err() == nil {
		c.Log.ErrorContext(c.ctx, "request failed", "operation", c.route.String(), "subject", c.id, "error", message)
	}
	if !strings.HasPrefix(message, code+": ") {
		message = code + ": " + message
	}

	c.w.Header().Set(wire.ErrorCodeHeader, code)
	c.w.Header().Set(wire.ErrorMessageHeader, headerSafe(message))
	_ = c.sendJSON(status, wire.Error{Message: message, Status: status}) // It always encodes.
}

// headerSafe makes a message one short line of ASCII.
func headerSafe(message string) string {
	var out strings.Builder
	for _, r := range message {
		switch {
		case out.Len() >= maxHeaderMessage:
			return out.String() + "..."
		case r == '\n':
			out.WriteString(" | ")
		case r < ' ':
			out.WriteByte(' ')
		case r > '~':
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
