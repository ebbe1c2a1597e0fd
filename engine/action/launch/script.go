package launch

import (
	"context"
	"slices"
	"strings"

	"github.com/howdah/howdah/hpdl/xmldoc"
	"github.com/howdah/howdah/launcher"
)

// scriptArgs returns what hive, hive2 and pig share: the <script> or <query> after
// fileOption, each <param> after paramOption, and each <argument>, none of which
// may be one of the reserved options.
func (p *Plan) scriptArgs(ctx context.Context, fileOption, paramOption, reserved string) ([]string, error) {
	name := "howdah-query.hql"
	if query := p.Body.SelectElement("query"); query != nil {
		// Beeline skips a last line that has no line break.
		p.Command.Files[name] = query.Text() + "\n"
	} else if text := p.Job.Conf["oozie."+p.run.kind.Name+".script"]; text != "" {
		// A proxy submission brings its script in a property.
		name = xmldoc.Text(p.Body, "script")
		p.Command.Files[name] = text
	} else {
		link, err := p.AddFile(ctx, xmldoc.Text(p.Body, "script"))
		if err != nil {
			return nil, err
		}
		name = link.Name
	}
	args := []string{fileOption, launcher.WorkDir + "/" + name}
	for _, param := range xmldoc.Texts(p.Body, "param") {
		if strings.Index(param, "=") < 1 {
			return nil, refused("<param> must be name=value, not %q", param)
		}
		args = append(args, paramOption, param)
	}
	for _, arg := range xmldoc.Texts(p.Body, "argument") {
		if slices.Contains(strings.Fields(reserved), arg) {
			return nil, refused("a %s action does not take the <argument> %s", p.run.kind.Name, arg)
		}
		args = append(args, arg)
	}
	return args, nil
}
