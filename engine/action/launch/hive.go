package launch

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/howdah/howdah/hpdl/xmldoc"
	"github.com/howdah/howdah/launcher"
)

// Hive describes the hive action.
var Hive = NewType(Kind{
	Name: "hive",
	Grammar: `
language uri:oozie:hive-action 0.2 0.3 0.4 0.5 0.6 1.0
roots = hive
hive = [..0.3 $cluster] [0.4.. $any-cluster] $setup [..0.2 job-xml?] [0.3.. job-xml*] configuration?
    (script | [0.6.. query]) param* [0.5.. argument*] $files
`,
	Plan:     planHive,
	Program:  "hive",
	Sharelib: "hive",
	Tool:     true,
})

func planHive(ctx context.Context, p *Plan) error {
	args, err := p.scriptArgs(ctx, "-f", "--hivevar", "-d --define -e -f -H --help --hiveconf --hivevar -s --silent -D")
	if err != nil {
		return err
	}
	// Hive names each job after its query, unless it is given a name.
	if strings.HasPrefix(p.Conf["mapred.job.name"], "oozie:action:") {
		delete(p.Conf, "mapred.job.name")
	}
	p.Conf["hive.log.trace.id"] = "oozie:" + p.Job.ID
	p.Conf["hive.exec.mode.local.auto"] = "false"
	// The worker's own folders may belong to another user. Hive fills in the working directory.
	p.Conf["hive.exec.local.scratchdir"] = "${user.dir}/hivetmp/scratchdir"
	p.Conf["hive.querylog.location"] = "${user.dir}/hivetmp/querylog"
	p.Command.ToolConf = &launcher.ToolConf{Tool: "hive", Site: "hive-site.xml"}
	p.Command.ChildPatterns = slices.Clone(hiveChildren)
	// Hive exits with 10240 of its own accord, so that must show even where the runner is not installed.
	p.Command.StatusPattern = `(?m)^(?:OK$|FAILED: \w+ \[Error (\d+)\])`
	return p.hadoopTool("hive", "HIVE_HOME", args...)
}

// Hive2 describes the hive2 action.
var Hive2 = NewType(Kind{
	Name: "hive2",
	Grammar: `
language uri:oozie:hive2-action 0.1 0.2 1.0
roots = hive2
hive2 = $any-cluster $setup job-xml* configuration?
    jdbc-url password? (script | [0.2.. query]) param* argument* $files
`,
	Plan:     planHive2,
	Secrets:  []string{"password"},
	Program:  "beeline",
	Sharelib: "hive2",
	Tool:     true,
})

// hiveChildren are the lines in which Hive names its jobs, on MapReduce, Spark and Tez.
var hiveChildren = []string{
	`(?:Starting|Ended) Job = (job_\d+_\d+)`,
	`(?:Running with YARN Application =|Executing on YARN cluster with App id) (application_\d+_\d+)`,
}

func planHive2(ctx context.Context, p *Plan) error {
	if strings.Contains(xmldoc.Text(p.Body, "password"), " ") {
		return refused("Beeline would cut the <password> at its blank: put it into <jdbc-url> instead, as in ;user=me;password=a%%20b")
	}
	args, err := p.scriptArgs(ctx, "-f", "--hivevar", "-u -n -p -d -e -f -a --help")
	if err != nil {
		return err
	}
	// The jobs are the server's, so it is told their tag.
	for _, pair := range append(p.oozieProperties(), "mapreduce.job.tags="+p.Conf["mapreduce.job.tags"]) {
		args = append(args, "--hiveconf", pair)
	}
	p.Command.ChildPatterns = slices.Clone(hiveChildren)
	return p.hadoopTool("beeline", "HIVE_HOME", append(p.beelineLogin(), args...)...)
}

// beelineLogin returns the arguments that connect, none of which is a password.
// It avoids --property-file, with which Beeline 2.3 exits with 0 if it cannot connect.
func (p *Plan) beelineLogin() []string {
	const file = "howdah-password"
	c := &p.Command
	url, password := xmldoc.Text(p.Body, "jdbc-url"), xmldoc.Text(p.Body, "password")
	c.Files[file] = cmp.Or(password, "DUMMY") // Oozie's; a server may refuse an empty one.
	if p.hidePasswords(url) {
		c.Env, url = append(c.Env, "BEELINE_URL_HOWDAH="+url), "HOWDAH"
	}
	return []string{"-u", url, "-n", p.Job.User, "-w", file, "-d", "org.apache.hive.jdbc.HiveDriver"}
}
