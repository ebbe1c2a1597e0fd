// Package access keeps the tokens and the system mode, and decides what a user may do with a job.
package access

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/hpdl/diag"
)

// MayUse reports whether user may change a job, and read its configuration,
// definition and logs. Its owner, those in its ACL and administrators may.
func MayUse(s *settings.Settings, user string, h *job.Header) bool {
	if user == "" {
		return false
	}
	if user == h.User || s.IsAdmin(user) {
		return true
	}
	for entry := range strings.SplitSeq(h.Group, ",") {
		entry = strings.TrimSpace(entry)
		if members, isGroup := s.Groups[entry]; slices.Contains(members, user) || !isGroup && entry == user {
			return true
		}
	}
	return false
}

// CheckJob refuses a user who may not use a job.
func CheckJob(s *settings.Settings, user string, h *job.Header) error {
	switch {
	case MayUse(s, user, h):
		return nil
	case h.Kind() == job.Workflow:
		return diag.Errorf("E0508", "User [%s] not authorized for WF job [%s]", user, h.ID)
	}
	return diag.Errorf("E0509", "User [%s] not authorized for %s job [%s]", user, h.Kind(), h.ID)
}

// CheckAdmin refuses a user who is not an administrator.
func CheckAdmin(s *settings.Settings, user string) error {
	if !s.IsAdmin(user) {
		return diag.Errorf("E0503", "User [%s] does not have admin privileges", user)
	}
	return nil
}

// CheckDoAs refuses a user who may not act as the other.
func CheckDoAs(s *settings.Settings, user, other string) error {
	if user == "" || !s.MayActAs(user, other) {
		return diag.Errorf("E1400", "User [%s] may not act as [%s]: the setting proxy_users does not allow it", user, other)
	}
	return CheckName(other)
}

// CheckName refuses text that cannot be a user's name. A name goes into paths,
// ACLs and Hadoop's requests, where other characters would mean something.
func CheckName(user string) error {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_.-@", r)
	}
	if n := utf8.RuneCountInString(user); n == 0 || n > 100 || strings.ContainsFunc(user, odd) || strings.ContainsAny(user[:1], ".-") {
		return diag.Errorf("E0303", "%s is not a user's name: one has up to 100 letters, digits and _ . - @, and begins with neither . nor -", diag.Quote(user))
	}
	return nil
}
