package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/howdah/howdah/api/wire"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
)

// operation is one of the flags that say what a command is to do. It is passed the flag's value.
type operation struct {
	name, value, help string
	run               func(c *Call, ctx context.Context, value string) error
}

// operate makes a command that runs whichever one of the operations is given.
func operate(command Command, operations []operation) Command {
	var flags []Flag
	var names []string
	for _, op := range operations {
		flags, names = append(flags, Flag{Name: op.name, Value: op.value, Help: op.help}), append(names, op.name)
	}
	command.Flags = slices.Concat(flags, command.Flags, serverFlags)
	command.Run = func(ctx context.Context, c *Call) error {
		// -dryrun is an option of -update, and takes the place of -run and -submit.
		name, err := c.one(slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			return name == "dryrun" && c.Has("update") || (name == "run" || name == "submit") && c.Has("dryrun")
		}))
		if err != nil {
			return err
		}
		op, value := operations[slices.Index(names, name)], c.Get(name)
		if op.value == "ID" && value == "" {
			return usagef("-%s needs a job's id, and was given an empty one", name)
		}
		if fix := diag.Pasted(value); op.value == "ID" && fix != "" {
			return usagef("in %s, %s", diag.Quote(value), fix)
		}
		return op.run(c, ctx, value)
	}
	return command
}

const noJars = "not supported: Fluent-job jars are out of scope"

var jobCommand = operate(Command{
	Name: "job", Summary: "submit, inspect and control one job",
	Flags: append([]Flag{
		ConfigFlag, PropertyFlag,
		{Name: "action", Value: "NUMBERS", Help: "a coordinator's actions, such as 1,4-6"},
		{Name: "date", Value: "TIMES", Help: "a coordinator's actions by nominal time; FROM::TO is a range"},
		{Name: "coordinator", Value: "NAMES", Help: "a bundle's coordinators"},
		{Name: "value", Value: "CHANGES", Help: "for -change: endtime, pausetime, concurrency, status; for -slachange: sla-should-end, …"},
		{Name: "refresh", Help: "with -rerun, resolve the actions' inputs again"},
		{Name: "nocleanup", Help: "with -rerun, keep the actions' outputs"},
		{Name: "failed", Help: "with -rerun, run only the workflows' failed nodes"},
		{Name: "diff", Value: "BOOL", Help: "with -update, show what changes (default true)", Choices: []string{"true", "false"}},
		{Name: "offset", Value: "N", Help: "with -info, the first action to show (default 1)"},
		{Name: "len", Value: "N", Help: "with -info, how many actions to show"},
		{Name: "filter", Value: "FILTER", Help: "with -info of a coordinator: status=S;status!=S;nominaltime>=T"},
		{Name: "order", Value: "ORDER", Help: "with -info of a coordinator, desc for the newest first", Choices: []string{"asc", "desc"}},
		{Name: "allruns", Help: "with -info of a coordinator's action, list its workflows"},
		{Name: "logfilter", Value: "FILTER", Help: "with -log: recent=30m;start=T;end=T;loglevel=WARN|ERROR;text=S;limit=N"},
		{Name: "follow", Help: "with -log, go on until the job ends"},
		{Name: "timeout", Value: "MINUTES", Help: "with -poll, when to give up (default 30; negative for never)"},
		{Name: "interval", Value: "MINUTES", Help: "with -poll -verbose, how often to print the status (default 5)"},
	}, zoneFlags...),
	Examples: []string{
		"job -config job.properties -run",
		"job -info 0000000-270102133943398-howdah-W",
		"job -log 0000000-270102133943398-howdah-W -follow",
		"job -rerun 0000000-270102133943398-howdah-W -Doozie.wf.rerun.failnodes=true",
		"job -rerun 0000001-270102133943398-howdah-C -action 3-5 -nocleanup",
		"job -change 0000001-270102133943398-howdah-C -value 'concurrency=4;endtime=2030-01-01T00:00Z'",
	},
}, []operation{
	{"run", "", "submit a job and start it", submit("start")},
	{"submit", "", "submit a job without starting it", submit("")},
	{"dryrun", "", "check a job, or an -update, and run nothing", (*Call).dryRun},
	{"start", "ID", "start a submitted job", act("start")},
	{"suspend", "ID", "suspend a job", act("suspend")},
	{"resume", "ID", "resume a job", act("resume")},
	{"kill", "ID", "kill a job, or a coordinator's actions (-action, -date)", (*Call).kill},
	{"rerun", "ID", "rerun a workflow, a coordinator's actions (-action, -date) or a bundle (-coordinator, -date)", (*Call).rerun},
	{"change", "ID", "change a coordinator or a bundle (-value)", (*Call).change},
	{"update", "ID", "reread a coordinator's definition and properties", (*Call).update},
	{"ignore", "ID", "mark a coordinator, or its actions (-action), IGNORED", (*Call).ignore},
	{"info", "ID", "show a job or an action", (*Call).info},
	{"poll", "ID", "wait until a job ends", (*Call).poll},
	{"log", "ID", "show a job's log", (*Call).log},
	{"errorlog", "ID", "show a job's warnings and errors", text("errorlog", "")},
	{"auditlog", "ID", "show who gave which commands", text("auditlog", "")},
	{"definition", "ID", "show a job's XML", text("definition", "\n")},
	{"configcontent", "ID", "show a job's properties", (*Call).configContent},
	{"retries", "ID", "show the attempts of a workflow's action", (*Call).retries},
	{"missingdeps", "ID", "show what a coordinator's actions wait for (-action, -date)", (*Call).missing},
	{"slaenable", "ID", "turn SLA alerts on", changeSLA("sla-enable")},
	{"sladisable", "ID", "turn SLA alerts off", changeSLA("sla-disable")},
	{"slachange", "ID", "change an SLA (-value)", changeSLA("sla-change")},
	{"validatejar", "JAR", noJars, refuseJar},
	{"submitjar", "JAR", noJars, refuseJar},
	{"runjar", "JAR", noJars, refuseJar},
})

func refuseJar(*Call, context.Context, string) error {
	return errors.New("Howdah does not run Fluent-job jars: save the workflow XML that the jar generates, and submit that") //nolint:staticcheck // a name
}

func jobPath(id string) string { return "v2/job/" + url.PathEscape(id) }

// submission is the configuration of a command that cannot do without one.
func (c *Call) submission() (props.Map, error) {
	if !c.Has("config") && !c.Has("D") {
		return nil, errors.New("configuration is not specified: give -config FILE or -D NAME=VALUE")
	}
	return c.Config("")
}

func submit(action string) func(*Call, context.Context, string) error {
	return func(c *Call, ctx context.Context, _ string) error {
		conf, err := c.submission()
		if err != nil {
			return err
		}
		return show(ctx, c, newJob(conf, "action", action), (*printer).submitted)
	}
}

func (p *printer) submitted(job wire.Submitted) { p.lines("job: " + job.ID) }

func (c *Call) dryRun(ctx context.Context, _ string) error {
	conf, err := c.submission()
	if err != nil {
		return err
	}
	return show(ctx, c, post("v2/jobs", "action", "dryrun").with(conf), func(p *printer, answer wire.Submitted) {
		parts := strings.Split(answer.ID, "action for new instance")
		switch {
		case answer.ID == "OK":
			p.lines("OK")
		case strings.Contains(answer.ID, "<bundle-app"):
			p.lines("***Bundle job after parsing: ***", answer.ID)
		default:
			p.lines("***coordJob after parsing: ***", parts[0])
			p.linef("***total coord actions is %d ***", len(parts)-1)
			for i, action := range parts[1:] {
				p.linef("%s\ncoordAction instance: %d:\n%s", ruler, i+1, action)
			}
		}
	})
}

func act(action string) func(*Call, context.Context, string) error {
	return func(c *Call, ctx context.Context, id string) error {
		return c.sendAndPrint(ctx, put(jobPath(id), "action", action))
	}
}

// scope reads -action or -date as the query's type and scope. An empty one, as
// an unset shell variable gives, is refused, lest it mean the whole job.
func (c *Call) scope() ([]string, error) {
	if !c.Has("action") && !c.Has("date") {
		return nil, nil
	}
	kind, err := c.one([]string{"action", "date"})
	if err == nil && c.Get(kind) == "" {
		err = fmt.Errorf("-%s is empty", kind)
	}
	return []string{"type", kind, "scope", c.Get(kind)}, err
}

func (c *Call) kill(ctx context.Context, id string) error {
	scope, err := c.scope()
	if err != nil {
		return err
	}
	r := put(jobPath(id), append(scope, "action", "kill")...)
	if scope == nil {
		return c.sendAndPrint(ctx, r)
	}
	return show(ctx, c, r, (*printer).changedActions)
}

func (c *Call) ignore(ctx context.Context, id string) error {
	scope, err := c.scope()
	if err != nil {
		return err
	}
	return show(ctx, c, put(jobPath(id), append(scope, "action", "ignore")...), (*printer).ignoredActions)
}

func (c *Call) rerun(ctx context.Context, id string) error {
	conf, err := c.Config("")
	if err != nil {
		return err
	}
	scope, err := c.scope()
	if err != nil {
		return err
	}
	options := []string{"refresh", strconv.FormatBool(c.Has("refresh")), "nocleanup", strconv.FormatBool(c.Has("nocleanup"))}
	switch {
	case strings.HasSuffix(id, "-W"):
		return c.sendAndPrint(ctx, put(jobPath(id), "action", "rerun").with(conf))
	case strings.HasSuffix(id, "-B"):
		if c.Has("action") {
			return errors.New("a bundle's rerun takes -coordinator and -date, not -action")
		}
		names, dates := c.Get("coordinator"), cmp.Or(c.Get("date"), "null")
		done := fmt.Sprintf("Coordinators [%s] of bundle %s are scheduled to rerun on date ranges [%s].", names, id, dates)
		if names == "" {
			done = fmt.Sprintf("All coordinators of bundle %s are scheduled to rerun on the date ranges [%s].", id, dates)
		}
		return c.sendAndPrint(ctx, put(jobPath(id), append(options, "action", "bundle-rerun", "coord-scope", names, "date-scope", c.Get("date"))...), done)
	case scope == nil:
		return errors.New("a coordinator's rerun needs -action or -date")
	}
	r := put(jobPath(id), slices.Concat(options, scope, []string{"action", "coord-rerun", "failed", strconv.FormatBool(c.Has("failed"))})...)
	// The file's values would override those that the coordinator works out for each action.
	if c.Has("config") {
		fmt.Fprintln(c.Stderr, "Note: as in Oozie, a coordinator's rerun does not read -config. Use -D, or -update and then -refresh.")
	}
	return show(ctx, c, r.with(c.pairs("D")), (*printer).changedActions)
}

func (c *Call) change(ctx context.Context, id string) error {
	if !c.Has("value") {
		return errors.New("-value option needs to be specified for -change option")
	}
	return c.sendAndPrint(ctx, put(jobPath(id), "action", "change", "value", c.Get("value")))
}

func (c *Call) update(ctx context.Context, id string) error {
	conf := props.Map{}
	if c.Has("config") {
		var err error
		conf, err = c.Config("")
		if err != nil {
			return err
		}
	} else if c.Has("D") {
		fmt.Fprintln(c.Stderr, "Note: as in Oozie, -update ignores -D without -config, since the properties that it sends replace all the old ones.")
	}
	r := put(jobPath(id), "action", "update", "dryrun", strconv.FormatBool(c.Has("dryrun")), "diff", c.Get("diff")).with(conf)
	return show(ctx, c, r, func(p *printer, answer wire.Updated) { p.lines(answer.Update.Diff) })
}

func changeSLA(action string) func(*Call, context.Context, string) error {
	return func(c *Call, ctx context.Context, id string) error {
		return c.sendAndPrint(ctx, put(jobPath(id), "action", action, "action-list", c.Get("action"), "date", c.Get("date"),
			"coordinators", c.Get("coordinator"), "value", c.Get("value")), "Done")
	}
}

func (c *Call) info(ctx context.Context, id string) error {
	r := get(jobPath(id), "show", "info", "offset", c.Get("offset"), "len", cmp.Or(c.Get("len"), "-1"),
		"filter", c.Get("filter"), "order", c.Get("order"))
	switch {
	case strings.Contains(id, "-C@") && c.Has("allruns"):
		return show(ctx, c, get(jobPath(id), "show", "allruns"), (*printer).runs)
	case c.Has("filter") && !strings.HasSuffix(id, "-C"):
		return errors.New("-filter applies only to a coordinator's actions")
	case strings.Contains(id, "-W@"):
		return show(ctx, c, r, (*printer).workflowAction)
	case strings.Contains(id, "-C@"):
		return show(ctx, c, r, (*printer).coordinatorAction)
	case strings.HasSuffix(id, "-C"):
		return show(ctx, c, r, (*printer).coordinator)
	case strings.HasSuffix(id, "-B"):
		return show(ctx, c, r, (*printer).bundle)
	}
	return show(ctx, c, r, (*printer).workflow)
}

func (c *Call) configContent(ctx context.Context, id string) error {
	job, err := fetch[struct{ Conf wire.Text }](ctx, c, get(jobPath(id), "show", "info"))
	if err != nil {
		return err
	}
	if job.Conf == "" {
		return errors.New("only a job's owner, its ACL and administrators may read its configuration")
	}
	if c.Has("json") {
		conf, err := props.ParseXML(id, []byte(job.Conf))
		if err != nil {
			return err
		}
		return c.PrintJSON(conf)
	}
	_, err = fmt.Fprintln(c.Stdout, job.Conf)
	return err
}

func (c *Call) retries(ctx context.Context, id string) error {
	return show(ctx, c, get(jobPath(id), "show", "retries"), func(p *printer, list wire.Retries) { p.retries(id, list.Retries) })
}

func (c *Call) missing(ctx context.Context, id string) error {
	return show(ctx, c, get(jobPath(id), "show", "missing-dependencies", "action-list", c.Get("action"), "date", c.Get("date")), (*printer).missing)
}
