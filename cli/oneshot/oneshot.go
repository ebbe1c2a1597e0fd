// Package oneshot runs one application to its end, with no server and no state left behind.
package oneshot

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/access"
	"github.com/howdah/howdah/engine/bundle"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/family"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/engine/why"
	"github.com/howdah/howdah/engine/workflow"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/localstack/embedded"
)

const (
	// Progress is looked at often at first, so that a short job ends promptly.
	firstLook, slowestLook = 2 * time.Millisecond, 100 * time.Millisecond
	// cleanUpTime bounds the wait for a finished job's programs to be gone.
	cleanUpTime = time.Minute
	// flushTime bounds the wait for its last notifications.
	flushTime = 15 * time.Second
)

// With calls use with an engine that lasts for the call, and of which user is the administrator.
func With(s *settings.Settings, user string, use func(*engine.Engine) error, adjust ...func(*engine.Ports)) error {
	dir, err := os.MkdirTemp("", "howdah-run-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	// Nothing listens at the settings' URL for this engine.
	s.Admins, s.URL = append(s.Admins, user), ""
	runtime, err := embedded.Open(dir, s, adjust...)
	if err != nil {
		return err
	}
	return errors.Join(use(runtime.Engine), runtime.Close())
}

// Job is an application to run.
type Job struct {
	Kind job.Kind
	User string
	Conf props.Map
	// Rehearsal is nil for a real run.
	Rehearsal Rehearsal
}

// Rehearsal is a run in which some things are not real. Its retries do not wait.
type Rehearsal interface {
	// StandIn returns a word for a node that did not really run, or "".
	StandIn(n *workflow.Node) string
	// Local returns where on this machine an input is looked for.
	Local(uri string) string
}

// Run submits a job, prints its progress and returns its final status. If ctx
// ends first, or the job is suspended with no one to resume it, the job is killed.
func Run(ctx context.Context, e *engine.Engine, j Job, out io.Writer) (job.Status, error) {
	began := time.Now()
	id, err := admit(ctx, e, j)
	if err != nil {
		return "", err
	}
	fmt.Fprintf(out, "job: %s\n", id)
	interrupted, ctx := ctx, context.WithoutCancel(ctx)
	p := &progress{engine: e, out: out, rehearsal: j.Rehearsal, shown: map[string]string{}, over: map[string]bool{}, passed: map[string]int{}}
	for pause, killed := firstLook, false; ; pause = min(pause*5/4, slowestLook) {
		time.Sleep(pause)
		header, err := e.Header(ctx, id)
		if err != nil {
			return "", err
		}
		if err := p.look(ctx, id); err != nil {
			return "", err
		}
		switch {
		case header.Finished() && p.over[id]:
			flushOutbox(interrupted, e)
			if header.Status != job.Succeeded && !killed {
				err = explain(ctx, e, id, out)
			}
			name, maskErr := family.MaskAbout(ctx, e.Families, id, header.Name)
			fmt.Fprintf(out, "%s %s in %s\n", name, header.Status, header.Ended.Sub(began).Round(time.Millisecond))
			return header.Status, errors.Join(err, maskErr)
		case header.Finished():
			if time.Since(header.Ended) > cleanUpTime {
				return "", fmt.Errorf("the job is %s, but some of its programs may still run", header.Status)
			}
		case interrupted.Err() != nil || p.suspended != "":
			if p.suspended != "" && !killed {
				err = explain(ctx, e, p.suspended, out)
				fmt.Fprintln(out, "Only a server could resume it: killing the job.")
			}
			_, killErr := e.Command(ctx, access.Caller{User: j.User, Operation: "howdah run kill"}, header, engine.Command{Verb: job.Kill})
			err = errors.Join(err, killErr)
			if err != nil {
				return "", err
			}
			killed = true
		}
	}
}

// admit submits a job unless it has a masked password, and masks a refusal.
func admit(ctx context.Context, e *engine.Engine, j Job) (string, error) {
	ctx, view := e.Families.View(ctx)
	if _, _, err := view.Admit(j.Conf); err != nil {
		return "", err
	}
	id, err := submit(ctx, e, j)
	return id, view.Error(err)
}

func submit(ctx context.Context, e *engine.Engine, j Job) (string, error) {
	switch j.Kind {
	case job.Bundle:
		return e.Bundles.Submit(ctx, bundle.Submission{User: j.User, Conf: j.Conf})
	case job.Coordinator:
		return e.Coordinators.Submit(ctx, coordinator.Submission{User: j.User, Conf: j.Conf})
	default:
		return e.Workflows.Submit(ctx, workflow.Submission{User: j.User, Conf: j.Conf, Start: true})
	}
}

func explain(ctx context.Context, e *engine.Engine, id string, out io.Writer) error {
	text, err := why.Explain(ctx, e, id)
	if err == nil {
		fmt.Fprintln(out, text)
	}
	return err
}

// flushOutbox gives each notification and each mail that is unsent one try.
func flushOutbox(ctx context.Context, e *engine.Engine) {
	ctx, cancel := context.WithTimeout(ctx, flushTime)
	defer cancel()
	for due := true; due && ctx.Err() == nil; {
		due = false
		for record, err := range e.Records.DueBefore(ctx, e.Now().Add(time.Millisecond)) {
			// A poller is always due.
			due = due || err == nil && record.Key.Type() != coordinator.PollerRecord
		}
		if due {
			time.Sleep(firstLook)
		}
	}
}
