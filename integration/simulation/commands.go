package simulation

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/access"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/workflow"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
)

// The commands that users give.
const (
	start   = "start"
	kill    = "kill"
	suspend = "suspend"
	resume  = "resume"
	rerun   = "rerun"
	// The rest are for coordinators alone.
	killAction = "kill an action of"
	ignore     = "ignore an action of"
	change     = "change"
)

// command is one that a user has given.
type command struct {
	verb   string
	target *tracked
	// stored says that it has changed its target, and moot that it met a status to which it does not apply.
	stored, moot bool
	// ended is when it can have no more effect of its own. It is zero until then.
	ended time.Time
	// alone says that no other command to the job's family overlapped it.
	alone, acknowledged bool
}

// see takes in a status that the target has while the command is under way.
func (c *command) see(h *job.Header) {
	applies, conditional := map[string]bool{
		start: h.Status == job.Prep, kill: !h.Finished(), suspend: h.Status == job.Running, resume: h.Status == job.Suspended, killAction: false,
	}[c.verb]
	c.moot = c.moot || conditional && !applies
}

// maybeCommand is called after each commit, since that is when a command has something to race with.
func (w *world) maybeCommand() {
	if w.commandsLeft > 0 && w.oneIn(30) {
		w.after(w.latency(), w.randomCommand)
	}
}

func (w *world) randomCommand() {
	if w.commandsLeft == 0 || len(w.order) == 0 {
		return
	}
	j := pick(&w.scheduler, w.order...)
	if !w.oneIn(4) {
		j = j.root()
	}
	w.commandTo(j)
}

func (w *world) commandTo(j *tracked) {
	if w.commandsLeft == 0 {
		return
	}
	w.commandsLeft--
	verbs := []string{kill, suspend, suspend, resume, rerun}
	switch {
	case j.Finished():
		verbs = []string{rerun, rerun, rerun, kill}
	case j.Status == job.Suspended:
		verbs = []string{resume, resume, resume, kill}
	case j.Status == job.Prep && j.Kind() != job.Coordinator:
		verbs = append(verbs, start, start, start)
	}
	if j.Kind() == job.Coordinator {
		verbs = append(verbs, rerun, rerun, killAction, killAction, ignore, change)
	}
	if j.Kind() == job.Bundle {
		verbs = append(verbs, rerun, rerun, change)
	}
	if j.Kind() == job.Workflow && w.oneIn(20) {
		w.abort(j)
		return
	}
	w.give(pick(&w.scheduler, verbs...), j)
}

// abort is someone stopping an execution in the AWS console.
func (w *world) abort(j *tracked) {
	if x := w.executions[j.execution]; x != nil {
		w.logf("abort %v", x.id)
		w.commands = append(w.commands, &command{verb: kill, target: j, ended: time.Now()})
		j.aborted = true
		w.cutShort(x, workflow.ExecutionAborted)
	}
}

func (w *world) give(verb string, j *tracked) { w.giveAs(verb, j, w.request(verb, j)) }

func (w *world) giveAs(verb string, j *tracked, request func(context.Context, *engine.Engine) error) {
	c := &command{verb: verb, target: j, alone: true}
	for _, other := range w.commands {
		if other.target.root() == j.root() && (other.ended.IsZero() || other.ended.After(time.Now())) {
			c.alone, other.alone = false, false
		}
	}
	c.see(j.Header)
	w.commands = append(w.commands, c)
	w.invoke(verb+" "+j.ID, c, request, func(err error) {
		c.ended, c.acknowledged = time.Now(), err == nil
		if err != nil && !diag.IsRefusal(err) {
			c.ended = c.ended.Add(longestLateCommit)
		}
		w.logf("    %s %s: acknowledged %t", verb, j.ID, c.acknowledged)
		if c.acknowledged && !c.stored && !c.moot {
			w.broken("%s %s was acknowledged, and changed nothing", verb, j.ID)
		}
		if w.oneIn(2) {
			// The next command races with what this one has set going.
			w.after(w.upTo(pick(&w.scheduler, 100*time.Millisecond, 5*time.Second, time.Minute)), func() { w.commandTo(j) })
		}
	})
}

// request chooses a command's details.
func (w *world) request(verb string, j *tracked) func(context.Context, *engine.Engine) error {
	id, kind := j.ID, j.Kind()
	scope := coordinator.Scope{Numbers: strconv.Itoa(1 + w.random.IntN(max(len(j.actions), 1)))}
	for number := range len(j.actions) + 1 {
		if a := j.actions[number]; a != nil && a.Finished() == (verb != killAction) && a.Workflow != "" && w.oneIn(2) {
			scope.Numbers = strconv.Itoa(number)
		}
	}
	if verb == rerun && w.oneIn(2) {
		scope.Numbers = "1-" + scope.Numbers
	}
	members := pick(&w.scheduler, "one", "two", "one,two", "one,two")
	failedOnly, refresh := w.oneIn(2), w.oneIn(2)
	alteration := pick(&w.scheduler, "concurrency=1", "concurrency=2", "pausetime=", "pausetime="+date(w.began.Add(time.Duration(w.random.IntN(5)-2)*frequency)))
	if !w.faulty {
		alteration = "pausetime="
	}
	command := engine.Command{Verb: job.Verb(verb)}
	switch {
	case verb == killAction:
		command = engine.Command{Verb: job.Kill, Actions: scope}
	case verb == ignore:
		command = engine.Command{Verb: job.Ignore, Actions: scope}
	case verb == change && kind == job.Bundle:
		command.Value = "pausetime="
	case verb == change:
		command.Value = alteration
	case verb == rerun:
		command = map[job.Kind]engine.Command{
			job.Workflow:    {Verb: job.Rerun, Conf: props.Map{"oozie.wf.rerun.failnodes": fmt.Sprint(failedOnly)}},
			job.Coordinator: {Verb: job.Rerun, Actions: scope, Failed: failedOnly, Refresh: refresh},
			job.Bundle:      {Verb: job.Rerun, Coordinators: strings.Split(members, ","), Refresh: refresh},
		}[kind]
	}
	return func(ctx context.Context, e *engine.Engine) error {
		h, err := e.Header(ctx, id)
		if err != nil {
			return err
		}
		_, err = e.Command(ctx, access.Caller{User: user, Operation: verb}, h, command)
		return err
	}
}
