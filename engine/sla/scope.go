package sla

import (
	"slices"
	"strconv"
	"strings"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/calendar"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
)

// scopeItem is a range of action numbers, or of nominal times in Unix milliseconds. Both ends are included.
type scopeItem struct {
	byDate      bool
	first, last int64
}

// parseScope reads a list such as 1,3-5,2024-01-01T00:00Z::2024-01-09T00:00Z.
func parseScope(scope string) ([]scopeItem, error) {
	var items []scopeItem
	for _, text := range props.SplitList(scope) {
		if first, last, ok := job.Ends(text, "-", strconv.Atoi); ok {
			items = append(items, scopeItem{first: int64(first), last: int64(last)})
		} else if from, to, ok := job.Ends(text, "::", calendar.Parse); ok {
			items = append(items, scopeItem{byDate: true, first: from.UnixMilli(), last: to.UnixMilli()})
		} else {
			return nil, diag.Errorf("E0302", "Invalid parameter [%s]: it must be an action number, a date, or a range of either", text)
		}
	}
	return items, nil
}

// within reports whether one of the items holds all of this one.
func (i scopeItem) within(items []scopeItem) bool {
	return slices.ContainsFunc(items, func(outer scopeItem) bool {
		return outer.byDate == i.byDate && outer.first <= i.first && i.last <= outer.last
	})
}

// covers reports whether a scope names an entry's coordinator action. A scope that cannot be read names none.
func covers(scope string, e *Entry) bool {
	items, _ := parseScope(scope)
	_, suffix, _ := strings.Cut(e.ID, "@")
	number, _ := strconv.ParseInt(suffix, 10, 64)
	byNumber := scopeItem{first: number, last: number}
	byDate := scopeItem{byDate: true, first: e.Nominal.UnixMilli(), last: e.Nominal.UnixMilli()}
	return e.Type == job.CoordinatorAction && byNumber.within(items) || byDate.within(items)
}
