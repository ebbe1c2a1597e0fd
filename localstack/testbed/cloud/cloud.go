// Package cloud is the AWS runtime on one machine: the real Lambda handlers and
// adapters, in this process, around moto. Each function has an engine of its
// own, so that they share nothing but what they would on AWS.
package cloud

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"os/user"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-lambda-go/lambda"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/functions"
	"github.com/howdah/howdah/functions/gateway"
	"github.com/howdah/howdah/localstack/testbed/moto"
)

// Options is how a Cloud differs from the usual.
type Options struct {
	// Listen is the API's address. The default is a free port on loopback.
	Listen string
	// Tick is the period of the minute rule. The default is a minute, and a negative one leaves ticks to the caller.
	Tick time.Duration
	// Copies says how often to deliver an SQS batch or an EventBridge event, given as its payload:
	// 0 loses it and 2 repeats it. The default is once.
	Copies func(payload []byte) int
	// Adjust may change the ports of each function's engine.
	Adjust func(*engine.Ports)
	// Timeout is how long an invocation may last. The default is Lambda's limit.
	Timeout time.Duration
	// Secrets are put in Secrets Manager, by name, for those that the settings' aws section names.
	Secrets map[string]string
}

// Cloud is a deployed Howdah.
type Cloud struct {
	// URL is the OOZIE_URL, and Token is the administrator's.
	URL   string
	Token string
	// Moto is the AWS that it runs on, and Environment its resources there. A bucket
	// that has EventBridge notifications on wakes whatever waits for its objects.
	Moto        *moto.Server
	Environment functions.Environment
	// EMR has no cluster at first.
	EMR EMR
	// Runtime is the api function's, for a look behind the API.
	Runtime *functions.Runtime

	options  Options
	recorder *recorder
	emr      *httptest.Server
	runtimes []*functions.Runtime
	wake     lambda.Handler
	front    http.Server
	stop     context.CancelFunc
	running  sync.WaitGroup
}

// Start runs a Cloud that ends with the test. At most one Options counts.
func Start(t testing.TB, s *settings.Settings, options ...Options) *Cloud {
	t.Helper()
	c, err := Launch(t.Context(), s, append(options, Options{})[0])
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

// Launch runs a Cloud until Close. It sets s.URL, and makes the OS user the
// administrator if s has none. Unlike AWS, it allows s.LocalDir.
func Launch(ctx context.Context, s *settings.Settings, options Options) (*Cloud, error) {
	if len(s.Admins) == 0 {
		me, err := user.Current()
		if err != nil {
			return nil, err
		}
		s.Admins = []string{me.Username}
	}
	listener, err := net.Listen("tcp", cmp.Or(options.Listen, "127.0.0.1:0"))
	if err != nil {
		return nil, err
	}
	c := &Cloud{URL: "http://" + listener.Addr().String() + "/" + gateway.Stage, Token: rand.Text(), options: options, recorder: newRecorder()}
	s.URL = c.URL
	c.Moto, err = moto.Launch(ctx)
	if err != nil {
		listener.Close()
		return nil, err
	}
	c.emr = httptest.NewServer(&c.EMR)
	life, stop := context.WithCancel(context.Background())
	c.stop, c.front.BaseContext = stop, func(net.Listener) context.Context { return life }
	if err := c.deploy(ctx, s); err != nil {
		listener.Close()
		c.Close()
		return nil, err
	}
	c.running.Go(func() { _ = c.front.Serve(listener) })
	if options.Tick >= 0 {
		c.running.Go(func() { c.keepTime(life, cmp.Or(options.Tick, job.SweepInterval)) })
	}
	return c, nil
}

// Close ends the Cloud, and all its jobs are gone. Programs that it has launched go on.
func (c *Cloud) Close() {
	c.stop()
	_ = c.front.Close()
	c.running.Wait()
	c.Moto.Close()
	c.emr.Close()
	for _, r := range c.runtimes {
		r.Close()
	}
}

// Deliver invokes the wake function with a payload, once, and returns its result.
func (c *Cloud) Deliver(ctx context.Context, payload []byte) ([]byte, error) {
	return c.wake.Invoke(ctx, payload)
}

// Tick delivers the minute rule's event now, once.
func (c *Cloud) Tick(ctx context.Context) error {
	_, err := c.Deliver(ctx, tickEvent(time.Now()))
	return err
}

func (c *Cloud) keepTime(ctx context.Context, period time.Duration) {
	ticks := time.NewTicker(period)
	defer ticks.Stop()
	for {
		select {
		case now := <-ticks.C:
			_, _ = unreliable{c}.Invoke(ctx, tickEvent(now)) // The handler logs its failures.
		case <-ctx.Done():
			return
		}
	}
}

func tickEvent(at time.Time) []byte {
	payload, _ := json.Marshal(events.EventBridgeEvent{
		Version: "0", ID: rand.Text(), Source: "aws.events", DetailType: functions.TickEvent,
		AccountID: moto.Account, Region: moto.Region, Time: at.UTC().Truncate(time.Second), Detail: json.RawMessage("{}"),
		Resources: []string{"arn:aws:events:" + moto.Region + ":" + moto.Account + ":rule/howdah-minute"},
	})
	return payload
}

// unreliable is the wake function as its triggers reach it.
type unreliable struct{ cloud *Cloud }

func (u unreliable) Invoke(ctx context.Context, payload []byte) (result []byte, err error) {
	copies := 1
	if u.cloud.options.Copies != nil {
		copies = u.cloud.options.Copies(payload)
	}
	if copies <= 0 {
		return []byte("{}"), nil
	}
	var repeats sync.WaitGroup
	defer repeats.Wait()
	for range copies - 1 {
		repeats.Go(func() { _, _ = u.cloud.Deliver(ctx, payload) })
	}
	return u.cloud.Deliver(ctx, payload)
}
