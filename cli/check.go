package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/howdah/howdah/cli/check"
	"github.com/howdah/howdah/cli/checkout"
)

var mapFlag = Flag{Name: "map", Value: "PATH=DIR", Help: "read a deployed path from a local folder, where that is not found by itself; repeatable"}

var checkCommand = Command{
	Name:    "check",
	Args:    "PATH…",
	Summary: "Say whether the applications in some folders will run, and what they need",
	Flags: []Flag{
		ConfigFlag, PropertyFlag, mapFlag, JSONFlag, settingsFlag,
		{Name: "strict", Help: "exit with 1 for warnings too"},
	},
	Examples: []string{"check examples", "check etl/bundle.xml -config prod.properties --json"},
	Run:      runCheck,
}

func runCheck(_ context.Context, c *Call) (err error) {
	if len(c.Args) == 0 {
		return UsageError("name the folders or the definitions to check")
	}
	o := check.Options{ConfigFile: c.Get("config")}
	o.Settings, err = loadSettings(c)
	if err != nil {
		return err
	}
	o.Conf, err = c.Config("")
	if err != nil {
		return err
	}
	o.Mounts, err = mounts(c)
	if err != nil {
		return err
	}
	report, err := check.Paths(c.Args, o)
	if err != nil {
		return err
	}
	if c.Has(JSONFlag.Name) {
		err = c.PrintJSON(report)
	} else {
		report.Print(c.Stdout)
	}
	if err == nil && (report.Has(check.Error) || c.Has("strict") && report.Has(check.Warning)) {
		return Exit(1)
	}
	return err
}

func mounts(c *Call) (all []checkout.Mount, err error) {
	for _, pair := range c.All(mapFlag.Name) {
		at := strings.LastIndex(pair, "=")
		if at < 1 || at == len(pair)-1 {
			return nil, UsageError("--map takes PATH=DIR, as in /apps/etl=src/oozie, not " + pair)
		}
		local, err := filepath.Abs(pair[at+1:])
		if err == nil {
			_, err = os.Stat(local)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, checkout.Mount{URI: pair[:at], Local: local})
	}
	return all, nil
}
