// Package moto runs moto, an emulator of AWS, on loopback. It serves DynamoDB,
// S3, SQS, Step Functions, EventBridge, Secrets Manager, Glue and more, and
// enforces neither IAM nor quotas.
package moto

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/howdah/howdah/localstack/testbed/toolcache"
)

// The region and the account that everything is made in.
const (
	Region  = "us-east-1"
	Account = "123456789012"
)

const dummyKey = "testing"

// packages is what the services in use need, a fraction of moto[server].
var packages = []string{
	"moto==5.2.7", "boto3==1.45.11", "flask==3.1.3", "flask-cors==6.1.0", "werkzeug==3.1.9",
	"antlr4-python3-runtime==4.13.2", "jsonpath-ng==1.18.0", "py-partiql-parser==0.6.3", "PyYAML==6.0.5",
	"pyparsing==3.3.4",
}

//go:embed launch.py
var launcher string

// Server is a running moto, with nothing in it at first.
type Server struct {
	// URL is the endpoint of every service.
	URL string

	cmd *exec.Cmd
	// stdin is moto's standard input. It exits when that closes, as it does when this process dies.
	stdin     io.Closer
	lambda    *httptest.Server
	functions sync.Map
	// triggers counts the pollers of queues and their invocations, which end with life.
	triggers sync.WaitGroup
	life     context.Context
	end      context.CancelFunc
}

// Start runs a moto that ends with the test.
func Start(t testing.TB) *Server {
	t.Helper()
	s, err := Launch(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// Launch installs moto if need be, and runs it until Close or the end of this process.
func Launch(ctx context.Context) (*Server, error) {
	venv, err := toolcache.Python(ctx, "moto", packages...)
	if err != nil {
		return nil, err
	}
	s := &Server{}
	s.life, s.end = context.WithCancel(context.Background())
	routes := http.NewServeMux()
	routes.HandleFunc("POST /2015-03-31/functions/{name}/invocations", s.invoke)
	s.lambda = httptest.NewUnstartedServer(routes)
	s.lambda.Config.BaseContext = func(net.Listener) context.Context { return s.life }
	s.lambda.Start()
	if err := s.spawn(filepath.Join(venv, "bin", "python")); err != nil {
		s.end()
		s.lambda.Close()
		return nil, fmt.Errorf("start moto: %w", err)
	}
	return s, nil
}

func (s *Server) spawn(python string) error {
	s.cmd = exec.Command(python, "-I", "-c", launcher, s.lambda.URL)
	s.cmd.Env = environment(s.lambda.URL)
	s.cmd.Stderr = os.Stderr
	// Ctrl-C is for this process, which then ends moto when it is done with it.
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdout, err := s.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	s.stdin, err = s.cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := s.cmd.Start(); err != nil {
		return err
	}
	var port int
	if _, err := fmt.Fscanln(stdout, &port); err != nil {
		s.stdin.Close()
		return fmt.Errorf("it gave no port: %w (%v)", err, s.cmd.Wait()) //nolint:errorlint // The exit status may be nil.
	}
	s.URL = fmt.Sprintf("http://127.0.0.1:%d", port)
	return nil
}

// Close cancels the invocations that are under way, and ends moto.
func (s *Server) Close() {
	s.end()
	s.triggers.Wait()
	s.stdin.Close()
	_ = s.cmd.Wait()
	s.lambda.Close()
}

// Config is the configuration for SDK clients. It takes nothing from the environment.
func (s *Server) Config() aws.Config {
	return aws.Config{
		Region:       Region,
		BaseEndpoint: aws.String(s.URL),
		Credentials:  credentials.NewStaticCredentialsProvider(dummyKey, dummyKey, ""),
	}
}

// Env is the environment, as NAME=value, that leads any AWS SDK to this server
// and away from the user's own account.
func (s *Server) Env() []string { return environment(s.URL) }

// Setenv puts Env into this process for the rest of a test, which cannot be parallel.
func (s *Server) Setenv(t testing.TB) {
	for _, variable := range s.Env() {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

func environment(endpoint string) []string {
	return []string{
		"AWS_ENDPOINT_URL=" + endpoint,
		"AWS_REGION=" + Region,
		"AWS_DEFAULT_REGION=" + Region,
		"AWS_ACCESS_KEY_ID=" + dummyKey,
		"AWS_SECRET_ACCESS_KEY=" + dummyKey,
		"AWS_SESSION_TOKEN=",
		"AWS_CONFIG_FILE=" + os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
		"AWS_EC2_METADATA_DISABLED=true",
	}
}
