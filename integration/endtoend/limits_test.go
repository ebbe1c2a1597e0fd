//go:build integration

package endtoend

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/sfn"

	"github.com/howdah/howdah/api/wire"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	"github.com/howdah/howdah/localstack/testbed/cloud"
	"github.com/howdah/howdah/statemachines"
)

// expectTheLargestToRun runs a definition of 4 MB and over 1,000 nodes, with a fork of 200 and a captured output of 1 MB.
func expectTheLargestToRun(d *deployment) {
	const mkdir, size = `<fs><mkdir path="${root}/made"/></fs>`, 1<<20 - len("k=\n")
	capture := strings.Replace(d.sh(fmt.Sprintf(`printf k=; head -c %d /dev/zero | tr '\0' x; echo`, size)), "</shell>", "<capture-output/></shell>", 1)
	padded := `<fs><configuration><property><name>padding</name><value>` + strings.Repeat("p", 4<<20) + `</value></property></configuration></fs>`
	id := d.start(wt.App(
		wt.Action("capture", capture, "padded", "fail"),
		wt.Action("padded", padded, "a0", "fail"),
		wt.Chain("a", 800, mkdir, "f", "fail"),
		wt.Wide("f", 200, mkdir, "whole", "fail"),
		fmt.Sprintf(`<decision name="whole"><switch><case to="end">${replaceAll(wf:actionData('capture')['k'], '^x{%d}$', 'all') eq 'all'}</case><default to="fail"/></switch></decision>`, size)))
	d.await("the end", func() bool {
		var listed wire.Jobs
		d.json(&listed, "jobs", "-filter", "status=RUNNING")
		return listed.Total == 0
	})
	d.awaitStatus(id, "SUCCEEDED")
}

func TestTheLargestWorkflowsRunUnderServe(t *testing.T) {
	t.Parallel()
	expectTheLargestToRun(serve(t, nil).deployment)
}

// moto enforces DynamoDB's limits itself, but not those of Step Functions.
func TestTheLargestWorkflowsRunWithinTheLimitsOfAWS(t *testing.T) {
	t.Parallel()
	d, c := onMoto(t, nil, cloud.Options{})
	expectTheLargestToRun(d)

	client := sfn.NewFromConfig(c.Moto.Config())
	machines, err := client.ListStateMachines(t.Context(), &sfn.ListStateMachinesInput{})
	must(t, err)
	machine, err := client.DescribeStateMachine(t.Context(), &sfn.DescribeStateMachineInput{StateMachineArn: machines.StateMachines[0].StateMachineArn})
	must(t, err)
	executions, err := client.ListExecutions(t.Context(), &sfn.ListExecutionsInput{StateMachineArn: machine.StateMachineArn})
	must(t, err)
	events, payload := 0, 0
	for pages := sfn.NewGetExecutionHistoryPaginator(client, &sfn.GetExecutionHistoryInput{ExecutionArn: executions.Executions[0].ExecutionArn}); pages.HasMorePages(); {
		page, err := pages.NextPage(t.Context())
		must(t, err)
		for _, event := range page.Events {
			if events++; event.StateExitedEventDetails != nil && event.StateExitedEventDetails.Output != nil {
				payload = max(payload, len(*event.StateExitedEventDetails.Output))
			}
		}
	}
	if len(executions.Executions) != 1 || len(*machine.Definition) > statemachines.MaxSize || events < 1000 || events > 25_000 || payload > 256<<10 {
		t.Error("the run is not within the limits")
	}
	t.Logf("%d executions of a definition of %d bytes, with %d events and payloads of up to %d bytes", len(executions.Executions), len(*machine.Definition), events, payload)
}

func TestInputPastALimitIsRefusedUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	one := func(body string) string { return wt.App(wt.Action("a", body, "end", "fail")) }
	path := func(text string) string { return one(`<fs><mkdir path="${root}/` + text + `"/></fs>`) }
	doubling := "p0=" + strings.Repeat("x", 1<<20)
	for i := range 100 {
		doubling += fmt.Sprintf("\np%d=${p0}${p0}${p0}${p0}", i+1)
	}
	for name, c := range map[string]struct {
		definition, properties, want string
		prepare                      func(d *deployment)
	}{
		"definition size": {definition: path(strings.Repeat("x", 9<<20)), want: "8 MB"},
		"XML nesting":     {definition: one(strings.Repeat("<a>", 1<<20)), want: "256"},
		"nodes":           {definition: wt.App(wt.Chain("a", 20_001, "<fs/>", "end", "fail")), want: "20000 nodes"},
		"EL nesting":      {definition: path("${" + strings.Repeat("(", 1<<20) + "}"), want: "EL_ERROR"},
		"EL result":       {definition: path("${replaceAll(replaceAll(p, '', p), '', p)}"), properties: "p=" + strings.Repeat("x", 3000), want: "16 MB"},
		"regex time":      {definition: path("${replaceAll(p, '(x+x+)+y', '')}"), properties: "p=" + strings.Repeat("x", 99), want: "2s"},
		"property cycle":  {definition: path("x"), properties: "a=${b}\nb=${a}", want: "refer"},
		"property size":   {definition: path("x"), properties: doubling, want: "16 MB"},
		"sub-workflows":   {definition: one("<sub-workflow><app-path>${wf:appPath()}</app-path></sub-workflow>"), want: "SUBWF001"},
		"captured output": {definition: one(`<shell xmlns="uri:oozie:shell-action:1.0"><exec>head</exec><argument>-c50000000</argument><argument>/dev/zero</argument><capture-output/></shell>`), want: "JA018"},
		"glob matches": {definition: one(`<fs><delete path="${root}/many/*"/></fs>`), want: "FS013", prepare: func(d *deployment) {
			first := d.write("many/first", "")
			for i := range 50_000 {
				must(d.t, os.Link(first, fmt.Sprint(first, i)))
			}
		}},
		"instances": {want: "100000", definition: `<coordinator-app xmlns="uri:oozie:coordinator:0.5" name="c" frequency="5" start="2024-01-01T00:00Z" end="2024-01-01T00:01Z" timezone="UTC">
			<datasets><dataset name="d" frequency="1" initial-instance="1970-01-01T00:00Z" timezone="UTC"><uri-template>${root}/${YEAR}${MINUTE}</uri-template></dataset></datasets>
			<input-events><data-in name="i" dataset="d"><start-instance>${coord:current(-25000000)}</start-instance><end-instance>${coord:current(0)}</end-instance></data-in></input-events>
			<action><workflow><app-path>${root}</app-path></workflow></action></coordinator-app>`},
	} {
		t.Run(name, func(t *testing.T) {
			d := &deployment{t: t, dir: t.TempDir()}
			if c.prepare != nil {
				c.prepare(d)
			}
			d.write("job.properties", "root=file://"+d.dir+"\n"+c.properties)
			// 512 MB of memory, and 30 seconds of CPU.
			output, err := exec.Command("sh", "-c", `ulimit -d 524288 && ulimit -t 30 && exec "$0" run "$1"`, filepath.Join(bin, "howdah"), d.write("app.xml", c.definition)).CombinedOutput()
			if err == nil || len(output) > 100_000 || !strings.Contains(string(output), c.want) || strings.Contains(string(output), "goroutine ") {
				t.Errorf("want a short refusal with %q, got %v:\n%.2000s", c.want, err, output)
			}
		})
	}
}

func TestARequestOrALogPastItsLimitIsCutShort(t *testing.T) {
	t.Parallel()
	s := serve(t, nil)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.url+"/v2/jobs", strings.NewReader(strings.Repeat(" ", 8<<20+1)))
	must(t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + s.token}, "Content-Type": {"application/xml"}}
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	if response.Body.Close(); response.StatusCode != http.StatusRequestEntityTooLarge {
		t.Errorf("a large request got %s", response.Status)
	}

	id := s.start(wt.App(wt.Action("a", s.sh("yes | head -c 50000000; echo the end"), "end", "fail")))
	s.awaitStatus(id, "SUCCEEDED")
	if log := s.howdah("job", "-log", id); len(log) > 2<<20 || !strings.Contains(log, "the end\n") {
		t.Errorf("the log has %d bytes, and ends in %q", len(log), log[max(len(log)-200, 0):])
	}
}
