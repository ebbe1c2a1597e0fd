//go:build integration

package endtoend

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/howdah/howdah/hpdl/props"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
)

var crashes = flag.Int("crashes", 15, "how often to kill the server under load")

// ledgerNodes are the scripts of the ledger application. Each appends its job's key and its name to the file runs.
var ledgerNodes = []string{"first", "left", "child", "last"}

// installLedger writes a workflow with a fork, a sub-workflow and an fs action that fails if it starts over.
func (d *deployment) installLedger() string {
	note := func(name string) string { return d.sh("echo ${key}/" + name + " >> runs") }
	d.write("child/workflow.xml", wt.App(wt.Action("child", note("child"), "end", "fail")))
	return "file://" + d.write("ledger/workflow.xml", wt.App(
		wt.Action("first", d.sh("mkdir -p made/${key}; echo ${key}/first >> runs"), "f", "fail"),
		wt.Fork("f", "last", "left", "sub", "move"),
		wt.Action("left", note("left"), "f-join", "fail"),
		wt.Action("sub", `<sub-workflow><app-path>${root}/child</app-path><propagate-configuration/></sub-workflow>`, "f-join", "fail"),
		wt.Action("move", `<fs><move source="${root}/made/${key}" target="${root}/moved/${key}"/><touchz path="${root}/moved/${key}/done"/></fs>`, "f-join", "fail"),
		wt.Action("last", d.sh("test -e moved/${key}/done && echo ${key}/last >> runs"), "end", "fail")))
}

// offer submits and starts a job. It returns its id, or "" if that was not acknowledged.
func (d *deployment) offer(url string, conf props.Map) string {
	conf["root"] = "file://" + d.dir
	request, _ := http.NewRequest(http.MethodPost, url+"/v2/jobs?action=start", strings.NewReader(conf.XML()))
	request.Header.Set("Authorization", "Bearer "+d.token)
	request.Header.Set("Content-Type", "application/xml")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	var made struct{ ID string }
	_ = json.NewDecoder(response.Body).Decode(&made) // An answer that breaks off acknowledges nothing.
	return made.ID
}

// expectRunOnce waits for the ledger jobs with the given keys, and checks that no script has run twice.
func (d *deployment) expectRunOnce(keys []string) {
	d.t.Helper()
	d.await("all workflows to end", func() bool {
		return !strings.Contains(d.howdah("jobs", "-filter", "status=RUNNING", "-len", "1"), "-W")
	})
	if others := d.howdah("jobs", "-filter", "status=KILLED;status=FAILED;status=SUSPENDED"); strings.Contains(others, "-W") {
		id := others[strings.Index(others, "\n000")+1:]
		d.t.Fatalf("not all succeeded:\n%s\n%s", others, d.howdah("job", "-log", strings.Fields(id)[0]))
	}
	runs := map[string]int{}
	for _, line := range d.lines("runs") {
		if runs[line]++; runs[line] == 2 {
			d.t.Errorf("%s ran twice", line)
		}
	}
	for _, key := range keys {
		for _, node := range ledgerNodes {
			if runs[key+"/"+node] == 0 {
				d.t.Errorf("%s/%s never ran", key, node)
			}
		}
	}
	d.t.Logf("%d scripts ran, for %d acknowledged workflows", len(runs), len(keys))
}

func TestRandomCrashesLoseNothingAndRunNothingTwice(t *testing.T) {
	t.Parallel()
	s := serve(t, nil)
	app, url := s.installLedger(), s.url
	start := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	backfill := s.run("oozie.coord.application.path=file://" + s.write("coordinator.xml", fmt.Sprintf(
		`<coordinator-app xmlns="uri:oozie:coordinator:0.5" name="backfill" frequency="1" timezone="UTC" start="2020-01-01T00:00Z" end="%s">
		<action><workflow><app-path>%s</app-path><configuration><property><name>key</name><value>at${coord:formatTime(coord:nominalTime(), 'ddHHmm')}</value></property>
		</configuration></workflow></action></coordinator-app>`, start.Add(time.Duration(*crashes)*time.Minute).Format("2006-01-02T15:04Z"), app)))

	var keys []string
	for round := range *crashes {
		var load sync.WaitGroup
		load.Go(func() {
			for i := range 2 {
				time.Sleep(rand.N(100 * time.Millisecond))
				if key := fmt.Sprint("job", round, "-", i); s.offer(url, props.Map{"oozie.wf.application.path": app, "key": key}) != "" {
					keys = append(keys, key)
				}
			}
		})
		time.Sleep(rand.N(350 * time.Millisecond))
		s.crash()
		load.Wait()
		s.restart()
		keys = append(keys, "at"+start.Add(time.Duration(round)*time.Minute).Format("021504"))
	}
	s.awaitStatus(backfill, "SUCCEEDED")
	s.expectRunOnce(keys)
}

func TestSIGTERMStopsTheServerInOrderAndSparesItsScripts(t *testing.T) {
	t.Parallel()
	s := serve(t, nil)
	id := s.start(wt.App(wt.Action("a", s.sh("echo a >> runs; "+untilOpen), "b", "fail"), wt.Action("b", s.sh("echo b >> runs"), "end", "fail")))
	s.await("the script", func() bool { return len(s.lines("runs")) == 1 })
	must(t, s.process.Process.Signal(syscall.SIGTERM))
	must(t, s.process.Wait())
	s.restart()
	s.write("gate", "")
	s.awaitStatus(id, "SUCCEEDED")
	if runs := s.lines("runs"); !slices.Equal(runs, []string{"a", "b"}) {
		t.Errorf("ran %v", runs)
	}
}

func TestASecondServerOnADataFolderIsRefused(t *testing.T) {
	t.Parallel()
	s := serve(t, nil)
	id := s.start(wt.App(wt.Action("a", s.sh("echo a >> runs; "+untilOpen), "end", "fail")))
	second := s.command(append(slices.Clone(s.args), "--listen", "127.0.0.1:0")...)
	defer time.AfterFunc(time.Minute, func() { _ = second.Process.Kill() }).Stop()
	output, _ := second.CombinedOutput()
	if second.ProcessState.ExitCode() <= 0 {
		t.Errorf("the second server ended with %v", second.ProcessState)
	}
	mustMention(t, string(output), "another", "howdah.db")
	s.write("gate", "")
	s.awaitStatus(id, "SUCCEEDED")
	if runs := s.lines("runs"); len(runs) != 1 {
		t.Errorf("ran %v", runs)
	}
}

func TestAKilledLauncherFailsItsActionAndIsNotReplaced(t *testing.T) {
	t.Parallel()
	s := serve(t, nil)
	id := s.start(wt.App(wt.Action("a", s.sh("echo a >> runs; kill -9 $PPID; "+untilOpen), "end", "fail")))
	s.awaitStatus(id, "KILLED")
	if a := s.node(id, "a"); a.ErrorCode != "JA017" || len(s.lines("runs")) != 1 {
		t.Errorf("after %v the action is %+v", s.lines("runs"), a)
	}
}

// After the restart the launcher is no child of the server, so only polling can tell of its end.
func TestALostCallbackOnlyDelays(t *testing.T) {
	t.Parallel()
	s := serve(t, map[string]any{"url": "http://127.0.0.1:1/oozie"})
	id := s.start(wt.App(wt.Action("a", s.sh("echo a >> runs; "+untilOpen), "end", "fail")))
	s.await("the script", func() bool { return len(s.lines("runs")) == 1 })
	s.crash()
	s.restart()
	s.awaitNode(id, "a", "RUNNING")
	s.write("gate", "")
	s.awaitStatus(id, "SUCCEEDED")
	if runs := s.lines("runs"); len(runs) != 1 {
		t.Errorf("ran %v", runs)
	}
}
