package doctor

import (
	"cmp"
	"context"
	"fmt"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/workflow"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
)

const (
	probeCheck = "launch and callback"
	probeName  = "howdah-doctor"
	probeNode  = "call-back"
)

// probe is an ordinary workflow, so it also tries the executions, the queue and
// the launcher. Its script always succeeds, which tells a failed call from a failed launch.
const probe = `<workflow-app xmlns="uri:oozie:workflow:1.0" name="` + probeName + `">
  <start to="` + probeNode + `"/>
  <action name="` + probeNode + `">
    <shell xmlns="uri:oozie:shell-action:1.0">
      <resource-manager>${cluster}</resource-manager>
      <exec>sh</exec>
      <argument>-c</argument>
      <argument>said=$(curl -fsS -m 15 -o /dev/null "$0" 2>&amp;1); echo "exit=$?"; echo said=$said</argument>
      <argument>${url}/versions</argument>
      <capture-output/>
    </shell>
    <ok to="end"/>
    <error to="fail"/>
  </action>
  <kill name="fail"><message>${wf:errorMessage(wf:lastErrorNode())}</message></kill>
  <end name="end"/>
</workflow-app>`

func (d Doctor) startProbe(ctx context.Context, cluster string) Check {
	if d.Settings.URL == "" {
		return Check{Name: probeCheck, Status: Warning, Detail: "the engine has no address", Fix: "Set `url` in howdah.yaml."}
	}
	id, err := d.Workflows.Submit(ctx, workflow.Submission{
		User: d.User, Definition: []byte(probe), Start: true, Conf: props.Map{"cluster": cluster, "url": d.Settings.URL},
	})
	if err != nil {
		return verdict(probeCheck, "", err, "Look in the engine's log.")
	}
	return Check{Name: probeCheck, Status: Pending, Detail: "workflow " + id + " has been submitted", Probe: id}
}

// Probed is how the check that a probe makes stands now.
func (d Doctor) Probed(ctx context.Context, id string) (Check, error) {
	j, err := d.Workflows.Job(ctx, id)
	if err != nil {
		return Check{}, err
	} else if j.Name != probeName {
		return Check{}, diag.Errorf("E0303", "Invalid parameter value, [probe] = [%s]: the doctor did not start that job", id)
	}
	n, err := d.Workflows.Node(ctx, j, probeNode)
	if err != nil {
		return Check{}, err
	}
	n = cmp.Or(n, &workflow.Node{})
	check := Check{Name: probeCheck, Probe: id, Fix: fmt.Sprintf("See `howdah why %s` and `howdah job -log %[1]s`.", id)}
	switch {
	case j.Status == job.Running:
		check.Status, check.Detail = Pending, "workflow "+id+" waits for "+cmp.Or(n.Waiting, "its action")
	case j.Status != job.Succeeded:
		check.Status, check.Detail = Failed, fmt.Sprintf("workflow %s is %s: %s", id, j.Status, n.ErrorMessage)
	case n.Data["exit"] == "0":
		check.Status = OK
		check.Detail = "a container ran, and reached " + d.Settings.URL
		check.Fix = ""
	case n.Data["exit"] == "127":
		check.Status = Warning
		check.Detail = "a container ran, but has no curl to try the call with"
		check.Fix = "Install curl on the workers."
	default:
		check.Status, check.Detail = Failed, "a container ran, but cannot reach "+d.Settings.URL+": "+n.Data["said"]
		check.Fix = "Jobs still run, but the end of each action is noticed up to 30 seconds late. On AWS, add the workers' range to `aws.clients`. " +
			"Elsewhere, listen on an address that the workers can reach, and set `url` to it."
	}
	return check, nil
}
