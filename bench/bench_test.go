package main

import (
	"errors"
	"math"
	"os"
	"testing"
	"time"

	"github.com/howdah/howdah/localstack/testbed/cloud"
)

func TestSamples(t *testing.T) {
	s := samples{4 * time.Millisecond, time.Millisecond, 1500 * time.Millisecond, 2 * time.Millisecond}
	if got, want := s.String(), "3 ms (1 ms–1.5 s, n=4)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := s.quantile(0.99); got != 1500*time.Millisecond {
		t.Errorf("p99 is %s", got)
	}
}

func TestTheFirstSampleOnlyWarmsUp(t *testing.T) {
	b, taken := &bench{repeats: 3, effort: 1}, time.Duration(0)
	next := func() time.Duration { taken++; return taken }
	if got := b.repeat(time.Hour, next); len(got) != 3 || got[0] != 2 {
		t.Errorf("with time to spare, got %d", got)
	}
	if got := b.repeat(0, next); len(got) != 1 {
		t.Errorf("with no time, got %d", got)
	}
}

func TestGrowthLeavesTheFixedCostOut(t *testing.T) {
	if linear, quadratic := growth(15, 60, 10, 1), growth(15, 510, 10, 1); linear != 10 || quadratic != 100 {
		t.Errorf("got %v and %v", linear, quadratic)
	}
}

func TestAFailureInAWorkerEndsTheGroup(t *testing.T) {
	broken := errors.New("broken")
	err := attempt(func() {
		parallel(2, 5, func(i int) {
			if i == 4 {
				check(broken)
			}
		})
	})
	if !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

func TestThePageHasRoomForEveryGroup(t *testing.T) {
	for _, g := range groups {
		page := string(must(os.ReadFile("../" + g.page)))
		if once := splice(page, g.name, "new"); once == page || splice(splice(page, g.name, "old"), g.name, "new") != once {
			t.Errorf("the tables of %s are not replaced", g.name)
		}
	}
}

func TestABillHasIndexesAndDeliveries(t *testing.T) {
	b := billOf(cloud.Usage{Transitions: 1e6, Calls: map[cloud.Call]cloud.Tally{
		{Function: "task", Service: "DynamoDB", Operation: "PutItem"}: {WriteUnits: 1e6, IndexWriteUnits: 1e6},
		{Function: "task", Service: "SQS", Operation: "SendMessage"}:  {Count: 1e6},
	}})
	// Transitions, writes, messages, and 15,000 seconds at half a GB.
	if want := 25 + 1.25 + 1.20 + 0.10; math.Abs(b.dollars()-want) > 0.001 {
		t.Errorf("got %v, want %v", b.dollars(), want)
	}
}

func TestEventsAreBilledOneByOne(t *testing.T) {
	b := billOf(cloud.Usage{Calls: map[cloud.Call]cloud.Tally{{Function: "wake", Service: "EventBridge", Operation: "PutEvents"}: {Count: 1, Events: 10}}})
	if b[events] != 10 {
		t.Errorf("one call with ten events is billed as %v", b[events])
	}
}
