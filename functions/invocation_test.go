package functions

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-lambda-go/lambdacontext"
	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/engine/settings"
)

func newConnections() (aws.Config, *connections) {
	cfg, c := manageConnections(aws.Config{})
	c.mounts = filesystem.New(settings.Default())
	return cfg, c
}

func TestWorkIsCancelledBeforeLambdasDeadline(t *testing.T) {
	end := time.Now().Add(time.Hour)
	ctx, cancel := context.WithDeadline(t.Context(), end)
	defer cancel()
	var got time.Time
	_, c := newConnections()
	_, err := guarded{lambda.NewHandler(func(ctx context.Context) { got, _ = ctx.Deadline() }), c}.Invoke(ctx, nil)
	if err != nil || end.Sub(got) != windUp {
		t.Errorf("the work may go on until %v of %v (error %v)", got, end, err)
	}
}

func TestConnectionsAreKeptOnlyAcrossShortFreezes(t *testing.T) {
	var dials atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			dials.Add(1)
		}
	}
	server.Start()
	defer server.Close()

	cfg, c := newConnections()
	handler := guarded{lambda.NewHandler(func() error {
		response, err := cfg.HTTPClient.(*http.Client).Get(server.URL)
		if err != nil {
			return err
		}
		return response.Body.Close()
	}), c}
	for _, step := range []struct {
		freeze time.Duration
		dials  int32
	}{{0, 1}, {time.Second, 1}, {2 * longFreeze, 2}, {0, 2}} {
		c.lastUse.Add(-int64(step.freeze.Seconds()))
		if _, err := handler.Invoke(t.Context(), nil); err != nil || dials.Load() != step.dials {
			t.Fatalf("after %+v: %d connections, error %v", step, dials.Load(), err)
		}
	}
}

func TestLogLinesCarryTheRequestID(t *testing.T) {
	var lines strings.Builder
	ctx := lambdacontext.NewContext(t.Context(), &lambdacontext.LambdaContext{AwsRequestID: "r-1"})
	slog.New(logHandler{Handler: slog.NewJSONHandler(&lines, nil)}).With("job", "j").InfoContext(ctx, "hello")
	if !strings.Contains(lines.String(), `"job":"j","requestId":"r-1"`) {
		t.Errorf("logged %s", &lines)
	}
}
