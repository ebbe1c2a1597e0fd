package job

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/secret"
)

const (
	auditPrefix = "audit/"
	// pageLength is how many commands move out of a job's own record at a time.
	pageLength = 20
)

// AuditLog is every command that a job has taken. The latest are in the job's own record, so that
// most commands cost no write of their own. Older ones are in pages, which last as long as the job.
type AuditLog struct {
	Pages  int       `json:"pages,omitempty"`
	Latest []Command `json:"latest,omitempty"`
}

type auditPage struct {
	store.Unindexed
	Job      string    `json:"job"`
	Number   int       `json:"number"`
	Commands []Command `json:"commands"`
}

func (p *auditPage) Key() store.Key {
	return store.Key{Partition: p.Job, Sort: fmt.Sprintf("%s%06d", auditPrefix, p.Number)}
}

// Record adds a command to the job's audit log. It returns what to commit with the job: one change, or none.
func (h *Header) Record(now time.Time, c Command) []store.Change {
	c.Time = now
	c.Detail = secret.Head(c.Detail, maxLogLine)
	log := &h.Audit
	log.Latest = append(log.Latest, c)
	if len(log.Latest) < 2*pageLength {
		return nil
	}
	page := &auditPage{Job: h.ID, Number: log.Pages, Commands: log.Latest[:pageLength]}
	log.Latest = log.Latest[pageLength:]
	log.Pages++
	return []store.Change{store.Save(page)}
}

// NewAuditLog is that of a job which a command has just made.
func NewAuditLog(now time.Time, c Command) AuditLog {
	c.Time = now
	return AuditLog{Latest: []Command{c}}
}

// Last returns the latest command with a verb for the whole job, unless one of undoneBy came after it.
// Otherwise it returns the command as the engine would give it, with no user and no time.
func (l AuditLog) Last(verb Verb, undoneBy ...Verb) Command {
	for _, c := range slices.Backward(l.Latest) {
		if c.Verb == verb && c.Detail == "" {
			return c
		}
		if slices.Contains(undoneBy, c.Verb) {
			break
		}
	}
	return Command{Verb: verb}
}

// Lines returns the lines of a job's own record and all its commands, oldest first.
func (p *Platform) Lines(ctx context.Context, h *Header) ([]Line, error) {
	var commands []Command
	if h.Audit.Pages > 0 {
		pages, err := store.All[auditPage](ctx, p.Records, store.Prefix(h.ID, auditPrefix))
		if err != nil {
			return nil, err
		}
		// A page that is newer than the record in hand repeats its latest commands.
		for _, page := range pages[:min(len(pages), h.Audit.Pages)] {
			commands = append(commands, page.Commands...)
		}
	}
	var lines []Line
	for _, c := range append(commands, h.Audit.Latest...) {
		lines = append(lines, c.Line())
	}
	lines = append(lines, h.Log...)
	slices.SortStableFunc(lines, func(a, b Line) int { return a.Time.Compare(b.Time) })
	return lines, nil
}
