package engine_test

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/access"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/localstack/testbed/enginetest"
)

func TestEachCommandIsCheckedAndLeavesOneAuditLine(t *testing.T) {
	var log bytes.Buffer
	enginetest.Run(t, func(w *enginetest.World) {
		id := w.Start(only(enginetest.Do("ok 100h")))
		kill := engine.Command{Verb: job.Kill}
		w.Refused(w.GiveAs("mallory", id, kill), "E0508")
		w.Refused(w.GiveAs("", id, kill), "E0508")
		w.Refused(w.Give(id, engine.Command{Verb: "kil"}), "E0303")
		w.Refused(w.Give(id, engine.Command{Verb: job.Update}), "E0303")
		w.Refused(w.Give(id, engine.Command{Verb: job.Kill, Actions: coordinator.Scope{Numbers: "1"}}), "E0303")
		w.Must(w.SetMode(w.Ctx, "NOWEBSERVICE", "root"))
		w.Refused(w.Give(id, kill), "E0002")
		w.Expect(id, job.Running)
		w.Must(w.SetMode(w.Ctx, access.Normal, "root"))
		w.Must(w.Give(id, kill))
		w.Expect(id, job.Killed)

		lines, refusals := strings.Count(log.String(), "msg=audit"), strings.Count(log.String(), "subject="+id+" refused=")
		if lines != 7 || refusals != 6 {
			t.Errorf("there are %d audit lines with %d refusals:\n%s", lines, refusals, &log)
		}
	}, func(ports *engine.Ports) { ports.Log = slog.New(slog.NewTextHandler(&log, nil)) })
}

func TestSLACommandsAreInTheAuditLog(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		app := w.Write("wf/workflow.xml", only(enginetest.Do("ok 100h")))
		id := w.Submit(job.Bundle, enginetest.Bundle("", w.Write("c/coordinator.xml", enginetest.Hourly(app, 1, ""))))
		b, err := w.Bundles.Job(w.Ctx, id)
		w.Must(err)
		schedule := b.Members[0].ID
		w.Must(w.Give(id, engine.Command{Verb: job.DisableSLAs, Coordinators: []string{"c0"}, Actions: coordinator.Scope{Numbers: "2-4"}}))
		w.Must(w.Give(schedule, engine.Command{Verb: job.ChangeSLAs, Terms: map[string]string{"should-end": "90"}}))
		w.Refused(w.Give(id, engine.Command{Verb: job.EnableSLAs, Actions: coordinator.Scope{Numbers: "x"}}), "E0302")

		by := "USER [" + enginetest.User + "], OPERATION "
		expectCommands(w, id, by+"[sla-disable c0 2-4]")
		expectCommands(w, schedule, by+"[sla-disable 2-4], VIA ["+id+"]", by+"[sla-change sla-should-end=90]")
	})
}
