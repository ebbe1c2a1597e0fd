package workflowdef

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/paths"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// These properties concern one job alone, so no sub-workflow gets them.
const (
	NotificationProperty = "oozie.wf.workflow.notification.url"
	ExternalIDProperty   = "oozie.wf.external.id"
	SkipNodesProperty    = "oozie.wf.rerun.skip.nodes"
)

const (
	depthProperty       = "oozie.action.subworkflow.depth"
	superParentProperty = "oozie.wf.superparent.id"
	libPathProperty     = "oozie.libpath"

	maxDepth = 50
)

// Parent is a workflow job that starts a sub-workflow.
type Parent struct {
	// ParentID is that of the parent's own parent, if it has one.
	ID, ParentID string
	// Dir is the folder of its application.
	Dir  string
	Conf props.Traced
}

// Propagates reports whether a <sub-workflow> hands down all of its job's properties, and its <global>.
func Propagates(body *etree.Element) bool {
	return body.SelectElement("propagate-configuration") != nil
}

// IsAlwaysInherited reports whether a sub-workflow gets a property even without <propagate-configuration/>.
func IsAlwaysInherited(name string) bool {
	return strings.HasPrefix(name, "oozie.") || name == "group.name"
}

// LayerChild returns the properties to submit a sub-workflow with: those that it inherits, then
// the action's own, then those that place it below its parent. body is the evaluated
// <sub-workflow>, and traces are those of its <configuration>.
func (p Parent) LayerChild(body *etree.Element, traces props.Traces) (props.Traced, error) {
	depth, _ := strconv.Atoi(p.Conf.Values[depthProperty])
	depth = max(depth, 0) + 1
	if depth > maxDepth {
		return props.Traced{}, diag.Errorf("SUBWF001", "Depth [%d] cannot exceed maximum subworkflow depth [%d]", depth, maxDepth)
	}
	propagates := Propagates(body)
	inherited := props.Traced{Values: props.Map{}, Traces: p.Conf.Traces}
	for name, value := range p.Conf.Values {
		if propagates || IsAlwaysInherited(name) {
			inherited.Values[name] = value
		}
	}
	own := props.Traced{Values: props.FromElement(body.SelectElement("configuration")), Traces: traces}
	child := props.MergeTraced(inherited, own)

	conf := child.Values
	conf[PathProperty] = xmldoc.Text(body, "app-path")
	conf["oozie.wf.parent.id"] = p.ID
	conf[superParentProperty] = cmp.Or(p.Conf.Values[superParentProperty], p.ParentID, p.ID)
	conf[depthProperty] = strconv.Itoa(depth)
	delete(conf, NotificationProperty)
	delete(conf, ExternalIDProperty)
	delete(conf, SkipNodesProperty)
	if conf.Bool("oozie.wf.subworkflow.classpath.inheritance", false) {
		libraries := append(props.SplitList(conf[libPathProperty]), paths.Join(p.Dir, "lib"))
		conf[libPathProperty] = strings.Join(libraries, ",")
	}
	return child, nil
}
