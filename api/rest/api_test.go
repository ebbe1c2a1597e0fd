package rest_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/howdah/howdah/api/wire"
	"github.com/howdah/howdah/hpdl/props"
)

func TestRefusals(t *testing.T) {
	t.Parallel()
	s := newSite(t, siteOptions{})
	wf, coord := s.submit("root", "", s.conf("wf")), s.run("root", "coord")
	for _, c := range []struct {
		request, body string
		status        int
		code, message string
	}{
		{"GET /v2/job/0000099-240101000000000-oozie-root-W", "", 400, "E0604", "E0604: Job does not exist [0000099-240101000000000-oozie-root-W]"},
		{"GET /v2/job/x%0D%0A%E6%95%B0", "", 400, "E0604", `[x  | \u6570]`},
		{"GET /v2/job/" + wf + "@make", "", 400, "E0605", "Action does not exist"},
		{"GET /v2/job/" + wf + "?show=definitio", "", 400, "E0303", "did you mean `definition`?"},
		{"GET /v2/job/" + coord + "?show=graph", "", 400, "E0303", "does not apply to a coordinator"},
		{"GET /v2/job/" + wf + "?show=log&logfilter=level=WARN", "", 400, "E0303", "logfilter"},
		{"GET /v2/job/" + wf + "?timezone=Nowhere", "", 400, "E0303", "not a time zone"},
		{"PUT /v2/job/" + wf, "", 400, "E0305", "Missing parameter [action]"},
		{"PUT /v2/job/" + wf + "@make?action=kill", "", 400, "E0303", "workflow's action"},
		{"PUT /v2/job/" + wf + "?action=kill&type=action&scope=1", "", 400, "E0303", "one by one"},
		{"PUT /v2/job/" + coord + "?action=kill&type=action&scope=", "", 400, "E0305", "[scope]"},
		{"PUT /v2/job/" + coord + "?action=kill&type=action", "", 400, "E0305", "[scope]"},
		{"PUT /v2/job/" + coord + "@?action=kill", "", 400, "E0605", "Action does not exist"},
		{"PUT /v2/job/" + coord + "?action=start", "", 400, "E0303", "[action] = [start]"},
		{"PUT /v2/job/" + coord + "?action=coord-rerun&type=action&scope=1&nocleanup=yes", "", 400, "E0303", "true or false"},
		{"GET /v2/jobs?filter=colour%3Dred", "", 400, "E0420", "E0420: Invalid jobs filter [colour=red], invalid name [colour]"},
		{"GET /v2/jobs?filter=status=RUNING", "", 400, "E0420", "did you mean `RUNNING`?"},
		{"GET /v2/jobs?filter=startcreatedtime=yesterday", "", 400, "E0420", "-2d"},
		{"GET /v2/jobs?len=many", "", 400, "E0304", "[len]"},
		{"GET /v2/jobs?bulk=actionstatus=KILLED", "", 400, "E0305", "[bundle]"},
		{"GET /v2/sla", "", 400, "E0305", "[filter]"},
		{"GET /v3/jobs", "", 404, "E0301", "Invalid resource"},
		{"DELETE /v2/jobs", "", 405, "E0301", "GET, POST, PUT"},
		{"PUT /v2/admin/status?systemmode=OFF", "", 400, "E0303", "SAFEMODE"},
		{"PUT /v2/admin/purge?wf=0", "", 400, "E0303", "positive"},
		{"POST /v2/jobs", "a=b", 400, "E0701", "request body:1"},
		{"POST /v2/jobs", props.Map{"oozie.wf.aplication.path": "/a"}.XML(), 400, "E0405", "for `oozie.wf.aplication.path`"},
		{"POST /v2/jobs", s.conf("wf", "oozie.coord.application.path", "/a").XML(), 400, "E0302", "Multiple app paths"},
		{"POST /v2/jobs", strings.Repeat(" ", 8<<20+1), 413, "E0302", "8 MB"},
		{"POST /v2/jobs?jobtype=pig", "", 400, "E0401", "oozie.pig.script"},
		{"POST /v2/validate?file=bad.xml", applications["bad.xml"], 400, "E0701", "bad.xml:1:"},
	} {
		a := s.refused("root", c.request, c.body, c.status, c.code)
		contains(t, c.request, a.header.Get("oozie-error-message"), c.message)
		if body := decode[wire.Error](t, a.body); body.Status != c.status || !strings.HasPrefix(body.Message, c.code+": ") {
			t.Errorf("%s: the body is %s", c.request, a.body)
		}
	}
	if s.status(wf) != "PREP" || s.status(coord) != "RUNNING" {
		t.Error("a refused call took effect")
	}
}

func TestListing(t *testing.T) {
	t.Parallel()
	s := newSite(t, siteOptions{})
	ids := []string{
		s.submit("alice", "", s.conf("wf", "name", "load", "oozie.wf.external.id", "night")),
		s.submit("bob", "", s.conf("wf", "name", "load", "oozie.job.acl", "ops")),
		s.run("alice", "wf", "name", "report"),
	}
	s.must("root", "PUT /v2/job/"+ids[0]+"?action=kill", "")
	for query, want := range map[string]string{
		"":                                  "[2 1 0] of 3",
		"offset=2&len=1":                    "[1] of 3",
		"offset=9":                          "[] of 3",
		"filter=name=load;user=alice":       "[0] of 1",
		"filter=STATUS=PREP;status=KILLED;": "[1 0] of 2",
		"filter=group=ops":                  "[1] of 1",
		"filter=text=epo":                   "[2] of 1",
		"filter=id=" + ids[1]:               "[1] of 1",
		"filter=startcreatedtime=-1h":       "[2 1 0] of 3",
		"filter=endcreatedtime=-1h":         "[] of 0",
		"filter=sortby=lastModifiedTime":    "[0 2 1] of 3",
		"filter=sortby=lastmodifiedtime&len=1&offset=2": "[2] of 3",
	} {
		list := decode[wire.Jobs](t, s.must("carol", "GET //v2/jobs/?"+query, ""))
		var found []int
		for _, job := range list.Workflows {
			found = append(found, slices.Index(ids, job.ID))
		}
		if got := fmt.Sprint(found, " of ", list.Total); got != want || list.Workflows == nil {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
	for user, want := range map[string]string{"alice": ids[0], "bob": ""} {
		if got := decode[wire.Submitted](t, s.must(user, "GET /v2/jobs?external-id=night", "")).ID; got != want {
			t.Errorf("%s finds [%s]", user, got)
		}
	}

	bundle := s.run("alice", "bundle")
	for filter, want := range map[string]int{"frequency=60": 1, "frequency=1;unit=hours": 1, "frequency=1;unit=days": 0} {
		if list := decode[wire.Jobs](t, s.must("bob", "GET /v2/jobs?jobtype=coordinator&filter="+filter, "")); list.Total != want {
			t.Errorf("%s: %+v", filter, list)
		}
	}
	for query, want := range map[string]string{
		"demo-bundle": "[] of 0",
		"demo-bundle;actionstatus=WAITING,SUCCEEDED&offset=2&len=1":            "[2] of 3",
		bundle + ";actionstatus=WAITING;endscheduledtime=2024-01-01T01:00Z":    "[2] of 1",
		bundle + ";actionstatus=WAITING;coordinators=one;startcreatedtime=-1h": "[2 3] of 2",
		bundle + ";actionstatus=WAITING;coordinators=two":                      "[] of 0",
	} {
		list := decode[wire.BulkList](t, s.must("bob", "GET /v2/jobs?bulk=bundle="+query, ""))
		var found []int
		for _, row := range list.Rows {
			found = append(found, row.Action.Number)
		}
		if got := fmt.Sprint(found, " of ", list.Total); got != want {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
}

func TestSystemModes(t *testing.T) {
	t.Parallel()
	s := newSite(t, siteOptions{})
	id := s.submit("alice", "", s.conf("wf"))
	for _, mode := range []string{"NOWEBSERVICE", "SAFEMODE"} {
		s.must("root", "PUT /v2/admin/status?systemmode="+mode, "")
		contains(t, "the status", s.must("", "GET /v1/admin/status", "")+s.must("", "GET /v0/admin/status", ""), mode, `"safeMode":true`)
		s.refused("alice", "POST /v2/jobs", s.conf("wf").XML(), 503, "E0002")
		s.refused("root", "POST /v2/jobs?action=kill", s.conf("wf").XML(), 503, "E0002")
		s.refused("alice", "PUT /v2/job/"+id+"?action=kill", "", 503, "E0002")
		s.refused("alice", "PUT /v2/jobs?action=kill&filter=name=demo", "", 503, "E0002")
		s.refused("root", "PUT /v2/job/"+id+"?action=start", "", 503, "E0002")
		s.refused("root", "PUT /v2/job/"+id+"?action=rerun", "", 503, "E0002")
		if mode == "NOWEBSERVICE" {
			s.refused("root", "PUT /v2/job/"+id+"?action=kill", "", 503, "E0002")
			s.refused("root", "PUT /v2/jobs?action=kill&filter=name=demo", "", 503, "E0002")
		}
		s.workflow("alice", id)
	}
	contains(t, "the status", s.must("", "GET /v2/admin/status", ""), "howdah admin -systemmode NORMAL")
	contains(t, "why", s.must("alice", "GET /v2/job/"+id+"?show=why", ""), "safe mode")
	contains(t, "the doctor", s.must("root", "POST /v2/admin/doctor", ""), "SAFEMODE")
	s.must("root", "PUT /v2/jobs?action=suspend&filter=name=demo", "")
	s.must("root", "PUT /v2/job/"+id+"?action=kill", "")
	contains(t, "the job", s.must("alice", "GET /v2/job/"+id+"?show=status", ""), "KILLED")
	s.must("root", "PUT /v2/admin/status?systemmode=NORMAL", "")
	s.must("alice", "PUT /v2/job/"+id+"?action=kill", "")
}

func TestAdminViews(t *testing.T) {
	t.Parallel()
	s := newSite(t, siteOptions{})
	coord := s.run("alice", "coord")
	for args, want := range map[string][]string{
		"-configuration":     {"smtp.password : ********\n", "admins : root\n", "groups.ops : carol\n", "retention.workflows : 30\n"},
		"-shareliblist":      {"[Available ShareLib]\nhive\npig\n\n"},
		"-shareliblist hi.*": {"hive\n\tfile://" + s.root + "/share/lib_20250101000000/hive/lib/a.jar\n\n"},
		"-sharelibupdate":    {"lib_20250101000000", "status = Successful"},
		"-queuedump":         {coord + "/"},
		"-metrics":           {"jobstatus.coordinator.RUNNING : 1\n", "webservices.POST.jobs\n"},
		"-instrumentation":   {"jobstatus.coordinator.RUNNING : 1\n", "ticks : 4\n"},
		"-osenv":             {"os.arch : "},
	} {
		out := s.howdah("root", append([]string{"admin"}, strings.Fields(args)...)...)
		contains(t, args, out.Stdout+out.Stderr, want...)
		lacks(t, args, out.Stdout, password, os.Getenv("PATH"))
	}
}

func TestLogs(t *testing.T) {
	t.Parallel()
	s := newSite(t, siteOptions{})
	id := s.runInline("root", `<shell xmlns="uri:oozie:shell-action:0.3"><exec>sh</exec><argument>-c</argument>`+
		`<argument>printf 'one\n\033[2Jtwo\n'; sleep 0.3; echo one; echo broke >&amp;2; exit 3</argument></shell>`)
	followed := s.howdah("root", "job", "-log", id, "-follow")
	contains(t, "the followed log", followed.Stdout, "JOB["+id+"] ACTION["+id+"@a]", "Workflow is KILLED", "[a] [2Jtwo\n", "[a] broke\n")
	if n := strings.Count(followed.Stdout, "[a] one\n"); n != 2 || followed.Status != 0 {
		t.Errorf("`one` comes %d times in %+v", n, followed)
	}

	log := func(query string) string { return s.must("root", "GET /v2/job/"+id+"?show="+query, "") }
	contains(t, "the error log", log("errorlog"), "broke")
	lacks(t, "the error log", log("errorlog"), " INFO ")
	for filter, lines := range map[string]int{
		"limit=2": 2, "text=Workflow+is+(RUNNING|KILLED)": 2, "loglevel=DEBUG": 0, "start=1h": 0, "end=2020-01-01T00:00Z": 0,
		"recent=5m;text=Workflow+is+KILLED;debug": 1, "start=2020-01-01+00:00:00;loglevel=INFO|WARN;limit=1": 1,
	} {
		if got := log("log&logfilter=" + filter); strings.Count(got, "\n") != lines {
			t.Errorf("%s: want %d lines, got\n%s", filter, lines, got)
		}
	}
}

func TestDefinitionIsAsWrittenButForPasswords(t *testing.T) {
	t.Parallel()
	s := newSite(t, siteOptions{})
	definition := func(arguments ...string) (written, shown string) {
		written = `<workflow-app xmlns="uri:oozie:workflow:0.5" name="a"><!-- kept --><start to="a"/>` + oneAction(
			`<shell xmlns="uri:oozie:shell-action:0.3"><exec>x</exec><argument>`+strings.Join(arguments, "</argument><argument>")+`</argument></shell>`) + `</workflow-app>`
		id := s.submit("root", "", props.Map{"oozie.jobs.api.generated.xml": written})
		return written, s.must("root", "GET /v2/job/"+id+"?show=definition", "")
	}
	if written, shown := definition("--password", "${dbPassword}", "jdbc:x://${host};password=${pw};a=b", `password="${pw}"`); shown != written {
		t.Errorf("references were changed:\n%s", shown)
	}
	for _, old := range []string{"<name>db.password</name><value>X</value>", "<password>X</password>", "<name>api.key</name><value>X</value>", "https://u:X@h"} {
		_, commented := definition("a<!-- " + strings.Replace(old, "X", password, 1) + " -->")
		lacks(t, "the definition", commented, password)
	}
	_, shown := definition("--password", password, "jdbc:x://${host};password=another-one", "--password", "${kept}")
	lacks(t, "the definition", shown, password, "another-one")
	contains(t, "the definition", shown, "jdbc:x://${host};password=********", "${kept}")
}

func TestInlineDefinitions(t *testing.T) {
	t.Parallel()
	s := newSite(t, siteOptions{})
	text := func(name string) string { return strings.Replace(applications[name], "${name}", "inline", 1) }
	const property = "oozie.jobs.api.generated.xml"
	for path, want := range map[string]string{"${root}/wf": "demo", "${root}/absent": "inline"} {
		job := s.workflow("alice", s.run("alice", "wf", property, text("wf/workflow.xml"), "oozie.wf.application.path", path))
		if lacks(t, "the configuration", string(job.Conf), property); job.Name != want || job.Status != "SUCCEEDED" {
			t.Errorf("at %s, %s is %s", path, job.Name, job.Status)
		}
	}
	id := s.run("alice", "coord", property, text("coord/coordinator.xml"), "oozie.coord.application.path", "${root}/new")
	if job := decode[wire.Coordinator](t, s.must("alice", "GET /v2/job/"+id, "")); job.Name != "inline-coord" || job.Total != 3 || len(job.Actions) != 0 {
		t.Errorf("got %+v", job)
	}
}

func TestProxySubmissions(t *testing.T) {
	t.Parallel()
	s := newSite(t, siteOptions{})
	s.write("a.q", "select '<&>';\n")
	common := "-Dyarn.resourcemanager.address=local -Dfs.default.name=file:/// -Doozie.libpath=" + s.root + "/share -Doozie.files=/a.txt "
	for line, want := range map[string][]string{
		"hive " + common + "-file " + s.root + "/a.q -PA=<1> -X -v -Dq=etl": {"<script>dummy.hive</script>", "<param>A=&lt;1&gt;</param>", "<argument>-v</argument>", "<name>q</name>"},
		"pig " + common + "-file " + s.root + "/a.q":                        {`name="pig1"`, "<script>dummy.pig</script>", "<file>/a.txt</file>"},
		"sqoop " + common + "-command import --password " + password:        {"<arg>import</arg>", "<arg>********</arg>"},
		"mapreduce " + common + "-Dmapred.mapper.class=M -Dmapred.reducer.class=R -Dmapred.input.dir=i -Dmapred.output.dir=o": {
			`name="oozie-mapreduce"`, "<job-tracker>local</job-tracker>", "<name>mapred.mapper.class</name>",
		},
	} {
		out := s.howdah("alice", strings.Fields(line)...)
		id, ok := strings.CutPrefix(strings.TrimSpace(out.Stdout), "job: ")
		if !ok {
			t.Fatalf("%s: %+v", line, out)
		}
		contains(t, line, s.must("alice", "GET /v2/job/"+id+"?show=definition", ""), want...)
		if s.status(id) == "PREP" {
			t.Errorf("%s was not started", line)
		}
	}
}

func TestSLAs(t *testing.T) {
	t.Parallel()
	s := newSite(t, siteOptions{})
	id := s.run("alice", "wf")
	var got map[string]any
	s.until("the SLA's verdict", func() bool {
		got = decode[map[string][]map[string]any](t, s.must("bob", "GET /v2/sla?filter=id="+id, ""))["slaSummaryList"][0]
		return got["jobStatus"] == "SUCCEEDED"
	})
	for name, want := range map[string]any{
		"appType": "WORKFLOW_JOB", "nominalTime": 1704067200000.0, "expectedDuration": 1500000.0, "slaStatus": "MISS",
		"eventStatus": "START_MISS,DURATION_MET,END_MISS", "slaAlertStatus": "Enabled",
	} {
		if diff := cmp.Diff(want, got[name]); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	if out := s.howdah("alice", "job", "-sladisable", id); out.Stdout != "Done\n" {
		t.Errorf("got %+v", out)
	}
	contains(t, "JSON", s.howdah("bob", "sla", "--json", "-filter", "jobid="+id).Stdout, `"Disabled"`, `"Mon, 01 Jan 2024 00:30:00 GMT"`)
	contains(t, "the table", s.howdah("bob", "sla", "-summary").Stdout, id+"  demo      MISS")

	other := s.run("alice", "wf")
	for _, query := range []string{"&sortby=createdTimeTS", ";sortby=createdTimeTS"} {
		list := decode[wire.SLAList](t, s.must("bob", "GET /v2/sla?timezone=GMT&order=desc&filter=app_name=demo"+query, ""))
		if len(list.SLAs) != 2 || list.SLAs[0].ID != other {
			t.Errorf("%s: got %+v", query, list)
		}
	}

	feed := s.howdah("bob", "sla", "-filter", "appname=demo;jobid="+id).Stdout
	contains(t, "the feed", feed, "<job-status>CREATED</job-status>", "<job-status>SUCCEEDED</job-status>")
	_, last, _ := strings.Cut(feed, "<last-sequence-id>")
	last, _, _ = strings.Cut(last, "<")
	lacks(t, "the rest of the feed", s.must("bob", "GET /v1/sla?filter=jobid="+id+"&gt-sequence-id="+last, ""), "<event>")
}

func TestTokenCommand(t *testing.T) {
	t.Parallel()
	s := newSite(t, siteOptions{})
	s.tokens["dave"] = strings.TrimSpace(s.howdah("root", "token", "create", "dave", "-note", "laptop", "-expires", "90d").Stdout)
	list := s.howdah("dave", "token", "list").Stdout
	contains(t, "the list", list, "dave", "laptop")
	lacks(t, "the list", list, "alice", s.tokens["dave"])
	if out := s.howdah("dave", "token", "revoke", strings.Fields(strings.Split(list, "\n")[1])[0]); out.Status != 0 {
		t.Fatalf("got %+v", out)
	}
	want := outcome{255, "", "Error: E0500 : E0500: Not authorized, the token is unknown, revoked or expired\n"}
	if diff := cmp.Diff(want, s.howdah("dave", "jobs")); diff != "" {
		t.Error(diff)
	}
}

func TestRetriesShowTheConsoleURLOnlyToTheJobsUsers(t *testing.T) {
	t.Parallel()
	s := newSite(t, siteOptions{})
	request := "GET /v2/job/" + s.run("alice", "wf", "broken", "true") + "@move?show=retries"
	for user, want := range map[string]wire.Text{"alice": "-", "bob": ""} {
		if got := decode[wire.Retries](t, s.must(user, request, "")).Retries[0].ConsoleURL; got != want {
			t.Errorf("%s sees %q", user, got)
		}
	}
}
