// Command cmd starts, stops and shows the Hadoop cluster that tests run on.
package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/howdah/howdah/localstack/testbed/hadoop"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	switch {
	case slices.Equal(args, []string{"start"}):
		return start()
	case slices.Equal(args, []string{"status"}):
		return status()
	case len(args) > 0 && args[0] == "stop":
		return hadoop.Stop(args[1:]...)
	}
	return errors.New("usage: start | stop [DAEMON...] | status")
}

func start() error {
	c, err := hadoop.Start(context.Background())
	if err != nil {
		return err
	}
	fmt.Printf(`Hadoop %s is running.
name node         %s
resource manager  %s (%s)
history server    %s
HADOOP_CONF_DIR   %s
commands          %s
logs              %s/logs
`, hadoop.Version, c.NameNode, c.ResourceManager, c.ResourceManagerURL, c.HistoryServerURL, c.ConfDir, c.BinDir, c.Home)
	return nil
}

func status() error {
	pids, err := hadoop.Status()
	for _, name := range slices.Sorted(maps.Keys(pids)) {
		if pids[name] == 0 {
			fmt.Printf("%-16s stopped\n", name)
			err = errors.New("the cluster is not running")
		} else {
			fmt.Printf("%-16s running, pid %d\n", name, pids[name])
		}
	}
	return err
}
