package outbox

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/howdah/howdah/engine/store"
)

// Record is the type of the keys of batches and queues, which are outbox/RECEIVER/NAME.
const Record = "outbox"

const (
	// queueName sorts after the names of batches, which begin with a digit.
	queueName = "queue"

	toWatchers = "watchers"
	toEvents   = "events"
)

// receiver names who gets the message. Each receiver of a job has its own queue, so none waits for another.
func (m Message) receiver() string {
	switch {
	case m.Watcher != "":
		return toWatchers
	case m.Event != nil:
		return toEvents
	case m.Mail != nil:
		return fmt.Sprintf("mail-%.6x", sha256.Sum256([]byte(strings.Join(m.Mail.To, ","))))
	}
	return fmt.Sprintf("url-%.6x", sha256.Sum256([]byte(host(m.URL))))
}

// host is empty for a URL that cannot be read.
func host(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.ToLower(parsed.Host)
}

func keyOf(job, receiver, name string) store.Key {
	return store.Key{Partition: job, Sort: path.Join(Record, receiver, name)}
}

func receiverOf(key store.Key) string { return path.Base(path.Dir(key.Sort)) }

// CallsOut reports whether waking a record may wait for a receiver outside the engine.
func CallsOut(key store.Key) bool { return key.Type() == Record && receiverOf(key) != toWatchers }

// WakeKey is the key to wake for a record that is due. The batches of a queue share the queue's.
func WakeKey(key store.Key) store.Key {
	if !CallsOut(key) {
		return key
	}
	return keyOf(key.Partition, receiverOf(key), queueName)
}

// batch is the messages of one commit for one receiver. A commit makes its own
// batch, so it reads nothing for that, and a workflow's branches never compete for one.
type batch struct {
	store.Meta
	Job      string `json:"job"`
	Receiver string `json:"receiver"`
	// Name orders the batches of a receiver.
	Name     string    `json:"name"`
	Messages []Message `json:"messages"`
	// Due is zero once the batch is parked: its queue is then due in its place.
	Due time.Time `json:"due,omitzero"`
	// Failures is only for watchers, whose batches need no order and so have no queue.
	Failures Failures `json:"failures,omitempty"`
}

func (b *batch) Key() store.Key { return keyOf(b.Job, b.Receiver, b.Name) }

func (b *batch) Places() store.Places {
	return store.Places{store.Due: store.DuePlace(b.Key(), b.Due)}
}

// queue is how the sending to one receiver stands. It stays until its job is purged, so
// that its version never repeats and a sender who has fallen behind cannot commit.
type queue struct {
	store.Meta
	Job      string `json:"job"`
	Receiver string `json:"receiver"`
	// Due is the earliest time for the next try. It is set whenever a batch is parked.
	Due      time.Time `json:"due,omitzero"`
	Failures Failures  `json:"failures,omitempty"`
	// Leased says that a process is sending, and has until Due for that.
	Leased bool `json:"leased,omitempty"`
}

func (q *queue) Key() store.Key { return keyOf(q.Job, q.Receiver, queueName) }

func (q *queue) Places() store.Places {
	return store.Places{store.Due: store.DuePlace(q.Key(), q.Due)}
}

// keys is the range of the queue's batches and, after them, its own record.
func (q *queue) keys() store.Range {
	return store.Prefix(q.Job, path.Join(Record, q.Receiver)+"/")
}

// Pending reports whether any message of a job has yet to be sent.
func Pending(ctx context.Context, records *store.Records, job string) (bool, error) {
	keys := store.Prefix(job, Record+"/")
	keys.Page = pageSize
	for item, err := range records.Table.Query(ctx, keys) {
		if err != nil {
			return false, err
		}
		if path.Base(item.Key.Sort) != queueName {
			return true, nil
		}
	}
	return false, nil
}
