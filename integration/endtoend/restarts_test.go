//go:build integration && disruptive

package endtoend

import (
	"slices"
	"testing"

	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	"github.com/howdah/howdah/localstack/testbed/hadoop"
)

func TestAnActionOutlastsRestartsOfTheResourceManagerAndTheNameNode(t *testing.T) {
	cluster := hadoop.Shared(t)
	s := serve(t, map[string]any{"clusters": map[string]any{"test": map[string]any{"conf_dir": cluster.ConfDir}}})
	mend := func() {
		_, err := hadoop.Start(t.Context())
		must(t, err)
	}
	defer mend()
	id := s.start(wt.App(wt.Action("a", s.sh("echo begun >> runs; "+untilOpen+"; echo ended >> runs"), "end", "fail")))
	s.await("the script", func() bool { return len(s.lines("runs")) == 1 })
	application := s.node(id, "a").ExternalID

	must(t, hadoop.Stop("resourcemanager"))
	mend()
	// The script ends while there is nowhere to store its result.
	must(t, hadoop.Stop("namenode"))
	s.write("gate", "")
	s.await("the script's end", func() bool { return len(s.lines("runs")) == 2 })
	mend()

	s.awaitStatus(id, "SUCCEEDED")
	if runs, now := s.lines("runs"), s.node(id, "a").ExternalID; !slices.Equal(runs, []string{"begun", "ended"}) || now != application {
		t.Errorf("ran %v, as %s and then %s", runs, application, now)
	}
}
