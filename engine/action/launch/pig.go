package launch

import "context"

// Pig describes the pig action.
var Pig = NewType(Kind{
	Name:       "pig",
	Plan:       planPig,
	Program:    "pig",
	Sharelib:   "pig",
	Tool:       true,
	Standalone: true,
})

func planPig(ctx context.Context, p *Plan) error {
	const properties = "howdah-pig.properties"
	args, err := p.scriptArgs(ctx, "-file", "-param", "-4 -log4jconf -e -execute -f -file -l -logfile -r -dryrun -P -propertyFile")
	if err != nil {
		return err
	}
	// Pig keeps the causes of errors for its log file, which would go with the container.
	err = p.hadoopTool("pig", "PIG_HOME", append([]string{"-propertyFile", properties, "-logfile", "/dev/stderr"}, args...)...)
	p.Conf["pig.log.trace.id"] = "oozie:" + p.Job.ID
	c := &p.Command
	c.Files[properties] = p.Conf.Properties()
	c.ExpandedEnv = append(c.ExpandedEnv, "PIG_CLASSPATH="+Classpath+":$PIG_CLASSPATH")
	c.ChildPatterns = []string{`HadoopJobId: (job_\d+_\d+)`}
	c.ErrorCode = "2" // for any failure, as in Oozie
	return err
}
