package hadoop

import (
	"context"
	_ "embed"
	"fmt"
	"os/exec"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/howdah/howdah/localstack/testbed/toolcache"
)

// Version is the release of Hadoop that the cluster runs.
const Version = "3.3.6"

//go:embed NetHooks.java
var netHooks string

func artifacts() []string {
	list := []string{
		// Not every mirror has the streaming jar of 3.3.6. This one runs on it.
		"org.apache.hadoop:hadoop-streaming:3.3.5",
		// ZooKeeper would bring an older Netty, and a second logger.
		"io.netty:netty-handler:4.1.89.Final", "!org.slf4j:slf4j-log4j12", "!log4j:log4j",
	}
	for _, name := range []string{
		"common", "hdfs", "hdfs-client", "distcp",
		"yarn-client", "yarn-server-resourcemanager", "yarn-server-nodemanager", "yarn-server-timelineservice",
		"mapreduce-client-jobclient", "mapreduce-client-app", "mapreduce-client-hs", "mapreduce-client-shuffle",
	} {
		list = append(list, "org.apache.hadoop:hadoop-"+name+":"+Version)
	}
	return list
}

// install fetches Java and Hadoop, and notes where they are.
func (c *Cluster) install(ctx context.Context) error {
	var group errgroup.Group
	group.Go(func() (err error) {
		c.Jars, err = toolcache.Maven(ctx, "hadoop", artifacts()...)
		return err
	})
	group.Go(func() (err error) {
		c.JavaHome, err = toolcache.Java8(ctx)
		if err != nil {
			return err
		}
		c.hooks, err = toolcache.Install("nethooks", []string{netHooks}, func(dir string) error {
			if err := writeFiles(dir, netHooks, 0o644, "NetHooks.java"); err != nil {
				return err
			}
			javac := exec.CommandContext(ctx, filepath.Join(c.JavaHome, "bin", "javac"), "-d", dir, filepath.Join(dir, "NetHooks.java"))
			if out, err := javac.CombinedOutput(); err != nil {
				return fmt.Errorf("%w\n%s", err, out)
			}
			return nil
		})
		return err
	})
	return group.Wait()
}
