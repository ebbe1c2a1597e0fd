package launcher

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/howdah/howdah/connectors/clusters"
	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/hpdl/props"
)

func TestAWorkersUmaskCountsIfTheServerKnowsNone(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HADOOP_CONF_DIR", dir)
	site := props.Map{clusters.UmaskProperty: "u=rwx,g=rwx,o="}
	if err := os.WriteFile(filepath.Join(dir, "hdfs-site.xml"), []byte(site.XML()), 0o644); err != nil {
		t.Fatal(err)
	}
	for known, want := range map[string]filesystem.Umask{"": 0o007, "077": 0o077} {
		cluster := clusters.Cluster{NameNodes: []string{"nn:8020"}, Hadoop: map[string]string{clusters.UmaskProperty: known}}
		mounts := Mounts{Set: clusters.Set{Clusters: map[string]clusters.Cluster{"main": cluster}}}
		got, err := umask(mounts.as("ann"), &Spec{Cluster: &cluster}, "hdfs://nn:8020/out")
		if got != want || err != nil {
			t.Errorf("with %q in the settings: got %o, %v", known, got, err)
		}
	}
}
