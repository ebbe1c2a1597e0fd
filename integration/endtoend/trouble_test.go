//go:build integration

package endtoend

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/howdah/howdah/api/wire"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
)

func nameNodeAt(address string) map[string]any {
	return map[string]any{
		"clusters": map[string]any{"away": map[string]any{"name_nodes": []string{address}}},
		"limits":   map[string]any{"transient_retries": 0},
	}
}

func ifExists(uri string) string {
	return wt.App(`<decision name="a"><switch><case to="end">${fs:exists('` + uri + `')}</case><default to="end"/></switch></decision>`)
}

// awaitInput submits a coordinator whose one action waits for a path.
func (d *deployment) awaitInput(uri string) string {
	return d.run("oozie.coord.application.path=file://" + d.write("coordinator.xml", fmt.Sprintf(
		`<coordinator-app xmlns="uri:oozie:coordinator:0.5" name="waits" frequency="60" timezone="UTC" start="2020-01-01T00:00Z" end="2020-01-01T01:00Z">
		<datasets><dataset name="d" frequency="60" initial-instance="2020-01-01T00:00Z" timezone="UTC"><uri-template>%s</uri-template></dataset></datasets>
		<input-events><data-in name="in" dataset="d"><instance>${coord:current(0)}</instance></data-in></input-events>
		<action><workflow><app-path>${root}/app</app-path></workflow></action></coordinator-app>`, uri)))
}

func TestAFilesystemThatGivesNoAnswerIsNotTakenForAnAbsentPath(t *testing.T) {
	t.Parallel()
	s := serve(t, nameNodeAt("127.0.0.1:1")) // Nothing listens on port 1.
	must(t, os.Symlink("loop", filepath.Join(s.dir, "loop")))
	for _, uri := range []string{"hdfs://127.0.0.1:1/data", "file://" + s.dir + "/loop/data"} {
		// Were the path absent, each of these nodes would be OK.
		for _, definition := range []string{ifExists(uri), wt.App(wt.Action("a", `<fs><delete path="`+uri+`"/></fs>`, "end", "fail"))} {
			id := s.start(definition)
			s.await("the job to stop", func() bool { return info[wire.Status](s.deployment, id).Status != "RUNNING" })
			if a := s.node(id, "a"); a.Status == "OK" || a.ErrorMessage == "" {
				t.Errorf("for %s the node is %+v", uri, a)
			}
		}
		id := s.awaitInput(uri)
		s.await("the action to name its trouble", func() bool {
			actions := info[wire.Coordinator](s.deployment, id).Actions
			return len(actions) == 1 && actions[0].Status == "WAITING" && actions[0].ErrorMessage != ""
		})
	}
}

func TestStuckAndHugeJobsHoldNoOtherUp(t *testing.T) {
	t.Parallel()
	silent, err := net.Listen("tcp", "127.0.0.1:0") // It takes connections, and never answers.
	must(t, err)
	defer silent.Close()
	config := nameNodeAt(silent.Addr().String())
	delete(config, "limits")
	s, uri := serve(t, config), "hdfs://"+silent.Addr().String()+"/data"
	held := []string{
		s.start(wt.App(wt.Wide("w", 200, `<fs><delete path="`+uri+`"/></fs>`, "end", "fail"))),
		s.start(ifExists(uri), "oozie.wf.workflow.notification.url=http://"+silent.Addr().String()),
	}
	s.awaitInput(uri)
	s.write("busy/workflow.xml", wt.App(wt.Action("a", `<fs><mkdir path="${root}/busy/out"/></fs>`, "end", "fail")))
	held = append(held, s.run("oozie.coord.application.path=file://"+s.write("busy/coordinator.xml",
		`<coordinator-app xmlns="uri:oozie:coordinator:0.5" name="huge" frequency="1" timezone="UTC" start="2010-01-01T00:00Z" end="2020-01-01T00:00Z">
		<action><workflow><app-path>${root}/busy</app-path></workflow></action></coordinator-app>`)))

	s.awaitStatus(s.start(wt.App(wt.Chain("n", 10, `<fs><mkdir path="${root}/out"/></fs>`, "end", "fail"))), "SUCCEEDED")
	for _, id := range held {
		if status := info[wire.Status](s.deployment, id).Status; status != "RUNNING" {
			t.Errorf("%s was to be still under way, but is %s", id, status)
		}
	}
}
