package check_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/howdah/howdah/cli/check"
	"github.com/howdah/howdah/cli/checkout"
	"github.com/howdah/howdah/cli/checkout/checkouttest"
	"github.com/howdah/howdah/cli/sandbox"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// agree checks a tree whose application is in the folder top, and then runs it on the engine. Both must
// find that it fails, or both that it runs the same programs. It returns whether the application runs.
func agree(t *testing.T, tree files) bool {
	t.Helper()
	top := filepath.Join(checkouttest.Write(t, tree), "top")
	conf, err := props.ParseProperties("job.properties", []byte(tree["top/job.properties"]))
	if err != nil {
		t.Fatal(err)
	}
	report, err := check.Paths([]string{top}, check.Options{Settings: settings.Default(), Conf: props.Map{"user.name": "alice"}})
	if err != nil {
		t.Fatal(err)
	}
	app, err := checkout.Locate(top, conf)
	if err != nil {
		t.Fatal(err)
	}
	var output strings.Builder
	status, err := sandbox.Run(t.Context(), app, conf, sandbox.Options{Dir: t.TempDir(), Settings: settings.Default(), User: "alice"}, &output)

	checked := report.Applications[0]
	runs := err == nil && status == job.Succeeded
	same := checked.Verdict == check.Fails
	if runs {
		notRun := func(program string) bool { return !strings.Contains(output.String(), program) }
		programs := checked.Needed.Programs
		same = checked.Verdict == check.Runs && len(programs) > 0 && !slices.ContainsFunc(programs, notRun)
	}
	if !same {
		var said strings.Builder
		report.Print(&said)
		for _, name := range slices.Sorted(maps.Keys(tree)) {
			t.Logf("%s:\n%s", name, tree[name])
		}
		t.Errorf("check says:\n%s\nThe engine says %s, %v:\n%s", &said, status, err, &output)
	}
	return runs
}

func section(tag string, conf props.Map) string {
	if len(conf) == 0 {
		return ""
	}
	text := "<" + tag + ">"
	for _, name := range conf.Names() {
		text += "<property><name>" + name + "</name><value>" + xmldoc.Escape(conf[name]) + "</value></property>"
	}
	return text + "</" + tag + ">"
}

func workflowWith(parameters props.Map, actions ...string) string {
	return strings.Replace(flow("w", actions...), "<start", section("parameters", parameters)+"<start", 1)
}

// coordinatorWith runs its workflow once.
func coordinatorWith(parameters props.Map, workflow string, own props.Map) string {
	return strings.NewReplacer(
		"2024-01-03", "2024-01-02",
		"timezone='UTC'>", "timezone='UTC'>"+section("parameters", parameters),
		"</app-path>", "</app-path>"+section("configuration", own),
	).Replace(checkouttest.Coordinator(workflow, ""))
}

func bundleWith(parameters props.Map, coordinator string, own props.Map) string {
	return strings.NewReplacer(
		"name='all'>", "name='all'>"+section("parameters", parameters),
		"</app-path>", "</app-path>"+section("configuration", own),
	).Replace(checkouttest.Bundle(coordinator))
}

func deleting(path string) string { return "<fs><delete path=\"" + path + "\"/></fs>" }

func TestCheckAndTheEngineAgreeOnEachRule(t *testing.T) {
	const (
		workflow    = "oozie.wf.application.path=/user/alice/top\n"
		coordinator = "oozie.coord.application.path=/user/alice/top\n"
		bundle      = "oozie.bundle.application.path=/user/alice/top\n"
	)
	alone := func(properties string, actions ...string) files {
		return files{"top/job.properties": workflow + properties, "top/workflow.xml": flow("w", append(actions, "last", echo("x"))...)}
	}
	parent := func(properties string, own props.Map, child string) files {
		return files{"top/job.properties": workflow + properties, "top/workflow.xml": flow("w", "a", sub("w", section("configuration", own))), "w/workflow.xml": child}
	}
	scheduled := func(parameters, own props.Map, child string) files {
		return files{"top/job.properties": coordinator, "top/coordinator.xml": coordinatorWith(parameters, "w", own), "w/workflow.xml": child}
	}
	bundled := func(child string) files {
		return files{"top/job.properties": bundle, "top/bundle.xml": checkouttest.Bundle("c"), "c/coordinator.xml": coordinatorWith(nil, "w", nil), "w/workflow.xml": child}
	}
	with := func(tree files, name, text string) files {
		tree[name] = text
		return tree
	}
	edited := func(tree files, name, old, text string) files {
		return with(tree, name, strings.Replace(tree[name], old, text, 1))
	}
	sharedDefaults := alone("oozie.default.configuration.path=first.xml,second.xml", "a", shell("from-${a}"))
	for _, name := range []string{"first.xml", "second.xml", "top/config-default.xml"} {
		sharedDefaults[name] = props.Map{"a": name}.XML()
	}
	sla := func(nominal string) string {
		return "<sla:info xmlns:sla='uri:oozie:sla:0.2'><sla:nominal-time>" + nominal + "</sla:nominal-time><sla:should-end>${30 * MINUTES}</sla:should-end></sla:info></workflow-app>"
	}
	for name, c := range map[string]struct {
		tree files
		runs bool
	}{
		"a child's group and parent":        {parent("group.name=etl", nil, one("${group.name}${oozie.wf.parent.id}${oozie.wf.superparent.id}")), true},
		"a child's depth":                   {parent("", nil, flow("w", "a", shell("depth-${oozie.action.subworkflow.depth}"))), true},
		"the parent's own external id":      {parent("oozie.wf.external.id=1", nil, one("${oozie.wf.external.id}")), false},
		"inherited libraries":               {parent("oozie.wf.subworkflow.classpath.inheritance=true", nil, one("${oozie.libpath}")), true},
		"no other user for a child":         {parent("", props.Map{"user.name": "bob"}, flow("w", "a", shell("as-${user.name}"))), true},
		"a path as it was written":          {parent("", nil, flow("w", "a", shell("at-${wf:appPath()}-end"))), true},
		"Hadoop's name for the user":        {alone("", "a", shell("as-${mapreduce.job.user.name}")), true},
		"a user among the defaults":         {with(alone(""), "top/config-default.xml", props.Map{"user.name": "bob"}.XML()), false},
		"a blank default":                   {with(alone("", "a", echo("${a}")), "top/config-default.xml", props.Map{"a": " "}.XML()), true},
		"defaults in the home folder":       {sharedDefaults, true},
		"a coordinator's own properties":    {scheduled(nil, nil, one("${oozie.coord.action.nominal_time}${oozie.coord.application.path}")), true},
		"a coordinator's empty parameter":   {scheduled(props.Map{"a": ""}, props.Map{"b": "x${a}"}, one("${b}")), true},
		"a parameter named as a constant":   {scheduled(props.Map{"YEAR": "2"}, nil, one("x")), true},
		"a coordinator's defaults":          {with(scheduled(nil, nil, one("${a}")), "top/coord-config-default.xml", props.Map{"a": "1"}.XML()), true},
		"a workflow's defaults beside it":   {with(scheduled(nil, nil, one("${a}")), "top/config-default.xml", props.Map{"a": "1"}.XML()), false},
		"a bundle's id and path":            {bundled(one("${oozie.bundle.id}${oozie.bundle.application.path}")), true},
		"an old coordinator in a bundle":    {edited(bundled(one("x")), "c/coordinator.xml", "coordinator:0.4", "coordinator:0.1"), false},
		"a bundle with nothing enabled":     {edited(bundled(one("x")), "top/bundle.xml", "name='first'", "name='first' enabled='false'"), false},
		"an escaped file name":              {with(alone("f=a&amp;b", "a", shell("cat", "<file>${f}</file>")), "top/a&b", ""), true},
		"an escaped value in CDATA":         {alone("f=a&amp;b", "a", shell("<![CDATA[run-${f}]]>")), true},
		"an empty segment to delete":        {alone("", "a", deleting("hdfs://nn/out/${wf:conf('day')}")), false},
		"an empty end of a name to delete":  {alone("", "a", deleting("hdfs://nn/out/${wf:id()}${wf:conf('suffix')}")), true},
		"dots to delete":                    {alone("day=..", "a", deleting("hdfs://nn/out/a/${day}")), false},
		"a root to delete":                  {alone("nameNode=hdfs://nn", "a", deleting("${nameNode}/")), false},
		"an empty segment from a parent":    {parent("", props.Map{"out": "hdfs://nn/${wf:id()}/${wf:conf('day')}"}, flow("w", "a", deleting("${out}"))), false},
		"an empty segment from a scheduler": {scheduled(nil, props.Map{"out": "hdfs://nn/out/${coord:conf('day')}"}, flow("w", "a", deleting("${out}"))), false},
		"an SLA":                            {edited(alone("due=2024-01-01T00:00Z"), "top/workflow.xml", "</workflow-app>", sla("${due}")), true},
		"an SLA's missing property":         {edited(alone(""), "top/workflow.xml", "</workflow-app>", sla("${due}")), false},
		"a masked password":                 {alone("", "a", "<fs>"+section("configuration", props.Map{"db.password": "********"})+"</fs>"), false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if runs := agree(t, c.tree); runs != c.runs {
				t.Errorf("it runs: %t", runs)
			}
		})
	}
}

// generator makes an application in which every layer may set a few properties.
type generator struct {
	*rand.Rand
	tree files
}

var layeredNames = []string{"a", "b", "group.name", "oozie.shared"}

// layer returns properties whose values show which layer won, and how often they were decoded.
func (g generator) layer(source string, mayRefer bool) props.Map {
	conf := props.Map{}
	for _, name := range layeredNames {
		values := []string{source, source, source + "&amp;amp;" + name, ""}
		if mayRefer && name != "a" {
			values = append(values, source+"+${a}")
		}
		if g.IntN(3) == 0 {
			conf[name] = values[g.IntN(len(values))]
		}
	}
	return conf
}

// path names a folder of the tree in one of the ways that reach it.
func (g generator) path(folder string) string {
	return []string{"", "/user/alice/", "hdfs://sandbox/user/alice/"}[g.IntN(3)] + folder
}

func (g generator) bundle(folder string) {
	g.tree[folder+"/bundle-config-default.xml"] = g.layer("bundleDefault", false).XML()
	g.tree[folder+"/bundle.xml"] = bundleWith(g.layer("bundleParameter", false), g.path("coordinator"), g.layer("member", true))
	g.coordinator("coordinator")
}

func (g generator) coordinator(folder string) {
	g.tree[folder+"/coord-config-default.xml"] = g.layer("coordinatorDefault", false).XML()
	g.tree[folder+"/coordinator.xml"] = coordinatorWith(g.layer("coordinatorParameter", false), g.path("workflow"), g.layer("action", true))
	g.workflow("workflow")
}

func (g generator) workflow(folder string) {
	probe := folder + "Has"
	for _, name := range layeredNames {
		probe += ":${wf:conf('" + name + "')}"
	}
	actions := []string{"probe", shell(probe + ":end")}
	switch g.IntN(6) {
	case 0:
		actions = append(actions, "read", echo("${"+layeredNames[g.IntN(len(layeredNames))]+"}"))
	case 1:
		actions = append(actions, "clear", deleting("hdfs://sandbox/out/${wf:conf('b')}"))
	case 2, 3, 4:
		if len(folder) > len("workflowChild") {
			break
		}
		propagate := []string{"", "<propagate-configuration/>"}[g.IntN(2)]
		actions = append(actions, "child", sub(g.path(folder+"Child"), propagate+section("configuration", g.layer(folder+"Action", true))))
		g.workflow(folder + "Child")
	}
	g.tree[folder+"/config-default.xml"] = g.layer(folder+"Default", false).XML()
	g.tree[folder+"/workflow.xml"] = workflowWith(g.layer(folder+"Parameter", false), actions...)
}

func TestCheckAndTheEngineAgreeOnRandomLayers(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			g := generator{rand.New(rand.NewPCG(seed, 0)), files{}}
			kind := checkout.Kinds[g.IntN(len(checkout.Kinds))]
			build := map[job.Kind]func(string){job.Bundle: g.bundle, job.Coordinator: g.coordinator, job.Workflow: g.workflow}
			build[kind]("top")
			conf := g.layer("submitted", false)
			conf[kind.PathProperty()] = "hdfs://sandbox/user/alice/top"
			g.tree["top/job.properties"] = conf.Properties()
			t.Logf("it runs: %t", agree(t, g.tree))
		})
	}
}
