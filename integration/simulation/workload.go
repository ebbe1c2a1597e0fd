package simulation

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/bundle"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/workflow"
	"github.com/howdah/howdah/hpdl/calendar"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
)

const (
	user      = "etl"
	workDir   = root + "/work/"
	outputDir = root + "/out/"
	// frequency is every coordinator's.
	frequency = 2 * time.Minute

	shellAction = `<shell xmlns="uri:oozie:shell-action:1.0"><exec>true</exec></shell>`
	// No command of this one can be repeated after the next has run.
	fsAction = `<fs><delete path="%[1]s"/><mkdir path="%[1]s"/><move source="%[1]s" target="%[1]s-moved"/><touchz path="%[1]s"/></fs>`
	slaInfo  = `<sla:info xmlns:sla="uri:oozie:sla:0.2"><sla:nominal-time>%s</sla:nominal-time><sla:should-end>3</sla:should-end></sla:info>`
)

var (
	fsCommands = []string{"delete", "mkdir", "move", "touchz"}
	actionTag  = regexp.MustCompile(`<action name="\w+"`)
	decision   = regexp.MustCompile(`<decision name="(\w+)"><switch><case to="(\w+)">(\w+)</case><default to="(\w+)"/>`)
)

func fsFolder(id, run any, node string) string {
	return fmt.Sprint(workDir, id, "/", run, "/", node, "/folder")
}

func date(t time.Time) string { return calendar.Format(t, time.UTC) }

// install gives an application a path of its own.
func (w *world) install(kind job.Kind, definition string) string {
	uri := fmt.Sprintf("%s/apps/%d/%s.xml", root, len(w.paths), kind)
	w.paths[uri] = definition
	w.logf("%s holds %s", uri, definition)
	return uri
}

// newWorkflow writes a workflow of at most so many actions, with sub-workflows to a depth.
func (w *world) newWorkflow(most, depth int) string {
	var text string
	for forks := most > 2 && w.oneIn(2); text == "" || strings.Count(text, "<action ") > most || forks && !strings.Contains(text, "<fork "); {
		text = workflowtest.Random(w.random, func(string) string { return "" })
	}
	text = actionTag.ReplaceAllStringFunc(text, func(tag string) string {
		retries := fmt.Sprintf(` retry-max="%d" retry-interval="%d"`, w.random.IntN(2), w.random.IntN(2))
		name := strings.Split(tag, `"`)[1]
		switch {
		case w.oneIn(4):
			return tag + ">" + fmt.Sprintf(fsAction, fsFolder("${wf:id()}", "${wf:run()}", name)) + "\x00"
		case depth > 0 && w.oneIn(2):
			return tag + retries + "><sub-workflow><app-path>" + w.newWorkflow(3, depth-1) + "</app-path></sub-workflow>\x00"
		}
		return tag + retries + ">" + shellAction + "\x00"
	})
	decisions := decision.FindAllStringSubmatch(text, -1)
	exists := "fs:exists('" + root + "/apps')"
	text = strings.NewReplacer("\x00>", "", ">true</case>", ">${"+exists+"}</case>", ">false</case>", ">${not "+exists+"}</case>").Replace(text)
	if w.oneIn(4) {
		text = strings.Replace(text, "</workflow-app>", fmt.Sprintf(slaInfo, date(w.began))+"</workflow-app>", 1)
	}
	uri := w.install(job.Workflow, text)
	for _, d := range decisions {
		w.decisions[uri+"@"+d[1]] = map[string]string{"true": d[2], "false": d[4]}[d[3]]
	}
	return uri
}

// newCoordinator writes a coordinator with a few nominal times around the present, and returns it with
// the folder of its outputs. It may read a producer's folder, if given one, or its own earlier outputs.
func (w *world) newCoordinator(most int, producer string) (uri, folder string) {
	times := 2 + w.random.IntN(most-1)
	start := w.began.Add(-time.Duration(w.random.IntN(times+1)) * frequency)
	app := w.newWorkflow(pick(&w.scheduler, 1, 1, 2), w.random.IntN(3))
	inputs := ""
	sla := ""
	folder = fmt.Sprint(len(w.paths))
	dataset := func(name, dir string) string {
		return fmt.Sprintf(`<dataset name="%s" frequency="2" initial-instance="%s" timezone="UTC"><uri-template>%s%s/${MINUTE}</uri-template></dataset>`, name, date(start), dir, folder)
	}
	if w.oneIn(2) {
		inputs = `<data-in name="in" dataset="in"><instance>${coord:current(0)}</instance></data-in>`
		for i := range times {
			w.inputs = append(w.inputs, input(folder, start.Add(time.Duration(i)*frequency)))
		}
	}
	switch {
	case producer != "" && !w.oneIn(4):
		w.readings[folder] = reading{folder: producer, oldest: -2, newest: w.random.IntN(2)}
	case w.oneIn(2):
		w.readings[folder] = reading{folder: folder, oldest: -1 - w.random.IntN(2), newest: -w.random.IntN(2)}
	}
	datasets := dataset("in", root+"/in/") + dataset("out", outputDir)
	if reads, ok := w.readings[folder]; ok {
		datasets += reads.dataset(w, start.Add(-5*frequency))
		inputs += reads.event()
	}
	if inputs != "" {
		inputs = "<input-events>" + inputs + "</input-events>"
	}
	if w.oneIn(4) {
		sla = fmt.Sprintf(slaInfo, "${coord:nominalTime()}")
	}
	uri = w.install(job.Coordinator, fmt.Sprintf(`<coordinator-app xmlns="uri:oozie:coordinator:0.5" name="c" frequency="2" timezone="UTC" start="%s" end="%s">
<controls><timeout>%d</timeout><concurrency>%d</concurrency><execution>%s</execution><throttle>%d</throttle></controls>
<datasets>%s</datasets>%s
<output-events><data-out name="out" dataset="out"><instance>${coord:current(0)}</instance></data-out></output-events>
<action><workflow><app-path>%s</app-path></workflow>%s</action></coordinator-app>`,
		date(start), date(start.Add(time.Duration(times)*frequency)),
		pick(&w.scheduler, -1, -1, 0, 3), 1+w.random.IntN(2), pick(&w.scheduler, "FIFO", "FIFO", "FIFO", "LIFO", "LAST_ONLY"), 1+w.random.IntN(3),
		datasets, inputs, app, sla))
	return uri, folder
}

func input(folder string, nominal time.Time) string {
	return root + "/in/" + folder + nominal.UTC().Format("/04") + "/_SUCCESS"
}

// submitWorkload submits one job of any kind, as often as it takes to be acknowledged.
func (w *world) submitWorkload() {
	kind := pick(&w.scheduler, job.Workflow, job.Workflow, job.Coordinator, job.Coordinator, job.Bundle)
	conf, start := props.Map{}, !w.oneIn(8)
	switch kind {
	case job.Workflow:
		conf[kind.PathProperty()] = w.newWorkflow(7, 2)
		conf["oozie.wf.workflow.notification.url"] = "http://listener.test/$jobId/$status"
	case job.Coordinator:
		conf[kind.PathProperty()], _ = w.newCoordinator(5, "")
	case job.Bundle:
		const member = `<coordinator name="%s"><app-path>%s</app-path></coordinator>`
		one, outputs := w.newCoordinator(2, "")
		two, _ := w.newCoordinator(3, outputs)
		conf[kind.PathProperty()] = w.install(kind, `<bundle-app xmlns="uri:oozie:bundle:0.2" name="b">`+
			fmt.Sprintf(member+member, "one", one, "two", two)+`</bundle-app>`)
	}
	var id string
	var submit func()
	submit = func() {
		w.invoke("submit", nil, func(ctx context.Context, e *engine.Engine) (err error) {
			switch kind {
			case job.Workflow:
				id, err = e.Workflows.Submit(ctx, workflow.Submission{User: user, Conf: conf, Start: start})
			case job.Coordinator:
				id, err = e.Coordinators.Submit(ctx, coordinator.Submission{User: user, Conf: conf})
			case job.Bundle:
				id, err = e.Bundles.Submit(ctx, bundle.Submission{User: user, Conf: conf, Start: start})
			}
			return err
		}, func(err error) {
			w.expectSuccess(err)
			if err != nil {
				w.after(5*time.Second, submit)
			} else if w.jobs[id] == nil {
				w.broken("the acknowledged job %s is not stored", id)
			} else if kind != job.Workflow {
				w.planReruns(w.jobs[id])
			}
		})
	}
	submit()
}

// planInputs has most inputs come while faults strike.
func (w *world) planInputs() {
	for _, uri := range w.inputs {
		if !w.oneIn(5) {
			w.after(w.upTo(pick(&w.scheduler, time.Millisecond, stormTime)), func() { w.deliver(uri) })
		}
	}
}

// deliver makes an input, which an event may announce.
func (w *world) deliver(uri string) {
	if _, exists := w.paths[uri]; exists {
		return
	}
	w.paths[uri], w.delivered[uri] = "", time.Now()
	w.send(0, func() {
		w.invoke("created "+uri, nil, func(ctx context.Context, e *engine.Engine) error { return e.PathCreated(ctx, uri) }, w.expectSuccess)
	})
}
