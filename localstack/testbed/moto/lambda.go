package moto

import (
	"encoding/json"
	"io"
	"net/http"
	"reflect"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-lambda-go/lambda/messages"
)

// Function has handler answer when a state machine invokes the Lambda function of that name.
func (s *Server) Function(name string, handler lambda.Handler) { s.functions.Store(name, handler) }

// invoke is Lambda's Invoke call.
func (s *Server) invoke(w http.ResponseWriter, r *http.Request) {
	handler, ok := s.functions.Load(r.PathValue("name"))
	if !ok {
		w.Header().Set("X-Amzn-ErrorType", "ResourceNotFoundException")
		http.Error(w, `{"Message": "Function not found"}`, http.StatusNotFound)
		return
	}
	payload, err := io.ReadAll(r.Body)
	if err == nil {
		payload, err = handler.(lambda.Handler).Invoke(r.Context(), payload)
	}
	if err != nil {
		w.Header().Set("X-Amz-Function-Error", "Unhandled")
		payload, _ = json.Marshal(functionError(err))
	}
	_, _ = w.Write(payload)
}

// functionError is what the Go runtime reports of a handler's error: it is named for its type.
func functionError(err error) messages.InvokeResponse_Error {
	if named, ok := err.(messages.InvokeResponse_Error); ok { //nolint:errorlint // The runtime does not unwrap either.
		return named
	}
	kind := reflect.TypeOf(err)
	if kind.Kind() == reflect.Pointer {
		kind = kind.Elem()
	}
	return messages.InvokeResponse_Error{Type: kind.Name(), Message: err.Error()}
}
