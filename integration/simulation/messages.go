package simulation

import (
	"maps"
	"slices"
	"strings"
	"time"
)

// The ways in which others are notified of a job.
const (
	byEvent        = "event"
	byNotification = "notification"
)

// stream is all that one receiver gets about one job, its nodes and its actions.
type stream struct{ channel, job string }

// message says that a job, a node or an action has a status.
type message struct{ subject, status string }

// expectation is a message that a commit calls for.
type expectation struct {
	message
	// began is when the commit was asked for, and applied when it took effect.
	began, applied time.Time
}

// precedes reports whether c, which was applied first, must also be received first. Two
// records of a workflow whose commits were under way at once may be received either way round.
func (c expectation) precedes(later expectation) bool {
	return c.subject == later.subject || c.applied.Equal(later.applied) || c.applied.Before(later.began)
}

func streamOf(channel, subject string) stream {
	id, _, _ := strings.Cut(subject, "@")
	return stream{channel, id}
}

func (w *world) expect(by task, channel string, m message) {
	s := streamOf(channel, m.subject)
	w.expected[s] = append(w.expected[s], expectation{m, by.commitBegan, time.Now()})
}

func (w *world) receive(channel string, m message) {
	s := streamOf(channel, m.subject)
	w.received[s] = append(w.received[s], m)
}

// auditMessages checks that each change was received, in order, and that the last status received is the present one.
func (w *world) auditMessages() {
	for _, j := range w.order {
		w.auditStream(stream{byEvent, j.ID})
		notifications := stream{byNotification, j.ID}
		if changes := w.expected[notifications]; changes != nil {
			var want []message
			for _, c := range changes {
				want = append(want, c.message)
			}
			got := slices.Compact(w.received[notifications])
			w.require(slices.Equal(got, want), "the URL received %v for %v", got, want)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(w.slaEnded)) {
		w.require(w.slaEnded[id], "the end of the SLA of %s was never announced", id)
	}
}

func (w *world) auditStream(s stream) {
	changes, received := w.expected[s], w.received[s]
	heardAt := make([]int, len(changes))
	final := map[string]string{}
	for i, c := range changes {
		from := 0
		for k, earlier := range changes[:i] {
			if earlier.precedes(c) {
				from = max(from, heardAt[k]+1)
			}
		}
		offset := slices.Index(received[from:], c.message)
		if offset < 0 {
			w.broken("%v was not received in its turn, among %v", c.message, received)
			return
		}
		heardAt[i], final[c.subject] = from+offset, c.status
	}
	for _, m := range slices.Backward(received) {
		if status, ok := final[m.subject]; ok {
			w.require(m.status == status, "%s is %s, but was last announced as %s", m.subject, status, m.status)
			delete(final, m.subject)
		}
	}
}
