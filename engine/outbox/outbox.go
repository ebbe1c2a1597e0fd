// Package outbox sends what jobs have to say: to the records that watch them, to
// notification URLs, to mail servers and to whatever listens for events.
package outbox

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/howdah/howdah/engine/mail"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/engine/store"
)

const (
	notifyTimeout = 10 * time.Second
	// notifyTries bounds the tries at a notification URL or a mail address, which belongs to a user and may be gone for good.
	notifyTries = 10
)

// Events is the port that tells other systems what jobs do.
type Events interface {
	Publish(ctx context.Context, event Event) error
}

// Event is a change that other systems may care about.
type Event struct {
	// Type is a phrase such as "Workflow Status Change".
	Type   string            `json:"type"`
	Time   time.Time         `json:"time"`
	Detail map[string]string `json:"detail"`
}

// Message is something that a record must still send. Exactly one of Watcher, URL, Event and Mail is set.
type Message struct {
	// Number is unique within the record.
	Number int `json:"n"`
	// Watcher is the key of a record that must learn of a change.
	Watcher string `json:"tell,omitempty"`
	// URL is a notification to GET.
	URL   string        `json:"url,omitempty"`
	Event *Event        `json:"event,omitempty"`
	Mail  *mail.Message `json:"mail,omitempty"`

	Failures int       `json:"failures,omitempty"`
	At       time.Time `json:"at"`
}

// Outbox is the messages of one record. A message is committed with the change that it
// reports, and keeps the record due until it is sent, so each is sent at least once.
type Outbox struct {
	Count    int       `json:"count"`
	Messages []Message `json:"open,omitempty"`
}

func (o *Outbox) add(message Message, now time.Time) {
	o.Count++
	message.Number, message.At = o.Count, now
	o.Messages = append(o.Messages, message)
}

// Notify has each of the watching records look at this one.
func (o *Outbox) Notify(now time.Time, watchers ...string) {
	for _, key := range watchers {
		o.Messages = slices.DeleteFunc(o.Messages, func(m Message) bool { return m.Watcher == key })
		o.add(Message{Watcher: key}, now)
	}
}

// CallURL adds a GET of url, unless that is empty.
func (o *Outbox) CallURL(now time.Time, url string) {
	if url != "" {
		o.add(Message{URL: url}, now)
	}
}

// Publish adds an event, if anything listens.
func (o *Outbox) Publish(listener Events, event Event) {
	if listener != nil {
		o.add(Message{Event: &event}, event.Time)
	}
}

// Mail adds a mail.
func (o *Outbox) Mail(now time.Time, message mail.Message) { o.add(Message{Mail: &message}, now) }

// Inherit takes over the messages of a record that is being removed.
func (o *Outbox) Inherit(other Outbox) {
	for _, message := range other.Messages {
		o.add(message, message.At)
	}
}

// Due is when the next message should be tried, or zero if there is none.
func (o *Outbox) Due() time.Time {
	var first time.Time
	for _, message := range o.Messages {
		if first.IsZero() || message.At.Before(first) {
			first = message.At
		}
	}
	return first
}

// Backoff is the wait before another try after the given number of failures:
// a second, doubling to ten minutes.
func Backoff(failures int) time.Duration {
	return min(time.Second<<min(max(failures-1, 0), 10), 10*time.Minute)
}

// Result is what came of trying one message.
type Result struct {
	number int
	err    error
}

// Sender is what messages are sent with.
type Sender struct {
	Settings *settings.Settings
	Events   Events
	HTTP     func(user string) *http.Client
	Notify   func(ctx context.Context, watcher store.Key) error
	Now      func() time.Time
	// InSafeMode holds back every message but those to watchers.
	InSafeMode func(ctx context.Context) bool
}

// Send tries the messages whose time has come, for a job of the given user. The
// caller passes the results to Acknowledge on its record, read again if need be, and commits.
func (s Sender) Send(ctx context.Context, user string, box Outbox) []Result {
	var results []Result
	var unreachable error
	for _, message := range box.Messages {
		if message.At.After(s.Now()) || message.Watcher == "" && s.InSafeMode(ctx) {
			continue
		}
		var err error
		switch {
		case message.Watcher != "":
			err = s.Notify(ctx, store.ParseKey(message.Watcher))
		case message.Event != nil && s.Events != nil:
			err = s.Events.Publish(ctx, *message.Event)
		case message.Mail != nil:
			err = mail.Send(ctx, s.Settings.SMTP, *message.Mail)
		case message.URL != "":
			// After one failure the rest wait too, which keeps them in order.
			if unreachable == nil {
				unreachable = s.get(ctx, user, message.URL)
			}
			err = unreachable
		}
		results = append(results, Result{message.Number, err})
	}
	return results
}

// Log is a record's log.
type Log interface {
	Warnf(now time.Time, format string, args ...any)
}

// Acknowledge drops the messages that were sent and puts off the others. A notification
// that is given up is noted in log.
func (o *Outbox) Acknowledge(results []Result, now time.Time, log Log) {
	for _, result := range results {
		i := slices.IndexFunc(o.Messages, func(m Message) bool { return m.Number == result.number })
		if i < 0 {
			continue
		}
		if message := &o.Messages[i]; result.err != nil {
			message.Failures++
			message.At = now.Add(Backoff(message.Failures))
			if message.URL == "" && message.Mail == nil || message.Failures < notifyTries {
				continue
			}
			log.Warnf(now, "gave up a notification after %d tries: %v", notifyTries, result.err)
		}
		o.Messages = slices.Delete(o.Messages, i, i+1)
	}
}

func (s Sender) get(ctx context.Context, user, url string) error {
	ctx, cancel := context.WithTimeout(ctx, notifyTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := s.HTTP(user).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("%s answered %s", request.URL.Host, response.Status)
	}
	return nil
}
