package migrate_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/howdah/howdah/api/wire"
	"github.com/howdah/howdah/cli"
	"github.com/howdah/howdah/cli/migrate"
	"github.com/howdah/howdah/connectors/mail"
	"github.com/howdah/howdah/engine/action/builtin"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/settings"
)

// wentOn checks that Howdah has a job's history, and ran each later time once and no other.
func (s *site) wentOn(old *oldJob, status string, after int) wire.Coordinator {
	s.t.Helper()
	c := s.await(old.ID, status)
	count := int(old.End.Sub(old.Start.Time) / time.Hour)
	runs := s.runs(old.Name)
	if len(c.Actions) != count || len(runs) != count-after {
		s.t.Fatalf("%s has %d actions, want %d; it ran %v", old.Name, len(c.Actions), count, runs)
	}
	for i, a := range c.Actions {
		at := old.Start.Add(time.Duration(i) * time.Hour)
		if a.Number != i+1 || !a.Nominal.Equal(at) || i >= after && len(runs[at.Format(stampLayout)]) != 1 {
			s.t.Fatalf("%s has %+v, and ran %v", old.Name, a, runs)
		}
	}
	for _, a := range old.Actions {
		if b := c.Actions[a.Number-1]; a.Number <= after && (b.Status != a.Status || b.ExternalID != a.ExternalID) {
			s.t.Fatalf("%+v became %+v", a, b)
		}
	}
	return c
}

func TestPlanSaysWhatIsSafe(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	o := s.standIn()
	o.page = 2
	s.write("free/sets.xml", "<datasets/>")
	cron := func(j *oldJob, next string, nominals ...string) {
		j.Actions, j.NextMaterialized, j.End = j.Actions[:len(nominals)], gmt(date(next)), gmt(date("2002-01-01T00:00Z"))
		for i, at := range nominals {
			j.Actions[i].Nominal = gmt(date(at))
		}
	}
	daily := []string{"every", "0 6 * * *", "zone", "Europe/London", "start", "2001-03-24T00:00Z"}
	march := func(j *oldJob) { j.Start = gmt(date("2001-03-24T00:00Z")) }
	cases := []struct {
		name       string
		conf       []string
		edit       func(*oldJob)
		state      migrate.State
		note, next string
	}{
		{"paused", nil, func(*oldJob) {}, migrate.Ready, "catches up on: 2.", "2001-01-01T03:00Z"},
		{"running", nil, func(j *oldJob) { j.Status, j.Pause = "RUNNING", wire.Time{} }, migrate.Running, "not paused", "2001-01-01T03:00Z"},
		{"unpaused just now", nil, func(j *oldJob) { j.Pause = wire.Time{} }, migrate.Running, "not paused", "2001-01-01T03:00Z"},
		{"not yet marked", nil, func(j *oldJob) { j.Status = "RUNNING" }, migrate.Draining, "yet to mark", "2001-01-01T03:00Z"},
		{"an old action is rerun", nil, func(j *oldJob) { j.Actions[0].Status = "RUNNING" }, migrate.Draining, "Action 1 is RUNNING", "2001-01-01T03:00Z"},
		{"a paused job still starts its actions", nil, func(j *oldJob) { j.Actions[2].Status = "WAITING" }, migrate.Draining, "Action 3 is WAITING", "2001-01-01T02:00Z"},
		{"a suspended one does not", nil, func(j *oldJob) { j.Status, j.Actions[2].Status = "SUSPENDED", "READY" }, migrate.Ready, "stays so", "2001-01-01T02:00Z"},
		{"suspended with a gap", nil, func(j *oldJob) { j.Status, j.Actions[0].Status = "SUSPENDED", "WAITING" }, migrate.Draining, "kill it there", "2001-01-01T03:00Z"},
		{"all purged", nil, func(j *oldJob) { j.Actions = nil }, migrate.Ready, "purged actions 1 to 3", "2001-01-01T03:00Z"},
		{"an old time differs", nil, func(j *oldJob) { j.Actions[1].Nominal = gmt(date("2001-01-01T01:30Z")) }, migrate.Ready, "action 2 is for", "2001-01-01T03:00Z"},
		{"the last time differs", nil, func(j *oldJob) { j.Actions[2].Nominal = gmt(date("2001-01-01T02:30Z")) }, migrate.Blocked, "calendars disagree", ""},
		{"the next time differs", nil, func(j *oldJob) { j.NextMaterialized = gmt(date("2001-01-01T03:30Z")) }, migrate.Blocked, "calendars disagree", ""},
		{"another frequency", nil, func(j *oldJob) { j.Frequency = "30" }, migrate.Blocked, "frequency", ""},
		{"cron moved its last run", daily, func(j *oldJob) {
			march(j)
			cron(j, "2001-03-26T06:00Z", "2001-03-24T06:00Z", "2001-03-25T05:00Z")
		}, migrate.Ready, "daylight saving", "2001-03-26T06:00Z"},
		{"cron moved a run that a pause removed", slices.Concat(daily, []string{"start", "2001-10-27T00:00Z"}), func(j *oldJob) {
			j.Start = gmt(date("2001-10-27T00:00Z"))
			cron(j, "2001-10-28T07:00Z", "2001-10-27T06:00Z")
		}, migrate.Ready, "", "2001-10-28T06:00Z"},
		{"cron skipped a day", daily, func(j *oldJob) {
			march(j)
			cron(j, "2001-03-27T06:00Z", "2001-03-24T06:00Z", "2001-03-26T06:00Z")
		}, migrate.Ready, "keep Oozie's times", "2001-03-27T06:00Z"},
		{"cron is one time past its last action", daily, func(j *oldJob) {
			march(j)
			cron(j, "2001-03-26T06:00Z", "2001-03-24T06:00Z")
		}, migrate.Blocked, "no action for 2001-03-25T06:00Z", ""},
		{"cron has made nothing", daily, func(j *oldJob) {
			march(j)
			cron(j, "2001-03-24T00:00Z")
		}, migrate.Ready, "", "2001-03-24T06:00Z"},
		{"masked", []string{"db.password", "*****"}, func(*oldJob) {}, migrate.Blocked, "masks these properties. Give their values with -config or -D: db.password", ""},
		{"no properties", nil, func(j *oldJob) { j.Conf = "" }, migrate.Blocked, "does not show its properties", ""},
		{"its own pause", nil, func(j *oldJob) { j.Pause = gmt(date("2001-01-01T02:00Z")) }, migrate.Ready, "stays so on Howdah", "2001-01-01T03:00Z"},
		{"file gone", []string{"oozie.coord.application.path", "file://" + s.dir + "/gone"}, func(*oldJob) {}, migrate.Ready, "cannot be read", "2001-01-01T03:00Z"},
		{"workflow gone", []string{"root", "file://" + s.dir + "/gone"}, func(*oldJob) {}, migrate.Blocked, "read its workflow as ann", ""},
		{"owner lacks rights", nil, func(j *oldJob) { j.User = "bob" }, migrate.Blocked, "read its workflow as bob", ""},
		{"newer datasets", nil, func(j *oldJob) {
			j.definition = strings.Replace(j.definition, "<datasets>", "<datasets><include>${root}/free/sets.xml</include>", 1)
		}, migrate.Blocked, "--accept-datasets", ""},
	}
	for _, c := range cases {
		c.edit(o.add(c.name, 3, 2, c.conf...))
	}
	o.add("ended", 3, 0).Status = "SUCCEEDED"
	plan := s.imports(1)
	if len(plan) != len(cases) {
		t.Errorf("the plan has %d jobs, want %d", len(plan), len(cases))
	}
	for i, c := range cases {
		e := plan[o.jobs[i].ID]
		if s.expect(e, c.state, c.note); c.next != "" && !e.Next.Equal(date(c.next)) {
			t.Errorf("%s goes on at %s, want %s", c.name, e.Next, c.next)
		}
	}
	if jobs := s.howdah("jobs", "-jobtype", "coord"); strings.Contains(jobs, "-C") {
		t.Errorf("the plan made jobs: %s", jobs)
	}
	last := o.jobs[len(cases)-1].ID
	s.expect(s.imports(0, "--accept-datasets", last)[last], migrate.Ready, "takes the datasets")

	// Pausing a blocked job would only stop it. The stand-in fails the test on any change.
	blocked := o.jobs[len(cases)-1]
	o.change(func() { blocked.Status, blocked.Pause = "RUNNING", wire.Time{} })
	s.expect(s.imports(1, "--pause", "--apply", last)[last], migrate.Blocked, "--accept-datasets")
}

func TestHistoryIsKeptAndCanBeRerun(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	o := s.standIn()
	old := o.add("history", 8, 2, "db.password", "*****")
	old.Actions[3].Status, old.Actions[4].Status, old.Actions[5].Status = "KILLED", "FAILED", "TIMEDOUT"
	old.Actions[5].ExternalID = ""
	old.Actions = slices.Delete(old.Actions[1:7], 1, 2)
	s.imports(0, "--apply", "-D", "db.password=correct-horse", "-D", "unrelated=x")
	c := s.wentOn(old, "DONEWITHERROR", 8)
	for _, purged := range []int{1, 3, 8} {
		if a := c.Actions[purged-1]; a.Status != "IGNORED" || !strings.Contains(string(a.ErrorMessage), "purged") {
			t.Errorf("a purged action became %+v", a)
		}
	}
	if strings.Contains(string(c.Conf), "unrelated") {
		t.Errorf("its properties are %s", c.Conf)
	}
	if why := s.howdah("why", old.ID+"@4"); !strings.Contains(why, "KILLED on Oozie") {
		t.Error(why)
	}

	s.write("out/history/200101010300/partial", "")
	s.write("out/history/200101010100/good", "")
	if output, status := s.run("job", "-rerun", old.ID, "-action", "5", "-failed"); status == 0 || !strings.Contains(output, "it ran on Oozie") {
		t.Errorf("Howdah does not know which nodes succeeded, and said: %s", output)
	}
	s.howdah("job", "-rerun", old.ID, "-action", "4-6")
	s.await(old.ID, "SUCCEEDED")
	outputs, _ := filepath.Glob(s.dir + "/out/history/*/*")
	if len(outputs) != 1 || filepath.Base(outputs[0]) != "good" || len(s.runs("history")) != 5 {
		t.Errorf("the reruns left %v, and ran %v", outputs, s.runs("history"))
	}

	// Oozie still has the job when Howdah has purged it.
	s.must(s.engine.Purge(t.Context(), settings.Retention{Workflows: -1, Coordinators: -1, Bundles: -1}))
	s.until("the purge", func() bool {
		_, err := s.engine.Header(t.Context(), old.ID)
		return err != nil
	})
	s.expect(s.imports(0, "--apply")[old.ID], migrate.Imported, "")
	if _, err := s.engine.Header(t.Context(), old.ID); err == nil {
		t.Error("it was taken over a second time")
	}
}

func TestAnImportCanBreakOffAtAnyCall(t *testing.T) {
	t.Parallel()
	const calls = 6 // The zone, the job's standing, its check, two batches, and the take.
	for breaking := range 2 * calls {
		t.Run(fmt.Sprint(breaking), func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			old := s.standIn().add("long", 1050, 2)
			var seen atomic.Int32
			s.intercept = func(w http.ResponseWriter, r *http.Request, howdah http.Handler) bool {
				if int(seen.Add(1))-1 != breaking/2 {
					return false
				}
				if breaking%2 == 1 {
					howdah.ServeHTTP(httptest.NewRecorder(), r) // Only the answer is lost.
				}
				w.WriteHeader(http.StatusGatewayTimeout)
				return true
			}
			if output, status := s.run("import", "--from", s.old, "--apply"); status == 0 {
				t.Fatalf("it did not notice: %s", output)
			}
			s.imports(0, "--apply")
			s.wentOn(old, "SUCCEEDED", 1050)
		})
	}
}

func TestAJobsOwnPauseArrivesWhereverTheImportBreaksOff(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		pause, before, after string
		runs                 int
	}{
		"none":               {"", "RUNNING", "SUCCEEDED", 3},
		"after its last run": {"2001-01-01T01:01Z", "PAUSED", "PAUSED", 0},
		"with a run to make": {"2001-01-01T03:00Z", "PAUSED", "PAUSED", 1},
		"still to come":      {"2090-01-01T00:00Z", "RUNNING", "SUCCEEDED", 3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			o := s.standIn()
			o.pausable = true
			var pause wire.Time
			if c.pause != "" {
				pause = gmt(date(c.pause))
			}
			var left atomic.Int32
			s.intercept = func(w http.ResponseWriter, r *http.Request, howdah http.Handler) bool {
				if left.Add(-1) != 0 {
					return false
				}
				howdah.ServeHTTP(httptest.NewRecorder(), r)
				w.WriteHeader(http.StatusGatewayTimeout)
				return true
			}
			for breaking, broke := int32(1), true; broke; breaking++ {
				var old *oldJob
				o.change(func() {
					old = o.add(fmt.Sprint("job", breaking), 2, 3)
					old.ID = strings.Replace(old.ID, "oozi-C", "own-C", 1) // No import has paused this one.
					old.Status, old.Pause = c.before, pause
				})
				left.Store(breaking)
				s.run("import", "--from", s.old, "--pause", "--apply", old.ID)
				broke = left.Swap(0) <= 0
				s.imports(0, "--pause", "--apply", old.ID)
				s.until("the runs", func() bool { return len(s.runs(old.Name)) >= c.runs })
				if got := s.await(old.ID, c.after); !got.Pause.Equal(pause.Time) || len(got.Actions) != 2+c.runs {
					t.Errorf("broken at call %d: the pause is %v, after %d actions", breaking, got.Pause, len(got.Actions))
				}
			}
		})
	}
}

func TestImportersAtOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	old := s.standIn().add("shared", 1200, 3)
	var group sync.WaitGroup
	for range 3 {
		group.Go(func() {
			if output, status := s.run("import", "--from", s.old, "--apply"); status != 0 {
				t.Error(output)
			}
		})
	}
	group.Wait()
	s.wentOn(old, "SUCCEEDED", 1200)
}

func TestAChangeOnOozieDuringTheImportIsNoticed(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	o := s.standIn()
	old := o.add("changing", 60, 1)
	var once sync.Once
	s.intercept = func(_ http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		if r.URL.Query().Get("action") == "history" {
			once.Do(func() { o.change(func() { old.Actions[0].Status = "RUNNING" }) })
		}
		return false
	}
	s.expect(s.imports(1, "--apply")[old.ID], migrate.Draining, "Action 1 is RUNNING")

	// The rerun fails, and the last thirty wait to be rerun too. What was stored of them must go.
	o.change(func() {
		old.Status, old.Actions[0].Status = "SUSPENDED", "FAILED"
		for i := 30; i < 60; i++ {
			old.Actions[i].Status, old.Actions[i].ExternalID = "WAITING", ""
		}
	})
	s.imports(0, "--apply")
	s.howdah("job", "-resume", old.ID)
	s.wentOn(old, "DONEWITHERROR", 30)

	o.change(func() { old.Actions[30].Status, old.Actions[30].ExternalID = "SUCCEEDED", "another" })
	s.expect(s.imports(1)[old.ID], migrate.Conflict, "Oozie has run action 31")
}

func TestAnUnusualIDGetsAUsualOne(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	o := s.standIn()
	o.pausable = true
	old := o.add("odd", 1, 1)
	old.Status, old.Pause = "RUNNING", wire.Time{}
	old.ID = "0000000-010101000000000-oozie-j.do-C"
	s.imports(0, "--pause", "--apply")
	if old.ID = s.imports(0, "--apply")[old.ID].HowdahID; job.KindOf(old.ID) != job.Coordinator {
		t.Fatal(old.ID)
	}
	s.wentOn(old, "SUCCEEDED", 1)
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	o := s.standIn()
	id := o.add("one", 1, 1).ID
	refused := func(part string, args ...string) {
		t.Helper()
		if output, status := s.run(append([]string{"import", "--from", s.old}, args...)...); status != cli.Failure || !strings.Contains(output, part) {
			t.Errorf("%v: exit %d, want %q: %s", args, status, part, output)
		}
	}
	// The stand-in fails the test if it gets a token.
	refused("is not a Howdah server", "--apply", "-oozie", s.old)
	refused("has no coordinator or bundle", "0000009-010101000000000-oozie-oozi-C")
	refused("-wait takes a time", "--wait", "soon")
	o.change(func() { o.zone = "GMT+0800" })
	refused("set `time_zone: GMT+0800`", "--apply")
	o.change(func() { o.zone = "" })
	refused("processing time zone", "--apply")

	o.change(func() { o.zone = "UTC" })
	bob := strings.TrimSpace(s.howdah("token", "create", "bob"))
	o.change(func() { s.token = bob })
	refused("only an administrator", "--apply")
	refused("only an administrator", "--pause")
	s.expect(s.imports(1)[id], migrate.Blocked, "E0503")
}

func TestSettings(t *testing.T) {
	t.Parallel()
	s := newApplications(t)
	xml := func(pairs ...string) string {
		var out strings.Builder
		for pair := range slices.Chunk(pairs, 2) {
			fmt.Fprintf(&out, "<property><name>%s</name><value>%s</value></property>\r\n", pair[0], pair[1])
		}
		return "\ufeff<configuration>" + out.String() + "</configuration>"
	}
	const service = "oozie.service."
	s.write("conf/oozie-site.xml", xml(
		"oozie.processing.timezone", " GMT+0530\n", "oozie.email.smtp.host", "mail", "oozie.email.smtp.port", "many",
		"oozie.email.smtp.auth", "true", "oozie.email.smtp.username", "jobs", "oozie.email.smtp.password", "correct-horse",
		"oozie.email.from.address", "**MASKED**", "oozie.action.retry.interval", "30", service+"PurgeService.older.than", "90",
		service+"JPAService.jdbc.password", "battery-staple", service+"WorkflowAppService.system.libpath", "/user/${user.name}/share/lib",
		service+"ProxyUserService.proxyuser.hue.groups", "*", service+"ProxyUserService.proxyuser.hue.hosts", "*",
		service+"ProxyUserService.proxyuser.knox.groups", "analysts", service+"ProxyUserService.proxyuser.knox.hosts", "*",
		service+"HadoopAccessorService.hadoop.configurations", "*=hadoop-conf, old:8020=hadoop-conf, far:8020=/no/such/folder",
		service+"ELService.ext.functions.workflow", "my:f=My#f"))
	s.write("conf/adminusers.txt", "\ufeff# Who may\r\nops\r\n\r\n dana \r\n")
	s.write("conf/hadoop-conf/core-site.xml", xml("fs.defaultFS", "hdfs://master:8020"))
	s.write("conf/action-conf/default.xml", xml("mapreduce.job.queuename", "etl"))
	s.write("conf/action-conf/hive.xml", xml("a", "file", "number", "010"))
	s.write("conf/action-conf/hive/1.xml", xml("a", "first", "b", "first"))
	s.write("conf/action-conf/hive/2.properties", "b=second\njavax.jdo.option.ConnectionPassword=hive-secret\n")
	s.write("conf/action-conf/README", "")

	dir, file := filepath.Join(s.dir, "conf"), filepath.Join(s.dir, "howdah.yaml")
	shown, report := s.howdah("import", "--oozie-conf", dir), s.howdah("import", "--oozie-conf", dir, "--output", file)
	for _, secret := range []string{"correct-horse", "battery-staple", "hive-secret"} {
		if strings.Contains(shown+report, secret) {
			t.Errorf("%s is shown:\n%s%s", secret, shown, report)
		}
	}
	for _, name := range []string{"smtp.port", "from.address: its value is masked", "jdbc.password", "libpath", "knox.groups", "/no/such/folder", "ext.functions"} {
		if !strings.Contains(report, name) || !strings.Contains(shown, name) {
			t.Errorf("%s is not listed:\n%s", name, report)
		}
	}
	got, err := settings.Load(file, builtin.Types.Grants)
	s.must(err)
	cluster, err := got.Cluster("old:8020")
	s.must(err)
	hive := map[string]string{"a": "file", "b": "second", "number": "010", "javax.jdo.option.ConnectionPassword": "hive-secret"}
	if got.TimeZone != "GMT+0530" || got.SMTP != (mail.Server{Host: "mail", Port: 25, From: "oozie@localhost", User: "jobs", Password: "correct-horse"}) ||
		got.Limits.TransientRetryInterval != 30*time.Second || got.Retention.Workflows != 90 || got.Sharelib != "" ||
		fmt.Sprint(got.Admins, got.ProxyUsers) != "[dana ops] map[hue:[*]]" || cluster.FileSystem() != "hdfs://master:8020" ||
		!maps.Equal(got.ActionDefaults["hive"], hive) || got.ActionDefaults["*"]["mapreduce.job.queuename"] != "etl" {
		t.Errorf("the settings are %+v", got)
	}
	info, err := os.Stat(file)
	if s.must(err); info.Mode().Perm() != 0o600 {
		t.Errorf("its mode is %s", info.Mode())
	}
	if _, status := s.run("import", "--oozie-conf", dir, "--output", file); status == 0 {
		t.Error("it overwrote the file")
	}
}
