package coordinator_test

import (
	"context"
	"iter"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/store"
)

func TestARerunFailsIfItsCleanUpIsRefusedForGood(t *testing.T) {
	scenario(t, func(w *world) {
		// No filesystem takes a name this long.
		id := w.submit(-1, 0, strings.Replace(writesOutput, "${root}/out/", "${root}/"+strings.Repeat("n", 300)+"/", 1))
		w.expect(id, "SUCCEEDED: SUCCEEDED")
		w.do(w.rerun(id, coordinator.Rerun{Scope: numbered("1")}))
		w.after(moment, id, "FAILED: FAILED")
		if a := w.action(id, 1); a.ErrorCode != "E0907" {
			w.t.Errorf("the action has %s: %s", a.ErrorCode, a.ErrorMessage)
		}
	})
}

// writing is the body of a coordinator whose runs write the instances of a template.
func writing(template string) string {
	return strings.Replace(writesOutput, "${root}/out/${HOUR}", template, 1)
}

func TestARerunLeavesAloneWhatItCannotCallItsOwn(t *testing.T) {
	for name, c := range map[string]struct {
		template, file, logged string
		from                   int
	}{
		"a day's folder":    {"${root}/out/${YEAR}${MONTH}${DAY}", "out/19991231/a", "it is shared with", -3},
		"no time":           {"${root}/out", "out/a", "it is shared with", -3},
		"the hour of a day": {"${root}/out/${HOUR}", "out/22/a", "@25, which is not part of this rerun", -26},
		"a relative path":   {"${YEAR}${HOUR}", "", "output 199921 alone: it is a relative path", -3},
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(w *world) {
				if c.file != "" {
					w.write(c.file, "")
				}
				id := w.submit(c.from, 0, writing(c.template))
				done := "SUCCEEDED:" + strings.Repeat(" SUCCEEDED", -c.from)
				w.expect(id, done)
				w.do(w.rerun(id, coordinator.Rerun{Scope: numbered("1")}))
				w.after(moment, id, done)
				w.expectLogged(id, c.logged, "its <data-out> says nocleanup")
				if c.file != "" && !w.exists(c.file) || len(w.action(id, 1).Runs) != 2 {
					w.t.Error("the output is gone, or the action was not rerun")
				}
			})
		})
	}
}

// trashMounts is a filesystem with a trash, which counts what goes into it.
type trashMounts struct {
	filesystem.Mounts
	trashed *atomic.Int64
}

type trashFiles struct {
	filesystem.Files
	trashed *atomic.Int64
}

func (m trashMounts) As(user string) filesystem.Files {
	return trashFiles{m.Mounts.As(user), m.trashed}
}

// Trash leaves the path where it is, as if a run had written it again at once.
func (f trashFiles) Trash(context.Context, string, bool) error {
	f.trashed.Add(1)
	return nil
}

func TestAnOutputThatOnlyTheRerunSharesGoesToTheTrashOnce(t *testing.T) {
	var trashed atomic.Int64
	scenario(t, func(w *world) {
		w.write("out/a", "")
		id := w.submit(-3, 0, controls("concurrency", 3, "execution", "LIFO")+writing("${root}/out"))
		w.expect(id, "SUCCEEDED: SUCCEEDED SUCCEEDED SUCCEEDED")
		w.delay.Store(int64(moment))
		go func() { _ = w.rerun(id, coordinator.Rerun{Scope: numbered("1-3")}) }() // The statuses tell how it went.
		w.expect(id, "RUNNING: WAITING WAITING WAITING")
		w.delay.Store(0)
		w.after(2*moment, id, "SUCCEEDED: SUCCEEDED SUCCEEDED SUCCEEDED")
		w.expectLogged(id, "Moved the output "+w.uri("out")+" to the trash")
		if trashed.Load() != 1 || !w.exists("out/a") {
			w.t.Errorf("it went to the trash %d times, or was deleted outright", trashed.Load())
		}
	}, func(ports *engine.Ports) { ports.Files = trashMounts{ports.Files, &trashed} })
}

// queriedTable counts the items that queries return.
type queriedTable struct {
	store.Table
	items *atomic.Int64
}

func (q queriedTable) Query(ctx context.Context, keys store.Range) iter.Seq2[store.Item, error] {
	return func(yield func(store.Item, error) bool) {
		for item, err := range q.Table.Query(ctx, keys) {
			if item.Key.Type() == coordinator.ActionRecord {
				q.items.Add(1)
			}
			if !yield(item, err) {
				return
			}
		}
	}
}

func TestACleanUpLogsItsPathAndReadsOnlyTheRunsNearIt(t *testing.T) {
	var actions atomic.Int64
	scenario(t, func(w *world) {
		w.write("out/1999123000/a", "")
		body := strings.ReplaceAll(writesOutput, "${HOUR}", "${YEAR}${MONTH}${DAY}${HOUR}")
		id := w.submit(-72, 0, body)
		synctest.Wait()
		actions.Store(0)
		w.do(w.rerun(id, coordinator.Rerun{Scope: numbered("25")}))
		synctest.Wait()
		if read := actions.Load(); read > 10 || w.exists("out/1999123000") {
			w.t.Errorf("it read %d of 72 actions, or left the output", read)
		}
		w.expectLogged(id, "Deleted the output "+w.uri("out/1999123000"))
	}, func(ports *engine.Ports) { ports.Table = queriedTable{ports.Table, &actions} })
}

func TestARerunFailsRatherThanDeleteWhatAnEmptyExpressionNames(t *testing.T) {
	scenario(t, func(w *world) {
		w.write("out/23/a", "")
		id := w.submit(-1, 0, writing("${root}/out/${coord:conf('region')}/${HOUR}"))
		w.expect(id, "SUCCEEDED: SUCCEEDED")
		w.do(w.rerun(id, coordinator.Rerun{Scope: numbered("1")}))
		w.after(moment, id, "FAILED: FAILED")
		if a := w.action(id, 1); !strings.Contains(a.ErrorMessage, "`${coord:conf('region')}` is empty") || !w.exists("out/23/a") {
			w.t.Errorf("the output is gone, or the action does not say why it failed: %s", a.ErrorMessage)
		}
		w.do(w.rerun(id, coordinator.Rerun{Scope: numbered("1"), NoCleanup: true}))
		w.after(moment, id, "SUCCEEDED: SUCCEEDED")
	})
}
