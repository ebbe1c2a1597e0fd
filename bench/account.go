package main

import (
	"bytes"
	"time"

	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/localstack/testbed/cloud"
)

// account is the AWS runtime on an emulator, with a meter and a fast clock.
type account struct {
	*oozieAPI
	cloud *cloud.Cloud
	clock *fastClock
	// batches are the queue's, which runUntil delivers itself to know when each is done.
	batches chan []byte
}

// openAccount starts the runtime. The caller closes its cloud.
func (b *bench) openAccount() *account {
	// The clock starts in the past, so that a running action is old by the real clock too, and is polled at its slowest.
	a := &account{clock: &fastClock{now: time.Now().Add(-24 * time.Hour).Truncate(time.Minute)}, batches: make(chan []byte, 1)}
	s := settings.Default()
	s.LauncherDir, s.LocalDir = b.bin, b.folder()
	a.cloud = must(cloud.Launch(b.ctx, s, cloud.Options{Tick: -1, Adjust: a.clock.install, Copies: func(payload []byte) int {
		if !bytes.Contains(payload, []byte(`"receiptHandle"`)) {
			return 1
		}
		a.batches <- payload
		return 0
	}}))
	a.oozieAPI = b.oozieAPI(a.cloud.URL, a.cloud.Token, 50*time.Millisecond)
	return a
}

// meter returns the bill for work.
func (a *account) meter(work func()) bill {
	before := must(a.cloud.Usage(a.ctx))
	work()
	return billOf(must(a.cloud.Usage(a.ctx)).Since(before))
}

// runUntil moves the clock on, and delivers the wake-ups on the way, one to an invocation.
func (a *account) runUntil(limit time.Time) {
	for send := a.clock.next(limit); send != nil; send = a.clock.next(limit) {
		check(send(a.ctx))
		select {
		case batch := <-a.batches:
			result := must(a.cloud.Deliver(a.ctx, batch))
			expect(!bytes.Contains(result, []byte("itemIdentifier")), "a wake-up failed: %s", batch)
		case <-a.ctx.Done():
			check(a.ctx.Err())
		}
	}
}

// drive keeps the clock going at about its real pace, until done says yes and the engines have come to rest.
func (a *account) drive(done func() bool) {
	const rest = time.Second
	lastWork, seen := time.Now(), int64(0)
	a.await("the functions to finish", time.Now(), a.pause, func() bool {
		a.runUntil(a.clock.read().Add(a.pause))
		// One reading is that of the line above.
		if before := seen; !done() || a.clock.readings.Load() > before+1 {
			lastWork = time.Now()
		}
		seen = a.clock.readings.Load()
		return time.Since(lastWork) > rest
	})
}

// pass lets so many minutes pass, with the minute rule's ticks.
func (a *account) pass(minutes int) {
	for range minutes {
		a.runUntil(a.clock.read().Truncate(time.Minute).Add(time.Minute))
		check(a.cloud.Tick(a.ctx))
	}
}

// hour is the bill for an hour in which no one calls.
func (a *account) hour() bill {
	minutes := a.size(60, 10)
	return a.meter(func() { a.pass(minutes) }).times(60 / float64(minutes))
}
