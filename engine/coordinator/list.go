package coordinator

import (
	"context"
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/calendar"
	"github.com/howdah/howdah/hpdl/diag"
)

// Filter selects actions. The zero Filter selects all.
type Filter struct {
	// An action has one of Statuses, if there are any, and none of NotStatuses.
	Statuses, NotStatuses []ActionStatus
	// Its nominal time is from From on and before Before, where those are set.
	From, Before time.Time
	// It is one of At, if there are any, and none of NotAt.
	At, NotAt []time.Time
}

var filterForm = regexp.MustCompile(`^(?i)(status|nominaltime)\s*(<=|>=|!=|<|>|=)\s*(.*)$`)

// ParseFilter reads Oozie's form: status=KILLED;status!=FAILED;nominaltime>=2024-01-31T18:30Z.
func ParseFilter(text string) (f Filter, err error) {
	for item := range strings.SplitSeq(text, ";") {
		item = strings.TrimSpace(item)
		if item == "" {
			continue
		}
		match := filterForm.FindStringSubmatch(item)
		why := "it must compare status or nominaltime with a value"
		if match != nil && strings.EqualFold(match[1], "status") {
			why = f.addStatus(match[2], ActionStatus(strings.ToUpper(match[3])))
		} else if match != nil {
			why = f.addTime(match[2], match[3])
		}
		if why != "" {
			return Filter{}, diag.Errorf("E0421", "Invalid job filter [%s], %s", item, why)
		}
	}
	return f, nil
}

func (f *Filter) addStatus(comparator string, status ActionStatus) (mistake string) {
	switch {
	case !slices.Contains(actionStatuses, status):
		return "no action has that status"
	case comparator == "=":
		f.Statuses = append(f.Statuses, status)
	case comparator == "!=":
		f.NotStatuses = append(f.NotStatuses, status)
	default:
		return "a status is compared with = or !="
	}
	return ""
}

func (f *Filter) addTime(comparator, date string) (mistake string) {
	t, err := calendar.Parse(date)
	if err != nil {
		return err.Error()
	}
	if comparator == ">" || comparator == "<=" {
		t = t.Add(time.Second)
	}
	switch comparator[0] {
	case '=':
		f.At = append(f.At, t)
	case '!':
		f.NotAt = append(f.NotAt, t)
	case '<':
		f.Before = job.Earliest(f.Before, t)
	default:
		f.From = slices.MaxFunc([]time.Time{f.From, t}, time.Time.Compare)
	}
	return ""
}

func (f *Filter) allows(status ActionStatus) bool {
	return (len(f.Statuses) == 0 || slices.Contains(f.Statuses, status)) && !slices.Contains(f.NotStatuses, status)
}

// Query asks for a page of a job's actions.
type Query struct {
	Filter      Filter
	Skip, Limit int
	// Descending puts the newest first.
	Descending bool
}

// Actions returns a page of a job's actions, and how many match in all.
func (s *Service) Actions(ctx context.Context, j *Job, q Query) (page []*ActionInfo, total int, err error) {
	candidates, err := s.candidates(ctx, j, &q.Filter)
	if err != nil {
		return nil, 0, err
	}
	// The job's counts spare most of the reading.
	everyone := candidates.count() == j.Last
	matching := 0
	liveOnly := true
	for status, count := range j.Counts {
		if q.Filter.allows(status) {
			matching, liveOnly = matching+count, liveOnly && slices.Contains(unfinishedStatuses, status)
		}
	}
	skip, known := max(q.Skip, 0), -1
	switch {
	case matching >= j.Last:
		known = candidates.count()
		candidates, skip = candidates.drop(skip, q.Descending), 0
	case liveOnly:
		candidates = candidates.within(j.live())
	case everyone:
		known = matching
	}
	var actions []*Action
	for a, err := range s.scan(ctx, j.ID, candidates, q, known >= 0) {
		if err != nil {
			return nil, 0, err
		}
		if !q.Filter.allows(a.Status) {
			continue
		}
		total++
		if total > skip && len(actions) < q.Limit {
			actions = append(actions, a)
		}
		if known >= 0 && (len(actions) >= q.Limit || total == known) {
			break
		}
	}
	if known >= 0 {
		total = known
	}
	page, err = s.Describe(ctx, actions...)
	return page, total, err
}

// candidates returns the actions whose nominal times a filter allows.
func (s *Service) candidates(ctx context.Context, j *Job, f *Filter) (numbers, error) {
	chosen, err := s.between(ctx, j, f.From, f.Before)
	at := func(times []time.Time) (set numbers) {
		for _, t := range times {
			var one numbers
			if err == nil {
				one, err = s.between(ctx, j, t, t.Add(time.Second))
			}
			set = set.plus(one)
		}
		return set
	}
	if len(f.At) > 0 {
		chosen = chosen.within(at(f.At))
	}
	chosen = chosen.minus(at(f.NotAt))
	return chosen, err
}

func (s *Service) scan(ctx context.Context, id string, set numbers, q Query, stopsEarly bool) iter.Seq2[*Action, error] {
	return func(yield func(*Action, error) bool) {
		runs := slices.All(set)
		if q.Descending {
			runs = slices.Backward(set)
		}
		for _, run := range runs {
			keys := actionRange(id, run[0], run[1])
			keys.Descending = q.Descending
			if stopsEarly {
				keys.Page = max(q.Limit, 50)
			}
			for a, err := range store.Each[Action](ctx, s.p.Records, keys) {
				if !yield(a, err) {
					return
				}
			}
		}
	}
}
