package gateway

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"unicode/utf8"

	"github.com/aws/aws-lambda-go/events"
)

// MaxPayload is Lambda's limit on an event and on its answer, each as JSON.
const MaxPayload = 6 << 20

var errTooLarge = errors.New("the answer is larger than the 6 MB that AWS Lambda can return")

// response is an http.ResponseWriter that holds no more than can be returned.
type response struct {
	header http.Header
	head   bool
	// sent is the header as it was when status was set.
	sent     http.Header
	status   int
	body     bytes.Buffer
	tooLarge bool
}

func (w *response) Header() http.Header { return w.header }

func (w *response) WriteHeader(status int) {
	if w.status == 0 && status >= http.StatusOK {
		w.status, w.sent = status, w.header.Clone()
	}
}

func (w *response) Write(data []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	if w.head {
		return len(data), nil
	}
	w.tooLarge = w.tooLarge || w.body.Len()+len(data) > MaxPayload
	if w.tooLarge {
		return 0, errTooLarge
	}
	return w.body.Write(data)
}

// payload is the function's result. Past the limit, Lambda would fail with no word to the client.
func (w *response) payload() []byte {
	w.WriteHeader(http.StatusOK)
	body := w.body.Bytes()
	// API Gateway would call it JSON.
	if _, typed := w.sent["Content-Type"]; !typed && len(body) > 0 {
		w.sent.Set("Content-Type", http.DetectContentType(body))
	}
	result := events.APIGatewayProxyResponse{StatusCode: w.status, MultiValueHeaders: w.sent, Body: string(body)}
	if !utf8.Valid(body) {
		result.Body, result.IsBase64Encoded = base64.StdEncoding.EncodeToString(body), true
	}
	if payload := marshal(result); !w.tooLarge && len(payload) <= MaxPayload {
		return payload
	}
	return refusal(http.StatusBadRequest, "E0307", errTooLarge.Error()+": ask for less, with len, offset or a filter")
}

// refusal is an error as Oozie's clients read it.
func refusal(status int, code, message string) []byte {
	message = code + ": " + message
	return marshal(events.APIGatewayProxyResponse{StatusCode: status, Body: message + "\n", MultiValueHeaders: http.Header{
		"Content-Type":           {"text/plain; charset=utf-8"},
		"X-Content-Type-Options": {"nosniff"},
		"oozie-error-code":       {code},
		"oozie-error-message":    {message},
	}})
}

func marshal(result events.APIGatewayProxyResponse) []byte {
	var payload bytes.Buffer
	encoder := json.NewEncoder(&payload)
	encoder.SetEscapeHTML(false) // Escaped, XML would reach the limit much sooner.
	_ = encoder.Encode(result)   // Strings and numbers always marshal.
	return payload.Bytes()
}
