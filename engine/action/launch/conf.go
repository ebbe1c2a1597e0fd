package launch

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/connectors/yarn"
	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/hpdl/el"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// forbidden are the properties by which an action could become another user's
// or another cluster's.
var forbidden = []string{"user.name", "mapreduce.job.user.name", "fs.default.name", "yarn.resourcemanager.address"}

// configure layers the action's configuration: the settings' defaults, each
// <job-xml>, and <configuration>, into which <global> and <launcher> are merged.
func (p *Plan) configure(ctx context.Context) error {
	defaults := p.run.settings.ActionDefaults
	p.Conf = props.Map{
		"user.name":    p.Job.User,
		"fs.defaultFS": p.NameNode,
		"mapreduce.fileoutputcommitter.marksuccessfuljobs": "true",
	}
	p.override(defaults["*"])
	p.override(defaults[p.run.kind.Name])
	for _, file := range xmldoc.Texts(p.Body, "job-xml") {
		layer, err := p.readJobXML(ctx, file)
		if err != nil {
			return fmt.Errorf("job-xml %s: %w", file, err)
		}
		if err := p.addLayer(layer, "job-xml "+file); err != nil {
			return err
		}
	}
	// One at a time, since the action's own properties follow those that it inherits.
	for _, property := range p.Body.FindElements("configuration/property") {
		layer := props.Map{xmldoc.Text(property, "name"): xmldoc.Text(property, "value")}
		if err := p.addLayer(layer.Defined(), "<configuration>"); err != nil {
			return err
		}
	}

	p.setDefault(p.yarnName("action"), "mapred.job.name", "mapreduce.job.name")
	if p.Job.Group != "" {
		p.setDefault(p.Job.Group, "mapreduce.job.acl-modify-job")
	}
	p.Conf["oozie.child.mapreduce.job.tags"] = p.ChildTag
	for _, name := range yarn.TagProperties {
		p.Conf[name] = strings.Join(append(props.SplitList(p.Conf[name]), p.ChildTag), ",")
	}
	return nil
}

func (p *Plan) addLayer(layer props.Map, source string) error {
	for _, name := range forbidden {
		if layer[name] != "" || layer[launcherProperty+name] != "" {
			return invalid("Property [%s] not allowed in action configuration: remove it from %s", name, source)
		}
	}
	p.override(layer)
	return nil
}

// renamed holds the old and the new name of the properties that layers most often
// disagree on. Hadoop takes them for one, and so must whatever else reads them.
var renamed = map[string]string{
	"mapred.job.queue.name":       "mapreduce.job.queuename",
	"mapred.job.name":             "mapreduce.job.name",
	"mapred.job.priority":         "mapreduce.job.priority",
	"mapred.map.tasks":            "mapreduce.job.maps",
	"mapred.reduce.tasks":         "mapreduce.job.reduces",
	"mapred.job.map.memory.mb":    "mapreduce.map.memory.mb",
	"mapred.job.reduce.memory.mb": "mapreduce.reduce.memory.mb",
	"mapred.task.timeout":         "mapreduce.task.timeout",
	"mapred.input.dir":            "mapreduce.input.fileinputformat.inputdir",
	"mapred.output.dir":           "mapreduce.output.fileoutputformat.outputdir",
	"mapred.output.compress":      "mapreduce.output.fileoutputformat.compress",
	"mapred.compress.map.output":  "mapreduce.map.output.compress",
	"mapred.output.key.class":     "mapreduce.job.output.key.class",
	"mapred.output.value.class":   "mapreduce.job.output.value.class",
}

// override copies a layer over Conf, under whichever name Conf has a property. For the
// many names that renamed lacks, the order decides: Hadoop takes the last that it reads.
func (p *Plan) override(layer props.Map) {
	conf := p.Conf
	p.confOrder = append(p.confOrder, layer.Names()...)
	for oldName, newName := range renamed {
		for _, pair := range [][2]string{{oldName, newName}, {newName, oldName}} {
			if value := layer[pair[0]]; value != "" && conf[pair[1]] != "" {
				conf[pair[1]] = value
			}
		}
	}
	maps.Copy(conf, layer)
}

func (p *Plan) readJobXML(ctx context.Context, file string) (props.Map, error) {
	data, err := p.Read(ctx, file)
	if err != nil {
		return nil, err
	}
	written, err := props.ParseXML(file, data)
	if err != nil {
		return nil, action.Faultf(action.Error, "JA007", "job-xml: %v", err)
	}
	layer := props.Map{}
	for _, name := range written.Names() {
		value, err := el.EvaluateXML(written[name], p.Env)
		if err != nil {
			// Oozie suspends the job for this, so that the file can be mended.
			return nil, action.Faultf(action.Manual, "EL_EVAL_ERROR", "job-xml %s, property %s: %v", file, name, err)
		}
		layer[name] = value
	}
	return layer.Defined(), nil
}

// Read returns a file that the definition names, of up to 8 MB.
func (p *Plan) Read(ctx context.Context, file string) ([]byte, error) {
	return filesystem.ReadFile(ctx, p.Files, p.AppURI(file), xmldoc.MaxSize)
}

// first returns the value of the first of a property's names that is set.
// Hadoop has an old and a new name for most.
func (p *Plan) first(names ...string) (value string) {
	for _, name := range names {
		value = cmp.Or(value, p.Conf[name])
	}
	return value
}

// setDefault sets a property under its first name, unless it is set under any.
func (p *Plan) setDefault(value string, names ...string) {
	if value != "" && p.first(names...) == "" {
		p.Conf[names[0]] = value
	}
}

// setting returns the first of the properties that the action sets, or else the job.
func (p *Plan) setting(names ...string) string {
	value := p.first(names...)
	for _, name := range names {
		value = cmp.Or(value, p.Job.Conf[name])
	}
	return value
}
