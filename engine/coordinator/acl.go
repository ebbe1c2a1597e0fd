package coordinator

import (
	"cmp"
	"slices"
	"strings"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/props"
)

// ACLChanges are the users and groups that updates have put into a job's ACL, and taken out
// of it. They hold for the job's workflows too, whose records are too many to rewrite.
type ACLChanges struct {
	Joined []string `json:"joined,omitempty"`
	Left   []string `json:"left,omitempty"`
}

// Apply returns the ACL that holds for a workflow that was made with the given one.
func (c ACLChanges) Apply(acl string) string {
	stayed := missingFrom(c.Left, props.SplitList(acl))
	return strings.Join(append(stayed, missingFrom(stayed, c.Joined)...), ",")
}

// renewACL brings the ACL up to date in the properties of an earlier revision, since a workflow
// hands its ACL on to YARN. An empty one is written as the owner, which overrides group.name.
func (j *Job) renewACL(conf props.Map) {
	old := job.ACL(conf)
	if acl := j.ACLChanges.Apply(old); acl != old {
		conf["oozie.job.acl"] = cmp.Or(acl, j.User)
	}
}

func (j *Job) setACL(acl string) {
	before, after := props.SplitList(j.Group), props.SplitList(acl)
	joined, left := missingFrom(before, after), missingFrom(after, before)
	j.ACLChanges.Joined = slices.Concat(missingFrom(left, j.ACLChanges.Joined), joined)
	j.ACLChanges.Left = slices.Concat(missingFrom(joined, j.ACLChanges.Left), left)
	j.Group = acl
}
