// Package migrate moves coordinators and bundles from a live Oozie to Howdah, through
// the REST API of each, and turns Oozie's configuration into Howdah's settings.
//
// It keeps no state of its own. Each step reads both servers and does what is left to do,
// so a migration can be interrupted anywhere and run again.
package migrate

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/howdah/howdah/api/wire"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/calendar"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
)

// parallel is how many jobs are worked on at once.
const parallel = 4

// State is how far a job is from running on Howdah.
type State string

const (
	Imported State = "imported"
	// Ready is paused or suspended on Oozie, with nothing left running.
	Ready    State = "ready"
	Draining State = "draining"
	Running  State = "running"
	// Blocked cannot be taken over as it is, or met an error.
	Blocked State = "blocked"
	// Conflict is on Howdah, and has gone on on Oozie too.
	Conflict State = "conflict"
)

// States goes from best to worst. A bundle is in the worst of its coordinators' states.
var States = []State{Imported, Ready, Draining, Running, Blocked, Conflict}

// Entry is one job of a plan.
type Entry struct {
	// ID is the job's on Oozie. HowdahID is the same, unless it is not of the usual form.
	ID       string `json:"id"`
	HowdahID string `json:"howdahId"`
	Name     string `json:"name"`
	User     string `json:"user"`
	State    State  `json:"state"`
	// Last is the number of the last action that is Oozie's, and Next the first nominal time that is Howdah's.
	Last    int       `json:"last"`
	Next    time.Time `json:"next,omitzero"`
	Notes   []string  `json:"notes,omitempty"`
	Members []Entry   `json:"coordinators,omitempty"`
}

func (e *Entry) set(state State, why string) {
	e.State = state
	if why != "" {
		e.Notes = slices.Insert(e.Notes, 0, why)
	}
}

// Howdah calls the new server's /v2/import. Its methods are called concurrently.
type Howdah interface {
	// Status asks about a job, or with "" about none.
	Status(ctx context.Context, id string) (wire.ImportStatus, error)
	// Post sends a step's body, and reads the answer. Its refusals have a diag.Code.
	Post(ctx context.Context, step string, body, answer any) error
}

// Migration is one run of an import. Without Pause and Apply it changes nothing on either side.
type Migration struct {
	From *Oozie
	To   Howdah
	// IDs are the jobs on Oozie to look at. None means all that have not ended.
	IDs []string
	// Conf replaces those properties that a job has.
	Conf           props.Map
	AcceptDatasets bool
	// Pause pauses on Oozie the jobs that are not blocked. Apply takes over those that are ready.
	Pause, Apply bool
	// Wait is how long to go on while jobs are draining.
	Wait time.Duration
	// Progress is called, concurrently, for each change that is made.
	Progress func(line string)

	zone *time.Location
	// zoneName is the processing time zone of both servers.
	zoneName string
}

// Run returns an entry for each bundle, and for each coordinator that is in none.
// A job's own error is in its entry, and does not hold up the others.
func (m *Migration) Run(ctx context.Context) ([]Entry, error) {
	if err := m.agree(ctx); err != nil {
		return nil, err
	}
	entries, err := m.choose(ctx)
	if err != nil {
		return nil, err
	}
	deadline := time.Now().Add(m.Wait)
	for rest := time.Second / 2; ; rest = min(2*rest, 15*time.Second) {
		var group errgroup.Group
		group.SetLimit(parallel)
		for i, entry := range entries {
			if entry.State == Draining {
				group.Go(func() error {
					entries[i] = m.advance(ctx, entry)
					return ctx.Err()
				})
			}
		}
		err := group.Wait()
		if err != nil || !time.Now().Before(deadline) || !slices.ContainsFunc(entries, func(e Entry) bool { return e.State == Draining }) {
			return entries, err
		}
		select {
		case <-ctx.Done():
			return entries, ctx.Err()
		case <-time.After(min(rest, time.Until(deadline))):
		}
	}
}

// agree refuses servers that would fill in dates and run cron differently.
func (m *Migration) agree(ctx context.Context) error {
	status, err := m.To.Status(ctx, "")
	if err != nil {
		return err
	}
	if (m.Apply || m.Pause) && !status.Admin {
		return errors.New("only an administrator of Howdah may pause jobs or take them over")
	}
	m.zoneName, err = m.From.processingZone(ctx)
	if err != nil {
		return err
	}
	if m.zoneName != status.ProcessingZone {
		return fmt.Errorf("the processing time zone is %s on Oozie and %s on Howdah, so paths and cron times would differ: set `time_zone: %[1]s` in howdah.yaml",
			m.zoneName, status.ProcessingZone)
	}
	m.zone, err = calendar.ProcessingZone(m.zoneName)
	return err
}

// choose lists the jobs to work on.
func (m *Migration) choose(ctx context.Context) (entries []Entry, err error) {
	coordinators, err := m.From.coordinators(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the coordinators: %w", err)
	}
	bundles, err := m.From.bundles(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the bundles: %w", err)
	}
	chosen := func(id string, live bool) bool { return slices.Contains(m.IDs, id) || live && len(m.IDs) == 0 }
	hasLive := map[wire.Text]bool{}
	for _, c := range coordinators {
		hasLive[c.Bundle] = hasLive[c.Bundle] || !ended(c.Status)
		if c.Bundle != "" && slices.Contains(m.IDs, c.ID) {
			return nil, fmt.Errorf("%s moves with its bundle: name %s", c.ID, c.Bundle)
		} else if c.Bundle == "" && chosen(c.ID, !ended(c.Status)) {
			entries = append(entries, newEntry(c.ID, c.Name, c.User))
		}
	}
	for _, b := range bundles {
		if chosen(b.ID, !ended(b.Status) || hasLive[wire.Text(b.ID)]) {
			entries = append(entries, newEntry(b.ID, b.Name, b.User))
		}
	}
	for _, id := range m.IDs {
		if !slices.ContainsFunc(entries, func(e Entry) bool { return e.ID == id }) {
			return nil, fmt.Errorf("the old server has no coordinator or bundle %s", diag.Quote(id))
		}
	}
	return entries, nil
}

func newEntry(id, name, user string) Entry {
	return Entry{ID: id, HowdahID: newID(id), Name: name, User: user, State: Draining}
}

// newID keeps an id that has the usual form, and derives one from any other.
func newID(id string) string {
	if job.KindOf(id) != "" {
		return id
	}
	sum := sha256.Sum256([]byte(id))
	digits := fmt.Sprintf("%078d", new(big.Int).SetBytes(sum[:]))[78-22:]
	return digits[:7] + "-" + digits[7:] + "-oozie-" + id[max(len(id)-1, 0):]
}

// advance takes one job, or one bundle with its coordinators, as far as it can go now.
func (m *Migration) advance(ctx context.Context, entry Entry) Entry {
	g, err := m.step(ctx, entry)
	for try := 1; try < readTries && errors.Is(err, errChanging); try++ {
		g, err = m.step(ctx, entry)
	}
	entry = newEntry(entry.ID, entry.Name, entry.User)
	if g != nil {
		entry = g.entry()
	}
	if errors.Is(err, errChanging) {
		entry.set(Draining, err.Error())
	} else if err != nil {
		entry.set(Blocked, err.Error())
	}
	return entry
}

func (m *Migration) step(ctx context.Context, entry Entry) (*group, error) {
	g, err := m.survey(ctx, entry)
	if err == nil && m.Pause && g.entry().State != Blocked {
		var changed bool
		changed, err = m.pause(ctx, g)
		if changed && err == nil {
			g, err = m.survey(ctx, entry)
		}
	}
	if err == nil && m.Apply && g.entry().State == Ready {
		err = m.apply(ctx, g)
	}
	return g, err
}
