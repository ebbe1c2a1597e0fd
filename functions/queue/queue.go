// Package queue carries the engine's wake-ups as delayed SQS messages.
package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/howdah/howdah/connectors/backoff"
	"github.com/howdah/howdah/engine/store"
)

const (
	// format is the version of a message's layout.
	format = 1
	// maxDelay is SQS's limit.
	maxDelay = 900 * time.Second
	// maxSkew is how early a message may come and still be waited for.
	maxSkew = time.Second
)

type message struct {
	Format int       `json:"format"`
	Key    string    `json:"key"`
	At     time.Time `json:"at"`
}

// Wakeups is a job.Wakeups. It needs SendMessage on a standard queue: a FIFO
// queue has no delays for single messages. A wake-up often sends the next, so
// the function that reads the queue must be allowed recursive loops.
type Wakeups struct {
	client *sqs.Client
	url    string
}

// New returns the wake-ups that go through the queue at url.
func New(cfg aws.Config, url string) *Wakeups {
	return &Wakeups{client: sqs.NewFromConfig(cfg), url: url}
}

// Wake sends a message that SQS holds back until the given time.
func (w *Wakeups) Wake(ctx context.Context, key store.Key, at time.Time) error {
	body, err := json.Marshal(message{Format: format, Key: key.String(), At: at.UTC()})
	if err == nil {
		_, err = w.client.SendMessage(ctx, &sqs.SendMessageInput{
			QueueUrl: &w.url, MessageBody: new(string(body)), DelaySeconds: delaySeconds(time.Until(at)),
		})
	}
	if err != nil {
		return fmt.Errorf("queue a wake-up of %s: %w", key, err)
	}
	return nil
}

// delaySeconds rounds up, so that no message is early.
func delaySeconds(wait time.Duration) int32 {
	return int32((min(max(wait, 0), maxDelay) + time.Second - 1) / time.Second)
}

// Deliver calls wake for the messages of a batch, for all records at once, and names the
// messages that SQS must bring again. The event source must report batch item failures.
func (w *Wakeups) Deliver(ctx context.Context, batch []events.SQSMessage, wake func(context.Context, store.Key) error, log *slog.Logger) events.SQSEventResponse {
	var mu sync.Mutex
	response := events.SQSEventResponse{BatchItemFailures: []events.SQSBatchItemFailure{}}
	fail := func(ids []string, key string, err error) {
		log.ErrorContext(ctx, "wake-up failed", "record", key, "messages", ids, "error", err)
		mu.Lock()
		defer mu.Unlock()
		for _, id := range ids {
			response.BatchItemFailures = append(response.BatchItemFailures, events.SQSBatchItemFailure{ItemIdentifier: id})
		}
	}

	// One call serves all the messages about a record that are due.
	due := map[string][]string{}
	for _, received := range batch {
		if key, isDue, err := w.open(ctx, received.Body); err != nil {
			fail([]string{received.MessageId}, key, err)
		} else if isDue {
			due[key] = append(due[key], received.MessageId)
		}
	}
	var wg sync.WaitGroup
	for key, ids := range due {
		wg.Go(func() {
			// Two wake-ups of one record may race. That is no fault, and the sweep sees to what the winner leaves.
			if err := wake(ctx, store.ParseKey(key)); errors.Is(err, store.ErrConflict) {
				log.WarnContext(ctx, "wake-up left to the sweep", "record", key, "error", err)
			} else if err != nil {
				fail(ids, key, err)
			}
		})
	}
	wg.Wait()
	return response
}

// open reads a message. One that is early by this machine's clock is waited for, or queued again.
func (w *Wakeups) open(ctx context.Context, body string) (key string, due bool, err error) {
	var m message
	if err := json.Unmarshal([]byte(body), &m); err != nil || m.Format != format || m.Key == "" {
		return "", false, fmt.Errorf("the message is not a wake-up in format %d", format)
	}
	early := time.Until(m.At)
	switch {
	case early > maxSkew:
		return m.Key, false, w.Wake(ctx, store.ParseKey(m.Key), m.At)
	case early > 0:
		return m.Key, true, backoff.Sleep(ctx, early)
	}
	return m.Key, true, nil
}
