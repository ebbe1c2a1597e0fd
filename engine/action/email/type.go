package email

import (
	"context"

	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// Type describes the email action.
var Type = action.Type{
	Name: "email",
	Grammar: `
language uri:oozie:email-action 0.1 0.2
roots = email
email = to cc? [0.2.. bcc?] subject body [0.2.. content_type? attachment?]
`,
	New:     func(h *action.Host) action.Executor { return executor{h.Settings} },
	Preview: preview,
	Sandbox: action.Sandbox{Mode: action.RunAndRecord},
}

func preview(_ context.Context, r action.PreviewRequest) (action.Preview, error) {
	return action.Preview{Summary: "mail to " + xmldoc.Text(r.Body, "to") + ": " + xmldoc.Text(r.Body, "subject")}, nil
}
