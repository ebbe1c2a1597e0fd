package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// The commands here submit one action with no workflow: the server wraps it in one.

func proxyCommand(name, example string, flags []Flag, add func(*Call, props.Map) error) Command {
	return Command{
		Name: name, Summary: "run one " + name + " job, with no workflow",
		Flags:    slices.Concat([]Flag{ConfigFlag, PropertyFlag}, flags, serverFlags),
		Examples: []string{name + " -config job.properties" + example},
		Run: func(ctx context.Context, c *Call) error {
			conf, err := c.submission()
			if err != nil {
				return err
			}
			if err := add(c, conf); err != nil {
				return err
			}
			conf["oozie.proxysubmission"] = "true"
			return show(ctx, c, newJob(conf, "jobtype", name), (*printer).submitted)
		},
	}
}

func passFlag(tool string) Flag {
	return Flag{Name: "X", Value: "ARGS…", Help: "pass all that follows to " + tool + "; -D there configures the action", form: rest}
}

func scriptCommand(tool string) Command {
	return proxyCommand(tool, " -file report."+tool+" -PDAY=2027-01-02 -X -Dmapreduce.job.queuename=etl", []Flag{
		{Name: "file", Value: "FILE", Help: "the script, on this machine"},
		{Name: "P", Value: "NAME=VALUE", Help: "a parameter of the script", form: pair},
		passFlag(tool),
	}, func(c *Call, conf props.Map) error {
		if !c.Has("file") {
			return errors.New("Need to specify -file <scriptfile>") //nolint:staticcheck // Oozie's words
		}
		data, err := os.ReadFile(c.Get("file"))
		if err != nil {
			return err
		}
		script, problems := xmldoc.ReadText(c.Get("file"), data)
		conf["oozie."+tool+".script"] = strings.ReplaceAll(script, "\r\n", "\n")
		setList(conf, "oozie."+tool+".script.params", c.values["P"])
		setList(conf, "oozie."+tool+".options", c.values["X"])
		return problems.Err()
	})
}

var sqoopCommand = proxyCommand("sqoop", " -command import --connect jdbc:mysql://db/shop --table orders", []Flag{
	{Name: "command", Value: "WORDS…", Help: "sqoop's arguments", form: words},
	passFlag("sqoop"),
}, func(c *Call, conf props.Map) error {
	if !c.Has("command") {
		return errors.New("Need to specify -command") //nolint:staticcheck // Oozie's words
	}
	conf["oozie.sqoop.command"] = strings.Join(c.values["command"], "\n")
	setList(conf, "oozie.sqoop.options", c.values["X"])
	return nil
})

var mapReduceCommand = proxyCommand("mapreduce", "", nil, func(_ *Call, conf props.Map) error {
	for _, need := range [][]string{
		{"mapper", "mapred.mapper.class", "mapreduce.map.class"},
		{"reducer", "mapred.reducer.class", "mapreduce.reduce.class"},
		{"input dir", "mapred.input.dir"},
		{"output dir", "mapred.output.dir"},
	} {
		if !slices.ContainsFunc(need[1:], func(name string) bool { return conf[name] != "" }) {
			return fmt.Errorf("%s (%s) must be specified in conf", need[0], strings.Join(need[1:], " or "))
		}
	}
	return nil
})

// setList writes a list as Oozie's server reads it: name.size, name.0, name.1 and so on.
func setList(conf props.Map, name string, values []string) {
	conf[name+".size"] = strconv.Itoa(len(values))
	for i, value := range values {
		conf[name+"."+strconv.Itoa(i)] = value
	}
}
