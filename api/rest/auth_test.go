package rest_test

import (
	"encoding/base64"
	"os"
	"strings"
	"testing"

	"github.com/howdah/howdah/api/wire"
	"github.com/howdah/howdah/hpdl/props"
)

func (s *site) workflow(user, id string) wire.Workflow {
	s.t.Helper()
	return decode[wire.Workflow](s.t, s.must(user, "GET /v2/job/"+id, ""))
}

func (s *site) refused(user, request, body string, status int, code string, headers ...string) answer {
	s.t.Helper()
	a := s.ask(user, request, body, headers...)
	if a.status != status || a.code() != code {
		s.t.Errorf("%s as [%s]: got %d %s, want %d %s", request, user, a.status, a.body, status, code)
	}
	return a
}

func inline(nodes string, more ...string) string {
	conf := props.Map{"oozie.jobs.api.generated.xml": `<?xml version="1.0" encoding="UTF-16"?>` +
		`<workflow-app xmlns="uri:oozie:workflow:0.5" name="inline"><start to="a"/>` + nodes + `</workflow-app>`}
	for i := 0; i < len(more); i += 2 {
		conf[more[i]] = more[i+1]
	}
	return conf.XML()
}

func oneAction(body string) string {
	return `<action name="a">` + body + `<ok to="end"/><error to="fail"/></action><kill name="fail"><message>m</message></kill><end name="end"/>`
}

func (s *site) runInline(user, body string) string {
	s.t.Helper()
	return decode[wire.Submitted](s.t, s.must(user, "POST /v2/jobs?action=start", inline(oneAction(body)))).ID
}

func TestTheTokenDecidesTheUser(t *testing.T) {
	t.Parallel()
	s := newSite(t, siteOptions{})
	id := s.submit("alice", "user.name=root&user=root", s.conf("wf", "user.name", "root", "mapreduce.job.user.name", "root"))
	job := s.workflow("alice", id)
	if lacks(t, "the configuration", string(job.Conf), "<value>root</value>"); job.User != "alice" {
		t.Errorf("the job is %s's", job.User)
	}
	s.refused("", "PUT /v2/job/"+id+"?action=kill&user.name=alice", "", 401, "E0500")

	basic := "Basic " + base64.StdEncoding.EncodeToString([]byte("root:"+s.tokens["bob"]))
	s.refused("", "PUT /v2/job/"+id+"?action=kill", "", 403, "E0508", "Authorization", basic)

	// A whole token in place of an id is understood, and not logged.
	s.refused("", "DELETE /v2/tokens/"+s.tokens["bob"], "", 401, "E0500")
	s.must("bob", "DELETE /v2/tokens/"+s.tokens["bob"], "")
	s.refused("bob", "GET /v2/jobs", "", 401, "E0500")
	lacks(t, "the log", s.log.String(), s.tokens["bob"])
	contains(t, "the log", s.log.String(), `msg=audit user=bob operation="PUT job/ID kill"`, "subject="+id+" refused=E0508")
}

func TestACLAndDoAs(t *testing.T) {
	t.Parallel()
	s := newSite(t, siteOptions{})
	id := s.submit("hue", "doAs=alice", s.conf("wf", "oozie.job.acl", "ops"))
	if job := s.workflow("carol", id); job.User != "alice" || !strings.Contains(string(job.Conf), topic) {
		t.Errorf("a member of the ACL sees %+v", job)
	}
	s.refused("hue", "PUT /v2/job/"+id+"?action=kill", "", 403, "E0508")
	s.refused("bob", "PUT /v2/job/"+id+"?action=kill&doAs=alice", "", 403, "E1400")
	s.refused("hue", "GET /v2/admin/configuration?doAs=root", "", 403, "E1400")
	s.refused("hue", "POST /v2/tokens?doAs=alice", "", 403, "E0503")
	s.must("carol", "PUT /v2/job/"+id+"?action=kill", "")
	contains(t, "the audit log", s.must("alice", "GET /v2/job/"+id+"?show=auditlog", ""), "USER [carol], OPERATION [kill]")
	contains(t, "the server's log", s.log.String(), `user=alice operation="POST jobs"`, "proxy=hue subject="+id)
}

func TestBulkChangeIsAllOrNone(t *testing.T) {
	t.Parallel()
	s := newSite(t, siteOptions{})
	own, other := s.submit("alice", "", s.conf("wf")), s.submit("bob", "", s.conf("wf"))
	s.refused("alice", "PUT /v2/jobs?action=kill&filter=name=demo", "", 403, "E0508")
	s.refused("root", "PUT /v2/jobs?action=kill&filter=;", "", 400, "E0305")
	if s.status(own) != "PREP" || s.status(other) != "PREP" {
		t.Error("a refused change took effect")
	}
	changed := decode[wire.Jobs](t, s.must("alice", "PUT /v2/jobs?action=kill&filter=name=demo;user=alice", ""))
	if len(changed.Workflows) != 1 || changed.Workflows[0].Status != "KILLED" || s.status(other) != "PREP" {
		t.Errorf("changed %+v", changed)
	}
}

func TestOnlyAdministratorsReachTheServersMachine(t *testing.T) {
	t.Parallel()
	s := newSite(t, siteOptions{ownFiles: true})
	for _, path := range []string{"file://" + s.root, s.root} {
		for _, app := range []string{"wf", "coord", "bundle"} {
			if a := s.ask("alice", "POST /v2/jobs", s.conf(app, "root", path).XML()); a.status/100 != 4 {
				t.Errorf("the %s at %s: %d %s", app, path, a.status, a.body)
			}
		}
		conf := props.Map{"oozie.coord.application.path": path + "/made", "oozie.jobs.api.generated.xml": applications["coord/coordinator.xml"]}
		if a := s.ask("alice", "POST /v2/jobs", conf.XML()); a.status/100 != 4 {
			t.Errorf("an inline coordinator at %s: %d %s", path, a.status, a.body)
		}
	}
	s.refused("alice", "POST /v2/validate?file=file://"+s.root+"/bad.xml", "", 403, "E0507")
	s.refused("alice", "POST /v2/jobs", inline(`<end name="a"/>`, "oozie.default.configuration.path", "file://"+s.root+"/bad.xml"), 403, "E0507")

	for name, body := range map[string]string{
		"fs":    `<fs><mkdir path="file://` + s.root + `/made"/></fs>`,
		"shell": `<shell xmlns="uri:oozie:shell-action:0.3"><exec>mkdir</exec><argument>` + s.root + `/made</argument></shell>`,
	} {
		s.await(s.runInline("alice", body), "KILLED", "FAILED", "SUSPENDED")
		if _, err := os.Stat(s.root + "/made"); err == nil {
			t.Fatalf("a user's %s action ran on the server", name)
		}
		s.await(s.runInline("root", body), "SUCCEEDED")
		if err := os.Remove(s.root + "/made"); err != nil {
			t.Errorf("an administrator's %s action: %v", name, err)
		}
	}
}

func TestSimpleMode(t *testing.T) {
	t.Parallel()
	s := newSite(t, siteOptions{simple: true})
	id := s.submit("", "", s.conf("wf", "user.name", "dave"))
	if job := s.workflow("", id); job.User != "dave" || job.Conf != "" {
		t.Errorf("a caller without a name sees %+v", job)
	}
	kill := "PUT /v2/job/" + id + "?action=kill"
	s.refused("", kill, "", 401, "E0500")
	s.refused("", kill+"&user.name=erin", "", 403, "E0508")
	s.refused("", "GET /v2/tokens", "", 401, "E0500")
	s.refused("", "POST /v2/jobs?user.name=../x", s.conf("wf").XML(), 400, "E0303")

	// These are the headers that a browser adds for a page of another site.
	s.refused("", kill+"&user.name=dave", "", 403, "E0500", "Sec-Fetch-Site", "cross-site")
	s.refused("", "POST /v2/jobs?user.name=root", s.conf("wf").XML(), 403, "E0500", "Origin", "https://site.example", "Content-Type", "text/plain")
	s.refused("", "GET /v2/job/"+id+"?user.name=dave", "", 403, "E0500", "Host", "site.example", "Sec-Fetch-Site", "same-origin")
	if a := s.ask("", "OPTIONS /v2/jobs?user.name=root", "", "Origin", "https://site.example"); a.header.Get("Set-Cookie")+a.header.Get("Access-Control-Allow-Origin") != "" {
		t.Errorf("a preflight gets %v", a.header)
	}
	if s.status(id) != "PREP" {
		t.Fatal("a refused call took effect")
	}

	cookie, _, _ := strings.Cut(s.ask("", "OPTIONS /v2/jobs?user.name=dave", "").header.Get("Set-Cookie"), ";")
	if a := s.ask("", kill, "", "Cookie", cookie, "Host", "localhost"); a.status != 200 || s.status(id) != "KILLED" {
		t.Errorf("with the cookie %s: %d %s", cookie, a.status, a.body)
	}
}
