package launcher

import (
	"cmp"
	"os"

	"github.com/howdah/howdah/connectors/clusters"
	"github.com/howdah/howdah/connectors/filesystem"
)

// workerConfDir is where a worker has Hadoop's configuration, unless HADOOP_CONF_DIR says.
const workerConfDir = "/etc/hadoop/conf"

// umask returns the one for what the launcher makes at uri: the action's, or else
// that of the cluster that holds uri.
func umask(files filesystem.Files, spec *Spec, uri string) (filesystem.Umask, error) {
	text := cmp.Or(spec.Conf[clusters.UmaskProperty], files.Property(uri, clusters.UmaskProperty))
	if text == "" && spec.Cluster != nil {
		// The server may know a cluster only by its addresses. A worker has its
		// configuration; one that cannot be read leaves Hadoop's default.
		site, _ := clusters.ReadSiteFiles(cmp.Or(os.Getenv("HADOOP_CONF_DIR"), workerConfDir))
		text = site[clusters.UmaskProperty]
	}
	return filesystem.ParseUmask(text)
}
