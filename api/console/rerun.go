package console

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/workflow"
	"github.com/howdah/howdah/hpdl/calendar"
	"github.com/howdah/howdah/hpdl/props"
)

const (
	// maxRerun bounds the range of one rerun, so that it ends well within API Gateway's timeout.
	maxRerun = 1000
	// shownChosen and shownOutputs bound what a confirmation lists.
	shownChosen, shownOutputs = 120, 8

	failNodes = "oozie.wf.rerun.failnodes"
	skipNodes = "oozie.wf.rerun.skip.nodes"
)

// The values of a rerun form's field named mode.
const (
	fromFailed = "failed"
	fromStart  = "start"
	// afterCleanup is fromStart, once the runs' outputs are deleted.
	afterCleanup = "clean"
)

type workflowRerun struct {
	// Run is sent back, so that a form that is sent twice reruns once.
	Run int
	// Failed are the actions that did not succeed, and Kept counts those that did.
	Failed []string
	Kept   int
	// Parent is set for a sub-workflow.
	Parent string
	// Properties is what the user typed. Masked, a new password would come back as "unchanged".
	Properties string `secret:"-"`
}

type runsRerun struct {
	From, To   string
	OnlyFailed bool
	// Numbers are sent back, so that what is rerun is what was shown.
	Numbers           string
	Count, Unfinished int
	Cells             []cell
	First, Last       time.Time
	AnyFailed         bool
	// Cleanup is the start of each list of the plan, for a rerun that deletes the outputs. The More fields count the rest.
	Cleanup                             coordinator.CleanupPlan
	MoreDeleted, MoreKept, MoreRefusals int
}

type bundleRerun struct {
	Names    []string
	From, To string
}

func (v *call) showBundleRerun(f *frame, view *confirmView) error {
	view.Bundle = &bundleRerun{From: v.r.PostFormValue("from"), To: v.r.PostFormValue("to")}
	j, err := v.Bundles.Job(v.ctx, f.ID)
	if err != nil {
		return err
	}
	for _, m := range j.Members {
		if m.ID != "" {
			view.Bundle.Names = append(view.Bundle.Names, m.Name)
		}
	}
	return nil
}

func (v *call) showWorkflowRerun(f *frame, view *confirmView) error {
	review, err := v.Workflows.Review(v.ctx, f.ID, -1)
	if err != nil {
		return err
	}
	plan := &workflowRerun{Run: review.Run, Properties: v.r.PostFormValue("properties")}
	if job.KindOf(review.Parent) == job.Workflow {
		plan.Parent = review.Parent
	}
	for _, n := range review.Nodes {
		if isAction(n) && n.Status == workflow.OK {
			plan.Kept++
		} else if isAction(n) {
			plan.Failed = append(plan.Failed, n.Name)
		}
	}
	view.Workflow = plan
	return nil
}

func (v *call) showRunsRerun(f *frame, view *confirmView) error {
	plan := &runsRerun{}
	view.Runs = plan
	j, err := v.Coordinators.Job(v.ctx, f.header.ID)
	if err != nil {
		return err
	}
	plan.From = cmp.Or(v.param("from"), f.part)
	plan.To = cmp.Or(v.param("to"), v.param("from"), f.part)
	plan.OnlyFailed = v.param("only") == "failed"
	if plan.From == "" {
		plan.From, plan.To = strconv.Itoa(max(j.Last-mostColumns+1, 1)), cmp.Or(plan.To, strconv.Itoa(j.Last))
		plan.OnlyFailed = plan.OnlyFailed || len(v.query) == 0
	}
	first, _, err := v.runsAt(j, plan.From)
	_, last, lastErr := v.runsAt(j, plan.To)
	first, last = max(first, 1), min(last, j.Last)
	switch {
	case err != nil || lastErr != nil || first > last:
		return cmp.Or(err, lastErr)
	case last-first >= maxRerun:
		return badRequest(fmt.Sprintf("That range has %s runs. Rerun at most %s at a time.", count(last-first+1), count(maxRerun)))
	}
	actions, err := v.Coordinators.Select(v.ctx, j.ID, coordinator.Scope{Numbers: fmt.Sprintf("%d-%d", first, last)})
	if err != nil {
		return err
	}
	var numbers []string
	for _, a := range actions {
		failed := tone(a.Status) == "bad" || a.Status == coordinator.TimedOut
		if !a.Finished() {
			plan.Unfinished++
		}
		if !a.Finished() || plan.OnlyFailed && !failed {
			continue
		}
		numbers, plan.AnyFailed = append(numbers, strconv.Itoa(a.Number)), plan.AnyFailed || failed
		plan.First, plan.Last = cmp.Or(plan.First, a.Nominal), a.Nominal
		if len(plan.Cells) < shownChosen {
			plan.Cells = append(plan.Cells, runCell(&coordinator.Brief{Job: a.Job, Number: a.Number, Status: a.Status, Nominal: a.Nominal}, v.zone))
		}
	}
	plan.Numbers, plan.Count = strings.Join(numbers, ","), len(numbers)
	if plan.Count == 0 {
		return nil
	}
	cleanup, err := v.Coordinators.PreviewRerun(v.ctx, j, coordinator.Rerun{Scope: coordinator.Scope{Numbers: plan.Numbers}})
	plan.Cleanup.Deleted, plan.MoreDeleted = firstOutputs(cleanup.Deleted)
	plan.Cleanup.Kept, plan.MoreKept = firstOutputs(cleanup.Kept)
	plan.Cleanup.Refusals, plan.MoreRefusals = firstOutputs(cleanup.Refusals)
	return err
}

// firstOutputs returns those of a list that the form shows, and counts the rest.
func firstOutputs[T any](all []T) (shown []T, more int) {
	shown = all[:min(len(all), shownOutputs)]
	return shown, len(all) - len(shown)
}

func (v *call) readRerun(f *frame) (engine.Command, error) {
	mode := v.r.PostFormValue("mode")
	if !slices.Contains([]string{fromFailed, fromStart, afterCleanup}, mode) {
		return engine.Command{}, badRequest("Choose where the rerun begins.")
	}
	return kinds[f.header.Kind()].readRerun(v, f, mode)
}

func (v *call) readRunsRerun(_ *frame, mode string) (engine.Command, error) {
	numbers := v.r.PostFormValue("runs")
	if strings.TrimLeft(numbers, "0123456789,") != "" || numbers == "" || strings.Count(numbers, ",") >= maxRerun {
		return engine.Command{}, badRequest("Choose the runs.")
	}
	return engine.Command{
		Verb:      job.Rerun,
		Actions:   coordinator.Scope{Numbers: numbers},
		Failed:    mode == fromFailed,
		NoCleanup: mode != afterCleanup,
		Refresh:   v.r.PostFormValue("refresh") != "",
	}, nil
}

func (v *call) readWorkflowRerun(f *frame, mode string) (engine.Command, error) {
	conf, err := props.ParseProperties("properties", []byte(v.r.PostFormValue("properties")))
	if err != nil {
		return engine.Command{}, err
	}
	review, err := v.Workflows.Review(v.ctx, f.ID, -1)
	if err != nil {
		return engine.Command{}, err
	}
	if v.r.PostFormValue("run") != strconv.Itoa(review.Run) {
		return engine.Command{}, refusal{http.StatusConflict, "The job has been rerun since that page was shown, so nothing was changed."}
	}
	conf = props.Merge(conf, props.Map{failNodes: strconv.FormatBool(mode == fromFailed)})
	if review.Conf[skipNodes] != "" {
		conf[skipNodes] = "," // An earlier rerun's list stays among the job's properties until it is cleared.
	}
	return engine.Command{Verb: job.Rerun, Conf: conf}, nil
}

func (v *call) readBundleRerun(_ *frame, mode string) (engine.Command, error) {
	from, _, fromErr := v.parseTime(strings.TrimSpace(v.r.PostFormValue("from")))
	_, to, toErr := v.parseTime(strings.TrimSpace(cmp.Or(v.r.PostFormValue("to"), v.r.PostFormValue("from"))))
	if err := cmp.Or(fromErr, toErr); err != nil {
		return engine.Command{}, err
	}
	names := v.r.PostForm["coordinator"]
	if len(names) == 0 {
		return engine.Command{}, badRequest("Choose at least one coordinator.")
	}
	dates := calendar.Format(from, time.UTC) + "::" + calendar.Format(to, time.UTC)
	return engine.Command{Verb: job.Rerun, Coordinators: names, Actions: coordinator.Scope{Dates: dates}, NoCleanup: mode != afterCleanup}, nil
}
