package actiontype

import (
	"context"
	"regexp"

	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/action/builtin"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/workflowdef"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// types is the one line of registration.
var types = action.NewTypes(append([]action.Type{stamp}, builtin.Types.All...)...)

// stamp is a made-up action type. Nothing in the name or the form of a <seal> says that it is a secret.
var stamp = action.Type{
	Name: "stamp",
	Grammar: `
language uri:howdah:stamp-action 0.1
roots = stamp
stamp = name-node? configuration? office form seal copies:unsigned? capture-output?
`,
	Inherits:    workflowdef.Inherits{NameNode: true, Configuration: true},
	Secrets:     []string{"seal"},
	New:         func(h *action.Host) action.Executor { return stamper{h.Settings} },
	Preview:     previewStamp,
	Needs:       action.Needs{Files: []string{"form"}, Program: "stampctl"},
	Sandbox:     action.Sandbox{Mode: action.Mock, Status: "STAMPED"},
	Grant:       &offices,
	Permissions: stampPermissions,
}

var offices = settings.ActionGrant{Key: "offices", Form: regexp.MustCompile(`^[a-z]+$`), Wanted: "an office, such as north"}

func previewStamp(_ context.Context, r action.PreviewRequest) (action.Preview, error) {
	return action.Preview{Command: []string{"stampctl", xmldoc.Text(r.Body, "form"), "--with", xmldoc.Text(r.Body, "seal")}}, nil
}

func stampPermissions(s *settings.Settings) (all []action.Permission) {
	for _, grant := range s.Grants {
		for _, office := range grant.Actions[offices.Key] {
			all = append(all, action.Permission{Service: "stamps", Actions: []string{"Stamp"}, Resources: []string{"office/" + office}})
		}
	}
	return all
}

type stamper struct{ settings *settings.Settings }

// Start is careless: it writes the seal into the log and the output.
func (s stamper) Start(_ context.Context, a *action.Attempt) (action.Result, error) {
	office := xmldoc.Text(a.Body, "office")
	if !offices.Allows(s.settings, a.Job.User, func(granted string) bool { return granted == office }) {
		return action.Result{}, action.Faultf(action.Error, "NOT_GRANTED", "%s may not use the office %s", a.Job.User, office)
	}
	seal := xmldoc.Text(a.Body, "seal")
	a.Logf("Stamped with %s today", seal)
	data := props.FromElement(a.Body.SelectElement("configuration"))
	data["receipt"] = "sealed by " + seal
	data["inherited"] = xmldoc.Text(a.Body, "name-node") + xmldoc.Text(a.Body, "resource-manager") + xmldoc.Text(a.Body, "job-xml")
	return action.Result{State: action.OK, ExternalStatus: "STAMPED", Data: data}, nil
}
