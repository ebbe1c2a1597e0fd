package launch

import (
	"context"
	"strings"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/xmldoc"
)

// Shell describes the shell action.
var Shell = NewType(Kind{
	Name: "shell",
	Grammar: `
language uri:oozie:shell-action 0.1 0.2 0.3 1.0
roots = shell
shell = [..0.2 $cluster] [0.3.. $any-cluster] $setup [..0.1 job-xml?] [0.2.. job-xml*] configuration?
    exec argument* env-var* $files capture-output?
`,
	Plan:           planShell,
	ProgramElement: "exec",
	Command:        shellCommand,
	Standalone:     true,
})

func shellCommand(body *etree.Element) []string {
	return append([]string{xmldoc.Text(body, "exec")}, xmldoc.Texts(body, "argument")...)
}

func planShell(_ context.Context, p *Plan) error {
	c := &p.Command
	c.Program = xmldoc.Text(p.Body, "exec")
	c.Args = xmldoc.Texts(p.Body, "argument")
	c.CaptureStdout = p.Body.SelectElement("capture-output") != nil
	c.HadoopConf = p.Conf.Bool("oozie.action.shell.setup.hadoop.conf.dir", false)
	c.ErrorCode = "1" // whatever the script's exit code, as in Oozie
	c.ExpandedEnv = append(c.ExpandedEnv, "PATH=.:$PATH")
	for _, pair := range xmldoc.Texts(p.Body, "env-var") {
		if name, _, ok := strings.Cut(pair, "="); !ok || name == "" {
			return invalid("Wrong ENV format [%s] in <env-var>, key=value format expected", name)
		}
		c.Env = append(c.Env, pair)
	}
	c.Env = append(c.Env, "OOZIE_ACTION_CONF_XML="+ConfPath)
	return nil
}
