package coordinator

import (
	"slices"
	"strings"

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

func (j *Job) setACL(acl string) {
	before, after := props.SplitList(j.Group), props.SplitList(acl)
	joined, left := missingFrom(before, after), missingFrom(after, before)
	j.ACLChanges.Joined = slices.Concat(missingFrom(left, j.ACLChanges.Joined), joined)
	j.ACLChanges.Left = slices.Concat(missingFrom(joined, j.ACLChanges.Left), left)
	j.Group = acl
}
