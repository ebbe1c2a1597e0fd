// Package outbox sends what jobs have to say: to the records that watch them, to
// notification URLs, to mail servers and to whatever listens for events.
//
// A rule adds a message to its record's Outbox. The commit that saves the record
// moves the message to a batch, a record of its own in the job's partition. So a
// message is stored exactly when its change is, and no job waits while it is sent.
// The batches for one receiver are a queue, which one process at a time sends in order.
package outbox

import (
	"time"

	"github.com/howdah/howdah/connectors/mail"
)

// Message is something to send. Exactly one of Watcher, URL, Event and Mail is set.
type Message struct {
	// Watcher is the key of a record that must be notified of a change. It is stored as tell.
	Watcher string `json:"tell,omitempty"`
	// URL is a notification to GET.
	URL   string        `json:"url,omitempty"`
	Event *Event        `json:"event,omitempty"`
	Mail  *mail.Message `json:"mail,omitempty"`

	Created time.Time `json:"at"`
}

// Outbox is the messages that a record's next commit will queue.
//
// A stored record holds some only if its commit had no room for them, or if the
// first release wrote it. It is then due, and its wake-up must save it.
type Outbox struct {
	Messages []Message `json:"open,omitempty"`
	// Sequence numbers the latest batch that was committed with the record.
	Sequence int64 `json:"sequence,omitempty"`
}

// Holder is a record that has an Outbox.
type Holder interface {
	Outgoing() *Outbox
}

// Notify has each of the watching records look at this one.
func (o *Outbox) Notify(now time.Time, watchers ...string) {
	for _, key := range watchers {
		o.Messages = append(o.Messages, Message{Watcher: key, Created: now})
	}
}

// CallURL adds a GET of url, unless that is empty.
func (o *Outbox) CallURL(now time.Time, url string) {
	if url != "" {
		o.Messages = append(o.Messages, Message{URL: url, Created: now})
	}
}

// Publish adds an event, if there is a listener.
func (o *Outbox) Publish(listener Events, event Event) {
	if listener != nil {
		o.Messages = append(o.Messages, Message{Event: &event, Created: event.Time})
	}
}

// Mail adds a mail.
func (o *Outbox) Mail(now time.Time, message mail.Message) {
	o.Messages = append(o.Messages, Message{Mail: &message, Created: now})
}

// Empty reports whether there is nothing to queue.
func (o *Outbox) Empty() bool { return len(o.Messages) == 0 }

// Due is when the record must be saved for its messages' sake, or zero if it has none.
func (o *Outbox) Due() time.Time {
	if o.Empty() {
		return time.Time{}
	}
	return o.Messages[0].Created
}
