package bundledef

import (
	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/coordinatordef"
	"github.com/howdah/howdah/hpdl/props"
)

const (
	// PathProperty names the property that holds a bundle's application path.
	PathProperty = "oozie.bundle.application.path"
	// IDProperty names the property in which a coordinator gets its bundle's id.
	IDProperty = "oozie.bundle.id"
	// DefaultsFile, beside a bundle's definition, holds its default properties.
	DefaultsFile = "bundle-config-default.xml"
)

// Layer returns a bundle job's final properties. The received ones (see
// props.Receive) override the defaults, which override <parameters>.
func Layer(root *etree.Element, received props.Traced, defaults props.Map) (props.Traced, error) {
	conf, err := received.Over(defaults, root.SelectElement("parameters"))
	if err != nil {
		return props.Traced{}, err
	}
	return conf.Expand()
}

// Layer returns the properties to submit the coordinator with: the bundle's, then its own.
// bundleID is empty in a dry run.
func (c Coordinator) Layer(bundle props.Traced, bundleID string) props.Traced {
	conf := props.MergeTraced(bundle, props.Traced{Values: c.Conf, Traces: c.Traces})
	conf.Values[coordinatordef.PathProperty] = c.Path
	if bundleID != "" {
		conf.Values[IDProperty] = bundleID
	}
	return conf
}
