package console_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/localstack/testbed/enginetest"
)

var listedForDeletion = regexp.MustCompile(`(?s)<small class="lack doomed">(.*?)</small>`)

func TestTheRerunFormListsWhatThePlanDeletes(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		w.Write("wf/workflow.xml", pipeline("ok"))
		// The five runs before midnight all write one folder.
		daily := strings.ReplaceAll(hourly("", "raw"), "${DAY}${HOUR}", "${DAY}")
		id := w.Submit(job.Coordinator, daily, properties("etl")...)
		w.Pass(5 * time.Second)
		output := strings.TrimPrefix(w.Write(topic+"/raw/31/part", ""), "file://")
		b := signedIn(w, ownerToken)

		for _, c := range []struct {
			query, says string
			listed      int
		}{
			{"?from=2&to=3", "which is not part of this rerun", 0},
			{"?from=1&to=5", "Delete the outputs", 1},
		} {
			form := page(id, "rerun") + c.query
			listed := listedForDeletion.FindString(b.read(form, "/raw/31", c.says).body)
			if got := strings.Count(listed, "/raw/31"); got != c.listed {
				t.Errorf("%s lists the folder %d times, want %d: %s", c.query, got, c.listed, listed)
			}
			b.confirm(form, "mode", "clean")
			w.Pass(5 * time.Second)
			_, err := os.Stat(output)
			if os.IsNotExist(err) != (c.listed > 0) {
				t.Errorf("after %s the output gives %v", c.query, err)
			}
		}
	})
}
