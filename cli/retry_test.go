package cli

import (
	"context"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// pipeListener connects a client to a server in memory, so that both can run on a fake clock.
type pipeListener chan net.Conn

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, open := <-l; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (l pipeListener) Close() error {
	close(l)
	return nil
}

func (pipeListener) Addr() net.Addr { return &net.UnixAddr{} }

func (l pipeListener) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	l <- server
	return client, nil
}

func answer(status int, code, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("oozie-error-code", code)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

var (
	asHowdah       = answer(http.StatusOK, "", `{"product":"Howdah"}`)
	asOozie        = answer(http.StatusNotFound, "", "<html>Not Found</html>")
	created        = answer(http.StatusCreated, "", `{"id":"1-W"}`)
	gatewayTimeout = answer(http.StatusGatewayTimeout, "", "")
)

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func breakOff(w http.ResponseWriter, _ *http.Request) {
	w.WriteHeader(http.StatusCreated)
	_ = http.NewResponseController(w).Flush()
	panic(http.ErrAbortHandler)
}

// script runs a command line against a server that gives the answers in turn, and
// the last for good. It returns the headers of the requests, and all the output.
func script(t *testing.T, line string, answers ...http.HandlerFunc) (headers []http.Header, output string) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		server := &http.Server{ReadHeaderTimeout: time.Hour, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			mu.Lock()
			headers = append(headers, r.Header)
			next := answers[min(len(headers), len(answers))-1]
			mu.Unlock()
			next(w, r)
		})}
		listener := make(pipeListener)
		go func() { _ = server.Serve(listener) }()
		defer server.Close()
		defer func(was http.RoundTripper) { http.DefaultTransport = was }(http.DefaultTransport)
		http.DefaultTransport = &http.Transport{DialContext: listener.dial}
		env := map[string]string{"OOZIE_URL": "http://server.test/oozie", "HOWDAH_TOKEN": "secret"}
		_, stdout, stderr := run(t, env, strings.Fields(line)...)
		output = stdout + stderr
	})
	return headers, output
}

func values(headers []http.Header, name string) (found []string) {
	for _, header := range headers {
		found = append(found, header.Get(name))
	}
	return found
}

func TestASubmissionIsRepeatedOnlyToHowdah(t *testing.T) {
	seen := map[string]bool{"": true}
	for name, c := range map[string]struct {
		answers []http.HandlerFunc
		sent    int
		output  string
	}{
		"at once":         {[]http.HandlerFunc{asHowdah, created}, 1, "job: 1-W"},
		"no answer":       {[]http.HandlerFunc{asHowdah, hang, created}, 2, "no answer within 30s"},
		"each trouble":    {[]http.HandlerFunc{asHowdah, gatewayTimeout, hangUp, breakOff, created}, 4, "job: 1-W"},
		"lasting trouble": {[]http.HandlerFunc{asHowdah, gatewayTimeout}, maxTries, "add -Dheader:Idempotency-Key="},
		"a refusal":       {[]http.HandlerFunc{asHowdah, answer(http.StatusBadRequest, "E0701", "")}, 1, "E0701"},
		"safe mode":       {[]http.HandlerFunc{asHowdah, answer(http.StatusServiceUnavailable, "E0002", "")}, 1, "E0002"},
		"Oozie hangs up":  {[]http.HandlerFunc{asOozie, hangUp, created}, 1, "may have been made"},
		"Oozie fails":     {[]http.HandlerFunc{asOozie, gatewayTimeout, created}, 1, "may have been made"},
	} {
		for _, line := range []string{"job -run -Da=b", "job -submit -Da=b", "sqoop -Da=b -command version"} {
			headers, output := script(t, line, c.answers...)
			keys := values(headers[1:], keyHeader)
			if len(keys) != c.sent || len(slices.Compact(keys)) != 1 || seen[keys[0]] || !strings.Contains(output, c.output) {
				t.Fatalf("%s, %s: sent the keys %q, and said %q", name, line, keys, output)
			}
			seen[keys[0]] = true
		}
	}
}

func TestAGivenKeyIsKeptAndOtherCommandsAreNotRepeated(t *testing.T) {
	headers, _ := script(t, "job -run -Da=b -Dheader:Idempotency-Key=mine", asHowdah, hangUp, created)
	if keys := values(headers[1:], keyHeader); !slices.Equal(keys, []string{"mine", "mine"}) {
		t.Errorf("sent the keys %q", keys)
	}
	if headers, output := script(t, "job -rerun 1-W -Da=b", asHowdah, hangUp, created); len(headers) != 2 {
		t.Errorf("%d requests: %s", len(headers), output)
	}
}

func TestTheTokenGoesOnlyToHowdah(t *testing.T) {
	const token = "Bearer secret"
	empty := answer(http.StatusOK, "", "{}")
	unauthorized := answer(http.StatusUnauthorized, "", "")
	for name, c := range map[string]struct {
		answers []http.HandlerFunc
		sent    []string
		output  string
	}{
		"Howdah":             {[]http.HandlerFunc{asHowdah, empty}, []string{"", token}, ""},
		"after a hiccup":     {[]http.HandlerFunc{gatewayTimeout, asHowdah, empty}, []string{"", "", token}, "Trying again"},
		"never answering":    {[]http.HandlerFunc{gatewayTimeout}, make([]string, maxTries), "Error: HTTP error code: 504"},
		"Oozie":              {[]http.HandlerFunc{asOozie, empty}, []string{"", ""}, ""},
		"answering anything": {[]http.HandlerFunc{empty}, []string{"", ""}, ""},
		"wanting a login":    {[]http.HandlerFunc{unauthorized}, []string{"", ""}, "did not answer as Howdah"},
	} {
		for _, line := range []string{"jobs", "job -kill 1-W", "job -run -Da=b", "admin -status", "token list", "why 1-W", "doctor", "sla -summary"} {
			headers, output := script(t, line, c.answers...)
			if sent := values(headers, "Authorization"); !slices.Equal(sent, c.sent) || !strings.Contains(output, c.output) {
				t.Errorf("%s, %s: sent %q, and said %q", name, line, sent, output)
			}
		}
	}
	running := answer(http.StatusOK, "", `{"status":"RUNNING"}`)
	headers, _ := script(t, "job -poll 1-W", asHowdah, running, answer(http.StatusOK, "", `{"status":"KILLED"}`))
	if sent := values(headers, "Authorization"); !slices.Equal(sent, []string{"", token, token}) {
		t.Errorf("a command of several requests sent %q", sent)
	}
}
