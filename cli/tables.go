package cli

import (
	"strings"

	"github.com/howdah/howdah/api/wire"
)

const noJobs = "No Jobs match your criteria!"

func (p *printer) workflow(job wire.Workflow) {
	p.lines("Job ID : "+job.ID, ruler)
	p.fields(14, "Workflow Name", job.Name, "App Path", job.AppPath, "Status", job.Status, "Run", job.Run,
		"User", job.User, "Group", job.Group, "Created", p.time(job.Created), "Started", p.time(job.Started),
		"Last Modified", p.time(job.Modified), "Ended", p.time(job.Ended), "CoordAction ID", job.Parent)
	switch {
	case len(job.Actions) == 0:
		p.lines(ruler)
	case p.verbose:
		p.lines("", "Actions", ruler)
		p.ruled(nil, "ID", "Console URL", "Error Code", "Error Message", "External ID", "External Status", "Name",
			"Retries", "Tracker URI", "Type", "Started", "Status", "Ended")
		for _, a := range job.Actions {
			p.ruled(nil, a.ID, a.ConsoleURL, a.ErrorCode, a.ErrorMessage, a.ExternalID, a.ExternalStatus, a.Name,
				a.Retries, a.TrackerURI, a.Type, p.time(a.Started), a.Status, p.time(a.Ended))
		}
	default:
		widths := []int{78, 10, 23, 11, 10}
		p.lines("", "Actions", ruler)
		p.ruled(widths, "ID", "Status", "Ext ID", "Ext Status", "Err Code")
		for _, a := range job.Actions {
			p.ruled(widths, a.ID, a.Status, a.ExternalID, a.ExternalStatus, a.ErrorCode)
		}
	}
	p.lines("")
}

func (p *printer) workflowAction(a wire.WorkflowAction) {
	p.lines("ID : "+a.ID, ruler)
	p.fields(18, "Console URL", a.ConsoleURL, "Error Code", a.ErrorCode, "Error Message", a.ErrorMessage,
		"External ID", a.ExternalID, "External Status", a.ExternalStatus, "Name", a.Name, "Retries", a.UserRetryCount,
		"Tracker URI", a.TrackerURI, "Type", a.Type, "Started", p.time(a.Started), "Status", a.Status, "Ended", p.time(a.Ended))
	if p.verbose {
		p.fields(18, "External Stats", orNull(a.Stats), "External ChildIDs", orNull(a.ChildIDs))
	}
	p.lines(ruler)
}

func (p *printer) retries(id string, retries []wire.Retry) {
	p.lines("ID : " + id)
	if len(retries) == 0 {
		p.lines("No Retries")
	}
	for _, retry := range retries {
		p.lines(ruler)
		p.fields(15, "Attempt", retry.Attempt, "Start Time", orNull(retry.Started), "End Time", orNull(retry.Ended))
		if retry.ConsoleURL != "" {
			p.fields(15, "Console URL", retry.ConsoleURL)
		}
		if retry.ChildIDs != "" {
			p.fields(15, "Child URL", retry.ChildIDs)
		}
	}
	p.lines(ruler)
}

func (p *printer) coordinator(job wire.Coordinator) {
	p.lines("Job ID : "+job.ID, ruler)
	p.fields(12, "Job Name", job.Name, "App Path", job.AppPath, "Status", job.Status, "Start Time", p.minute(job.Start),
		"End Time", p.minute(job.End), "Pause Time", p.minute(job.Pause), "Concurrency", job.Concurrency)
	p.lines(ruler)
	if p.verbose {
		p.ruled(nil, "ID", "Action Number", "Console URL", "Error Code", "Error Message", "External ID", "External Status",
			"Job ID", "Tracker URI", "Created", "Nominal Time", "Status", "Last Modified", "Missing Dependencies")
		for _, a := range job.Actions {
			p.ruled(nil, a.ID, a.Number, a.ConsoleURL, a.ErrorCode, a.ErrorMessage, a.ExternalID, a.ExternalStatus,
				a.Coordinator, a.TrackerURI, p.time(a.Created), p.time(a.Nominal), a.Status, p.time(a.Modified), firstMissing(a))
		}
		return
	}
	widths := []int{43, 10, 37, 10, 21, 21}
	p.row(widths, "ID", "Status", "Ext ID", "Err Code", "Created", "Nominal Time")
	for _, a := range job.Actions {
		p.ruled(widths, a.ID, a.Status, a.ExternalID, a.ErrorCode, p.time(a.Created), p.time(a.Nominal))
	}
}

func (p *printer) coordinatorAction(a wire.CoordinatorAction) {
	p.lines("ID : "+a.ID, ruler)
	p.fields(21, "Action Number", a.Number, "Console URL", a.ConsoleURL, "Error Code", a.ErrorCode,
		"Error Message", a.ErrorMessage, "External ID", a.ExternalID, "External Status", a.ExternalStatus,
		"Job ID", a.Coordinator, "Tracker URI", a.TrackerURI, "Created", p.minute(a.Created), "Nominal Time", p.minute(a.Nominal),
		"Status", a.Status, "Last Modified", p.minute(a.Modified), "First Missing Dependency ", firstMissing(a))
	p.lines(ruler)
}

// firstMissing is the first path and the first partition that an action awaits.
func firstMissing(a wire.CoordinatorAction) string {
	path, _, _ := strings.Cut(a.Missing, "#")
	partition, _, _ := strings.Cut(a.PushMissing, "#")
	return strings.Trim(path+"#"+partition, "#")
}

// changedActions shows its times in the local zone whatever -timezone says, as Oozie does.
func (p *printer) changedActions(list wire.Actions) {
	if len(list.Actions) == 0 {
		p.lines("No Actions match your criteria!")
		return
	}
	p.ruled(nil, "Action ID", "Nominal Time")
	for _, a := range list.Actions {
		p.row(nil, a.ID, stamp(a.Nominal, p.local, minuteLayout))
	}
}

func (p *printer) ignoredActions(list wire.Actions) {
	if len(list.Actions) > 0 {
		p.ruled(nil, "Action ID", "Nominal Time", "Status")
	}
	for _, a := range list.Actions {
		p.row(nil, a.ID, stamp(a.Nominal, p.local, minuteLayout), a.Status)
	}
}

func (p *printer) missing(list wire.MissingList) {
	for _, action := range list.Actions {
		p.linef("\nCoordAction : %d", action.Number)
		if action.BlockedOn != "" {
			p.fields(12, "Blocked on", action.BlockedOn)
		}
		for _, dataset := range action.Datasets {
			p.fields(12, "Dataset", dataset.Name)
			p.lines("Pending Dependencies : ")
			for _, uri := range dataset.Missing {
				p.lines("\t  " + uri)
			}
			p.lines("")
		}
	}
}

func (p *printer) runs(list wire.Jobs) {
	widths := []int{41, 10, 24, 24}
	if len(list.Workflows) > 0 {
		p.ruled(widths, "Job ID", "Status", "Started", "Ended")
	}
	for _, job := range list.Workflows {
		p.ruled(widths, job.ID, job.Status, p.minute(job.Started), p.minute(job.Ended))
	}
}

func (p *printer) bundle(job wire.Bundle) {
	kickoff := "null"
	if !job.Kickoff.IsZero() {
		at := job.Kickoff.In(p.local)
		kickoff = at.Format("Mon Jan 02 15:04:05 ") + wire.ZoneName(at) + at.Format(" 2006")
	}
	p.lines("Job ID : "+job.ID, ruler)
	p.fields(9, "Job Name", job.Name, "App Path", job.AppPath, "Status", job.Status, "Kickoff time   ", kickoff)
	p.lines(ruler)
	widths := []int{41, 15, 5, 13, 24, 24}
	p.ruled(widths, "Job ID", "Status", "Freq", "Unit", "Started", "Next Materialized")
	for _, c := range job.Coordinators {
		p.ruled(widths, c.ID, c.Status, c.Frequency, c.TimeUnit, p.time(c.Start), p.time(c.NextMaterialized))
	}
}

func (p *printer) jobs(list wire.Jobs) {
	switch {
	case len(list.Workflows) > 0:
		p.workflows(list.Workflows)
	case len(list.Coordinators) > 0:
		p.coordinators(list.Coordinators)
	case len(list.Bundles) > 0:
		p.bundles(list.Bundles)
	default:
		p.lines(noJobs)
	}
}

func (p *printer) workflows(jobs []wire.Workflow) {
	if p.verbose {
		p.ruled(nil, "Job ID", "App Name", "App Path", "Console URL", "User", "Group", "Run", "Created", "Started",
			"Status", "Last Modified", "Ended")
		for _, j := range jobs {
			p.ruled(nil, j.ID, j.Name, j.AppPath, j.ConsoleURL, j.User, j.Group, j.Run, p.time(j.Created), p.time(j.Started),
				j.Status, p.time(j.Modified), p.time(j.Ended))
		}
		return
	}
	widths := []int{41, 13, 10, 10, 10, 24, 24}
	p.ruled(widths, "Job ID", "App Name", "Status", "User", "Group", "Started", "Ended")
	for _, j := range jobs {
		p.ruled(widths, j.ID, j.Name, j.Status, j.User, j.Group, p.time(j.Started), p.time(j.Ended))
	}
}

func (p *printer) coordinators(jobs []wire.Coordinator) {
	if p.verbose {
		p.ruled(nil, "Job ID", "App Name", "App Path", "Console URL", "User", "Group", "Concurrency", "Frequency", "Time Unit",
			"Time Zone", "Time Out", "Started", "Next Materialize", "Status", "Last Action", "Ended")
		for _, j := range jobs {
			p.ruled(nil, j.ID, j.Name, j.AppPath, j.ConsoleURL, j.User, j.Group, j.Concurrency, j.Frequency, j.TimeUnit,
				j.TimeZone, j.Timeout, p.time(j.Start), p.time(j.NextMaterialized), j.Status, p.time(j.LastAction), p.time(j.End))
		}
		return
	}
	widths := []int{41, 15, 10, 5, 13, 24, 24}
	p.ruled(widths, "Job ID", "App Name", "Status", "Freq", "Unit", "Started", "Next Materialized")
	for _, j := range jobs {
		p.ruled(widths, j.ID, j.Name, j.Status, j.Frequency, j.TimeUnit, p.time(j.Start), p.time(j.NextMaterialized))
	}
}

func (p *printer) bundles(jobs []wire.Bundle) {
	if p.verbose {
		p.ruled(nil, "Job ID", "Bundle Name", "Bundle Path", "User", "Group", "Status", "Kickoff", "Pause", "Created", "Console URL")
		for _, j := range jobs {
			p.ruled(nil, j.ID, j.Name, j.AppPath, j.User, j.Group, j.Status, p.time(j.Kickoff), p.time(j.Pause), p.time(j.Created), j.ConsoleURL)
		}
		return
	}
	widths := []int{41, 15, 10, 20, 20, 13, 13}
	p.ruled(widths, "Job ID", "Bundle Name", "Status", "Kickoff", "Created", "User", "Group")
	for _, j := range jobs {
		p.ruled(widths, j.ID, j.Name, j.Status, p.time(j.Kickoff), p.time(j.Created), j.User, j.Group)
	}
}

func (p *printer) bulk(list wire.BulkList) {
	if len(list.Rows) == 0 {
		p.lines("Bulk request criteria did not match any coordinator actions")
	}
	for _, row := range list.Rows {
		b, a := row.Bundle, row.Action
		if p.verbose {
			p.lines("", "Bundle Name : "+b.Name, ruler)
			p.fields(17, "Bundle ID", b.ID, "Coordinator Name", row.Coordinator.Name, "Coord Action ID", a.ID, "Action Status", a.Status,
				"External ID", a.ExternalID, "Created Time", p.minute(a.Created), "User", b.User, "Error Message", a.ErrorMessage)
			p.lines(ruler)
			continue
		}
		widths := []int{13, 38, 13, 41, 10, 38, 21, 38}
		p.ruled(widths, "Bundle Name", "Bundle ID", "Coord Name", "Coord Action ID", "Status", "External ID", "Created Time", "Error Message")
		p.ruled(widths, b.Name, b.ID, row.Coordinator.Name, a.ID, a.Status, a.ExternalID, p.minute(a.Created), a.ErrorMessage)
	}
}
