package job

import (
	"cmp"
	"strings"
	"time"

	"github.com/howdah/howdah/hpdl/diag"
)

// Verb is what a command does to a job, in Oozie's words.
type Verb string

const (
	Submit  Verb = "submit"
	Import  Verb = "import"
	Start   Verb = "start"
	Suspend Verb = "suspend"
	Resume  Verb = "resume"
	Kill    Verb = "kill"
	Rerun   Verb = "rerun"
	Change  Verb = "change"
	Ignore  Verb = "ignore"
	Update  Verb = "update"

	EnableSLAs  Verb = "sla-enable"
	DisableSLAs Verb = "sla-disable"
	ChangeSLAs  Verb = "sla-change"
)

// Command is one command to a job, as the audit log keeps it.
type Command struct {
	Verb Verb `json:"verb"`
	// Detail names the actions or the values that the command is about, if it is not about the whole job.
	Detail string `json:"detail,omitempty"`
	// User gave the command. It is empty if the engine did, as when a parent ends on its own.
	User string `json:"user,omitempty"`
	// Via is the job that passed the command on, if it was given to another.
	Via string `json:"via,omitempty"`
	// Time is when the job took the command.
	Time time.Time `json:"time,omitzero"`
}

// Through returns the command that a job passes on to another, for this one.
func (c Command) Through(id string) Command { return Command{Verb: c.Verb, User: c.User, Via: id} }

// Line is the command as a line of a log.
func (c Command) Line() Line {
	text := "USER [" + cmp.Or(c.User, "-") + "], OPERATION [" + strings.TrimSpace(string(c.Verb)+" "+c.Detail) + "]"
	if c.Via != "" {
		text += ", VIA [" + c.Via + "]"
	}
	return Line{Time: c.Time, Level: Audit, Text: text}
}

// Unfit is the refusal of a verb that a kind of job does not take.
func (c Command) Unfit(kind Kind) error {
	return diag.Errorf("E0303", "Invalid parameter value, [action] = [%s]; it does not apply to a %s", c.Verb, kind)
}

// Changes reports whether a start, a suspension, a resumption or a kill would change a job as it stands.
func (v Verb) Changes(h *Header) bool {
	suspended := strings.HasSuffix(string(h.Status), string(Suspended))
	switch v {
	case Start:
		return h.Status == Prep
	case Resume:
		return suspended
	case Suspend:
		return !h.Finished() && !suspended && (h.Kind() != Workflow || h.Status == Running)
	case Kill:
		return !h.Finished()
	}
	return false
}
