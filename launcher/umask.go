package launcher

import (
	"cmp"
	"os"

	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/engine/settings"
)

// workerConfDir is where a worker has Hadoop's configuration, unless HADOOP_CONF_DIR says.
const workerConfDir = "/etc/hadoop/conf"

// umask returns the one for what the launcher makes at uri: the action's, or else
// that of the cluster that holds uri.
func umask(files filesystem.Files, spec *Spec, uri string) (filesystem.Umask, error) {
	text := cmp.Or(spec.Conf[filesystem.UmaskProperty], files.Property(uri, filesystem.UmaskProperty))
	if text == "" && spec.Cluster != nil {
		// The server may know a cluster only by its addresses. A worker has its
		// configuration; one that cannot be read leaves Hadoop's default.
		site, _ := settings.ReadSiteFiles(cmp.Or(os.Getenv("HADOOP_CONF_DIR"), workerConfDir))
		text = site[filesystem.UmaskProperty]
	}
	return filesystem.ParseUmask(text)
}
