package sandbox

import (
	"context"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/action/launch"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/hpdl/xmldoc"
	"github.com/howdah/howdah/launcher"
)

// defaultFS is a Hadoop filesystem whose root is a local folder, which file:// cannot be.
const defaultFS = "viewfs://sandbox"

// startReal runs an action on this machine, whichever cluster it names.
func (e *executor) startReal(ctx context.Context, a *action.Attempt) (action.Result, error) {
	if !a.Recovering && a.Body.SelectElement("prepare") != nil {
		if _, err := e.prepare(ctx, a); err != nil {
			return action.Result{}, err
		}
	}
	a.Files = e.actionFiles(true)
	a.Body = xmldoc.Copy(a.Body)
	for _, element := range a.Body.ChildElements() {
		switch element.Tag {
		case "prepare", "resource-manager", "job-tracker", "name-node":
			a.Body.RemoveChild(element)
		}
	}
	xmldoc.AddChild(a.Body, "resource-manager", settings.Local)
	xmldoc.AddChild(a.Body, "name-node", defaultFS)
	return e.inner.Start(ctx, a)
}

var (
	dataURI = regexp.MustCompile("\\b(?:hdfs|viewfs|s?webhdfs|hftp|s3[an]?|gs|wasbs?|abfss?|adl|oss|file):/[^\\s,;'\"<>|)`\x00]*")
	// clusterVariable is what would lead a tool to a cluster or an account.
	clusterVariable = regexp.MustCompile(`^((HADOOP|YARN|HIVE|SPARK|HBASE|PIG)_CONF_DIR|AWS_\w+|OOZIE_URL)=`)
	clusterProperty = regexp.MustCompile(`^(fs\.|dfs\.|yarn\.|hive\.metastore\.|javax\.jdo\.|mapreduce\.jobhistory\.)`)
)

// confine points a command's paths into the sandbox, and takes the cluster's
// configuration and the AWS credentials from it.
func (env *environment) confine(p *launch.Plan) {
	files := view{disk: env.disk, launcher: true}
	inside := func(text string) string {
		return dataURI.ReplaceAllStringFunc(text, func(uri string) string {
			place, err := files.place(uri)
			if err != nil || files.copyIn(uri) != nil {
				return file(filepath.Join(env.disk.dir, "unusable"))
			}
			if strings.HasSuffix(uri, "/") {
				return file(place.own) + "/"
			}
			return file(place.own)
		})
	}
	command := &p.Command
	command.Env = slices.DeleteFunc(command.Env, clusterVariable.MatchString)
	for _, texts := range [][]string{command.Args, command.Env, command.ExpandedEnv} {
		for i, text := range texts {
			texts[i] = inside(text)
		}
	}
	maps.DeleteFunc(p.Conf, func(name, _ string) bool { return clusterProperty.MatchString(name) })
	for _, texts := range []map[string]string{command.Files, p.Conf} {
		for name, text := range texts {
			texts[name] = inside(text)
		}
	}

	p.Conf["fs.defaultFS"], p.Conf["mapreduce.framework.name"] = defaultFS, "local"
	p.Conf["fs.viewfs.mounttable.sandbox.linkFallback"] = file(filepath.Join(env.disk.dir, "hdfs"))
	p.Conf["hadoop.tmp.dir"] = filepath.Join(env.disk.dir, "tmp")
	p.Conf["mapreduce.jobtracker.staging.root.dir"] = filepath.Join(env.disk.dir, "tmp", "staging")
	for _, scheme := range []string{"hdfs", "webhdfs", "swebhdfs", "s3", "s3a", "s3n", "gs", "abfs", "abfss", "wasb", "wasbs"} {
		// No such class exists, so an address in the program's own text fails.
		p.Conf["fs."+scheme+".impl"], p.Conf["fs.AbstractFileSystem."+scheme+".impl"] = "howdah.NotInTheSandbox", "howdah.NotInTheSandbox"
	}
	command.HadoopConf = true
	command.ExpandedEnv = append(command.ExpandedEnv, "HADOOP_CONF_DIR=howdah-no-cluster")
	for _, tool := range []string{"HIVE", "SPARK", "HBASE", "PIG"} {
		command.Env = append(command.Env, tool+"_CONF_DIR="+launcher.WorkDir)
	}
	command.Env = append(command.Env, "HOWDAH_SANDBOX="+env.disk.dir, "OOZIE_URL=none", "AWS_EC2_METADATA_DISABLED=true",
		"AWS_ACCESS_KEY_ID=sandbox", "AWS_SECRET_ACCESS_KEY=not-a-real-key", "AWS_SESSION_TOKEN=", "AWS_CONFIG_FILE=/dev/null", "AWS_SHARED_CREDENTIALS_FILE=/dev/null")
}
