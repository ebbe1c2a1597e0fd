package sla

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/calendar"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/el"
	"github.com/howdah/howdah/hpdl/props"
)

// maxAdjustments bounds the history that a job's new actions replay.
const maxAdjustments = 100

// Adjustment is a user's change to the SLAs of a job.
type Adjustment struct {
	// Scope lists a coordinator's action numbers, nominal times and ranges of
	// either, as in 1,3-5,2024-01-01T00:00Z::2024-01-09T00:00Z. Empty means all.
	Scope string `json:"scope,omitempty"`
	// Mute turns alerts off or on, unless it is nil.
	Mute *bool `json:"mute,omitempty"`
	// Terms are new values, which may be expressions, for those SLAs whose subjects have not ended.
	Terms map[string]string `json:"terms,omitempty"`
}

// ParseTerms reads Oozie's form: sla-should-end=30;sla-max-duration=${2 * HOURS}.
func ParseTerms(text string) (map[string]string, error) {
	changes := map[string]string{}
	for pair := range strings.SplitSeq(strings.Trim(text, "; "), ";") {
		name, value, _ := strings.Cut(pair, "=")
		term, prefixed := strings.CutPrefix(strings.TrimSpace(name), "sla-")
		if !prefixed || !slices.Contains(terms, term) {
			return nil, diag.Errorf("E1027", "SLA change failed: %s is none of sla-%s", diag.Quote(name), strings.Join(terms, ", sla-"))
		}
		changes[term] = strings.TrimSpace(value)
	}
	return changes, nil
}

// policy is the adjustments so far, which also apply to a job's later actions and runs.
type policy struct {
	store.Meta
	Job         string       `json:"job"`
	Adjustments []Adjustment `json:"adjustments"`
}

func (p *policy) Key() store.Key     { return store.Key{Partition: p.Job, Sort: "sla-policy"} }
func (*policy) Places() store.Places { return store.Places{} }

func (s *Service) policy(ctx context.Context, id string) (*policy, error) {
	fresh := &policy{Job: id}
	stored, err := store.Load[policy](ctx, s.p.Records, fresh.Key())
	if errors.Is(err, store.ErrNotFound) {
		return fresh, nil
	}
	return stored, err
}

// Adjust changes the SLAs of a workflow, or of a coordinator's actions, those yet to be made included.
func (s *Service) Adjust(ctx context.Context, id string, a Adjustment) error {
	if _, err := covers(a.Scope, &Entry{}); err != nil {
		return err
	}
	if err := a.change(&Entry{ID: id, Nominal: s.p.Now()}); err != nil {
		return err
	}
	err := store.Retry(ctx, func() error {
		p, err := s.policy(ctx, id)
		if err != nil {
			return err
		}
		p.Adjustments = append(p.Adjustments, a)
		p.Adjustments = p.Adjustments[max(len(p.Adjustments)-maxAdjustments, 0):]
		return s.p.Records.Commit(ctx, store.Save(p))
	})
	if err != nil {
		return err
	}
	for item, err := range s.p.Records.Table.Query(ctx, store.Prefix(id, Record+"/")) {
		if err == nil {
			err = s.update(ctx, item.Key, func(t *tracker) (bool, error) { return s.adjust(ctx, t, a) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) adjust(ctx context.Context, t *tracker, a Adjustment) (changed bool, err error) {
	for i := range t.Entries {
		e := &t.Entries[i]
		muted, askParent := e.Muted, e.AskParent
		if err := a.apply(e); err != nil {
			return false, err
		}
		changed = changed || e.Muted != muted || e.AskParent != askParent || len(a.Terms) > 0 && e.Ended.IsZero()
	}
	if changed {
		_, err = s.judge(ctx, t)
	}
	return changed, err
}

func (a Adjustment) apply(e *Entry) error {
	if covered, err := covers(a.Scope, e); a.Scope != "" && !covered {
		return err
	}
	if a.Mute != nil {
		e.Muted, e.AskParent = *a.Mute, false
	}
	if len(a.Terms) == 0 || !e.Ended.IsZero() {
		return nil
	}
	return a.change(e)
}

// change sets the new terms, and withdraws the verdicts on those that moved.
func (a Adjustment) change(e *Entry) error {
	nominal := calendar.Format(e.Nominal, time.UTC)
	env := el.Scope{Constants: el.Minutes, Functions: el.Basic(map[string]el.Function{
		"coord:nominalTime": {Call: func(el.Env, el.Args) (any, error) { return nominal, nil }},
	})}
	start := e.ExpectedStart()
	duration := e.ExpectedDuration()
	end := e.ExpectedEnd()
	for term, text := range a.Terms {
		value, err := el.Evaluate(text, env)
		if err == nil {
			err = e.set(term, value)
		}
		if err != nil {
			return diag.Errorf("E1027", "SLA change failed: %v", err)
		}
	}
	for verdict, moved := range map[*Verdict]bool{
		&e.Start: !start.Equal(e.ExpectedStart()), &e.Duration: duration != e.ExpectedDuration(), &e.End: !end.Equal(e.ExpectedEnd()),
	} {
		if moved {
			*verdict = ""
		}
	}
	return nil
}

// covers reports whether a scope names an entry's coordinator action.
func covers(scope string, e *Entry) (covered bool, err error) {
	_, suffix, _ := strings.Cut(e.ID, "@")
	number, _ := strconv.Atoi(suffix)
	for _, item := range props.SplitList(scope) {
		if first, last, ok := job.Ends(item, "-", strconv.Atoi); ok {
			covered = covered || e.Type == job.CoordinatorAction && first <= number && number <= last
		} else if from, to, ok := job.Ends(item, "::", calendar.Parse); ok {
			covered = covered || !e.Nominal.Before(from) && !e.Nominal.After(to)
		} else {
			return false, diag.Errorf("E0302", "Invalid parameter [%s]: it must be an action number, a date, or a range of either", item)
		}
	}
	return covered, nil
}

// mutedByProperties reports whether the job's properties turn alerts off from the start.
func mutedByProperties(e *Entry, conf props.Map) bool {
	scope := conf["oozie.sla.disable.alerts"]
	covered, _ := covers(scope, e)
	return covered || strings.EqualFold(scope, "ALL")
}
