package cli

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/howdah/howdah/cli/checkout"
	"github.com/howdah/howdah/cli/oneshot"
	"github.com/howdah/howdah/cli/sandbox"
	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/props"
)

var runCommand = Command{
	Name:    "run",
	Args:    "APP_DIR",
	Summary: "Run one application to its end, with no server",
	Flags: []Flag{
		ConfigFlag, PropertyFlag, settingsFlag,
		{Name: "sandbox", Value: "DIR", Help: "rehearse: keep every filesystem in DIR, mock user code, and only record messages"},
		{Name: "mock", Value: "NODE-GLOB=OUTCOME", Help: "in a sandbox: ok, ok:name=value,…, ok:@FILE, error or error:CODE; repeatable"},
		{Name: "real", Value: "NODE-GLOB", Help: "in a sandbox: run these actions on this machine; repeatable"},
		mapFlag,
	},
	Examples: []string{
		"run examples/word-count", "run etl -config prod.properties -D day=2027-01-01",
		"run etl --sandbox /tmp/etl --mock 'count=ok:rows=0' --mock 'load-*=error'",
	},
	Run: runApplication,
}

func runApplication(ctx context.Context, c *Call) (err error) {
	// The engine's audit lines are for a server's log, not for a terminal.
	slog.SetLogLoggerLevel(slog.LevelWarn)
	var status job.Status
	switch {
	case c.Has("sandbox"):
		status, err = rehearse(ctx, c)
	case c.Has("mock") || c.Has("real") || c.Has(mapFlag.Name):
		return UsageError("--mock, --real and --map need --sandbox DIR")
	default:
		err = withApplication(c, func(e *engine.Engine, kind job.Kind, conf props.Map) error {
			status, err = oneshot.Run(ctx, e, oneshot.Job{Kind: kind, User: c.User(), Conf: conf}, c.Stdout)
			return err
		})
	}
	if err == nil && status != job.Succeeded {
		return Exit(1)
	}
	return err
}

func rehearse(ctx context.Context, c *Call) (job.Status, error) {
	o := sandbox.Options{Dir: c.Get("sandbox"), User: c.User()}
	if o.Dir == "" {
		return "", UsageError("--sandbox needs a folder")
	}
	for flag, parse := range map[string]func(string) (*sandbox.Rule, error){"mock": sandbox.ParseMock, "real": sandbox.ParseReal} {
		for _, text := range c.All(flag) {
			rule, err := parse(text)
			if err != nil {
				return "", UsageError("--" + flag + ": " + err.Error())
			}
			o.Rules = append(o.Rules, rule)
		}
	}
	app, conf, err := application(c)
	if err != nil {
		return "", err
	}
	o.Mounts, err = mounts(c)
	if err != nil {
		return "", err
	}
	o.Settings, err = loadSettings(c)
	if err != nil {
		return "", err
	}
	return sandbox.Run(ctx, app, conf, o, c.Stdout)
}

// application finds the application that the command line names, and its properties.
func application(c *Call) (app checkout.Application, conf props.Map, err error) {
	if len(c.Args) != 1 {
		return app, nil, UsageError("name one application: its folder, or its XML file")
	}
	dir := c.Args[0]
	if checkout.IsFile(dir) {
		dir = filepath.Dir(dir)
	}
	defaultConfig := filepath.Join(dir, "job.properties")
	if _, err := os.Stat(defaultConfig); err != nil {
		defaultConfig = ""
	}
	conf, err = c.Config(defaultConfig)
	if err != nil {
		return app, nil, err
	}
	app, err = checkout.Locate(c.Args[0], conf)
	return app, conf, err
}

// withApplication calls use with a short-lived engine, and the application that the command line names.
func withApplication(c *Call, use func(*engine.Engine, job.Kind, props.Map) error) error {
	app, conf, err := application(c)
	if err != nil {
		return err
	}
	app.Point(conf, "file://"+app.Path)
	s, err := loadSettings(c)
	if err != nil {
		return err
	}
	return oneshot.With(s, c.User(), func(e *engine.Engine) error { return use(e, app.Kind, conf) })
}
