package migrate

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/api/wire"
	"github.com/howdah/howdah/engine/bundle"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
)

var (
	// masked is what servers and gateways show in place of a secret.
	masked        = regexp.MustCompile(`\*{5}|\*\*MASKED\*\*`)
	maskedElement = regexp.MustCompile(`>\s*(\*{5,}|\*\*MASKED\*\*)\s*</`)
)

// group is what moves together: a coordinator, or a bundle and its coordinators.
type group struct {
	members []*member
	// bundle is nil for a lone coordinator.
	bundle *head
}

type member struct {
	Entry
	old      *snapshot
	oozieJob coordinator.OozieJob
	pauses   coordinator.Pauses
	// left marks a bundle's coordinator that has ended and cannot be taken over.
	left bool
}

type head struct {
	Entry
	old      wire.Bundle
	oozieJob bundle.OozieJob
}

func (g *group) entry() Entry {
	if g.bundle == nil {
		return g.members[0].Entry
	}
	entry := g.bundle.Entry
	for _, c := range g.members {
		if c.left {
			entry.Notes = append(slices.Clip(entry.Notes), fmt.Sprintf("Its coordinator %s has ended, and stays on Oozie: %s", c.ID, c.Notes[0]))
			continue
		}
		entry.Members = append(entry.Members, c.Entry)
		if slices.Index(States, c.State) > slices.Index(States, entry.State) {
			entry.State = c.State
		}
	}
	return entry
}

// survey reads a job from Oozie, and asks Howdah what it makes of it.
func (m *Migration) survey(ctx context.Context, entry Entry) (*group, error) {
	if job.KindOf(entry.HowdahID) != job.Bundle {
		c, err := m.surveyCoordinator(ctx, entry.ID)
		if err != nil {
			return nil, err
		}
		return &group{members: []*member{c}}, nil
	}
	b, err := get[wire.Bundle](ctx, m.From, "job/"+entry.ID)
	if err != nil {
		return nil, err
	}
	h := &head{Entry: newEntry(b.ID, b.Name, b.User), old: b, oozieJob: bundle.OozieJob{KickOff: b.Kickoff.Time, Started: b.Start.Time, End: b.End.Time}}
	g := &group{bundle: h}
	slices.SortFunc(b.Coordinators, func(x, y wire.Coordinator) int { return strings.Compare(x.ID, y.ID) })
	for _, listed := range b.Coordinators {
		c, err := m.surveyCoordinator(ctx, listed.ID)
		if err != nil {
			return nil, fmt.Errorf("coordinator %s: %w", listed.ID, err)
		}
		own := bundle.Member{Name: c.Name, ID: c.HowdahID, Status: job.Status(c.old.Status)}
		c.left = c.State == Blocked && ended(c.old.Status) && len(c.old.busy) == 0
		if c.left {
			own.ID, own.Refused = "", true
		}
		g.members, h.oozieJob.Members = append(g.members, c), append(h.oozieJob.Members, own)
	}
	err = m.surveyBundle(ctx, h)
	for _, c := range g.members {
		if h.State == Imported && c.State != Imported && c.State != Conflict && !c.left {
			c.set(Blocked, "Its bundle was taken over without it.")
			c.left = ended(c.old.Status)
		}
	}
	return g, err
}

func (m *Migration) surveyBundle(ctx context.Context, h *head) error {
	status, err := m.To.Status(ctx, h.HowdahID)
	if err != nil {
		return err
	}
	b := &h.old
	// Once it has kicked off, only its coordinators can start anything.
	atRest := len(b.Coordinators) > 0 || b.Status == "PREPSUSPENDED" || b.Status == "PREPPAUSED" && !b.Pause.IsZero() || ended(b.Status)
	taken := !status.Taken.IsZero()
	switch {
	case taken && atRest && len(b.Coordinators) <= status.Last:
		h.set(Imported, "")
		return nil
	case taken:
		h.set(Conflict, "Howdah has taken it over, but it has been set going on Oozie too. Stop one of the two.")
		return nil
	case atRest:
		h.set(Ready, "")
	case b.Pause.IsZero() || time.Until(b.Pause.Time) > bundleNotice:
		h.set(Running, "It is not paused on Oozie.")
	default:
		h.set(Draining, "Oozie has yet to mark it PREPPAUSED.")
	}
	h.oozieJob.Pause = status.Pauses.OwnPause(b.Pause.Time)
	m.notePause(&h.Entry, b.Status, h.oozieJob.Pause)
	origin, err := m.origin(ctx, &h.Entry, b.Owner, b.Status, b.Conf, b.Created)
	h.oozieJob.Origin = origin
	if err != nil {
		return err
	}
	return m.check(ctx, &h.Entry, h.oozieJob)
}

func (m *Migration) surveyCoordinator(ctx context.Context, id string) (*member, error) {
	old, err := m.From.coordinator(ctx, id, false)
	if err != nil {
		return nil, err
	}
	c, now := &member{Entry: newEntry(id, old.Name, old.User), old: old}, time.Now()
	status, err := m.To.Status(ctx, c.HowdahID)
	if err != nil {
		return nil, err
	}
	if !status.Taken.IsZero() {
		c.State, c.Last = Imported, status.Last
		if why := old.strayed(status.Last, now); why != "" {
			c.set(Conflict, why)
		}
		return c, nil
	}
	c.set(old.state(now))
	origin, err := m.origin(ctx, &c.Entry, old.Owner, old.Status, old.Conf, old.Created)
	if err != nil {
		return nil, err
	}
	c.pauses = status.Pauses
	c.oozieJob = old.asOozieJob(origin, c.pauses, m.AcceptDatasets)
	m.notePause(&c.Entry, old.Status, c.oozieJob.Pause)
	return c, m.check(ctx, &c.Entry, c.oozieJob)
}

// notePause notes a job's own pause time, which holds on Howdah too.
func (m *Migration) notePause(e *Entry, status string, pause time.Time) {
	switch {
	case pause.IsZero() || ended(status):
	case pause.After(time.Now()):
		e.Notes = append(e.Notes, "It is to pause at "+m.date(pause)+", and will on Howdah.")
	default:
		e.Notes = append(e.Notes, "It is paused from "+m.date(pause)+", and stays so on Howdah until `job -change "+e.HowdahID+" -value pausetime=`.")
	}
}

// origin reads what coordinators and bundles have in common. It blocks an entry whose properties Oozie holds back.
func (m *Migration) origin(ctx context.Context, e *Entry, owner wire.Owner, status string, xml wire.Text, created wire.Time) (coordinator.Origin, error) {
	acl := string(cmp.Or(owner.ACL, owner.Group))
	o := coordinator.Origin{ID: e.HowdahID, Name: e.Name, User: owner.User, ACL: acl, Status: status, ProcessingZone: m.zoneName, Created: created.Time}
	if xml == "" {
		e.set(Blocked, "The old server does not show its properties to "+m.From.user+".")
		return o, nil
	}
	var err error
	o.Conf, err = props.ParseXML("its properties on Oozie", []byte(xml))
	if err != nil {
		return o, err
	}
	o.Definition, err = m.From.definition(ctx, e.ID)
	if err != nil {
		return o, err
	}
	var hidden []string
	for _, name := range o.Conf.Names() {
		if value, given := m.Conf[name]; given {
			o.Conf[name] = value
		} else if masked.MatchString(o.Conf[name]) {
			hidden = append(hidden, name)
		}
	}
	if hidden != nil {
		e.set(Blocked, "The old server masks these properties. Give their values with -config or -D: "+strings.Join(hidden, ", ")+".")
	} else if maskedElement.MatchString(o.Definition) {
		e.set(Blocked, "The old server masks a value in its definition.")
	}
	return o, nil
}

// check puts Howdah's verdict into an entry.
func (m *Migration) check(ctx context.Context, e *Entry, oozieJob any) error {
	if e.State == Blocked {
		return nil
	}
	var verdict coordinator.Verdict
	err := m.To.Post(ctx, "check", oozieJob, &verdict)
	if diag.IsRefusal(err) {
		e.set(Blocked, err.Error())
		return nil
	}
	e.Last = verdict.Last
	e.Next = verdict.Next
	e.Notes = append(e.Notes, verdict.Notes...)
	return err
}
