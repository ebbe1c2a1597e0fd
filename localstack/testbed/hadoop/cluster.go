// Package hadoop runs a real one-node Hadoop cluster for tests: HDFS with
// permissions, YARN and the history server, from Apache's Maven artifacts, on
// Hadoop's usual ports. It outlives the process that starts it, so that all
// tests share it.
package hadoop

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"github.com/howdah/howdah/localstack/testbed/toolcache"
)

// Cluster says where the test cluster is.
type Cluster struct {
	NameNode           string // hdfs://host:port
	ResourceManager    string // host:port, as definitions name it
	ResourceManagerURL string
	HistoryServerURL   string

	// Superuser owns HDFS. Anyone may create in /tmp and /user.
	Superuser string

	Home     string // data/, logs/ and the pid files
	ConfDir  string // a HADOOP_CONF_DIR
	BinDir   string // hadoop, hdfs, mapred and yarn
	ToolsDir string // also on the containers' PATH, for tests to link programs into
	Jars     string // the folder of Hadoop's jars
	JavaHome string

	hooks string // the folder of NetHooks.class
}

// locate describes the cluster, but for the programs that Start installs.
func locate() (*Cluster, error) {
	me, userErr := user.Current()
	home, homeErr := toolcache.Dir("hadoop")
	tools, toolsErr := toolcache.Dir("path")
	if err := errors.Join(userErr, homeErr, toolsErr); err != nil {
		return nil, err
	}
	return &Cluster{
		NameNode:           "hdfs://localhost:8020",
		ResourceManager:    "localhost:8032",
		ResourceManagerURL: "http://localhost:8088",
		HistoryServerURL:   "http://localhost:19888",
		Superuser:          me.Username,
		Home:               home,
		ConfDir:            filepath.Join(home, "conf"),
		BinDir:             filepath.Join(home, "bin"),
		ToolsDir:           tools,
	}, nil
}

// Path is the containers' PATH: the cluster's commands, then this process's.
func (c *Cluster) Path() string {
	return strings.Join([]string{c.BinDir, c.ToolsDir, filepath.Join(c.JavaHome, "bin"), os.Getenv("PATH")}, ":")
}

// Env returns the variables that containers get, as NAME=value. With them a
// local process can use the cluster's commands too.
func (c *Cluster) Env() []string {
	return []string{
		"PATH=" + c.Path(),
		"JAVA_HOME=" + c.JavaHome,
		"HADOOP_CONF_DIR=" + c.ConfDir,
		"HADOOP_HOME=" + c.Home,
		"HADOOP_COMMON_HOME=" + c.Home,
		"HADOOP_MAPRED_HOME=" + c.Home,
	}
}

// HDFS connects to the cluster's filesystem as the user. The caller closes it.
func (c *Cluster) HDFS(user string) (*hdfs.Client, error) {
	return hdfs.NewClient(hdfs.ClientOptions{Addresses: []string{strings.TrimPrefix(c.NameNode, "hdfs://")}, User: user})
}

// Start installs Hadoop if need be, starts the daemons that are not running
// and waits until all are ready. If none was running, the cluster starts empty.
func Start(ctx context.Context) (*Cluster, error) {
	c, err := locate()
	if err != nil {
		return nil, err
	}
	if err := c.install(ctx); err != nil {
		return nil, err
	}
	unlock, err := toolcache.Lock("hadoop")
	if err != nil {
		return nil, err
	}
	defer unlock()
	ctx, cancel := context.WithTimeout(ctx, 4*time.Minute)
	defer cancel()

	stopped := slices.DeleteFunc(slices.Clone(daemons), func(d daemon) bool { return c.pid(d) != 0 })
	if len(stopped) > 0 {
		if err := c.writeConf(); err != nil {
			return nil, err
		}
	}
	if len(stopped) == len(daemons) {
		if err := c.format(); err != nil {
			return nil, err
		}
	}
	for _, d := range []daemon{nameNode, resourceManager, dataNode, nodeManager} {
		if err := c.spawn(d); err != nil {
			return nil, err
		}
	}
	// The history server would make /tmp for itself alone.
	if err := c.await(ctx, nameNode, func() bool { return c.makeSharedFolders() == nil }); err != nil {
		return nil, err
	}
	if err := c.spawn(historyServer); err != nil {
		return nil, err
	}
	for _, d := range daemons {
		if err := c.await(ctx, d, d.listening); err != nil {
			return nil, err
		}
	}
	return c, errors.Join(c.await(ctx, dataNode, c.hasStorage), c.await(ctx, nodeManager, c.hasWorker))
}

// format erases what an earlier cluster left and makes an empty filesystem.
func (c *Cluster) format() error {
	logs := filepath.Join(c.Home, "logs")
	err := errors.Join(os.RemoveAll(filepath.Join(c.Home, "data")), os.RemoveAll(logs), os.Mkdir(logs, 0o755))
	if err != nil {
		return err
	}
	if out, err := c.java(nameNode.class, "-format", "-nonInteractive").CombinedOutput(); err != nil {
		return fmt.Errorf("format HDFS: %w\n%s", err, out)
	}
	return nil
}

func (c *Cluster) makeSharedFolders() error {
	client, err := c.HDFS(c.Superuser)
	if err != nil {
		return err
	}
	defer client.Close()
	const stickyAndOpen = 0o1777
	for _, dir := range []string{"/user", "/tmp", "/tmp/hadoop-yarn", "/tmp/hadoop-yarn/staging", "/tmp/hadoop-yarn/staging/history"} {
		if err := errors.Join(client.MkdirAll(dir, 0o777), client.Chmod(dir, stickyAndOpen)); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) hasStorage() bool {
	client, err := c.HDFS(c.Superuser)
	if err != nil {
		return false
	}
	defer client.Close()
	info, err := client.StatFs()
	return err == nil && info.Capacity > 0
}

func (c *Cluster) hasWorker() bool {
	client := http.Client{Timeout: 30 * time.Second}
	response, err := client.Get(c.ResourceManagerURL + "/ws/v1/cluster/metrics")
	if err != nil {
		return false
	}
	defer response.Body.Close()
	var answer struct{ ClusterMetrics struct{ ActiveNodes int } }
	return json.NewDecoder(response.Body).Decode(&answer) == nil && answer.ClusterMetrics.ActiveNodes > 0
}

// Stop ends the named daemons, or all of them. A later Start brings back those
// that are missing with their state, as long as one was left running.
func Stop(names ...string) error {
	c, err := locate()
	if err != nil {
		return err
	}
	unlock, err := toolcache.Lock("hadoop")
	if err != nil {
		return err
	}
	defer unlock()
	for _, name := range names {
		if !slices.ContainsFunc(daemons, func(d daemon) bool { return d.name == name }) {
			return fmt.Errorf("no daemon is named %q", name)
		}
	}
	for _, d := range slices.Backward(daemons) {
		if len(names) == 0 || slices.Contains(names, d.name) {
			err = errors.Join(err, c.end(d))
		}
	}
	return err
}

// Status returns each daemon's process id, which is 0 if it is not running.
func Status() (map[string]int, error) {
	c, err := locate()
	if err != nil {
		return nil, err
	}
	pids := map[string]int{}
	for _, d := range daemons {
		pids[d.name] = c.pid(d)
	}
	return pids, nil
}
