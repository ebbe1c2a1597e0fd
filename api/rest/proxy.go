package rest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// tools are the action elements, and their namespaces, of the submissions that bring no workflow.
var tools = map[string]struct{ tag, namespace string }{
	"mapreduce": {"map-reduce", "uri:oozie:workflow:0.5"},
	"pig":       {"pig", "uri:oozie:workflow:0.5"},
	"hive":      {"hive", "uri:oozie:hive-action:0.5"},
	"sqoop":     {"sqoop", "uri:oozie:sqoop-action:0.4"},
}

// wrap returns a workflow of one action, under the names that Oozie gives it.
// The first library folder becomes the application path in conf. A script stays
// in conf, as oozie.pig.script or oozie.hive.script, for the action to find.
func wrap(tool string, conf props.Map) ([]byte, error) {
	element, ok := tools[tool]
	if !ok {
		return nil, invalid("jobtype", tool, "a submission takes mapreduce, pig, hive, sqoop or none")
	}
	expanded, err := conf.Expand()
	if err != nil {
		return nil, err
	}
	nameNode := cmp.Or(expanded["fs.defaultFS"], expanded["fs.default.name"])
	if folders := props.SplitList(expanded["oozie.libpath"]); len(folders) > 0 {
		for i, folder := range folders {
			if strings.HasPrefix(folder, "/") {
				folders[i] = strings.TrimSuffix(nameNode, "/") + folder
			}
		}
		conf["oozie.libpath"], conf[job.Workflow.PathProperty()] = strings.Join(folders, ","), folders[0]
	}

	root := etree.NewElement("workflow-app")
	root.CreateAttr("xmlns", "uri:oozie:workflow:0.5")
	root.CreateAttr("name", "oozie-"+tool)
	root.CreateElement("start").CreateAttr("to", tool+"1")
	action := root.CreateElement("action")
	action.CreateAttr("name", tool+"1")
	body := action.CreateElement(element.tag)
	body.CreateAttr("xmlns", element.namespace)
	action.CreateElement("ok").CreateAttr("to", "end")
	action.CreateElement("error").CreateAttr("to", "fail")
	kill := root.CreateElement("kill")
	kill.CreateAttr("name", "fail")
	xmldoc.AddChild(kill, "message", tool+" failed, error message[${wf:errorMessage(wf:lastErrorNode())}]")
	root.CreateElement("end").CreateAttr("name", "end")

	addAll(body, "job-tracker", props.SplitList(expanded["yarn.resourcemanager.address"]))
	addAll(body, "name-node", props.SplitList(nameNode))
	if err := addWork(body, tool, expanded); err != nil {
		return nil, err
	}
	addAll(body, "file", props.SplitList(expanded["oozie.files"]))
	addAll(body, "archive", props.SplitList(expanded["oozie.archives"]))
	return []byte(xmldoc.String(root)), nil
}

func addWork(body *etree.Element, tool string, conf props.Map) error {
	if tool == "mapreduce" {
		for _, name := range []string{"user.name", "mapreduce.job.user.name", "yarn.resourcemanager.address", "fs.defaultFS", "fs.default.name", "oozie.libpath"} {
			delete(conf, name)
		}
		addConfiguration(body, conf)
		return nil
	}
	settings := props.Map{}
	options := slices.DeleteFunc(list(conf, "oozie."+tool+".options"), func(option string) bool {
		pair, isSetting := strings.CutPrefix(option, "-D")
		if name, value, _ := strings.Cut(pair, "="); isSetting && name != "" {
			settings[name] = value
		}
		return isSetting
	})
	addConfiguration(body, settings)

	work := "oozie." + tool + ".script"
	if tool == "sqoop" {
		work = "oozie.sqoop.command"
	}
	switch {
	case conf[work] == "":
		return diag.Errorf("E0401", "Missing configuration property [%s]", work)
	case tool == "sqoop":
		addAll(body, "arg", strings.Split(conf[work], "\n"))
	default:
		xmldoc.AddChild(body, "script", "dummy."+tool)
		addAll(body, "param", list(conf, work+".params"))
		addAll(body, "argument", options)
	}
	return nil
}

// list reads the properties name.0, name.1 and so on, of which there are name.size.
func list(conf props.Map, name string) []string {
	size, _ := strconv.Atoi(conf[name+".size"])
	var items []string
	for i := range min(size, len(conf)) {
		items = append(items, conf[name+"."+strconv.Itoa(i)])
	}
	return items
}

func addAll(parent *etree.Element, tag string, texts []string) {
	for _, text := range texts {
		xmldoc.AddChild(parent, tag, text)
	}
}

func addConfiguration(body *etree.Element, conf props.Map) {
	if len(conf) == 0 {
		return
	}
	configuration := body.CreateElement("configuration")
	for _, name := range conf.Names() {
		property := configuration.CreateElement("property")
		xmldoc.AddChild(property, "name", name)
		xmldoc.AddChild(property, "value", conf[name])
	}
}
