package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/howdah/howdah/connectors/backoff"
)

const (
	keyHeader = "Idempotency-Key"
	// maxTries bounds the tries of a request that is safe to repeat.
	maxTries = 4
	// The time that the first try may take, and the wait after it. Both double with each try.
	firstTimeout = 30 * time.Second
	firstWait    = time.Second
)

// mayPass reports whether a request was sent, and failed in a way that another try may mend.
func mayPass(err error) bool {
	refused, ok := errors.AsType[*refusal](err)
	// E0002 is the system mode, which an administrator has chosen.
	if !ok || refused.unsent || refused.code == "E0002" {
		return false
	}
	return refused.status == 0 || refused.status == http.StatusTooManyRequests || refused.status >= http.StatusInternalServerError
}

// retry makes a request that is safe to repeat.
func (c *Call) retry(ctx context.Context, send func(context.Context) ([]byte, error)) ([]byte, error) {
	for try := 0; ; try++ {
		timeout := firstTimeout << try
		limited, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer within %v", timeout))
		body, err := send(limited)
		cancel()
		if !mayPass(err) || try+1 == maxTries || ctx.Err() != nil {
			return body, err
		}
		wait := firstWait << try
		fmt.Fprintf(c.Stderr, "%s. Trying again in %v.\n", printable(err.Error()), wait)
		if err := backoff.Sleep(ctx, wait); err != nil {
			return nil, err
		}
	}
}

// submitJob sends a submission with an idempotency key. It repeats it only to a server that makes one job of that.
func (c *Call) submitJob(ctx context.Context, r request, target *url.URL, header http.Header) ([]byte, error) {
	if header.Get(keyHeader) == "" {
		header.Set(keyHeader, rand.Text())
	}
	inDoubt := false
	send := func(ctx context.Context) ([]byte, error) {
		body, err := c.exchange(ctx, r, target, header)
		inDoubt = inDoubt || mayPass(err)
		return body, err
	}
	var body []byte
	var err error
	if c.client.server == howdahServer {
		body, err = c.retry(ctx, send)
	} else {
		body, err = send(ctx)
	}
	if err == nil || !inDoubt {
		return body, err
	}
	advice := "look for it with `" + c.Name + " jobs` before you submit it again"
	if c.client.server == howdahServer {
		advice = fmt.Sprintf("to submit it again without making a second, add -D%s%s=%s", headerPrefix, keyHeader, header.Get(keyHeader))
	}
	return nil, fmt.Errorf("%w\nThe job may have been made: %s", err, advice)
}
