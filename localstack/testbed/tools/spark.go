package tools

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/howdah/howdah/localstack/testbed/hadoop"
	"github.com/howdah/howdah/localstack/testbed/toolcache"
)

func sparkHome(ctx context.Context) (venv, home string, err error) {
	venv, err = toolcache.Python(ctx, "pyspark", "pyspark=="+SparkVersion)
	if err != nil {
		return "", "", err
	}
	homes, _ := filepath.Glob(filepath.Join(venv, "lib", "python*", "site-packages", "pyspark"))
	if len(homes) == 0 {
		return "", "", fmt.Errorf("%s has no pyspark", venv)
	}
	return venv, homes[0], nil
}

// Spark is the spark-submit and beeline commands, set up to be small and quick.
func Spark(ctx context.Context, c *hadoop.Cluster) (map[string]string, error) {
	venv, home, err := sparkHome(ctx)
	if err != nil {
		return nil, err
	}
	// "local:" spares each application the upload of 300 MB.
	defaults := strings.NewReplacer("HOME", home, "VENV", venv, "OPTIONS", c.JavaOptions()).Replace(`
spark.yarn.jars local:HOME/jars/*
spark.pyspark.python VENV/bin/python
spark.driver.defaultJavaOptions OPTIONS
spark.executor.defaultJavaOptions OPTIONS
spark.yarn.am.extraJavaOptions OPTIONS
spark.yarn.appMasterEnv.SPARK_LOCAL_IP 127.0.0.1
spark.executorEnv.SPARK_LOCAL_IP 127.0.0.1
spark.executor.instances 1
spark.sql.shuffle.partitions 1
spark.ui.enabled false
spark.yarn.maxAppAttempts 1
spark.yarn.report.interval 500ms
`)
	conf, err := writeConf(c, "spark-defaults.conf", defaults)
	env := fmt.Sprintf("export SPARK_HOME=%s SPARK_LOCAL_IP=127.0.0.1 SPARK_BEELINE_OPTS=%s\n[ -n \"$SPARK_CONF_DIR\" ] || export SPARK_CONF_DIR=%s\n",
		quote(home), quote(c.JavaOptions()), quote(conf))
	return map[string]string{
		"spark-submit": env + `exec "$SPARK_HOME/bin/spark-submit" "$@"`,
		"beeline":      env + `exec "$SPARK_HOME/bin/beeline" "$@"`,
	}, err
}

// HiveServer runs Spark's HiveServer2 until the test ends, and returns its JDBC
// URL. It reaches the cluster's HDFS as the superuser. settings are Hive's, as
// name=value; classpath may add to its own.
func HiveServer(t testing.TB, c *hadoop.Cluster, classpath string, settings ...string) string {
	t.Helper()
	Install(t, c, Spark)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	address := listener.Addr().(*net.TCPAddr)
	must(t, listener.Close())

	dir := t.TempDir()
	log, err := os.Create(filepath.Join(dir, "log"))
	must(t, err)
	defer log.Close()
	args := []string{"--master", "local[1]", "--driver-class-path", dir + ":" + classpath,
		"--conf", "spark.sql.warehouse.dir=file://" + dir + "/warehouse", "--conf", "spark.hadoop.hive.exec.scratchdir=file://" + dir + "/scratch",
		"--class", "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2", "spark-internal"}
	for _, setting := range append(settings, "hive.server2.thrift.bind.host=127.0.0.1", "hive.server2.enable.doAs=false",
		fmt.Sprint("hive.server2.thrift.port=", address.Port)) {
		args = append(args, "--hiveconf", setting)
	}
	cmd := exec.CommandContext(t.Context(), filepath.Join(c.ToolsDir, "spark-submit"), args...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), c.Env()...)
	cmd.Stdout = log
	cmd.Stderr = log
	must(t, cmd.Start())
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // It is killed when the test ends.
		close(exited)
	}()
	t.Cleanup(func() { <-exited })
	for {
		if conn, err := net.Dial("tcp", address.String()); err == nil {
			conn.Close()
			return fmt.Sprintf("jdbc:hive2://%s/default", address)
		}
		select {
		case <-exited:
			text, _ := os.ReadFile(log.Name())
			t.Fatalf("HiveServer2 ended:\n%s", text[max(0, len(text)-8000):])
		case <-time.After(250 * time.Millisecond):
		}
	}
}
