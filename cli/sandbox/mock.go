package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/howdah/howdah/connectors/clusters"
	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/secret"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// The tracker URIs of attempts that did not really run. Their state is what they would have done.
const (
	mocked   = "mocked"
	recorded = "recorded"
)

// standIn returns mocked or recorded for an attempt that did not really run, and otherwise "".
func standIn(p action.Progress) string {
	if p.TrackerURI == mocked || p.TrackerURI == recorded {
		return p.TrackerURI
	}
	return ""
}

func note(a *action.Attempt, how string, lines []string) {
	a.Progress.TrackerURI = how
	a.Progress.State, _ = json.Marshal(strings.Join(lines, "\n")) // A text always encodes.
}

// mock notes what an attempt would do, carries out its <prepare>, and ends it as the rule says.
func (e *executor) mock(ctx context.Context, a *action.Attempt, how string, rule *Rule) (action.Result, error) {
	preview, err := e.prepare(ctx, a)
	if err != nil {
		return action.Result{}, err
	}
	if e.actionType.Sandbox.Mode == action.Mock || e.actionType.Sandbox.Mode == action.MockUnlessReal {
		a.Progress.ExternalID = mocked
	}
	lines := e.describe(a, preview)
	if rule.real {
		lines = append(lines, "--real does not apply: a "+e.actionType.Name+" action needs a cluster or a server")
	}
	if rule.output != nil && a.Body.SelectElement("capture-output") == nil {
		lines = append(lines, "the mock's output is dropped: the action has no <capture-output/>")
		rule = &Rule{}
	}
	note(a, how, lines)
	if rule.errorCode != "" {
		return action.Result{State: action.Failed, ExternalStatus: "FAILED/KILLED", ErrorCode: rule.errorCode, ErrorMessage: "mocked error"}, nil
	}
	result := action.Result{State: action.OK, ExternalStatus: cmp.Or(e.actionType.Sandbox.Status, "OK"), Data: props.Merge(rule.output)}
	if e.actionType.Sandbox.HasCounters {
		result.Stats = `{"mock":{}}`
	}
	return result, nil
}

// prepare returns an attempt's preview, and does in the sandbox what its <prepare> would do on the cluster.
func (e *executor) prepare(ctx context.Context, a *action.Attempt) (action.Preview, error) {
	preview, err := e.preview(ctx, a)
	if err != nil || preview.Prepare == nil {
		return preview, err
	}
	return preview, preview.Prepare(ctx, e.disk.view())
}

// preview says what an attempt would do on the cluster that it names, whether or not the settings know that.
func (e *executor) preview(ctx context.Context, a *action.Attempt) (action.Preview, error) {
	copied := *a
	copied.Files = e.actionFiles(false)
	copied.Body = xmldoc.Copy(a.Body)
	nameNode := xmldoc.Text(a.Body, "name-node")
	if nameNode == "" && e.actionType.Inherits.NameNode {
		nameNode = "hdfs://" + e.disk.nameNode
		copied.Body.RemoveChild(copied.Body.SelectElement("name-node").NotNil())
		xmldoc.AddChild(copied.Body, "name-node", nameNode)
	}
	s := *e.settings
	address, _, _ := strings.Cut(strings.TrimPrefix(nameNode, "hdfs://"), "/")
	s.Clusters = map[string]clusters.Cluster{"sandbox": {NameNodes: []string{address}}}
	return e.types.Preview(ctx, action.PreviewRequest{Attempt: &copied, Settings: &s, ReadFiles: true, Sandbox: true})
}

// describe returns the lines that show a preview.
func (e *executor) describe(a *action.Attempt, preview action.Preview) (lines []string) {
	// Passwords are masked before the quoting, which could disguise them.
	var masker secret.Masker
	masker.Props(a.Job.Conf)
	masker.Learn(e.types.Secrets.InElement(a.Body)...)
	preview = preview.Rewrite(masker.Text)
	if preview.Summary != "" {
		lines = append(lines, preview.Summary)
	} else if len(preview.Command) > 0 {
		lines = append(lines, "$ "+preview.CommandLine())
	}
	parameters := masker.Props(preview.Parameters)
	for _, name := range parameters.Names() {
		lines = append(lines, "  "+name+"="+parameters[name])
	}
	for _, uri := range preview.Missing {
		lines = append(lines, "a real run would need "+uri+", which is not here")
	}
	return lines
}
