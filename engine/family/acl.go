package family

import (
	"github.com/howdah/howdah/engine/access"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
)

// CheckJob refuses a user who may not use a job. A workflow's record has the ACL that it was
// made with, to which the updates of the coordinator above it apply. Goroutines may call it at once.
func (v *View) CheckJob(user string, h *job.Header) error {
	settings := v.s.p.Settings
	if h.Kind() != job.Workflow || h.Parent == "" || user == h.User || settings.IsAdmin(user) {
		return access.CheckJob(settings, user, h)
	}
	v.aclsMu.Lock()
	defer v.aclsMu.Unlock()
	changes, err := v.aclChanges(jobOf(h.Parent))
	if err != nil {
		return err
	}
	updated := *h
	updated.Group = changes.Apply(h.Group)
	return access.CheckJob(settings, user, &updated)
}

// aclChanges returns those of the coordinator that a job is, or is below.
func (v *View) aclChanges(id string) (coordinator.ACLChanges, error) {
	changes, known := v.acls[id]
	if known || id == "" {
		return changes, nil
	}
	if job.KindOf(id) == job.Workflow {
		m, err := v.member(id)
		if err != nil {
			return changes, err
		}
		return v.aclChanges(m.parent)
	}
	found, err := store.Find[coordinator.Job](v.ctx, v.s.p.Records, job.Coordinator.Key(id))
	if err != nil {
		return changes, err
	}
	if found != nil {
		changes = found.ACLChanges
	}
	v.acls[id] = changes
	return changes, nil
}
