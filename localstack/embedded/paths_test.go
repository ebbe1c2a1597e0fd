package embedded_test

import (
	"strings"
	"testing"
	"time"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/job"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	et "github.com/howdah/howdah/localstack/testbed/enginetest"
)

func TestEachWayInWhichAnFsActionMakesADoneFlagWakesItsWaiter(t *testing.T) {
	for name, command := range map[string]string{
		"touchz":        `<touchz path="${root}/in/_SUCCESS"/>`,
		"mkdir":         `<mkdir path="${root}/in/_SUCCESS"/>`,
		"move a file":   `<mkdir path="${root}/in"/><move source="${root}/draft/_SUCCESS" target="${root}/in"/>`,
		"move a folder": `<move source="${root}/draft" target="${root}/in"/>`,
	} {
		t.Run(name, func(t *testing.T) {
			et.Run(t, func(w *et.World) {
				w.Write("draft/_SUCCESS", "")
				app := w.Write("wf/workflow.xml", wt.App(wt.Action("a", et.Do("ok"), "end", "fail")))
				id := w.Submit(job.Coordinator, strings.Replace(et.Hourly(app, 1, ""), "<action>", awaitsIn+"<action>", 1))
				w.Expect(id, job.Running)
				w.Start(wt.App(wt.Action("write", "<fs>"+command+"</fs>", "end", "fail")))
				w.Expect(id, job.Succeeded)
			}, func(ports *engine.Ports) { ports.InputPoll = time.Hour })
		})
	}
}
