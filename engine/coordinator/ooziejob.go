package coordinator

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/coordinatordef"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/paths"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// Origin is what an Oozie server tells of a coordinator or a bundle.
type Origin struct {
	// ID is the job's id on Howdah. Taking over one id twice makes one job.
	ID     string `json:"id"`
	Name   string `json:"name"`
	User   string `json:"user"`
	ACL    string `json:"acl,omitempty"`
	Status string `json:"status"`
	// Conf and Definition are those that Oozie runs, whatever the filesystem holds by now.
	Conf           props.Map `json:"conf"`
	Definition     string    `json:"definition"`
	ProcessingZone string    `json:"processingZone"`
	Created        time.Time `json:"created"`
}

// OozieJob is a coordinator as Oozie has it.
type OozieJob struct {
	Origin
	Bundle    string                  `json:"bundle,omitempty"`
	Frequency string                  `json:"frequency"`
	Start     time.Time               `json:"start"`
	End       time.Time               `json:"end"`
	Controls  coordinatordef.Controls `json:"controls"`
	// Pause is one that is to hold on Howdah too.
	Pause time.Time `json:"pause,omitzero"`

	// Recent holds the newest of the actions that stay Oozie's, oldest first. Next is
	// where Oozie would go on after them, or zero if it has not begun.
	Recent []OozieAction `json:"recent,omitempty"`
	Next   time.Time     `json:"next,omitzero"`
	// History is a digest of all those actions.
	History string `json:"history,omitempty"`
	// AcceptDatasets takes included files as they are now, though Oozie may have read others.
	AcceptDatasets bool `json:"acceptDatasets,omitempty"`
}

// OozieAction is an action that Oozie made.
type OozieAction struct {
	Number       int          `json:"number"`
	Nominal      time.Time    `json:"nominal"`
	Status       ActionStatus `json:"status,omitempty"`
	Created      time.Time    `json:"created,omitzero"`
	Modified     time.Time    `json:"modified,omitzero"`
	Workflow     string       `json:"workflow,omitempty"`
	ErrorCode    string       `json:"errorCode,omitempty"`
	ErrorMessage string       `json:"errorMessage,omitempty"`
}

// Verdict is how Howdah goes on with a job that it can take over.
type Verdict struct {
	// Last is the number of the last action that stays Oozie's.
	Last int `json:"last"`
	// Next is the first nominal time that Howdah runs, or zero if none is left.
	Next  time.Time `json:"next,omitzero"`
	Notes []string  `json:"notes,omitempty"`
}

func (v *Verdict) notef(format string, args ...any) {
	v.Notes = append(v.Notes, fmt.Sprintf(format, args...))
}

// CannotImport is the refusal of a job that cannot be taken over as it is.
func CannotImport(format string, args ...any) error { return diag.Errorf("E0302", format, args...) }

// Suspended reports whether someone has suspended the job, which then stays so.
func (o *Origin) Suspended() bool { return strings.Contains(o.Status, "SUSPENDED") }

// Ended reports whether the job has finished.
func (o *Origin) Ended() bool {
	switch job.Status(o.Status) {
	case job.Succeeded, job.Killed, job.Failed, DoneWithError, JobIgnored:
		return true
	}
	return false
}

// Header checks a job of a kind, and returns its header but for the status.
func (o *Origin) Header(p *job.Platform, kind job.Kind) (job.Header, error) {
	switch {
	case job.KindOf(o.ID) != kind:
		return job.Header{}, CannotImport("%s is not the id of a %s", diag.Quote(o.ID), kind)
	case o.ProcessingZone != p.Settings.TimeZone:
		return job.Header{}, CannotImport("Oozie's processing time zone is %s, and Howdah's is %s", o.ProcessingZone, p.Settings.TimeZone)
	case o.Conf[kind.PathProperty()] == "":
		return job.Header{}, CannotImport("its properties lack %s", kind.PathProperty())
	}
	return job.Header{
		ID: o.ID, Name: o.Name, AppPath: o.Conf[kind.PathProperty()], User: o.User, Group: o.ACL,
		Created: cmp.Or(o.Created, p.Now()), Modified: p.Now(),
	}, nil
}

// Compare looks for the job's definition on the filesystem. It returns its folder,
// and a note unless it is the one that Oozie runs.
func (o *Origin) Compare(ctx context.Context, p *job.Platform, kind job.Kind) (dir string, notes []string, err error) {
	found, err := p.ReadApplication(ctx, p.Files.As(o.User), kind, o.Conf)
	if diag.IsRefusal(err) {
		dir = o.Conf[kind.PathProperty()]
		if strings.HasSuffix(dir, ".xml") {
			dir = paths.Dir(dir)
		}
		return dir, []string{fmt.Sprintf("Its definition cannot be read (%v). Howdah keeps the one that Oozie runs.", err)}, nil
	} else if err != nil {
		return "", nil, err
	}
	there, _ := xmldoc.Parse("", found.Data)
	running, _ := xmldoc.Parse("", []byte(o.Definition))
	if there == nil || running == nil || xmldoc.String(there.Root) != xmldoc.String(running.Root) {
		notes = []string{found.File + " has changed since Oozie read it. Howdah keeps the definition that Oozie runs."}
	}
	return found.Dir, notes, nil
}

// Examine tells whether Howdah can go on with a coordinator where Oozie leaves off. It stores nothing.
func (s *Service) Examine(ctx context.Context, f *OozieJob) (Verdict, error) {
	draft, verdict, err := s.draftImport(ctx, f)
	if err != nil || verdict.Next.IsZero() {
		return verdict, err
	}
	// What would fail every run from now on must show while Oozie still has the job.
	j, app := draft.Job, draft.definition.App
	if _, err := s.p.ReadApplication(ctx, s.p.Files.As(j.User), job.Workflow, props.Map{job.Workflow.PathProperty(): app.WorkflowPath}); err != nil {
		return verdict, fmt.Errorf("read its workflow as %s: %w", j.User, err)
	}
	t := s.trialTurn(ctx, j, app)
	if err := t.derive(&entry{Action: &Action{Job: j.ID, Number: j.Last + 1, Nominal: j.Next}}); err != nil {
		return verdict, fmt.Errorf("make its action for %s: %w", app.Date(j.Next), err)
	}
	overdue := 0
	for ahead := *j; !ahead.exhausted() && !ahead.pausedAt(ahead.Next) && !ahead.Next.After(t.now) && overdue < maxImportedActions; ahead.Next = app.After(ahead.Next) {
		overdue++
	}
	order := j.Controls.Order
	switch {
	case overdue > 0 && (order == coordinatordef.None || order == coordinatordef.LastOnly):
		verdict.notef("Nominal times that are due already: %d. Its execution order, %s, skips those that are late.", overdue, order)
	case overdue > 0:
		verdict.notef("Nominal times that are due already, and that Howdah catches up on: %d.", overdue)
	}
	return verdict, nil
}

// draftImport drafts the job that follows on from f. It lacks only its counts and its status.
func (s *Service) draftImport(ctx context.Context, f *OozieJob) (*Draft, Verdict, error) {
	var verdict Verdict
	header, err := f.Header(s.p, job.Coordinator)
	if err != nil {
		return nil, verdict, err
	}
	d, err := s.readOozieDefinition(ctx, f, &verdict)
	if err != nil {
		return nil, verdict, err
	}
	app := d.App
	if !app.Start.Equal(f.Start) || app.Frequency.Value() != f.Frequency {
		return nil, verdict, CannotImport("Oozie runs it from %s with the frequency %s, but its definition and properties give %s and %s",
			app.Date(f.Start), diag.Quote(f.Frequency), app.Date(app.Start), diag.Quote(app.Frequency.Value()))
	}
	j := &Job{Header: header, Frequency: app.Frequency, Zone: app.Zone, Start: app.Start, End: f.End, Pause: f.Pause, Controls: app.Controls}
	j.Last, j.Next, err = resumption(app, f, s.now(), &verdict)
	if err != nil {
		return nil, verdict, err
	}
	// Oozie's own figures hold its server's defaults, and what users have changed. It shows no timeout as 60 days.
	j.Controls.Concurrency, j.Controls.Throttle = f.Controls.Concurrency, cmp.Or(max(f.Controls.Throttle, 0), app.Controls.Throttle)
	if app.Controls.Timeout >= 0 {
		j.Controls.Timeout = f.Controls.Timeout
	}
	if f.Bundle != "" {
		j.Parent, j.Watchers = f.Bundle, []string{job.Bundle.Key(f.Bundle).String()}
	}
	if !f.Next.IsZero() || j.Last > 0 {
		j.Started = j.Created
	}
	status := job.Status(f.Status)
	switch {
	case f.Suspended():
		j.Commanded = job.Suspended
		verdict.notef("It is suspended, and stays so until it is resumed on Howdah.")
	case status == job.Killed || status == JobIgnored:
		j.Commanded = status
	case status == job.Failed && !j.exhausted():
		j.Failure = "It failed on Oozie"
	}
	j.Stopped, verdict.Last = f.Ended(), j.Last
	if !j.exhausted() {
		verdict.Next = j.Next
	}
	return &Draft{j, d}, verdict, nil
}

// readOozieDefinition reads no file of defaults: Oozie's properties hold the one that it read.
func (s *Service) readOozieDefinition(ctx context.Context, f *OozieJob, verdict *Verdict) (*definition, error) {
	conf, err := props.Receive(props.Traced{Values: f.Conf}, f.User)
	if err != nil {
		return nil, err
	}
	dir, notes, err := f.Compare(ctx, s.p, job.Coordinator)
	verdict.Notes = notes
	if err != nil {
		return nil, err
	}
	files := s.p.Files.As(f.User)
	var newer []string
	app, text, err := coordinatordef.Load(coordinatordef.Source{
		File: conf.Values[job.Coordinator.PathProperty()], Data: []byte(f.Definition), Submitted: conf.Values,
		ProcessingZone: f.ProcessingZone, HadoopConf: s.hadoopConf,
		Include: func(uri string) ([]byte, error) {
			uri = paths.InFolder(dir, uri)
			data, err := readInclude(ctx, files, uri)
			if err != nil {
				return nil, err
			}
			// Oozie gives times in whole seconds.
			info, err := files.Stat(ctx, uri)
			if info.Modified.Truncate(time.Second).After(f.Created) {
				newer = append(newer, uri)
			}
			return data, err
		},
	})
	list := strings.Join(newer, ", ")
	switch {
	case err != nil:
		return nil, err
	case list != "" && f.AcceptDatasets:
		verdict.notef("Howdah takes the datasets that are now in %s, which Oozie may not have read.", list)
	case list != "":
		return nil, CannotImport("it includes %s, written since the job was submitted, and Oozie does not tell which datasets it read; "+
			"if the present ones are right, add --accept-datasets", list)
	}
	return &definition{Job: f.ID, App: app, Text: text}, nil
}
