package fsaction

import (
	"cmp"
	"context"
	"maps"
	"strconv"

	"github.com/howdah/howdah/connectors/clusters"
	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/hpdl/el"
	"github.com/howdah/howdah/hpdl/paths"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

const propTrash = "fs.trash.interval"

func (r *run) readConfiguration(ctx context.Context) error {
	r.conf = props.Map{}
	for _, name := range xmldoc.Texts(r.Body, "job-xml") {
		uri := paths.Resolve(r.Job.AppDir, name)
		data, err := filesystem.ReadFile(ctx, r.Files, uri, xmldoc.MaxSize)
		if err != nil {
			return err
		}
		conf, err := props.ParseXML(uri, data)
		if err != nil {
			return failf("IOException", "%v", err)
		}
		for _, name := range []string{clusters.UmaskProperty, propTrash} {
			if value := xmldoc.Trim(conf[name]); value != "" {
				r.conf[name], err = el.EvaluateXML(value, r.Env)
				if err != nil {
					return err
				}
			}
		}
	}
	maps.Copy(r.conf, props.FromElement(r.Body.SelectElement("configuration")))
	return nil
}

// property returns the action's value, or else that of the cluster that holds uri.
func (r *run) property(uri, name string) string {
	return cmp.Or(r.conf[name], r.Files.Property(uri, name))
}

func (r *run) trashEnabled(uri string) bool {
	minutes, _ := strconv.ParseFloat(r.property(uri, propTrash), 64)
	return minutes > 0
}

// umask returns the one for what is made at uri.
func (r *run) umask(uri string) (filesystem.Umask, error) {
	mask, err := filesystem.ParseUmask(r.property(uri, clusters.UmaskProperty))
	if err != nil {
		return 0, failf("IllegalArgumentException", "%v", err)
	}
	return mask, nil
}
