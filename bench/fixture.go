package main

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/props"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
)

const hourlySLA = `<sla:info xmlns:sla="uri:oozie:sla:0.2"><sla:nominal-time>${coord:nominalTime()}</sla:nominal-time><sla:should-end>10</sla:should-end></sla:info>`

// fixture gives the server jobs in which everything grows with n, and returns
// the names that steps.txt uses. For a job NAME, NAME is its id, NAMEApp its
// folder and NAMEConf a file of its properties.
func (h *howdah) fixture(n int) map[string]string {
	names := map[string]string{"n": fmt.Sprint(n), "half": fmt.Sprint(n / 2), "tree": h.folder()}
	define := func(name string, kind job.Kind, definition string, more ...props.Map) props.Map {
		conf := props.Merge(append(more, h.application(kind, definition))...)
		names[name+"App"] = filepath.Dir(strings.TrimPrefix(conf[kind.PathProperty()], "file://"))
		names[name+"Conf"] = write(h.folder(), "job.xml", conf.XML())
		return conf
	}
	many := props.Map{"out": h.folder() + "/"}
	for i := range n {
		many[fmt.Sprint("property", i)] = fmt.Sprint("${out}", i)
	}
	names["proxyConf"] = write(h.folder(), "job.xml", props.Merge(many, props.Map{"oozie.libpath": "file://" + h.folder()}).XML())

	// A chain and a fork of n actions, with n properties.
	names["chain"], _ = h.run(define("chain", job.Workflow, chain(n).xml(), many))
	names["fork"], _ = h.run(define("fork", job.Workflow, fork(n).xml(), many))
	// A fork whose n actions all wait for a retry.
	held := wt.App(wt.Wide("a", n, failingMove, "end", "fail"))
	names["held"] = h.submit(define("held", job.Workflow, strings.ReplaceAll(held, "<action ", "<action "+lateRetry+" "), many))

	// A coordinator with n finished runs and their SLAs, and one with n/2 that wait for input.
	one := h.application(job.Workflow, chain(1).xml())[job.Workflow.PathProperty()]
	names["coordinator"], _ = h.run(define("coordinator", job.Coordinator, coordinatorXML(one, "", hourlySLA), hours(longAgo, n, h.folder())))
	throttled := "<controls><throttle>500</throttle></controls>" + awaitsFlag
	names["hungry"] = h.submit(define("hungry", job.Coordinator, coordinatorXML(one, throttled, ""), hours(longAgo, n/2, h.folder()), props.Map{"input": h.folder()}))

	// A bundle of n/10 coordinators of two runs, finished, and the same with its runs yet to come.
	member := h.application(job.Coordinator, coordinatorXML(one, "", ""))[job.Coordinator.PathProperty()]
	bundle := `<bundle-app xmlns="uri:oozie:bundle:0.2" name="all">` + times(n/10, func(i int) string {
		return fmt.Sprintf(`<coordinator name="c%d"><app-path>%s</app-path></coordinator>`, i, member)
	}) + "</bundle-app>"
	names["bundle"], _ = h.run(define("bundle", job.Bundle, bundle, hours(longAgo, 2, h.folder())))
	define("liveBundle", job.Bundle, bundle, hours(time.Now().Add(24*time.Hour), 2, h.folder()))

	// n/10 applications in a tree, and as many tokens.
	for i := range n / 10 {
		write(names["tree"], fmt.Sprintf("app%d/workflow.xml", i), chain(10).xml())
		h.call(http.MethodPost, "/v2/tokens?user="+me, "")
	}
	return names
}
