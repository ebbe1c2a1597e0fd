package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/howdah/howdah/api/wire"
	"github.com/howdah/howdah/hpdl/props"
)

func adminCommand() Command {
	command := operate(Command{
		Name: "admin", Args: "[LIBRARY]", Summary: "inspect and control the server",
		Examples: []string{"admin -status", "admin -systemmode SAFEMODE", "admin -shareliblist 'hive.*'", "admin -purge 'wf=30;coord=7;bundle=7'"},
	}, []operation{
		{"status", "", "show the system mode", (*Call).showMode},
		{"systemmode", "MODE", "set the system mode: NORMAL, NOWEBSERVICE or SAFEMODE", (*Call).setMode},
		{"version", "", "show the server's version", view("build-version", (*printer).build)},
		{"servers", "", "show the server's URL", view("available-oozie-servers", (*printer).pairs)},
		{"configuration", "", "show the server's settings", view("configuration", (*printer).pairs)},
		{"osenv", "", "show the server's operating system", view("os-env", (*printer).pairs)},
		{"javasysprops", "", "show the server's runtime", view("java-sys-properties", (*printer).pairs)},
		{"metrics", "", "show the server's counters and timers", view("metrics", (*printer).metrics)},
		{"instrumentation", "", "show the same in Oozie's older form", view("instrumentation", (*printer).instrumentation)},
		{"queuedump", "", "show the work that is due", view("queue-dump", (*printer).queue)},
		{"shareliblist", "", "list the sharelib, or the files of the libraries that LIBRARY matches", (*Call).listSharelib},
		{"sharelibupdate", "", "report the sharelib folder in use", view("update_sharelib", (*printer).sharelibUpdate)},
		{"purge", "AGES", "remove finished jobs older than so many days: wf=N;coord=N;bundle=N", (*Call).purge},
		{"backup", "FILE", "write all the state of `howdah serve` to a new tar file", (*Call).backup},
	})
	command.Flags[1].Choices = wire.SystemModes
	return command
}

func view[T any](resource string, print func(*printer, T)) func(*Call, context.Context, string) error {
	return func(c *Call, ctx context.Context, _ string) error {
		return show(ctx, c, get("v2/admin/"+resource), print)
	}
}

// showMode keeps standard output as Oozie's.
func (c *Call) showMode(ctx context.Context, _ string) error {
	return show(ctx, c, get("v2/admin/status"), func(p *printer, status wire.SystemMode) {
		p.lines("System mode: " + status.Mode)
		if status.Advice != "" {
			fmt.Fprintln(c.Stderr, printable(status.Advice))
		}
	})
}

func (c *Call) setMode(ctx context.Context, mode string) error {
	mode = strings.ToUpper(mode)
	return c.sendAndPrint(ctx, put("v2/admin/status", "systemmode", mode), "System mode: "+mode)
}

func (c *Call) purge(ctx context.Context, ages string) error {
	var query []string
	for option := range strings.SplitSeq(strings.Trim(ages, ";"), ";") {
		name, value, _ := strings.Cut(option, "=")
		if value == "" {
			return &refusal{code: "INVALID_INPUT", message: "Invalid purge option pair [" + option + "] specified."}
		}
		name = strings.ToLower(name)
		if !slices.Contains([]string{"wf", "coord", "bundle", "limit", "oldcoordaction"}, name) {
			return &refusal{code: "INVALID_INPUT", message: "Invalid purge option [" + name + "] specified."}
		}
		query = append(query, name, value)
	}
	return show(ctx, c, put("v2/admin/purge", query...), func(p *printer, answer wire.Purged) { p.lines(answer.Message) })
}

func (c *Call) listSharelib(ctx context.Context, _ string) error {
	return show(ctx, c, get("v2/admin/list_sharelib", "lib", strings.Join(c.Args, "|")), func(p *printer, list wire.Sharelib) {
		p.lines("[Available ShareLib]")
		for _, library := range list.Libraries {
			p.lines(library.Name)
			for _, file := range library.Files {
				p.lines("\t" + file)
			}
		}
		p.lines("")
	})
}

func (p *printer) pairs(pairs props.Map) {
	for _, name := range pairs.Names() {
		p.linef("%s : %s", name, pairs[name])
	}
}

// build prints the members in the order of the Java client's hash table.
func (p *printer) build(build wire.Build) {
	var members []string
	for _, name := range []string{"build.version", "howdah.version"} {
		value, _ := json.Marshal(build.Info[name])
		members = append(members, fmt.Sprintf("%q:%s", name, value))
	}
	p.linef("Oozie server build version: {%s}", strings.Join(members, ","))
}

func (p *printer) sharelibUpdate(answer wire.SharelibUpdate) {
	p.lines("[ShareLib update status]")
	for _, name := range []string{"sharelibDirOld", "host", "sharelibDirNew", "status"} {
		if value, ok := answer.Update[name]; ok {
			p.linef("\t%s = %s", name, value)
		}
	}
	p.lines("", "")
}

func (p *printer) queue(dump wire.QueueDump) {
	stars := strings.Repeat("*", 42)
	p.lines(stars, "[Server Queue Dump]:")
	for _, entry := range dump.Queue {
		p.lines(entry.Text)
	}
	if len(dump.Queue) == 0 {
		p.lines("The queue dump is empty, nothing to display.")
	}
	p.lines(stars, "[Server Uniqueness Map Dump]:", "The uniqueness map dump is empty, nothing to display.", stars)
}

// double writes a number as Java does those of everyday size.
func double(value float64) string {
	text := strconv.FormatFloat(value, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

func (p *printer) metrics(m wire.Metrics) {
	p.lines("COUNTERS", "--------")
	for _, name := range slices.Sorted(maps.Keys(m.Counters)) {
		p.linef("%s : %d", name, m.Counters[name].Count)
	}
	p.lines("", "GAUGES", "------")
	for _, name := range slices.Sorted(maps.Keys(m.Gauges)) {
		p.linef("%s : %d", name, m.Gauges[name].Value)
	}
	p.lines("", "TIMERS", "------")
	for _, name := range slices.Sorted(maps.Keys(m.Timers)) {
		t := m.Timers[name]
		p.lines(name)
		p.fields(0, "\t999th percentile ", double(t.P999), "\t99th percentile ", double(t.P99), "\t98th percentile ", double(t.P98),
			"\t95th percentile ", double(t.P95), "\t75th percentile ", double(t.P75), "\t50th percentile ", double(t.P50),
			"\tmean ", double(t.Mean), "\tmax ", double(t.Max), "\tmin ", double(t.Min), "\tcount ", t.Count,
			"\tstandard deviation ", double(t.StdDev), "\t15 minute rate ", double(t.Rate15), "\t5 minute rate ", double(t.Rate5),
			"\t1 minute rate ", double(t.Rate1), "\tmean rate ", double(t.MeanRate), "\tduration units ", t.DurationUnits, "\trate units ", t.RateUnits)
	}
	p.lines("", "HISTOGRAMS", "----------")
}

func (p *printer) instrumentation(in wire.Instrumentation) {
	values := func(groups []wire.Group[wire.Reading]) {
		for _, group := range groups {
			for _, reading := range group.Data {
				p.linef("%s.%s : %d", group.Name, reading.Name, reading.Value)
			}
		}
	}
	p.lines("COUNTERS", "--------")
	values(in.Counters)
	p.lines("", "VARIABLES", "---------")
	values(in.Variables)
	p.lines("", "SAMPLERS", "---------", "", "TIMERS", "---------")
	for _, group := range in.Timers {
		for _, t := range group.Data {
			p.lines(group.Name + "." + t.Name)
			p.fields(0, "\town time standard deviation ", double(t.OwnStdDev), "\town average time ", t.OwnMean, "\town max time ", t.OwnMax,
				"\town min time ", t.OwnMin, "\ttotal time standard deviation ", double(t.TotalStdDev), "\ttotal average time ", t.TotalMean,
				"\ttotal max time ", t.TotalMax, "\ttotal min time ", t.TotalMin, "\tticks ", t.Ticks)
		}
	}
}
