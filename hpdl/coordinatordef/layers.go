package coordinatordef

import (
	"strings"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/workflowdef"
)

// PathProperty names the property that holds a coordinator's application path.
const PathProperty = "oozie.coord.application.path"

// DefaultsFile, beside a coordinator's definition, holds its default properties.
// A config-default.xml there belongs to a workflow.
const DefaultsFile = "coord-config-default.xml"

// reserved holds the names of constants, which no property may have.
var reserved = strings.Fields("YEAR MONTH DAY HOUR MINUTE DAYS HOURS MINUTES KB MB GB TB PB RECORDS MAP_IN MAP_OUT REDUCE_IN REDUCE_OUT GROUPS")

// Layer returns a coordinator job's final properties. The received ones (see
// props.Receive) override the defaults, which override <parameters>.
func Layer(root *etree.Element, received props.Traced, defaults props.Map) (props.Traced, error) {
	if err := props.Merge(defaults, received.Values).Defined().Forbid(reserved...); err != nil {
		return props.Traced{}, err
	}
	conf, err := received.Over(defaults, root.SelectElement("parameters"))
	if err != nil {
		return props.Traced{}, err
	}
	return conf.Resolve()
}

// Workflow is what one action of a coordinator says of its workflow.
type Workflow struct {
	Path string
	// Nominal is the action's nominal time, in milliseconds since 1970.
	Nominal string
	// Own is the action's evaluated <configuration>, and Rerun what a rerun changes.
	Own   props.Traced
	Rerun props.Map
}

// Layer returns the properties to submit the workflow with: the coordinator's, then the action's own, then a rerun's.
func (w Workflow) Layer(coordinator props.Traced) props.Traced {
	last := props.Merge(props.Map{workflowdef.PathProperty: w.Path}, w.Rerun)
	last["oozie.coord.action.nominal_time"] = w.Nominal
	return props.MergeTraced(coordinator, w.Own, props.Traced{Values: last})
}

// CheckBundled refuses a coordinator whose schema is too old for a bundle.
func CheckBundled(namespace string) error {
	if strings.HasSuffix(namespace, ":0.1") {
		return diag.Errorf("E1319", "A bundle cannot submit a coordinator in %s; use 0.2 or later", namespace)
	}
	return nil
}
