package outbox

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"github.com/howdah/howdah/engine/store"
)

// nodeEventDelay is the most that a node's event waits for others to share a wake-up with, where those are billed.
const nodeEventDelay = time.Minute

// Writes is how many writes the messages of the changed records add to their commit.
func Writes(changes []store.Change) int {
	batches, _ := sortMessages(changes, store.MaxWrites)
	return len(batches)
}

// sortMessages puts the messages of the changed records into at most room batches.
// It changes no record, and returns for each outbox with messages those that found no room.
func sortMessages(changes []store.Change, room int) (batches []*batch, left map[*Outbox][]Message) {
	for _, change := range changes {
		holder, ok := change.Record().(Holder)
		if !ok || change.Op() == store.Check || holder.Outgoing().Empty() {
			continue
		}
		if left == nil {
			left = map[*Outbox][]Message{}
		}
		box, job := holder.Outgoing(), change.Record().Key().Partition
		left[box] = nil
		for _, message := range box.Messages {
			receiver := message.receiver()
			i := slices.IndexFunc(batches, func(b *batch) bool { return b.Job == job && b.Receiver == receiver })
			switch {
			case i >= 0:
				batches[i].add(message)
			case len(batches) < room:
				batches = append(batches, &batch{Job: job, Receiver: receiver, Messages: []Message{message}})
			default:
				left[box] = append(left[box], message)
			}
		}
	}
	return batches, left
}

func (b *batch) add(message Message) {
	repeated := message.Watcher != "" && slices.ContainsFunc(b.Messages, func(m Message) bool { return m.Watcher == message.Watcher })
	if !repeated {
		b.Messages = append(b.Messages, message)
	}
}

// enqueue implements store.Extension. It moves the records' messages to batches in the same commit.
func (s *Service) enqueue(ctx context.Context, changes []store.Change, commit func([]store.Change) error) error {
	batches, left := sortMessages(changes, store.MaxWrites-len(changes))
	if len(left) == 0 {
		return commit(changes)
	}
	now := s.o.Now()
	sequence := s.nextSequence(changes, now)
	before := map[*Outbox]Outbox{}
	for box, messages := range left {
		before[box] = *box
		box.Messages = messages
	}
	for _, change := range changes {
		if holder, ok := change.Record().(Holder); ok && change.Op() == store.Put {
			holder.Outgoing().Sequence = sequence
		}
	}
	// The checksum tells apart the batches that two processes make for one job at one instant.
	name := fmt.Sprintf("%019d-%08x", sequence, crc32.ChecksumIEEE([]byte(changes[0].Record().Key().Sort)))
	all := slices.Clone(changes)
	for _, b := range batches {
		b.Name, b.Due = name, now
		if s.mayWait(b) {
			b.Due = now.Truncate(nodeEventDelay).Add(nodeEventDelay)
		}
		all = append(all, store.Save(b))
	}
	if err := commit(all); err != nil {
		for box, was := range before {
			*box = was
		}
		return err
	}
	for _, b := range batches {
		if !s.mayWait(b) {
			s.o.Engine.Soon(ctx, WakeKey(b.Key()), now)
		}
	}
	for _, change := range changes {
		if holder, ok := change.Record().(Holder); ok && len(left[holder.Outgoing()]) > 0 {
			s.o.Engine.Soon(ctx, change.Record().Key(), now)
		}
	}
	return nil
}

// mayWait reports whether a batch is left to the sweep, or to the next batch of its queue that cannot wait.
// A chain of nodes then costs no wake-ups of its own, and its events go ten to a call.
func (s *Service) mayWait(b *batch) bool {
	urgent := func(m Message) bool { return m.Event == nil || m.Event.Type != NodeChanged }
	return !s.o.Alone && !slices.ContainsFunc(b.Messages, urgent)
}

// nextSequence orders a commit's batches after those of all commits that led to it. It is the time
// in nanoseconds, raised above all that this process and the commit's records have seen. So only
// the order between two nodes, run by two processes, relies on their clocks.
func (s *Service) nextSequence(changes []store.Change, now time.Time) int64 {
	sequence := now.UnixNano()
	for _, change := range changes {
		if holder, ok := change.Record().(Holder); ok {
			sequence = max(sequence, holder.Outgoing().Sequence+1)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sequence = max(sequence, s.sequence+1)
	return s.sequence
}
