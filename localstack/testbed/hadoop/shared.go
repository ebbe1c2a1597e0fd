package hadoop

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/howdah/howdah/connectors/clusters"
	"github.com/howdah/howdah/localstack/testbed/toolcache"
)

var shared = sync.OnceValues(func() (*Cluster, error) { return Start(context.Background()) })

// Shared returns the cluster, starting it if it is not running. Other tests use
// it at the same time, so keep to paths of your own and leave it running.
func Shared(t testing.TB) *Cluster {
	t.Helper()
	cluster, err := shared()
	if err != nil {
		t.Fatalf("start Hadoop: %v", err)
	}
	return cluster
}

// Settings returns the cluster as an entry of Settings.Clusters.
func (c *Cluster) Settings() clusters.Cluster {
	return clusters.Cluster{
		Name:             "test",
		NameNodes:        []string{strings.TrimPrefix(c.NameNode, "hdfs://")},
		ResourceManagers: []string{c.ResourceManagerURL},
		Schedulers:       []string{"localhost:8030"},
		HistoryServer:    c.HistoryServerURL,
		Staging:          clusters.DefaultStaging,
	}
}

// LauncherDir builds the launcher for this machine, which is the cluster's one
// worker, and returns a folder for Settings.LauncherDir.
func LauncherDir(t testing.TB) string {
	t.Helper()
	dir, err := launcherDir()
	if err != nil {
		t.Fatalf("build the launcher: %v", err)
	}
	return dir
}

var launcherDir = sync.OnceValues(func() (string, error) {
	dir, err := toolcache.Dir("launchers")
	if err != nil {
		return "", err
	}
	unlock, err := toolcache.Lock("launchers")
	if err != nil {
		return "", err
	}
	defer unlock()
	// It has the name by which containers know it, even on macOS.
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w",
		"-o", filepath.Join(dir, "howdah-launcher-linux-"+runtime.GOARCH), "github.com/howdah/howdah/cmd/howdah-launcher")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	return dir, nil
})
