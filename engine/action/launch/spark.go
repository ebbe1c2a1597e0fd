package launch

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/howdah/howdah/hpdl/paths"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/secret"
	"github.com/howdah/howdah/hpdl/xmldoc"
	"github.com/howdah/howdah/launcher"
)

// Spark describes the spark action.
var Spark = NewType(Kind{
	Name: "spark",
	Grammar: `
language uri:oozie:spark-action 0.1 0.2 1.0
roots = spark
spark = [..0.1 $cluster] [0.2.. $any-cluster] $setup job-xml* configuration?
    master mode? name class? jar spark-opts? arg* [0.2.. $files]
`,
	Plan:       planSpark,
	Program:    "spark-submit",
	Sharelib:   "spark",
	Tool:       true,
	Standalone: true,
})

func planSpark(ctx context.Context, p *Plan) error {
	// A later option overrides an earlier one, so <spark-opts> overrides the elements.
	var options sparkOptions
	for _, pair := range p.oozieProperties() {
		options.add("--conf", "spark."+pair)
	}
	for _, name := range p.Conf.Names() {
		// Otherwise the cluster's hive-site.xml would override the action's.
		if strings.HasPrefix(name, "hive.") && !secret.Holds(name, p.Conf[name]) {
			options.add("--conf", "spark.hadoop."+name+"="+p.Conf[name])
		}
	}
	options.add("--master", xmldoc.Text(p.Body, "master"))
	options.add("--deploy-mode", xmldoc.Text(p.Body, "mode"))
	options.add("--name", xmldoc.Text(p.Body, "name"))
	options.add("--class", xmldoc.Text(p.Body, "class"))
	options = append(options, splitSparkOptions(xmldoc.Text(p.Body, "spark-opts"))...)

	if p.run.confine != nil {
		options.add("--master", "local[*]")
		options.add("--deploy-mode", "client")
	}

	master, mode, err := sparkMaster(&options)
	if err != nil {
		return err
	}
	jvm, err := p.javaOptions()
	if err != nil {
		return err
	}
	p.passJavaOptions("SPARK_SUBMIT_OPTS", jvm)
	if mode != "cluster" && !p.Local {
		// The driver is in the launcher's container, and as in Oozie has its heap.
		options.take("--driver-memory", "spark.driver.memory")
		options.add("--driver-memory", heapSize(jvm))
	}
	tags := append(options.take("", "spark.yarn.tags"), p.Conf["spark.yarn.tags"])
	options.add("--conf", "spark.yarn.tags="+strings.Join(tags, ","))

	// Oozie adds these to the cluster's defaults, where --properties-file would replace them.
	const defaults = "spark-defaults.conf"
	more := options.take("--properties-file", "")
	if p.linked(defaults) >= 0 {
		more = slices.Insert(more, 0, defaults)
	}
	joined := joinSparkOptions(&options)
	if len(more) > 0 || len(joined) > 0 {
		p.Command.ToolConf = &launcher.ToolConf{Tool: "spark", Site: defaults, Append: more, Join: joined}
	}

	distributed := !strings.HasPrefix(master, "local")
	application, links, err := p.sparkApplication(ctx, distributed)
	if distributed {
		shipToSpark(&options, links)
	}
	c := &p.Command
	c.Program = "spark-submit"
	c.Home = "SPARK_HOME"
	c.HadoopConf = true
	c.Args = slices.Concat(options.args(), []string{application}, xmldoc.Texts(p.Body, "arg"))
	// Unlike spark.driver.extraClassPath, this takes nothing from the cluster's own.
	c.ExpandedEnv = append(c.ExpandedEnv, "SPARK_DIST_CLASSPATH=$SPARK_DIST_CLASSPATH:"+Classpath)
	c.ChildPatterns = []string{`Submitted application (application_\d+_\d+)`}
	c.ErrorCode, c.ErrorsOnStdout = launcher.CodeException, true // Python's go there.
	return err
}

// joinSparkOptions leaves one --conf for each property whose value Oozie adds to the
// cluster's default, and returns those properties with their separators.
func joinSparkOptions(options *sparkOptions) map[string]string {
	joined := map[string]string{}
	add := func(property, separator, value string) {
		if value != "" {
			options.add("--conf", property+"="+value)
			joined[property] = separator
		}
	}
	const driverPath, executorPath = "spark.driver.extraClassPath", "spark.executor.extraClassPath"
	add(driverPath, ":", strings.Join(options.take("--driver-class-path", driverPath), ":"))
	add(executorPath, ":", strings.Join(options.take("", executorPath), ":"))
	for _, property := range []string{"spark.driver.extraJavaOptions", "spark.executor.extraJavaOptions"} {
		if values := options.take("", property); len(values) > 0 {
			add(property, " ", values[len(values)-1])
		}
	}
	return joined
}

// sparkMaster chooses --master and --deploy-mode. Spark 3 does not read the
// masters yarn-client and yarn-cluster, which say both.
func sparkMaster(options *sparkOptions) (master, mode string, err error) {
	last := func(values []string) string {
		slices.Reverse(values)
		return cmp.Or(values...)
	}
	master = last(options.take("--master", "spark.master"))
	mode = last(options.take("--deploy-mode", "spark.submit.deployMode"))
	if implied, ok := strings.CutPrefix(master, "yarn-"); ok {
		if mode != "" && mode != implied {
			return "", "", refused("the master %s contradicts the mode %s: make the master yarn", master, mode)
		}
		master, mode = "yarn", implied
	}
	options.add("--master", master)
	options.add("--deploy-mode", mode)
	return master, mode, nil
}

// sparkApplication returns the jar or script to run, and the action's other
// files. As in Oozie, one of the action's files stands for a <jar> of its name.
func (p *Plan) sparkApplication(ctx context.Context, distributed bool) (string, []launcher.Link, error) {
	jar := xmldoc.Text(p.Body, "jar")
	named := func(l launcher.Link) bool {
		return !l.Archive && (l.Name == jar || l.Name == path.Base(jar) || path.Base(l.URI) == path.Base(jar))
	}
	if !slices.ContainsFunc(p.Links(), named) {
		if paths.Parse(jar).Scheme != "" || path.IsAbs(jar) {
			return jar, p.Links(), nil
		}
		link, err := p.AddFile(ctx, jar)
		if err != nil {
			return "", nil, err
		}
		jar = link.Name
	}
	links := p.Links()
	i := slices.IndexFunc(links, named)
	application := launcher.WorkDir + "/" + links[i].Name
	if distributed && links[i].Name == path.Base(links[i].URI) {
		application = javaURI(links[i].URI, "") // It need not be uploaded again.
	}
	return application, slices.Delete(links, i, i+1), nil
}

// sparksOwn are libraries that Oozie needs in lib, and that would displace the cluster's.
var sparksOwn = regexp.MustCompile(`^(pyspark|py4j.*src)\.zip$`)

// shipToSpark sends the action's files to the driver and the executors, beside
// those that <spark-opts> lists. Of two with one name, the listed one goes.
func shipToSpark(options *sparkOptions, links []launcher.Link) {
	kinds := []string{"jars", "files", "archives", "py-files"}
	lists, listed := map[string][]string{}, map[string]bool{}
	for i, property := range []string{"spark.jars", "spark.files", "spark.archives", "spark.submit.pyFiles"} {
		lists[kinds[i]] = props.SplitList(strings.Join(options.take("--"+kinds[i], property), ","))
		for _, uri := range lists[kinds[i]] {
			listed[path.Base(strings.Replace(uri, "#", "/", 1))] = true
		}
	}
	for _, link := range links {
		kind, name := "files", link.Name
		switch {
		case listed[link.Name], sparksOwn.MatchString(link.Name):
			continue
		case link.Archive:
			kind = "archives"
		case strings.HasSuffix(link.Name, ".jar"):
			kind = "jars"
		}
		if name == path.Base(link.URI) {
			name = ""
		}
		lists[kind] = append(lists[kind], javaURI(link.URI, name))
	}
	for _, kind := range kinds {
		options.add("--"+kind, strings.Join(lists[kind], ","))
	}
}
