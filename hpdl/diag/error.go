// Package diag holds what Howdah says to users about their mistakes: errors with
// Oozie's codes, and problems with a place in a file.
package diag

import (
	"errors"
	"fmt"
	"strings"
)

// CodeNoJob is the code for a job that does not exist.
const CodeNoJob = "E0604"

// Error is a refusal that users see, under one of Oozie's error codes.
type Error struct {
	Code    string
	Message string
	// Problems has what Message says, with the places, if those are known.
	Problems Problems
}

// Errorf makes an Error with the given code.
func Errorf(code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.Code + ": " + e.Message }

// Code returns the code of the first Error in err's tree, or "" if it has none.
func Code(err error) string {
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded.Code
	}
	return ""
}

// IsRefusal reports whether a request was answered with no, so that it is useless
// to ask again. Any other error is a failure to get an answer, and may pass.
func IsRefusal(err error) bool { return Code(err) != "" }

// IsNoJob reports whether a request was refused because its job was purged or never made.
func IsNoJob(err error) bool { return Code(err) == CodeNoJob }

// IsMistake reports whether something that a user wrote is wrong: a definition,
// an expression, a property or a path. The work that depends on it fails.
func IsMistake(err error) bool { return IsRefusal(err) && !IsNoJob(err) }

// Message returns an error's text for a place that shows the code apart from it.
func Message(err error) string {
	if coded, ok := errors.AsType[*Error](err); ok {
		// Errors that wrap the coded one have added their words around its text.
		return strings.Replace(err.Error(), coded.Error(), coded.Message, 1)
	}
	return err.Error()
}

// ProblemsOf returns the problems that an error stands for. An error that
// knows no place becomes one problem at the given one, and nil becomes none.
func ProblemsOf(err error, at Position) Problems {
	if err == nil {
		return nil
	}
	coded, ok := errors.AsType[*Error](err)
	if ok && coded.Problems != nil {
		return coded.Problems
	}
	return Problems{{Position: at, Code: Code(err), Message: Message(err)}}
}
