package timers

import (
	"context"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/porttest"
	"github.com/howdah/howdah/engine/store"
)

func TestWakeups(t *testing.T) {
	porttest.Wakeups(t, func(t *testing.T, wake func(context.Context, store.Key) error) job.Wakeups {
		timers := New(func(ctx context.Context, key store.Key) { _ = wake(ctx, key) })
		t.Cleanup(timers.Close)
		return timers
	})
}

func TestStuckWakeUpsHoldOthersUpOnlyForAMoment(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var begun atomic.Int64
		timers := New(func(ctx context.Context, _ store.Key) {
			begun.Add(1)
			<-ctx.Done()
		})
		defer timers.Close()
		for i := range 2 * slots {
			_ = timers.Wake(t.Context(), store.Key{Partition: strconv.Itoa(i)}, time.Now())
		}
		for _, want := range []int64{slots, 2 * slots} {
			if synctest.Wait(); begun.Load() != want {
				t.Errorf("%d have begun, want %d", begun.Load(), want)
			}
			time.Sleep(slotTime)
		}
	})
}

func TestHungReceiversDelayNoJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var jobWoken atomic.Bool
		timers := New(func(ctx context.Context, key store.Key) {
			if key.Type() == "workflow" {
				jobWoken.Store(true)
				return
			}
			<-ctx.Done()
		})
		defer timers.Close()
		for i := range 3 * slots {
			_ = timers.Wake(t.Context(), store.Key{Partition: strconv.Itoa(i), Sort: "outbox/url-0/queue"}, time.Now())
		}
		_ = timers.Wake(t.Context(), store.Key{Partition: "job", Sort: "workflow"}, time.Now())
		synctest.Wait()
		if !jobWoken.Load() {
			t.Error("the job waits for a slot")
		}
	})
}
