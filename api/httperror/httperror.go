// Package httperror gives each error its HTTP status, for the REST API and the console alike.
package httperror

import (
	"errors"
	"net/http"

	"github.com/howdah/howdah/hpdl/diag"
)

type withStatus struct {
	error
	status int
}

func (e withStatus) Unwrap() error { return e.error }

// New returns a refusal whose HTTP status does not follow from its code.
func New(status int, code, format string, args ...any) error {
	return withStatus{diag.Errorf(code, format, args...), status}
}

// Status returns the HTTP status of an error, and 200 for nil.
func Status(err error) int {
	if err == nil {
		return http.StatusOK
	}
	if refusal, ok := errors.AsType[withStatus](err); ok {
		return refusal.status
	}
	switch diag.Code(err) {
	case "":
		return http.StatusInternalServerError
	case "E0503", "E0507", "E0508", "E0509", "E1400":
		return http.StatusForbidden
	case "E0002":
		return http.StatusServiceUnavailable
	}
	return http.StatusBadRequest
}
