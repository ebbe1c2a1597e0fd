package cli

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/howdah/howdah/api/wire"
)

const environmentHelp = `Environment:
  OOZIE_URL          the server (default ` + DefaultURL + `)
  HOWDAH_TOKEN       your token; not needed for a server that you started on this machine
  OOZIE_TIMEZONE     the default for -timezone
  OOZIE_DEBUG        1 prints each request
  OOZIE_CLIENT_OPTS  -Dheader:NAME=VALUE adds an HTTP header
`

var helpCommand = Command{
	Name: "help", Args: "[COMMAND]", Summary: "list the commands, or show one's options and examples",
	Examples: []string{"help job"},
	Run: func(_ context.Context, c *Call) error {
		if len(c.Args) == 0 {
			c.list()
			return nil
		}
		command, err := c.Program.command(c.Args[0])
		if err == nil {
			c.describe(command)
		}
		return err
	},
}

func (p *Program) list() {
	fmt.Fprintf(p.Stdout, "usage: %s COMMAND [OPTIONS]\n\nCommands:\n", p.Name)
	table := tabwriter.NewWriter(p.Stdout, 0, 0, 2, ' ', 0)
	for _, command := range p.Commands {
		fmt.Fprintf(table, "  %s\t%s\n", command.Name, command.sentence())
	}
	table.Flush()
	fmt.Fprintf(p.Stdout, "\n%s\nOptions take one dash or two. `%s help COMMAND` shows them, with examples.\n", environmentHelp, p.Name)
}

func (c *Command) sentence() string {
	first := min(len(c.Summary), 1)
	return strings.ToUpper(c.Summary[:first]) + c.Summary[first:]
}

func (p *Program) describe(command *Command) {
	usage := strings.TrimSpace(p.Name + " " + command.Name + " " + command.Args)
	if len(command.Flags) > 0 {
		usage += " [OPTIONS]"
	}
	fmt.Fprintf(p.Stdout, "usage: %s\n\n%s.\n", usage, command.sentence())
	if len(command.Flags) > 0 {
		fmt.Fprintln(p.Stdout, "\nOptions:")
		table := tabwriter.NewWriter(p.Stdout, 0, 0, 2, ' ', 0)
		for _, flag := range command.Flags {
			fmt.Fprintf(table, "  -%s %s\t%s\n", flag.Name, flag.Value, flag.Help)
		}
		table.Flush()
	}
	if len(command.Examples) > 0 {
		fmt.Fprintln(p.Stdout, "\nExamples:")
		for _, example := range command.Examples {
			fmt.Fprintf(p.Stdout, "  %s %s\n", p.Name, example)
		}
	}
}

var versionCommand = Command{
	Name: "version", Summary: "show the client's version", Flags: []Flag{JSONFlag},
	Run: func(_ context.Context, c *Call) error {
		if c.Has("json") {
			return c.PrintJSON(map[string]string{"howdah": c.Version, "oozie": wire.OozieVersion})
		}
		fmt.Fprintf(c.Stdout, "Oozie client build version: %s\nHowdah version: %s\n", wire.OozieVersion, c.Version)
		return nil
	},
}

var infoCommand = Command{
	Name: "info", Summary: "list the time zones", Examples: []string{"info -timezones"},
	Flags: []Flag{{Name: "timezones", Help: "list the time zones that -timezone takes"}, JSONFlag},
	Run: func(_ context.Context, c *Call) error {
		if !c.Has("timezones") {
			return nil
		}
		if c.Has("json") {
			return c.PrintJSON(wire.Zones())
		}
		fmt.Fprint(c.Stdout, "The format is \"SHORT_NAME (ID)\"\nGive the ID (GMT, UTC or Region/City)to the -timezone argument\n",
			"GMT offsets can also be used (e.g. GMT-07:00, GMT-0700, GMT+05:30, GMT+0530)\nAvailable Time Zones:\n")
		for _, zone := range wire.Zones() {
			fmt.Fprintln(c.Stdout, "     ", zone.DisplayName)
		}
		return nil
	},
}
