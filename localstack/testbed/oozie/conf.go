package oozie

import (
	"errors"
	"maps"
	"os"
	"path/filepath"

	"github.com/howdah/howdah/hpdl/props"
)

const service = "oozie.service."

// Tuning is what Options.Tuned sets: every scan each second, no waits before
// a retry, and more threads and connections. A fork starts its actions in turn,
// since in parallel they wait five seconds at a time for their job's lock.
var Tuning = map[string]string{
	service + "CallableQueueService.threads":                          "50",
	service + "CallableQueueService.callable.concurrency":             "25",
	service + "JPAService.pool.max.active.conn":                       "60",
	service + "JPAService.validate.db.connection":                     "false",
	service + "CoordMaterializeTriggerService.lookup.interval":        "1",
	service + "CoordMaterializeTriggerService.scheduling.interval":    "1",
	service + "CoordMaterializeTriggerService.materialization.window": "86400",
	service + "StatusTransitService.statusTransit.interval":           "1",
	service + "PauseTransitService.PauseTransit.interval":             "1",
	service + "coord.input.check.requeue.interval":                    "1000",
	service + "coord.default.throttle":                                "100",
	"oozie.workflow.parallel.fork.action.start":                       "false",
	"oozie.command.default.requeue.delay":                             "100",
}

// logging is Oozie's own level and layout, which `job -log` reads back.
const logging = `log4j.rootLogger=WARN,oozie
log4j.logger.org.apache.oozie=INFO
log4j.appender.oozie=org.apache.log4j.DailyRollingFileAppender
log4j.appender.oozie.DatePattern='.'yyyy-MM-dd-HH
log4j.appender.oozie.File=${oozie.log.dir}/oozie.log
log4j.appender.oozie.layout=org.apache.log4j.PatternLayout
log4j.appender.oozie.layout.ConversionPattern=%d{ISO8601} %5p %c{1}:%L - SERVER[${oozie.instance.id}] %m%n
`

// writeConf writes the configuration folder below the server's home.
func (s *Server) writeConf(o Options) error {
	conf := filepath.Join(s.Home, "conf")
	site := props.Map{
		"oozie.base.url":                                        s.URL,
		service + "JPAService.create.db.schema":                 "true",
		service + "HadoopAccessorService.supported.filesystems": "hdfs,file",
		service + "WorkflowAppService.system.libpath":           "file://" + filepath.Join(s.Home, "sharelib"),
	}
	if o.Cluster != nil {
		site[service+"HadoopAccessorService.hadoop.configurations"] = "*=" + o.Cluster.ConfDir
		site[service+"WorkflowAppService.system.libpath"] = o.Cluster.NameNode + sharelib
	}
	if o.Tuned {
		maps.Copy(site, Tuning)
	}
	maps.Copy(site, o.Site)
	return errors.Join(
		os.MkdirAll(filepath.Join(conf, "hadoop-conf"), 0o755),
		os.MkdirAll(filepath.Join(conf, "action-conf"), 0o755),
		os.MkdirAll(filepath.Join(s.Home, "sharelib"), 0o755),
		os.WriteFile(filepath.Join(conf, "oozie-site.xml"), []byte(site.XML()), 0o644),
		os.WriteFile(filepath.Join(conf, "oozie-log4j.properties"), []byte(logging), 0o644),
	)
}
