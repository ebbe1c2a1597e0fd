package launch

import (
	"context"

	"github.com/howdah/howdah/hpdl/xmldoc"
	"github.com/howdah/howdah/launcher"
)

func planDistCp(_ context.Context, p *Plan) error {
	p.Command.ErrorCode = launcher.CodeException
	return p.hadoopTool("hadoop", "HADOOP_HOME", append([]string{"distcp"}, xmldoc.Texts(p.Body, "arg")...)...)
}
