package coordinator

import (
	"context"
	"maps"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
)

// Rerun is a request to run finished actions again.
type Rerun struct {
	Scope Scope
	// Refresh makes the actions afresh from the job's present definition, and looks for their inputs again.
	Refresh bool
	// NoCleanup keeps the actions' outputs.
	NoCleanup bool
	// Failed reruns each action's workflow from its failed nodes, and keeps its outputs.
	Failed bool
	// Conf overrides the workflows' properties. Only the owner and administrators may give any.
	Conf props.Map
}

// Rerun runs actions again, and returns them. It refuses a scope with any that is unfinished.
func (s *Service) Rerun(ctx context.Context, id, user string, request Rerun) ([]*Action, error) {
	request.Conf = request.Conf.Defined()
	maps.DeleteFunc(request.Conf, func(name, _ string) bool {
		return name == "user.name" || name == "mapreduce.job.user.name"
	})
	chosen, err := s.choose(ctx, id, request.Scope, "E1018", "Cannot rerun", (*Action).Finished)
	if err != nil {
		return nil, err
	}
	return s.commandEach(ctx, id, user, "rerun "+request.Scope.String(), chosen, func(t *turn, a *entry) error {
		switch {
		case t.job.Commanded == JobIgnored:
			return diag.Errorf("E1018", "Cannot rerun: the job is IGNORED; change its status to RUNNING first")
		case len(request.Conf) > 0 && !t.mayReconfigure(user):
			return diag.Errorf("E0508", "Only the job's owner or an administrator may give properties to a rerun")
		case request.Failed && a.Workflow != "" && len(a.Runs) == 0:
			return diag.Errorf("E1018", "Cannot rerun action %d from its failed nodes: it ran on Oozie. Rerun all of it, without -failed", a.Number)
		case !a.Finished():
			return nil // Someone else has just rerun it.
		}
		return t.rerun(a, request)
	})
}

// mayReconfigure keeps those who only share a job from running their own code as its owner.
func (t *turn) mayReconfigure(user string) bool {
	return user == t.job.User || t.p.Settings.IsAdmin(user)
}

func (t *turn) rerun(a *entry, request Rerun) error {
	// What is deleted is what the last run was to write, whatever a refresh makes of it.
	var doomed []string
	for _, output := range a.Outputs {
		if !output.Keep && !request.NoCleanup && !request.Failed {
			doomed = append(doomed, output.URI)
		}
	}
	if request.Refresh {
		if err := t.derive(a); err != nil {
			return err
		}
	}
	if err := t.watch(a); err != nil {
		return err
	}
	a.Delete, a.Clearing = doomed, len(doomed) > 0 || !request.Failed && len(a.Runs) > 0
	if !request.Failed {
		a.Workflow = ""
	}
	if len(request.Conf) > 0 {
		a.override(request.Conf)
	}
	a.RerunAt, a.Started, a.ErrorCode, a.ErrorMessage = t.now, time.Time{}, "", ""
	a.Errand++ // A report from before this rerun says nothing of its clean-up.
	t.job.take(a.Number)
	t.become(a, Waiting)

	// As in Oozie, a rerun revives a killed job and resumes a suspended one.
	if t.job.Commanded == job.Suspended {
		t.job.resume()
	}
	t.job.Commanded = ""
	return nil
}
