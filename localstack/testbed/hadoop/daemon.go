package hadoop

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/howdah/howdah/connectors/backoff"
)

// A daemon is one of Hadoop's servers. It inherits a lock on its pid file, so
// a pid is believed only while that very process lives.
type daemon struct {
	name  string
	class string
	port  int // the last one that it opens
}

var (
	nameNode        = daemon{"namenode", "org.apache.hadoop.hdfs.server.namenode.NameNode", 8020}
	dataNode        = daemon{"datanode", "org.apache.hadoop.hdfs.server.datanode.DataNode", 9867}
	resourceManager = daemon{"resourcemanager", "org.apache.hadoop.yarn.server.resourcemanager.ResourceManager", 8032}
	nodeManager     = daemon{"nodemanager", "org.apache.hadoop.yarn.server.nodemanager.NodeManager", 8042}
	historyServer   = daemon{"historyserver", "org.apache.hadoop.mapreduce.v2.hs.JobHistoryServer", 10020}

	daemons = []daemon{nameNode, dataNode, resourceManager, nodeManager, historyServer}
)

func (c *Cluster) pidFile(d daemon) string { return filepath.Join(c.Home, d.name+".pid") }
func (c *Cluster) logFile(d daemon) string { return filepath.Join(c.Home, "logs", d.name+".log") }

// pid returns the daemon's process id, or 0 if it is not running.
func (c *Cluster) pid(d daemon) int {
	file, err := os.Open(c.pidFile(d))
	if err != nil {
		return 0
	}
	defer file.Close()
	if !errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		return 0
	}
	var pid int
	_, _ = fmt.Fscan(file, &pid)
	return pid
}

func (d daemon) listening() bool {
	conn, err := net.DialTimeout("tcp", "127.0.0.1:"+strconv.Itoa(d.port), time.Second)
	if err == nil {
		conn.Close()
	}
	return err == nil
}

// java prepares a JVM whose environment takes nothing from a Hadoop installation
// of the user's.
func (c *Cluster) java(args ...string) *exec.Cmd {
	options := append(strings.Fields(c.JavaOptions()), "-Xmx512m", "-cp", c.ConfDir+":"+c.Jars+"/*")
	cmd := exec.Command(filepath.Join(c.JavaHome, "bin", "java"), append(options, args...)...)
	cmd.Dir = c.Home
	cmd.Env = append(c.Env(), "LANG=C.UTF-8", "HOME="+c.Home)
	return cmd
}

// spawn starts the daemon, detached, unless it is running.
func (c *Cluster) spawn(d daemon) error {
	if c.pid(d) != 0 {
		return nil
	}
	// Binding tells a free port from a taken one without talking to its owner.
	probe, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(d.port))
	if err != nil {
		return fmt.Errorf("the %s needs port %d: %w", d.name, d.port, err)
	}
	probe.Close()

	pidFile, err := os.Create(c.pidFile(d))
	if err != nil {
		return err
	}
	defer pidFile.Close()
	if err := syscall.Flock(int(pidFile.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	log, err := os.OpenFile(c.logFile(d), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer log.Close()

	cmd := c.java(d.class)
	cmd.Stdout = log
	cmd.Stderr = log
	cmd.ExtraFiles = []*os.File{pidFile}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	go cmd.Wait() //nolint:errcheck // Only reaps the process; await reports an early exit.
	_, err = fmt.Fprintln(pidFile, cmd.Process.Pid)
	return err
}

// await waits until ready says yes, or the daemon exits.
func (c *Cluster) await(ctx context.Context, d daemon, ready func() bool) error {
	return backoff.Policy{First: 250 * time.Millisecond}.Retry(ctx, func() (bool, error) {
		if ready() {
			return false, nil
		}
		if c.pid(d) == 0 {
			return false, fmt.Errorf("the %s exited; see %s", d.name, c.logFile(d))
		}
		return true, fmt.Errorf("the %s is not ready; see %s", d.name, c.logFile(d))
	})
}

// end stops the daemon: politely at first, so that containers end too.
func (c *Cluster) end(d daemon) error {
	var err error
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		if pid := c.pid(d); pid != 0 {
			_ = syscall.Kill(pid, signal)
		}
		err = backoff.Policy{First: 100 * time.Millisecond, For: 15 * time.Second}.Retry(context.Background(), func() (bool, error) {
			if pid := c.pid(d); pid != 0 {
				return true, fmt.Errorf("the %s (pid %d) does not stop", d.name, pid)
			}
			return false, nil
		})
	}
	return err
}
