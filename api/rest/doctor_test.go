package rest_test

import (
	"regexp"
	"strings"
	"testing"
)

func TestTheDoctorIsForAdministrators(t *testing.T) {
	t.Parallel()
	s := newSite(t, siteOptions{})
	if got := s.howdah("root", "doctor"); got.Status != 0 || !strings.HasPrefix(got.Stdout, "ok      store: ") {
		t.Errorf("got %+v", got)
	}
	if got := s.howdah("alice", "doctor"); got.Status == 0 || got.Stdout != "" {
		t.Errorf("got %+v", got)
	}
}

func TestPrometheusMetrics(t *testing.T) {
	t.Parallel()
	s := newSite(t, siteOptions{})
	s.submit("alice", "", s.conf("wf"))
	text := s.must("root", "GET /v2/admin/prometheus", "")
	contains(t, "the metrics", text, "\n"+`howdah_jobs{kind="workflow",status="PREP"} 1`+"\n", "\nhowdah_scheduling_lag_seconds ", `howdah_request_seconds_count{route="POST.jobs"} 1`)
	form := regexp.MustCompile(`^(# HELP \w+ .+|# TYPE \w+ (gauge|counter|summary)|\w+(\{\w+="[^"\\]*"(,\w+="[^"\\]*")*\})? [\d.e+-]+)\n$`)
	for line := range strings.Lines(text) {
		if !form.MatchString(line) {
			t.Errorf("Prometheus cannot read %q", line)
		}
	}
}
