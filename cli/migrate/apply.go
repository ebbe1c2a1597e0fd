package migrate

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sort"
	"time"

	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/hpdl/calendar"
)

// bundleNotice is how far ahead, at most, a bundle is paused. Oozie refuses a time in the past.
const bundleNotice = 70 * time.Second

func (m *Migration) date(t time.Time) string { return calendar.Format(t, m.zone) }

func (m *Migration) report(format string, args ...any) {
	m.Progress(fmt.Sprintf(format, args...))
}

// pause pauses each coordinator by itself, since a bundle has only one pause time for all.
func (m *Migration) pause(ctx context.Context, g *group) (changed bool, err error) {
	now := time.Now()
	if h := g.bundle; h != nil && h.State == Running {
		if err := m.pauseJob(ctx, h.Entry, now.Add(bundleNotice), h.old.Pause.Time); err != nil {
			return false, err
		}
		changed = true
	}
	for _, c := range g.members {
		if c.State == Imported || !c.old.needsPause(now) {
			continue
		}
		if err := m.pauseJob(ctx, c.Entry, c.old.pauseTime(now), c.old.Pause.Time); err != nil {
			return changed, err
		}
		changed = true
	}
	return changed, nil
}

// pauseJob records the pause on Howdah first, so that no interruption leaves a pause on Oozie that passes for the owner's.
func (m *Migration) pauseJob(ctx context.Context, e Entry, at, replaces time.Time) error {
	intent := coordinator.PauseIntent{ID: e.HowdahID, At: at.Truncate(time.Minute), Replaces: replaces}
	if err := m.To.Post(ctx, "pause", intent, &struct{}{}); err != nil {
		return err
	}
	err := m.From.pause(ctx, e.ID, m.date(intent.At))
	if refusal, ok := errors.AsType[*oozieRefusal](err); ok && refusal.code == "E1022" {
		return errChanging // An action has just started.
	}
	if err != nil {
		return err
	}
	m.report("Paused %s on Oozie, from %s.", e.ID, m.date(intent.At))
	if !replaces.IsZero() {
		m.report("That replaces its pause at %s there.", m.date(replaces))
	}
	return nil
}

// apply stores all the histories before any coordinator begins to run, and makes the bundle last.
func (m *Migration) apply(ctx context.Context, g *group) error {
	var moving []*member
	for _, c := range g.members {
		if c.State == Ready {
			if err := m.stage(ctx, c); err != nil {
				return err
			}
			moving = append(moving, c)
		}
	}
	for _, c := range moving {
		// Storing a long history takes minutes, in which someone may have resumed the job or rerun an action.
		_, now, err := m.readAtRest(ctx, c)
		if err != nil {
			return err
		} else if !reflect.DeepEqual(now, c.oozieJob) {
			return errChanging
		}
		if err := m.take(ctx, &c.Entry, c.oozieJob); err != nil {
			return err
		}
	}
	if h := g.bundle; h != nil && h.State == Ready {
		return m.take(ctx, &h.Entry, h.oozieJob)
	}
	return nil
}

func (m *Migration) take(ctx context.Context, e *Entry, oozieJob any) error {
	if err := m.To.Post(ctx, "take", oozieJob, &struct{}{}); err != nil {
		return err
	}
	e.State = Imported
	m.report("Took %s over.", e.ID)
	return nil
}

// readAtRest reads a coordinator's whole history, provided that it still is as the survey found it.
func (m *Migration) readAtRest(ctx context.Context, c *member) (*snapshot, coordinator.OozieJob, error) {
	old, err := m.From.coordinator(ctx, c.ID, true)
	if err != nil {
		return nil, coordinator.OozieJob{}, err
	}
	now := time.Now()
	if state, _ := old.state(now); state != Ready || old.Conf != c.old.Conf || old.Status != c.old.Status || !old.Pause.Equal(c.old.Pause.Time) {
		return nil, coordinator.OozieJob{}, errChanging
	}
	return old, old.asOozieJob(c.oozieJob.Origin, c.pauses, m.AcceptDatasets), nil
}

// stage sends a history in batches. Howdah says where to go on, so none is sent twice.
func (m *Migration) stage(ctx context.Context, c *member) error {
	old, oozieJob, err := m.readAtRest(ctx, c)
	if err != nil {
		return err
	}
	c.oozieJob = oozieJob
	history, reported := old.history(), time.Now()
	for staged, stalls := (coordinator.Staged{}), 0; !staged.Done; {
		after := staged.After
		rest := history[sort.Search(len(history), func(i int) bool { return history[i].Number > after }):]
		if err := m.To.Post(ctx, "history", coordinator.Batch{OozieJob: oozieJob, After: after, Actions: rest[:min(len(rest), pageLength)]}, &staged); err != nil {
			return err
		}
		// Another importer, with another view of the job, keeps starting it afresh.
		if staged.After <= after {
			stalls++
			if stalls > readTries {
				return errChanging
			}
		}
		if time.Since(reported) > 10*time.Second {
			m.report("Stored %d of the %d actions of %s.", staged.After, c.Last, c.ID)
			reported = time.Now()
		}
	}
	return nil
}
