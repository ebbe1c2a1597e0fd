package httpaction

import (
	"context"
	"strings"

	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// Type describes the http action.
var Type = action.Type{
	Name: "http",
	Grammar: `
language uri:howdah:http-action 0.1
roots = http
http = method? url header* body? expect? timeout? capture-output?
header = @name ANY-TEXT
`,
	New:     func(h *action.Host) action.Executor { return executor{h.Settings} },
	Preview: preview,
	Sandbox: action.Sandbox{Mode: action.Record, Status: "200"},
}

func preview(_ context.Context, r action.PreviewRequest) (action.Preview, error) {
	request := methodOf(r.Body) + " " + xmldoc.Text(r.Body, "url") + "\n" + xmldoc.Text(r.Body, "body")
	return action.Preview{Summary: strings.TrimSpace(request)}, nil
}
