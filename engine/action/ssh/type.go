package ssh

import (
	"context"
	"slices"
	"strings"

	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// Type describes the ssh action.
var Type = action.Type{
	Name: "ssh",
	Grammar: `
language uri:oozie:ssh-action 0.1 0.2
roots = ssh
ssh = host command (args+ | [0.2.. arg+])? capture-output?
`,
	New:         func(h *action.Host) action.Executor { return &executor{settings: h.Settings} },
	Preview:     preview,
	Sandbox:     action.Sandbox{Mode: action.Record},
	Grant:       &grant,
	Permissions: permissions,
}

func preview(_ context.Context, r action.PreviewRequest) (action.Preview, error) {
	command := slices.Concat(xmldoc.Texts(r.Body, "command"), xmldoc.Texts(r.Body, "args"), xmldoc.Texts(r.Body, "arg"))
	summary := "ssh " + xmldoc.Text(r.Body, "host") + " " + strings.Join(command, " ")
	return action.Preview{Command: command, Summary: summary}, nil
}
