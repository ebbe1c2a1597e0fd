package coordinator

import (
	"cmp"
	"context"
	"errors"
	"io/fs"

	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/coordinatordef"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/paths"
	"github.com/howdah/howdah/hpdl/props"
)

// Submission is a request for a coordinator job. As in Oozie, the job needs no start.
type Submission struct {
	// User is who the job runs as. It overrides user.name.
	User string
	Conf props.Map
	// Traces tell how a bundle derived the properties.
	Traces props.Traces
	Key    job.IdempotencyKey
	// Parent is the id of the job's bundle, and Name the name that the bundle gives it.
	Parent, Name string
	// Watchers are the keys of the records to tell of each later change of the job's status.
	Watchers []string
}

// Draft is a job that has been checked and not yet stored.
type Draft struct {
	Job        *Job
	definition *definition
}

// Changes is the two changes that make the job. Call Launch once they are committed.
func (d *Draft) Changes() []store.Change {
	return []store.Change{store.Save(d.Job), store.Save(d.definition)}
}

// ID implements job.Draft.
func (d *Draft) ID() string { return d.Job.ID }

// Submit makes a job, and returns its id.
func (s *Service) Submit(ctx context.Context, submission Submission) (string, error) {
	return job.Create(ctx, s.p, submission.Key, func() (*Draft, error) { return s.Prepare(ctx, submission) }, s.Launch)
}

// Prepare reads and checks an application. A *diag.Error is a refusal; any other error may pass.
func (s *Service) Prepare(ctx context.Context, submission Submission) (*Draft, error) {
	d, err := s.read(ctx, submission.User, props.Traced{Values: submission.Conf, Traces: submission.Traces})
	if err != nil {
		return nil, err
	}
	app, now := d.App, s.now()
	if submission.Parent != "" {
		if err := coordinatordef.CheckBundled(app.Namespace); err != nil {
			return nil, err
		}
	}
	d.Job = s.p.IDs.Next(job.Coordinator, now)
	j := &Job{
		Header: job.Header{
			ID: d.Job, Name: cmp.Or(submission.Name, app.Name), AppPath: app.Conf[job.Coordinator.PathProperty()],
			User: submission.User, Group: job.ACL(app.Conf), Status: job.Prep, Parent: submission.Parent,
			Created: now, Modified: now, Watchers: submission.Watchers,
		},
		Frequency: app.Frequency, Zone: app.Zone, Start: app.Start, End: app.End, Controls: app.Controls, Next: app.From(app.Start),
	}
	j.Audit = job.NewAuditLog(now, job.Command{Verb: job.Submit, User: submission.User, Via: submission.Parent})
	j.Due = cmp.Or(j.dueAt(now), now)
	return &Draft{j, d}, nil
}

// Launch sets a committed draft going.
func (s *Service) Launch(ctx context.Context, draft *Draft) {
	s.apps.Add(draft.definition.Key(), draft.definition.App)
	s.p.Soon(ctx, draft.Job.Key(), draft.Job.Due)
}

// read finds a coordinator and the files that it needs, as a user.
func (s *Service) read(ctx context.Context, user string, submitted props.Traced) (*definition, error) {
	conf, err := props.Receive(submitted, user)
	if err != nil {
		return nil, err
	}
	files := s.p.Files.As(user)
	found, err := s.p.ReadApplication(ctx, files, job.Coordinator, conf.Values)
	if refusal, ok := errors.AsType[*diag.Error](err); ok && readCodes[refusal.Code] != "" {
		return nil, diag.Errorf(readCodes[refusal.Code], "%s", refusal.Message)
	} else if err != nil {
		return nil, err
	}
	defaults, err := job.ReadDefaults(ctx, files, paths.Join(found.Dir, coordinatordef.DefaultsFile))
	if err != nil {
		return nil, err
	}
	app, text, err := coordinatordef.Load(coordinatordef.Source{
		File: found.File, Data: found.Data, Submitted: conf.Values, Traces: conf.Traces, Defaults: defaults,
		ProcessingZone: s.p.Settings.TimeZone, HadoopConf: s.hadoopConf,
		Include: func(uri string) ([]byte, error) { return readInclude(ctx, files, paths.InFolder(found.Dir, uri)) },
	})
	return &definition{App: app, Text: text}, err
}

func readInclude(ctx context.Context, files filesystem.Files, uri string) ([]byte, error) {
	data, err := job.ReadDocument(ctx, files, uri)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, diag.Errorf("E1002", "the included file %s does not exist", uri)
	}
	return data, err
}

// readCodes turns the codes for an application that is not there into a coordinator's.
var readCodes = map[string]string{"E0504": "E1002", "E0505": "E1001"}
