package rest

import (
	"testing"
	"time"

	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/sla"
	"github.com/howdah/howdah/hpdl/diag"
)

// FuzzFilters checks that every parser of the name=value;name=value form accepts its text or refuses it under a code.
func FuzzFilters(f *testing.F) {
	f.Add("status=KILLED;name=a;startcreatedtime=-2d;frequency=5;unit=hours")
	f.Add("status!=FAILED;nominaltime>=2024-01-31T18:30Z")
	f.Add("app_name=a%;nominal_after=2024-01-01T00:00Z;actual_duration_max=5")
	f.Add("endtime=2024-01-01T00:00+0800;concurrency=-1;pausetime=")
	f.Add("sla-should-end=${2 * HOURS}")
	f.Fuzz(func(t *testing.T, text string) {
		parsed, jobs := parseTerms(text, "name", "status", "startcreatedtime", "frequency", "unit")
		_, created := parsed.time("startcreatedtime", time.Now())
		_, frequency := frequencyTags(parsed)
		_, actions := coordinator.ParseFilter(text)
		_, change := coordinator.ParseChange(text)
		_, slas := sla.ParseFilter(text)
		_, terms := sla.ParseTerms(text)
		for _, err := range []error{jobs, created, frequency, actions, change, slas, terms} {
			if err != nil && diag.Code(err) == "" {
				t.Errorf("%q: %v has no code", text, err)
			}
		}
	})
}
