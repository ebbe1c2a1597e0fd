package cli

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/howdah/howdah/api/wire"
)

var tokenCommand = Command{
	Name: "token", Args: "create [USER] | list [USER] | revoke ID", Words: []string{"create", "list", "revoke"},
	Summary: "create, list and revoke tokens",
	Flags: slices.Concat([]Flag{
		{Name: "user", Value: "USER", Help: "the same as USER"},
		{Name: "note", Value: "TEXT", Help: "what the new token is for"},
		{Name: "expires", Value: "AGE", Help: "how long the new token lasts, such as 12h or 90d (default: until revoked)"},
	}, serverFlags),
	Examples: []string{"token create alice -note laptop -expires 90d", "token list", "token revoke 3f9a1c07b2e45d68"},
	Run:      runToken,
}

func runToken(ctx context.Context, c *Call) error {
	if len(c.Args) == 0 || len(c.Args) > 2 {
		return UsageError("token takes " + c.command.Args)
	}
	subject := strings.Join(c.Args[1:], "")
	switch c.Args[0] {
	case "create":
		r := post("v2/tokens", "user", subject+c.Get("user"), "note", c.Get("note"), "expires", c.Get("expires"))
		return show(ctx, c, r, func(p *printer, token wire.Token) {
			p.lines(token.Secret)
			fmt.Fprintf(c.Stderr, "Token %s for %s. It is not shown again; its user sets it as HOWDAH_TOKEN.\n", token.ID, token.User)
		})
	case "list":
		return show(ctx, c, get("v2/tokens", "user", subject+c.Get("user")), func(p *printer, list wire.Tokens) {
			table := tabwriter.NewWriter(p.out, 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "ID\tUser\tCreated\tBy\tExpires\tNote")
			for _, t := range list.Tokens {
				fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", t.ID, t.User, p.time(t.Created), t.Creator, p.time(t.Expires), cell(t.Note))
			}
			table.Flush()
		})
	case "revoke":
		if subject == "" {
			return UsageError("token revoke needs the ID that `token list` shows")
		}
		return c.sendAndPrint(ctx, request{method: "DELETE", path: "v2/tokens/" + url.PathEscape(subject)}, "Revoked "+subject)
	}
	return usagef("token takes create, list or revoke, not [%s]%s", c.Args[0], hint(c.Args[0], c.command.Words))
}
