package rest

import (
	"context"
	"net/http"
	"net/url"

	"github.com/howdah/howdah/api/wire"
)

// gate implements console.Gate, by asking what the API would say of the same request.
type gate struct{ server *server }

// noAnswer drops the challenge that goes with a refusal, since the console has a page for signing in.
type noAnswer struct{ http.ResponseWriter }

func (noAnswer) Header() http.Header { return http.Header{} }

func (g gate) Identify(r *http.Request, token, name string) (string, error) {
	r = r.Clone(r.Context())
	r.Header.Del("Cookie")
	r.Header.Set("Authorization", "Bearer "+token)
	c := &call{server: g.server, ctx: r.Context(), w: noAnswer{}, r: r, query: url.Values{"user.name": {name}}}
	if err := c.authenticate(); err != nil {
		return "", err
	}
	return c.user, nil
}

func (g gate) TrustsNames() bool { return g.server.Simple }

func (g gate) CheckSystemMode(ctx context.Context, user, command string) error {
	return (&call{server: g.server, ctx: ctx, zone: wire.GMT, user: user}).checkSystemMode(command)
}

func (gate) Status(err error) int { return statusOf(err) }
