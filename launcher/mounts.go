package launcher

import (
	"maps"
	"strings"

	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/engine/settings"
)

// Mounts is the part of the server's settings that says where filesystems are.
type Mounts struct {
	Clusters       map[string]settings.Cluster
	DefaultCluster string
	Metastores     map[string]settings.Metastore
	// DataDir is the server's data folder, which no <prepare> and no upload may touch.
	DataDir string `json:",omitempty"`
}

// MountsOf takes from the settings what a launcher needs.
func MountsOf(s *settings.Settings) Mounts {
	m := Mounts{Clusters: map[string]settings.Cluster{}, DefaultCluster: s.DefaultCluster, Metastores: s.Metastores, DataDir: s.DataDir}
	located, _ := s.LocatedClusters() // One that is down fails only the actions that use it.
	for name, cluster := range located {
		m.Clusters[name] = Shareable(cluster)
	}
	return m
}

// Shareable returns a cluster with only those Hadoop properties that say how to
// use HDFS. Users can read a spec, and the others may hold the server's keys.
func Shareable(cluster settings.Cluster) settings.Cluster {
	cluster.Hadoop = maps.Clone(cluster.Hadoop)
	maps.DeleteFunc(cluster.Hadoop, func(name, _ string) bool {
		switch name {
		case "fs.defaultFS", "fs.default.name", "hadoop.security.authentication", "dfs.nameservices",
			"dfs.client.use.datanode.hostname", "dfs.data.transfer.protection", "dfs.encrypt.data.transfer", filesystem.UmaskProperty:
			return false
		}
		return !strings.HasPrefix(name, "dfs.ha.namenodes.") && !strings.HasPrefix(name, "dfs.namenode.rpc-address")
	})
	return cluster
}

// forStaging returns the mounts for the launcher's own files, which may be in the data folder.
func (m Mounts) forStaging() Mounts {
	m.DataDir = ""
	return m
}

// as needs no grants: a launcher has only the identity of the machine that it
// runs on, which the command has too.
func (m Mounts) as(user string) filesystem.Files {
	return filesystem.New(&settings.Settings{
		Clusters: m.Clusters, DefaultCluster: m.DefaultCluster, Metastores: m.Metastores,
		Admins: []string{user}, LocalDir: ".", DataDir: m.DataDir,
	}).As(user)
}
