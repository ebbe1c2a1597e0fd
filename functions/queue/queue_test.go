package queue

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"github.com/howdah/howdah/engine/store"
)

func TestDelaysRoundUpWithinSQSsRange(t *testing.T) {
	for wait, want := range map[time.Duration]int32{-time.Hour: 0, 0: 0, 1: 1, time.Second: 1, time.Second + 1: 2, time.Hour: 900} {
		if got := delaySeconds(wait); got != want {
			t.Errorf("%v gave %d, want %d", wait, got, want)
		}
	}
}

func TestDeliverWakesEachRecordOnceOnTimeAndNamesOnlyTheFailures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		at := time.Now().Add(maxSkew / 2)
		var batch []events.SQSMessage
		for i, key := range []string{"good/a", "bad/a", "good/a", "bad/a"} {
			body := fmt.Sprintf(`{"format":1,"key":%q,"at":%q}`, key, at.Format(time.RFC3339Nano))
			batch = append(batch, events.SQSMessage{MessageId: fmt.Sprint(i), Body: body})
		}
		batch = append(batch, events.SQSMessage{MessageId: "junk", Body: "?"}, events.SQSMessage{MessageId: "newer", Body: `{"format":2,"key":"a/b"}`})

		var woken sync.Map
		response := new(Wakeups).Deliver(t.Context(), batch, func(_ context.Context, key store.Key) error {
			if _, again := woken.Swap(key, true); again || time.Now().Before(at) {
				t.Errorf("%s was woken twice, or early", key)
			}
			if key.Partition == "bad" {
				return errors.New("broken")
			}
			return nil
		}, slog.New(slog.DiscardHandler))

		var failed []string
		for _, failure := range response.BatchItemFailures {
			failed = append(failed, failure.ItemIdentifier)
		}
		slices.Sort(failed)
		if _, ok := woken.Load(store.ParseKey("good/a")); !ok || !slices.Equal(failed, []string{"1", "3", "junk", "newer"}) {
			t.Errorf("failures %v; the good record woken: %t", failed, ok)
		}
	})
}

func TestAHungWakeUpDelaysNoOtherOfItsBatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		var batch []events.SQSMessage
		for i := range 10 {
			batch = append(batch, events.SQSMessage{MessageId: fmt.Sprint(i), Body: fmt.Sprintf(`{"format":1,"key":"%d/a"}`, i)})
		}
		new(Wakeups).Deliver(t.Context(), batch, func(_ context.Context, key store.Key) error {
			if late := time.Since(began); late > 0 {
				t.Errorf("%s waited %s", key, late)
			}
			time.Sleep(10 * time.Second)
			return nil
		}, slog.New(slog.DiscardHandler))
	})
}
