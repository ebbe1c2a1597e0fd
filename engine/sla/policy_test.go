package sla

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"strconv"
	"testing"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/diag"
)

func TestDroppingOverriddenAdjustmentsChangesNoResult(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	result := func(adjustments []Adjustment, number int) Entry {
		e := Entry{Type: job.CoordinatorAction, ID: fmt.Sprint("c@", number), Nominal: time.Date(2000, 1, number, 0, 0, 0, 0, time.UTC)}
		for _, a := range adjustments {
			if err := a.apply(&e); err != nil {
				t.Fatal(err)
			}
		}
		return e
	}
	dropped := 0
	for range 500 {
		var all []Adjustment
		var p policy
		for range 8 {
			a := Adjustment{Scope: pick("", "1", "2", "1-2", "2,3", "2000-01-01T00:00Z", "2000-01-01T00:00Z::2000-01-02T00:00Z", "3,2000-01-02T00:00Z")}
			switch random.IntN(3) {
			case 0:
				a.Mute = new(random.IntN(2) == 0)
			case 1:
				a.Terms = map[string]string{pick(shouldEnd, shouldStart): pick("1", "2"), pick(shouldEnd, maxDuration): pick("3", "4")}
			default:
				a.Terms = map[string]string{nominalTime: pick("2000-01-01T00:00Z", "2000-01-03T00:00Z", "${coord:nominalTime()}")}
			}
			all = append(all, a)
			a.Terms = maps.Clone(a.Terms)
			if err := p.add(a); err != nil {
				t.Fatal(err)
			}
		}
		dropped += len(all) - len(p.Adjustments)
		for number := 1; number <= 3; number++ {
			got, want := result(p.Adjustments, number), result(all, number)
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("action %d is %+v, want %+v, after %+v", number, got, want, all)
			}
		}
	}
	if dropped < 500 {
		t.Errorf("only %d adjustments were dropped", dropped)
	}
}

func TestAFullPolicyTakesOnlyWhatReplacesPartOfIt(t *testing.T) {
	var p policy
	for number := range maxPolicySize {
		p.Adjustments = append(p.Adjustments, Adjustment{Scope: strconv.Itoa(number), Mute: new(true)})
	}
	if err := p.add(Adjustment{Scope: "7", Mute: new(false)}); err != nil {
		t.Errorf("a replacement gave %v", err)
	}
	if err := p.add(Adjustment{Scope: "5000", Mute: new(true)}); diag.Code(err) != "E1027" {
		t.Errorf("one too many gave %v", err)
	}
	if err := p.add(Adjustment{Scope: "0-9999", Mute: new(true)}); err != nil || len(p.Adjustments) != 1 {
		t.Errorf("a range gave %v, and left %d adjustments", err, len(p.Adjustments))
	}
}
