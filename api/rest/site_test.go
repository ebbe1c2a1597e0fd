package rest_test

import (
	"bytes"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/howdah/howdah/api"
	"github.com/howdah/howdah/api/wire"
	"github.com/howdah/howdah/cli"
	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/launcher"
	"github.com/howdah/howdah/localstack/embedded"
	"github.com/howdah/howdah/localstack/testbed/await"
)

func TestMain(m *testing.M) {
	launcher.RunIfAsked()
	os.Exit(m.Run())
}

// applications are what the tests submit. The workflow ends at `fail` if broken is true.
var applications = map[string]string{
	"wf/workflow.xml": `<workflow-app xmlns="uri:oozie:workflow:0.5" xmlns:sla="uri:oozie:sla:0.2" name="${name}">
  <!-- A comment. -->
  <start to="make"/>
  <action name="make"><fs><mkdir path="${root}/out/${wf:conf('topic')}"/></fs><ok to="check"/><error to="fail"/></action>
  <decision name="check"><switch><case to="move">${wf:conf('broken')}</case><default to="end"/></switch></decision>
  <action name="move" retry-max="1" retry-interval="0">
    <fs><move source="${root}/${wf:conf('topic')}/none" target="${root}/x"/></fs><ok to="end"/><error to="fail"/>
  </action>
  <kill name="fail"><message>Failed: ${wf:errorMessage(wf:lastErrorNode())} ${wf:conf('db.password')}</message></kill>
  <end name="end"/>
  <sla:info><sla:nominal-time>2024-01-01T00:00Z</sla:nominal-time><sla:should-start>5</sla:should-start><sla:should-end>30</sla:should-end></sla:info>
</workflow-app>`,
	"coord/coordinator.xml": `<coordinator-app xmlns="uri:oozie:coordinator:0.4" xmlns:sla="uri:oozie:sla:0.2" name="${name}-coord" frequency="60"
    start="2024-01-01T00:00Z" end="2024-01-01T03:00Z" timezone="UTC">
  <datasets>
    <dataset name="d" frequency="60" initial-instance="2024-01-01T00:00Z" timezone="UTC">
      <uri-template>${root}/in/${topic}/${HOUR}</uri-template>
    </dataset>
  </datasets>
  <input-events><data-in name="i" dataset="d"><instance>${coord:current(0)}</instance></data-in></input-events>
  <action>
    <workflow><app-path>${root}/wf</app-path></workflow>
    <sla:info><sla:nominal-time>${coord:nominalTime()}</sla:nominal-time><sla:should-end>30</sla:should-end></sla:info>
  </action>
</coordinator-app>`,
	"bundle/bundle.xml": `<bundle-app xmlns="uri:oozie:bundle:0.2" name="${name}-bundle">
  <controls><kick-off-time>2024-01-01T00:00Z</kick-off-time></controls>
  <coordinator name="one"><app-path>${root}/coord</app-path></coordinator>
</bundle-app>`,
	"bad.xml":                                 `<workflow-app xmlns="uri:oozie:workflow:0.5" name="bad"><end name="end"/></workflow-app>`,
	"in/" + topic + "/00/_SUCCESS":            "",
	"share/lib_20240101000000/pig/old.jar":    "",
	"share/lib_20250101000000/pig/pig.jar":    "",
	"share/lib_20250101000000/hive/lib/a.jar": "",
}

// Every job has these two in its properties. The first must reach only those who may read the job, and the second no one.
const (
	topic    = "confidential"
	password = "correct-horse"
)

// site is a server with the applications beside it.
type site struct {
	t      testing.TB
	url    string
	root   string
	tokens map[string]string
	log    *lockedBuffer
	engine *engine.Engine
}

type lockedBuffer struct {
	sync.Mutex
	text strings.Builder
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) String() string {
	b.Lock()
	defer b.Unlock()
	return b.text.String()
}

// sharedFiles stands in for a cluster's filesystem: it lets every user reach the test's local files.
type sharedFiles struct{ filesystem.Mounts }

func (m sharedFiles) As(string) filesystem.Files { return m.Mounts.As("root") }

type siteOptions struct {
	simple bool
	// ownFiles keeps local files to administrators, as a real server does.
	ownFiles bool
}

// newApplications writes the applications, and returns a site that lacks only its server, and the settings for that.
func newApplications(t testing.TB) (*site, *settings.Settings) {
	s := &site{t: t, root: t.TempDir(), tokens: map[string]string{"": "", "root": "root's token"}, log: &lockedBuffer{}}
	for name, text := range applications {
		s.write(name, text)
	}
	config := settings.Default()
	config.Admins = []string{"root"}
	config.Groups = map[string][]string{"ops": {"carol"}}
	config.ProxyUsers = map[string][]string{"hue": {"*"}}
	config.SMTP.Password = password
	config.Sharelib = "file://" + s.root + "/share"
	return s, config
}

func newSite(t testing.TB, o siteOptions) *site {
	s, config := newApplications(t)
	server := httptest.NewUnstartedServer(nil)
	s.url = "http://" + server.Listener.Addr().String() + "/oozie"
	config.URL = s.url
	runtime, err := embedded.Open(t.TempDir(), config, func(ports *engine.Ports) {
		ports.Log = slog.New(slog.NewTextHandler(s.log, nil))
		if !o.ownFiles {
			ports.Files = sharedFiles{ports.Files}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	s.engine = runtime.Engine
	server.Config.Handler = api.New(runtime.Engine, api.Options{AdminToken: s.tokens["root"], AdminUser: "root", Simple: o.simple, Version: "test"})
	server.Start()
	t.Cleanup(func() {
		server.Close()
		if err := runtime.Close(); err != nil {
			t.Error(err)
		}
	})
	s.addUsers()
	return s
}

func (s *site) addUsers() {
	for _, user := range []string{"alice", "bob", "carol", "hue"} {
		s.tokens[user] = decode[wire.Token](s.t, s.must("root", "POST /v2/tokens?user="+user, "")).Secret
	}
}

func (s *site) write(name, text string) {
	path := filepath.Join(s.root, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		s.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		s.t.Fatal(err)
	}
}

type answer struct {
	status int
	header http.Header
	body   string
}

func (a answer) code() string { return a.header.Get("oozie-error-code") }

// ask sends "METHOD /path" as a user, with headers given as names and values in turn.
func (s *site) ask(user, request, body string, headers ...string) answer {
	s.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	if user != "" {
		r.Header.Set("Authorization", "Bearer "+s.tokens[user])
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = r.Header.Get("Host")
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		s.t.Fatal(err)
	}
	return answer{response.StatusCode, response.Header, string(data)}
}

func (s *site) must(user, request, body string) string {
	s.t.Helper()
	a := s.ask(user, request, body)
	if a.status/100 != 2 {
		s.t.Fatalf("%s as %q: %d %s", request, user, a.status, a.body)
	}
	return a.body
}

func decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}

// conf is the properties of the application wf, coord or bundle, with more as names and values in turn.
func (s *site) conf(app string, more ...string) props.Map {
	conf := props.Map{
		"oozie." + app + ".application.path": "${root}/" + app,
		"root":                               "file://" + s.root, "name": "demo", "topic": topic, "db.password": password,
	}
	for i := 0; i < len(more); i += 2 {
		conf[more[i]] = more[i+1]
	}
	return conf
}

func (s *site) submit(user, query string, conf props.Map) string {
	s.t.Helper()
	return decode[wire.Submitted](s.t, s.must(user, "POST /v2/jobs?"+query, conf.XML())).ID
}

// run starts a job, and waits for it to come to rest: a workflow has ended, and
// a coordinator, on its own or in a bundle, has one action done and two waiting.
func (s *site) run(user, app string, more ...string) string {
	s.t.Helper()
	id := s.submit(user, "action=start", s.conf(app, more...))
	s.awaitIdle(id)
	return id
}

func (s *site) awaitIdle(id string) {
	s.t.Helper()
	switch id[len(id)-1] {
	case 'W':
		s.await(id, "SUCCEEDED", "KILLED")
	case 'C':
		s.await(id+"@1", "SUCCEEDED", "KILLED")
		s.await(id+"@3", "WAITING")
	default:
		s.awaitIdle(s.coordinatorOf(id))
	}
}

func (s *site) coordinatorOf(bundle string) (id string) {
	s.t.Helper()
	s.until("a coordinator in "+bundle, func() bool {
		for _, c := range decode[wire.Bundle](s.t, s.must("root", "GET /v2/job/"+bundle, "")).Coordinators {
			id = c.ID
		}
		return id != ""
	})
	return id
}

func (s *site) status(id string) string {
	s.t.Helper()
	return decode[wire.Status](s.t, s.ask("root", "GET /v2/job/"+id+"?show=status", "").body).Status
}

func (s *site) await(id string, statuses ...string) {
	s.t.Helper()
	s.until(id+" to be "+strings.Join(statuses, " or "), func() bool {
		status := s.status(id)
		return status != "" && strings.Contains(" "+strings.Join(statuses, " ")+" ", " "+status+" ")
	})
}

func (s *site) until(what string, holds func() bool) {
	s.t.Helper()
	await.Until(s.t, what, holds, func() string { return await.Jobs(s.url, s.tokens["root"]) })
}

// outcome is what a command line leaves behind.
type outcome struct {
	Status         int
	Stdout, Stderr string
}

func (s *site) howdah(user string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	p := cli.New("test")
	p.Stdout, p.Stderr = &stdout, &stderr
	p.Getenv = func(name string) string {
		return map[string]string{"OOZIE_URL": s.url, "HOWDAH_TOKEN": s.tokens[user], "TZ": "UTC"}[name]
	}
	status := p.Run(s.t.Context(), args)
	return outcome{status, stdout.String(), stderr.String()}
}

func contains(t testing.TB, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}

func lacks(t testing.TB, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%s holds %q:\n%s", what, part, text)
		}
	}
}
