package sla

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/engine/mail"
	"github.com/howdah/howdah/engine/outbox"
	"github.com/howdah/howdah/hpdl/calendar"
)

// alert owes an event for a verdict, and a mail if it is a miss that the author asked to hear of.
func (s *Service) alert(t *tracker, e *Entry, verdict Verdict) {
	missed := strings.HasSuffix(string(verdict), "_MISS")
	if missed {
		s.p.Log.Warn("SLA missed", "id", e.ID, "app", e.AppName, "verdict", verdict)
	}
	if e.Muted {
		return
	}
	now := s.p.Now()
	detail := map[string]string{}
	var body strings.Builder
	for _, fact := range s.facts(e, verdict) {
		if fact.value != "" {
			detail[fact.key] = fact.value
			fmt.Fprintf(&body, "%-18s %s\n", fact.label+":", fact.value)
		}
	}
	t.Outbox.Publish(s.p.Events, outbox.Event{Type: "SLA Event", Time: now, Detail: detail})
	if missed && len(e.Contacts) > 0 && slices.Contains(e.AlertOn, verdict) {
		// The subject is Oozie's, since people filter their mail by it.
		subject := fmt.Sprintf("OOZIE - SLA %s (AppName=%s, JobID=%s)", verdict, e.AppName, e.ID)
		t.Outbox.Mail(now, mail.Message{To: e.Contacts, Subject: subject, Body: body.String()})
	}
}

type fact struct{ key, label, value string }

func (s *Service) facts(e *Entry, verdict Verdict) []fact {
	date := func(t time.Time) string {
		if t.IsZero() {
			return ""
		}
		return calendar.Format(t, s.p.Settings.Location())
	}
	span := func(d time.Duration) string {
		if d < 0 {
			return ""
		}
		return d.Round(time.Second).String()
	}
	return []fact{
		{"eventStatus", "SLA event", string(verdict)},
		{"slaStatus", "SLA status", e.Summary()},
		{"jobStatus", "Job status", e.Status},
		{"notificationMessage", "Message", e.Message},
		{"appName", "Application", e.AppName},
		{"appType", "Type", string(e.Type)},
		{"user", "User", e.User},
		{"id", "Id", e.ID},
		{"url", "Link", s.p.ConsoleURL(e.ID)},
		{"parentId", "Parent", e.Parent},
		{"upstreamApps", "Upstream", e.Upstream},
		{"nominalTime", "Nominal time", date(e.Nominal)},
		{"expectedStartTime", "Expected start", date(e.ExpectedStart())},
		{"actualStartTime", "Actual start", date(e.Started)},
		{"expectedEndTime", "Expected end", date(e.ExpectedEnd())},
		{"actualEndTime", "Actual end", date(e.Ended)},
		{"expectedDuration", "Expected duration", span(e.ExpectedDuration())},
		{"actualDuration", "Actual duration", span(e.ActualDuration())},
	}
}
