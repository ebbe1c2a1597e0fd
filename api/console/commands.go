package console

import (
	"net/http"
	"slices"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/job"
)

// command is something that a user can do to a job or to a coordinator's run.
type command struct {
	Verb, Label string
	Danger      bool
	// effects says, for each kind of frame to which it applies, what it will do.
	effects map[string]string
}

var commands = map[string]command{
	"start": {"start", "Start", false, map[string]string{
		"workflow": "It begins at its first node.",
		"bundle":   "Its coordinators are submitted now, ahead of the kick-off time.",
	}},
	"suspend": {"suspend", "Suspend", false, map[string]string{
		"workflow":    "Running actions finish, and no others start until it is resumed.",
		"coordinator": "It starts no more runs, and its running workflows are suspended, until it is resumed.",
		"bundle":      "All its coordinators and their running workflows are suspended until it is resumed.",
	}},
	"resume": {"resume", "Resume", false, map[string]string{
		"workflow":    "It goes on from where it stopped, and tries again any action that could not start.",
		"coordinator": "Its suspended workflows go on, and it catches up on the runs that came due meanwhile.",
		"bundle":      "Its coordinators go on, and catch up on the runs that came due meanwhile.",
	}},
	"rerun": {"rerun", "Rerun", false, map[string]string{
		"workflow":    "It runs again under the same id, with its definition read afresh.",
		"coordinator": "Choose finished runs by number, date or nominal time.",
		"run":         "Widen the range to rerun its neighbours too.",
		"bundle":      "The chosen coordinators run again, from the start, for the nominal times in the range.",
	}},
	"ignore": {"ignore", "Ignore", false, map[string]string{
		"run": "It no longer counts towards the coordinator's status. It can still be rerun.",
	}},
	"kill": {"kill", "Kill", true, map[string]string{
		"workflow":    "Its running actions and sub-workflows are killed. It can be rerun afterwards.",
		"coordinator": "Its unfinished runs are killed, and it makes no more runs.",
		"run":         "Its workflow, if it has one, is killed. The coordinator goes on.",
		"bundle":      "All its coordinators and their unfinished runs are killed, and make no more runs.",
	}},
}

// offered returns the commands that apply as the job or run stands.
func (f *frame) offered() (offered []command) {
	offer := func(verb job.Verb, applies bool) {
		if c := commands[string(verb)]; applies && c.effects[f.Kind] != "" {
			offered = append(offered, c)
		}
	}
	for _, verb := range []job.Verb{job.Start, job.Resume, job.Suspend} {
		offer(verb, verb.Changes(f.header))
	}
	// A live coordinator or bundle may have finished runs.
	offer(job.Rerun, !f.live || f.Kind != string(job.Workflow) && f.run == nil && !f.header.Started.IsZero())
	offer(job.Ignore, tone(f.Status) == "bad" || tone(f.Status) == "late")
	offer(job.Kill, f.live)
	return offered
}

type confirmView struct {
	Command      command `secret:"-"`
	Effect, CSRF string  `secret:"-"`
	Error        string
	// Applies is false if the job has moved on since the command was offered.
	Applies bool
	// For a rerun, one of these is set.
	Workflow *workflowRerun
	Runs     *runsRerun
	Bundle   *bundleRerun
}

func (f *frame) offers(verb string) bool {
	return slices.ContainsFunc(f.offered(), func(c command) bool { return c.Verb == verb })
}

// confirm asks before a command, and again with the problem if it was refused.
func (v *call) confirm(f *frame, problem error) (err error) {
	c := commands[f.view]
	switch {
	case v.User == "":
		return v.askToSignIn()
	case !f.Private:
		return v.forbid(f)
	case c.effects[f.Kind] == "":
		return errNoPage
	}
	view := confirmView{Command: c, Effect: c.effects[f.Kind], CSRF: v.session.csrf(), Applies: f.offers(c.Verb)}
	if c.Verb == "rerun" && view.Applies {
		if err := kinds[f.header.Kind()].showRerun(v, f, &view); err != nil && problem == nil {
			problem = err
		}
	}
	p := page{Title: c.Label + " " + f.Title, Section: string(f.header.Kind())}
	if problem != nil {
		p.status, view.Error = v.explain(problem)
	}
	return v.render(p, "confirm", struct {
		Job  *frame
		View confirmView
	}{f, view})
}

func (v *call) command() error {
	f, err := v.frame()
	if err != nil {
		return err
	}
	if commands[f.view].effects[f.Kind] == "" {
		return errNoPage
	}
	v.Operation = "console " + f.view
	command, err := v.readCommand(f)
	if err != nil {
		v.Audit(v.ctx, v.Caller, f.ID, err)
		return v.confirm(f, err)
	}
	if _, err := v.Command(v.ctx, v.Caller, f.header, command); err != nil {
		return v.confirm(f, err)
	}
	return v.redirect(jobURL(f.ID))
}

// readCommand turns the form that was sent into a command for the engine.
func (v *call) readCommand(f *frame) (engine.Command, error) {
	command := engine.Command{Verb: job.Verb(f.view)}
	if !f.offers(f.view) {
		return command, refusal{http.StatusConflict, "Nothing was changed."}
	}
	if command.Verb == job.Rerun {
		return v.readRerun(f)
	}
	if f.run != nil {
		command.Actions.Numbers = f.part
	}
	return command, nil
}
