package coordinator

import (
	"context"
	"strconv"
	"time"

	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/props"
)

const (
	propAlertAge = "oozie.sla.disable.alerts.older.than"
	// defaultAlertAge is in hours.
	defaultAlertAge = 48
)

// isBackfill reports whether an action that was made or rerun at a time is too long past its nominal
// time for SLA alerts. As in Oozie, a limit of 0 or less stands for none.
func (a *Action) isBackfill(at time.Time, conf props.Map) bool {
	hours, err := strconv.ParseFloat(conf[propAlertAge], 64)
	if err != nil {
		hours = defaultAlertAge
	}
	return hours > 0 && at.Sub(a.Nominal).Hours() > hours
}

// IsBackfill reports whether an action is too old for SLA alerts. One that is gone is not.
func (s *Service) IsBackfill(ctx context.Context, id string, number int) (bool, error) {
	a, err := store.Find[Action](ctx, s.p.Records, ActionKey(id, number))
	if a == nil {
		return false, err
	}
	app, err := s.app(ctx, id, a.Revision)
	if err != nil {
		return false, err
	}
	return a.isBackfill(a.waitingSince(), app.Conf), nil
}
