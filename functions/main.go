package functions

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-lambda-go/lambdacontext"
	"github.com/aws/aws-sdk-go-v2/config"
)

// Main is the whole of a function's main. Lambda starts another instance if this one cannot get ready.
func Main() {
	lines := slog.NewJSONHandler(os.Stdout, &slog.HandlerOptions{ReplaceAttr: lambdacontext.ReplaceAttr})
	slog.SetDefault(slog.New(logHandler{lines, Metrics{os.Stdout, os.Getenv(stackVariable)}}))
	handler, err := Load(context.Background(), os.Getenv("_HANDLER"))
	if err != nil {
		slog.Error("the function cannot start", "error", err)
		os.Exit(1)
	}
	lambda.Start(handler)
}

// Load makes the named function's handler from the process's environment and the function's package.
func Load(ctx context.Context, name string) (lambda.Handler, error) {
	function := Functions[name]
	if function == nil {
		return nil, fmt.Errorf("the function's handler must be api, task or wake, not %q", name)
	}
	env, err := ReadEnvironment(os.Getenv)
	if err != nil {
		return nil, err
	}
	cfg, err := config.LoadDefaultConfig(ctx)
	if err != nil {
		return nil, err
	}
	s, err := LoadSettings(filepath.Join(os.Getenv("LAMBDA_TASK_ROOT"), SettingsFile), env)
	if err != nil {
		return nil, err
	}
	h := &renewing{config: cfg, env: env, settings: s, function: function}
	return h, h.renew(ctx)
}

// logHandler adds the invocation's id to each line, and counts errors.
type logHandler struct {
	slog.Handler
	metrics Metrics
}

func (h logHandler) Handle(ctx context.Context, record slog.Record) error {
	if invocation, ok := lambdacontext.FromContext(ctx); ok {
		record.AddAttrs(slog.String("requestId", invocation.AwsRequestID))
	}
	if record.Level >= slog.LevelError {
		h.metrics.count(MetricErrors)
	}
	return h.Handler.Handle(ctx, record)
}

func (h logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return logHandler{h.Handler.WithAttrs(attrs), h.metrics}
}

func (h logHandler) WithGroup(name string) slog.Handler {
	return logHandler{h.Handler.WithGroup(name), h.metrics}
}
