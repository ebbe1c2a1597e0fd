package workflowdef

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// global is a <global> section, unevaluated. Its JSON is stored with the jobs
// that inherit it.
type global struct {
	Format          int       `json:"format"`
	JobTracker      string    `json:"jobTracker,omitempty"`
	ResourceManager string    `json:"resourceManager,omitempty"`
	NameNode        string    `json:"nameNode,omitempty"`
	JobXMLs         []string  `json:"jobXmls,omitempty"`
	Conf            props.Map `json:"conf,omitempty"`
}

const globalFormat = 1

// launcherProperties holds the property that each child of <launcher> sets.
var launcherProperties = map[string]string{
	"memory.mb":  "oozie.launcher.memory.mb",
	"vcores":     "oozie.launcher.vcores",
	"java-opts":  "oozie.launcher.javaopts",
	"env":        "oozie.launcher.env",
	"queue":      "oozie.launcher.queue",
	"sharelib":   "oozie.launcher.sharelib",
	"view-acl":   "oozie.launcher.view.acl",
	"modify-acl": "oozie.launcher.modify.acl",
}

func readLauncher(parent *etree.Element) props.Map {
	launcher := parent.SelectElement("launcher")
	if launcher == nil {
		return nil
	}
	conf := props.Map{}
	for tag, name := range launcherProperties {
		conf[name] = xmldoc.Text(launcher, tag)
	}
	return conf.Defined()
}

func readGlobal(element *etree.Element) global {
	return global{
		Format:          globalFormat,
		JobTracker:      xmldoc.Text(element, "job-tracker"),
		ResourceManager: xmldoc.Text(element, "resource-manager"),
		NameNode:        xmldoc.Text(element, "name-node"),
		JobXMLs:         xmldoc.Texts(element, "job-xml"),
		// Here, unlike in an action, <launcher> overrides <configuration>.
		Conf: props.Merge(props.FromElement(element.SelectElement("configuration")), readLauncher(element)),
	}
}

// globalOver returns the workflow's own section on top of an inherited one.
func (a *App) globalOver(inherited string) (global, error) {
	g := a.global
	if inherited == "" {
		return g, nil
	}
	var parent global
	if err := json.Unmarshal([]byte(inherited), &parent); err != nil || parent.Format != globalFormat {
		return g, diag.Errorf("E0700", "the `<global>` section inherited from the parent workflow is in an unknown format")
	}
	if g.JobTracker == "" && g.ResourceManager == "" {
		g.JobTracker, g.ResourceManager = parent.JobTracker, parent.ResourceManager
	}
	g.NameNode = cmp.Or(g.NameNode, parent.NameNode)
	g.JobXMLs = append(missingFrom(g.JobXMLs, parent.JobXMLs), g.JobXMLs...)
	g.Conf = props.Merge(parent.Conf, g.Conf)
	return g, nil
}

// missingFrom returns the wanted texts that are not among those present.
func missingFrom(present, wanted []string) []string {
	has := make(map[string]bool, len(present))
	for _, text := range present {
		has[text] = true
	}
	return slices.DeleteFunc(slices.Clone(wanted), func(text string) bool { return has[text] })
}

// GlobalFor returns what a sub-workflow with <propagate-configuration/>
// inherits, given what this workflow has inherited. "" stands for nothing.
func (a *App) GlobalFor(inherited string) string {
	g, err := a.globalOver(inherited)
	if err != nil || a.Global == nil {
		return inherited // if it is unreadable, EffectiveBody says so
	}
	text, _ := json.Marshal(g) // strings always encode
	return string(text)
}

// EffectiveBody returns an unevaluated copy of a node's Body, with what the
// action takes from elsewhere. From the weakest, its configuration is: defaults
// (see ActionDefaults), the inherited global, <global>, <launcher>, its own.
// The result may still name no resource manager or name node.
func (a *App) EffectiveBody(node *Node, inherited string, defaults props.Map) (*etree.Element, error) {
	body := xmldoc.Copy(node.Body)
	inherits := a.language.Inherits[node.Type]
	if inherits == (Inherits{}) {
		return body, nil
	}
	g, err := a.globalOver(inherited)
	if err != nil {
		return nil, err
	}
	if !inherits.Defaults {
		defaults = nil
	}
	defaults, err = defaults.Resolve()
	if err != nil {
		return nil, err
	}

	addUnlessEmpty := func(tag, text string) {
		if text != "" {
			xmldoc.AddChild(body, tag, text)
		}
	}
	if inherits.NameNode && body.SelectElement("name-node") == nil {
		addUnlessEmpty("name-node", g.NameNode)
	}
	if inherits.ResourceManager && body.SelectElement("job-tracker") == nil && body.SelectElement("resource-manager") == nil {
		addUnlessEmpty("job-tracker", g.JobTracker)
		addUnlessEmpty("resource-manager", g.ResourceManager)
	}
	if inherits.JobXML {
		prependJobXMLs(body, g.JobXMLs)
	}
	if inherits.Configuration {
		mergeConfiguration(body, props.Merge(defaults, g.Conf, readLauncher(body)))
	}
	return body, nil
}

// prependJobXMLs puts the global files first, so that the action's own override them.
func prependJobXMLs(body *etree.Element, files []string) {
	own := len(body.Child)
	for _, path := range missingFrom(xmldoc.Texts(body, "job-xml"), files) {
		xmldoc.AddChild(body, "job-xml", path)
	}
	body.Child = slices.Concat(body.Child[own:], body.Child[:own])
	body.ReindexChildren()
}

// mergeConfiguration rewrites an action's <configuration> on top of others. Its
// own properties come last, so they win even if a name is an expression.
func mergeConfiguration(body *etree.Element, others props.Map) {
	configuration := body.SelectElement("configuration")
	own := props.FromElement(configuration)
	if configuration == nil {
		configuration = xmldoc.AddChild(body, "configuration", "")
	}
	configuration.Child = nil
	maps.DeleteFunc(others, func(name, _ string) bool { return own[name] != "" })
	for _, layer := range []props.Map{others, own} {
		for _, name := range layer.Names() {
			property := xmldoc.AddChild(configuration, "property", "")
			xmldoc.AddChild(property, "name", name)
			xmldoc.AddChild(property, "value", layer[name])
		}
	}
}
