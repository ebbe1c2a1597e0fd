//go:build integration

package migrate_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/howdah/howdah/api/wire"
	"github.com/howdah/howdah/cli/migrate"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/localstack/testbed/oozie"
)

// ask sends a request to Oozie as ann, and returns the id in the answer, if there is one.
func (s *site) ask(method, path string, conf props.Map) string {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.old+"/v2/"+path+"&user.name=ann", strings.NewReader(conf.XML()))
	s.must(err)
	request.Header.Set("Content-Type", "application/xml")
	response, err := http.DefaultClient.Do(request)
	s.must(err)
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	if response.StatusCode/100 != 2 {
		s.t.Fatalf("%s: %s", path, response.Header.Get(wire.ErrorMessageHeader))
	}
	var answer wire.Submitted
	_ = json.Unmarshal(body, &answer)
	return answer.ID
}

// submit gives Oozie an application that runs each hour from 2024 on, unless more says otherwise.
func (s *site) submit(kind, app, name string, more props.Map) string {
	return s.ask(http.MethodPost, "jobs?", props.Merge(props.Map{
		"oozie." + kind + ".application.path": "file://" + s.dir + "/" + app, "user.name": "ann", "root": "file://" + s.dir,
		"job": name, "every": "60", "zone": "UTC", "start": "2024-01-01T00:00Z", "end": "2024-01-01T06:00Z",
	}, more))
}

// finished waits until Oozie has ended so many of a coordinator's actions.
func (s *site) finished(id string, count int) {
	s.t.Helper()
	s.until(fmt.Sprint(count, " runs of ", id), func() bool {
		actions := read[wire.Coordinator](s, s.old, id).Actions
		return len(slices.DeleteFunc(actions, func(a wire.CoordinatorAction) bool { return a.Status != "SUCCEEDED" && a.Status != "KILLED" })) >= count
	})
}

func (s *site) provide(job string, fromHour, toHour int) {
	for hour := fromHour; hour < toHour; hour++ {
		s.write(fmt.Sprintf("in/%s/20240101%02d00/data", job, hour), "")
	}
}

// ranOnce checks that a job ran once in each period, first on Oozie and then on Howdah, and returns how often on Oozie.
func (s *site) ranOnce(job, start string, period time.Duration, count int) (onOozie int) {
	s.t.Helper()
	servers := make([]string, count)
	for at, workflows := range s.runs(job) {
		nominal, err := time.Parse(stampLayout, at)
		s.must(err)
		i := int(nominal.Sub(date(start)).Round(period) / period)
		if i >= count {
			s.t.Fatalf("%s ran at %s, which is past its end", job, at)
		}
		for _, id := range workflows {
			if strings.Contains(id, "-howdah-") {
				servers[i] += "Howdah"
			} else {
				servers[i], onOozie = servers[i]+"Oozie", onOozie+1
			}
		}
	}
	want := slices.Concat(slices.Repeat([]string{"Oozie"}, onOozie), slices.Repeat([]string{"Howdah"}, max(count-onOozie, 0)))
	if diff := cmp.Diff(want, servers); diff != "" {
		s.t.Errorf("who ran each time of %s: %s", job, diff)
	}
	s.t.Logf("%s: %d runs on Oozie, %d on Howdah", job, onOozie, count-onOozie)
	return onOozie
}

func member(name, app, properties string) string {
	var conf strings.Builder
	for pair := range strings.FieldsSeq("job=" + name + " " + properties) {
		name, value, _ := strings.Cut(pair, "=")
		fmt.Fprintf(&conf, "<property><name>%s</name><value>%s</value></property>", name, value)
	}
	return fmt.Sprintf(`<coordinator name="%s"><app-path>${root}/%s</app-path><configuration>%s</configuration></coordinator>`, name, app, &conf)
}

func TestOwnersPausesArriveFromARealOozie(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.old = oozie.ForTest(t, oozie.Options{Tuned: true}).URL
	const bundleXML = `<bundle-app xmlns="uri:oozie:bundle:0.2" name="${job}"><controls><kick-off-time>%s</kick-off-time></controls>%s</bundle-app>`
	s.write("bundle/bundle.xml", fmt.Sprintf(bundleXML, "2024-01-01T00:00Z", member("first", "gated", "")+member("second", "gated", "")))
	s.write("later/bundle.xml", fmt.Sprintf(bundleXML, "2080-01-01T00:00Z", member("later", "free", "")))
	for _, job := range []string{"going", "paused", "behind", "planned", "first", "second"} {
		s.provide(job, 0, 2)
	}
	ids := map[string]string{"bundle": s.submit("bundle", "bundle", "all", nil)}
	for _, job := range []string{"going", "paused", "behind", "planned"} {
		ids[job] = s.submit("coord", "gated", job, nil)
	}
	s.until("the bundle's coordinators", func() bool {
		for _, c := range read[wire.Bundle](s, s.old, ids["bundle"]).Coordinators {
			ids[c.Name] = c.ID
		}
		return ids["first"] != "" && ids["second"] != ""
	})
	for _, job := range []string{"going", "paused", "behind", "planned", "first", "second"} {
		s.finished(ids[job], 2)
	}
	for _, job := range []string{"prep", "prep planned", "prep paused"} {
		ids[job] = s.submit("bundle", "later", "later", nil)
	}
	const far = "2090-01-01T00:00Z"
	soon := time.Now().UTC().Add(65 * time.Second).Format("2006-01-02T15:04Z")
	// The order matters: a bundle's pause goes to all its coordinators.
	cases := []struct {
		job, pause, status string
		set                bool
	}{
		{"going", "", "SUCCEEDED", false},
		{"paused", "2024-01-01T01:01Z", "PAUSED", true},
		{"behind", "2024-01-01T04:00Z", "PAUSED", true},
		{"planned", far, "SUCCEEDED", true},
		{"bundle", far, "RUNNING", true},
		{"first", far, "SUCCEEDED", false},
		{"second", "2024-01-01T02:00Z", "PAUSED", true},
		{"prep", "", "PREP", false},
		{"prep planned", far, "PREP", true},
		{"prep paused", soon, "PREPPAUSED", true},
	}
	for _, c := range cases {
		if c.set {
			s.ask(http.MethodPut, "job/"+ids[c.job]+"?action=change&value=pausetime%3D"+c.pause, nil)
		}
	}
	s.expect(s.imports(0)[ids["behind"]], migrate.Draining, "It is paused from 2024-01-01T04:00Z")

	if output := s.howdah("job", "-info", ids["going"], "-oozie", s.old); !strings.Contains(output, ids["going"]+"@2") {
		t.Errorf("with Howdah's token set, Oozie showed %s", output)
	}
	if output, _ := s.run("import", "--from", s.old, "-oozie", s.old); !strings.Contains(output, "is not a Howdah server") {
		t.Errorf("an import into Oozie said %s", output)
	}

	// The second import knows of the first only what Howdah has stored.
	s.imports(0, "--pause")
	s.imports(0, "--pause", "--wait", "3m", "--apply")
	for _, job := range []string{"going", "paused", "behind", "planned", "first", "second"} {
		s.provide(job, 2, 6)
	}
	for _, c := range cases {
		s.until(c.job+" to be "+c.status, func() bool { return read[wire.Status](s, s.url, ids[c.job]).Status == c.status })
		pause := read[struct {
			Time wire.Time `json:"pauseTime"`
		}](s, s.url, ids[c.job]).Time
		if pause.IsZero() != (c.pause == "") || c.pause != "" && !pause.Equal(date(c.pause)) {
			t.Errorf("%s has the pause %v, want %q", c.job, pause, c.pause)
		}
	}
	s.until("the runs before the pause", func() bool { return len(s.runs("behind")) == 4 })
	for job, count := range map[string]int{"going": 6, "paused": 2, "behind": 4, "planned": 6, "first": 6, "second": 2} {
		s.ranOnce(job, "2024-01-01T00:00Z", time.Hour, count)
	}
	s.howdah("job", "-change", ids["paused"], "-value", "pausetime=")
	s.await(ids["paused"], "SUCCEEDED")
	s.ranOnce("paused", "2024-01-01T00:00Z", time.Hour, 6)
}

func TestEachTimeRunsOnceAcrossARealOozieAndHowdah(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	server := oozie.ForTest(t, oozie.Options{Tuned: true, Site: map[string]string{"oozie.service.coord.default.throttle": "8"}})
	s.old = server.URL
	const bundleXML = `<bundle-app xmlns="uri:oozie:bundle:0.2" name="${job}"><controls><kick-off-time>%s</kick-off-time></controls>%s</bundle-app>`
	s.write("bundle/bundle.xml", fmt.Sprintf(bundleXML, "2024-01-01T00:00Z",
		member("waits", "gated", "")+member("races", "free", "end=2024-01-09T00:00Z")+member("done", "free", "end=2024-01-01T01:00Z")))
	s.write("later/bundle.xml", fmt.Sprintf(bundleXML, "2090-01-01T00:00Z", member("later", "free", "")))
	s.write("fail/lone/202401010100", "")
	for _, job := range []string{"lone", "waits", "held"} {
		s.provide(job, 0, 3)
	}
	// The clocks change on 10 March. Oozie then runs this cron job at 05:00, and waits for the 12th.
	for _, at := range []string{"202403080600", "202403090600", "202403100500", "202403100600", "202403110500", "202403110600"} {
		s.write("in/cron/"+at+"/data", "")
	}
	lone := s.submit("coord", "gated", "lone", props.Map{"oozie.job.acl": "ops,bob"})
	held := s.submit("coord", "gated", "held", nil)
	cron := s.submit("coord", "gated", "cron", props.Map{"every": "0 6 * * *", "zone": "America/New_York", "start": "2024-03-08T00:00Z", "end": "2024-03-15T00:00Z"})
	future := s.submit("coord", "free", "future", props.Map{"start": "2090-01-01T00:00Z", "end": "2091-01-01T00:00Z"})
	s.finished(lone, 3)
	s.finished(held, 3)
	s.finished(cron, 4)
	s.ask(http.MethodPut, "job/"+lone+"?action=change&value=endtime%3D2024-01-01T08:00Z%3Bconcurrency%3D3", nil)
	s.ask(http.MethodPut, "job/"+held+"?action=suspend", nil)
	bundle := s.submit("bundle", "bundle", "all", nil)
	members := map[string]string{}
	s.until("the bundle's coordinators", func() bool {
		done := false
		for _, c := range read[wire.Bundle](s, s.old, bundle).Coordinators {
			members[c.Name], done = c.ID, done || c.Name == "done" && c.Status == "SUCCEEDED"
		}
		return len(members) == 3 && done
	})
	s.finished(members["waits"], 3)
	s.finished(members["races"], 2)
	s.write("gated/coordinator.xml", strings.Replace(coordinatorXML(true), "${root}/wf", "${root}/undeployed", 1))

	t.Log(s.howdah("import", "--from", s.old, "--from-user", "ann"))
	// Not sooner: Oozie's first roll-up after it starts ends a suspended bundle that has no coordinators.
	later, dropped := s.submit("bundle", "later", "later", nil), s.submit("bundle", "later", "dropped", nil)
	s.ask(http.MethodPut, "job/"+later+"?action=suspend", nil)
	s.ask(http.MethodPut, "job/"+dropped+"?action=kill", nil)
	s.expect(s.imports(1, "--apply", dropped)[dropped], migrate.Blocked, "before it kicked off")
	plan := s.imports(0)
	s.expect(plan[lone], migrate.Running, "has changed since Oozie read it")
	s.expect(plan[cron], migrate.Running, "for daylight saving")
	s.expect(plan[held], migrate.Ready, "stays so")
	s.expect(plan[bundle], migrate.Running, "")
	s.expect(s.imports(1, "--apply", lone)[lone], migrate.Running, "not paused")
	if c := read[wire.Coordinator](s, s.old, lone); !c.Pause.IsZero() || strings.Contains(s.howdah("jobs", "-jobtype", "coord"), "-C") {
		t.Fatalf("something changed without --pause: %+v", c)
	}

	for range 2 {
		for _, e := range s.imports(0, "--pause", "--wait", "2m", "--apply") {
			s.expect(e, migrate.Imported, "")
		}
	}
	// Both servers can see these, but only one may act on them.
	for _, job := range []string{"lone", "waits", "held"} {
		s.provide(job, 3, 10)
	}
	for day := 12; day < 16; day++ {
		s.write(fmt.Sprintf("in/cron/202403%d0500/data", day), "")
		s.write(fmt.Sprintf("in/cron/202403%d0600/data", day), "")
	}
	s.await(held, "SUSPENDED")
	s.howdah("job", "-resume", held)
	s.await(later, "PREPSUSPENDED")
	s.howdah("job", "-resume", later)
	s.howdah("job", "-start", later)
	for _, id := range []string{held, cron, bundle, later} {
		s.await(id, "SUCCEEDED")
	}
	s.await(future, "PREP")
	was, is := read[wire.Coordinator](s, s.old, lone), s.await(lone, "DONEWITHERROR")
	if is.User != "ann" || is.ACL != "ops,bob" || is.Concurrency != 3 || is.Throttle != 8 || !is.Start.Equal(was.Start.Time) || !is.End.Equal(date("2024-01-01T08:00Z")) {
		t.Errorf("the coordinator is %+v", is)
	}
	for i, a := range was.Actions {
		if b := is.Actions[i]; b.ID != a.ID || b.Status != a.Status || b.ExternalID != a.ExternalID || !b.Nominal.Equal(a.Nominal.Time) {
			t.Errorf("%+v became %+v", a, b)
		}
	}
	if got := read[wire.Bundle](s, s.url, bundle).Coordinators; len(got) != 3 || string(got[0].Bundle) != bundle {
		t.Errorf("the bundle has %+v", got)
	}
	onOozie := []int{
		s.ranOnce("lone", "2024-01-01T00:00Z", time.Hour, 8), s.ranOnce("held", "2024-01-01T00:00Z", time.Hour, 6),
		s.ranOnce("cron", "2024-03-08T06:00Z", 24*time.Hour, 7), s.ranOnce("waits", "2024-01-01T00:00Z", time.Hour, 6),
		s.ranOnce("done", "2024-01-01T00:00Z", time.Hour, 1), s.ranOnce("later", "2024-01-01T00:00Z", time.Hour, 6),
	}
	if races := s.ranOnce("races", "2024-01-01T00:00Z", time.Hour, 192); races == 192 || !slices.Equal(onOozie, []int{3, 3, 4, 3, 1, 0}) {
		t.Errorf("Oozie ran %v, and %d of the backfill", onOozie, races)
	}

	s.must(os.Remove(filepath.Join(s.dir, "fail/lone/202401010100")))
	s.howdah("job", "-rerun", lone, "-action", "2")
	s.await(lone, "SUCCEEDED")

	s.ask(http.MethodPut, "job/"+lone+"?action=change&value=pausetime%3D", nil)
	s.ask(http.MethodPut, "job/"+later+"?action=resume", nil)
	s.ask(http.MethodPut, "job/"+later+"?action=start", nil)
	s.until("a coordinator in "+later, func() bool { return len(read[wire.Bundle](s, s.old, later).Coordinators) > 0 })
	plan = s.imports(1, "--apply", lone, later)
	s.expect(plan[lone], migrate.Conflict, "Stop one of the two")
	s.expect(plan[later], migrate.Conflict, "Stop one of the two")
	if output := s.howdah("import", "--oozie-conf", filepath.Join(server.Home, "conf")); !strings.Contains(output, "sharelib: file://") {
		t.Errorf("its settings became %s", output)
	}
}
