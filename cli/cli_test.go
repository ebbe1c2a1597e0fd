package cli

import (
	"bytes"
	"context"
	"encoding/base64"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/howdah/howdah/hpdl/props"
)

// recorder is a server that remembers the last request, and answers as Howdah with nothing more.
type recorder struct {
	*httptest.Server
	request *http.Request
	body    []byte
}

func record(t *testing.T) *recorder {
	r := &recorder{}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.request = request
		r.body, _ = io.ReadAll(request.Body)
		_, _ = io.WriteString(w, `{"product":"Howdah"}`)
	}))
	t.Cleanup(r.Close)
	return r
}

func run(t *testing.T, env map[string]string, args ...string) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	p := New("test")
	p.Stdout, p.Stderr, p.Getenv = &out, &errs, func(name string) string { return env[name] }
	return p.Run(t.Context(), args), out.String(), errs.String()
}

func save(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSpellingsOfOneSubmission(t *testing.T) {
	server := record(t)
	properties := save(t, "job.properties", "\ufeffa = file\r\nb: 数据\r\n")
	xml := save(t, "job.xml", props.Map{"a": "file", "b": "数据"}.XML())
	for _, line := range []string{
		"job -config " + properties + " -Da=x=1 -run",
		"job --run --config=" + properties + " -D a=x=1",
		"job -run -config " + xml + " -Da=first -D a x=1",
		"job -run -Dheader:X-Secret=s -config " + properties + " --Da=x=1",
	} {
		status, _, stderr := run(t, map[string]string{"OOZIE_URL": server.URL + "/oozie/", "OOZIE_CLIENT_OPTS": "-Xmx1g -Duser.name=alice"}, strings.Fields(line)...)
		if status != 0 {
			t.Fatalf("%s: %s", line, stderr)
		}
		conf, err := props.ParseXML("", server.body)
		if diff := cmp.Diff(props.Map{"a": "x=1", "b": "数据", "user.name": "alice"}, conf); err != nil || diff != "" {
			t.Errorf("%s: %v %s", line, err, diff)
		}
		if got := server.request.Method + " " + server.request.URL.String(); got != "POST /oozie/v2/jobs?action=start&user.name=alice" {
			t.Errorf("%s: sent %s", line, got)
		}
	}
}

func TestMistakesSendNothing(t *testing.T) {
	server := record(t)
	for line, want := range map[string]string{
		"":                                "Invalid sub-command: missing sub-command",
		"jbo":                             "did you mean `job`?",
		"job":                             "Missing required option",
		"job –run":                        "`–` is an en dash (U+2013): write `-`",
		"job -kill 1-C –action 2":         "an en dash",
		"job -kill 1-C action 2":          "`action` belongs to no option; did you mean `-action`?",
		"job -kill 1-C -action=":          "-action is empty",
		"job -kill 1-C -action 1 -date 2": "-action and -date cannot be used together",
		"job -kill=":                      "was given an empty one",
		"job -info 1–W":                   "an en dash",
		"jobs -filter “status=RUNNING”":   "a curly quote",
		"job -run -Dname=“x”":             "a curly quote",
		"job -run -Dname＝x":               "a full-width equals sign",
		"job -run -confg x":               "did you mean `-config`?",
		"job -info -verbose":              "Missing argument for option: info",
		"job -run -kill 1-W":              "-run and -kill cannot be used together",
		"job -run":                        "configuration is not specified",
		"job -rerun 1-W -config absent":   "configuration file [absent] not found",
		"job -rerun 1-C":                  "needs -action or -date",
		"job -runjar a.jar":               "Error: Howdah does not run Fluent-job jars",
		"job -poll 1-W -interval soon":    "takes a whole number",
		"jobs -timezone Mars/Olympus":     "is not a time zone",
		"jobs -username alice":            "No password specified",
		"jobs -oozie localhost:11000":     "must look like http://",
		"admin -purge days=3":             "Invalid purge option [days]",
		"mapreduce -Da=b":                 "mapper (mapred.mapper.class or mapreduce.map.class) must be specified",
		"token craete":                    "did you mean `create`?",
	} {
		status, stdout, stderr := run(t, map[string]string{"OOZIE_URL": server.URL}, strings.Fields(line)...)
		if status != Failure || stdout != "" || !strings.Contains(stderr, want) || server.request != nil {
			t.Fatalf("%q: status %d, stdout %q, stderr %q, request %v; want %q", line, status, stdout, stderr, server.request, want)
		}
	}
}

func TestCoordinatorsPropertiesAreNotReplacedByAccident(t *testing.T) {
	server := record(t)
	for line, want := range map[string]props.Map{
		"job -update 1-C -Da=1": {},
		"job -rerun 1-C -action 1 -Da=1 -config " + save(t, "job.properties", "input=/default"): {"a": "1"},
	} {
		status, _, stderr := run(t, map[string]string{"OOZIE_URL": server.URL}, strings.Fields(line)...)
		conf, _ := props.ParseXML("", server.body)
		if diff := cmp.Diff(want, conf); status != 0 || !strings.HasPrefix(stderr, "Note: ") || diff != "" {
			t.Errorf("%s: status %d, stderr %q, %s", line, status, stderr, diff)
		}
	}
}

func TestToolsArgumentsPassThrough(t *testing.T) {
	server := record(t)
	env := map[string]string{"OOZIE_URL": server.URL}
	script := save(t, "a.hql", "\ufeffselect 1;\r\n")
	for line, want := range map[string]props.Map{
		"sqoop -Duser.name=u -command import --username db --password a=b -m 1 -Dk=v -X -Dq=etl": {
			"k": "v", "oozie.sqoop.command": "import\n--username\ndb\n--password\na=b\n-m\n1",
			"oozie.sqoop.options.size": "1", "oozie.sqoop.options.0": "-Dq=etl",
		},
		"hive -Duser.name=u -file " + script + " -PDAY=1 -X -v -config": {
			"oozie.hive.script": "select 1;\n", "oozie.hive.script.params.size": "1", "oozie.hive.script.params.0": "DAY=1",
			"oozie.hive.options.size": "2", "oozie.hive.options.0": "-v", "oozie.hive.options.1": "-config",
		},
	} {
		if status, _, stderr := run(t, env, strings.Fields(line)...); status != 0 {
			t.Fatal(stderr)
		}
		conf, _ := props.ParseXML("", server.body)
		if diff := cmp.Diff(props.Merge(want, props.Map{"user.name": "u", "oozie.proxysubmission": "true"}), conf); diff != "" {
			t.Errorf("%s: %s", line, diff)
		}
	}
}

func TestLocalTokenGoesOnlyToItsRunningServer(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	own, other := record(t), record(t)
	withdraw, err := Announce(own.URL+"/oozie", save(t, "token", "local\n"))
	if err != nil {
		t.Fatal(err)
	}
	expect := func(server *recorder, url, token, want string, args ...string) {
		t.Helper()
		if status, _, stderr := run(t, map[string]string{"OOZIE_URL": url, "HOWDAH_TOKEN": token}, append(args, "jobs")...); status != 0 {
			t.Fatal(stderr)
		}
		if got := server.request.Header.Get("Authorization"); got != want {
			t.Errorf("%s was sent %q, want %q", url, got, want)
		}
	}
	expect(own, own.URL, "", "Bearer local")
	expect(own, strings.Replace(own.URL, "127.0.0.1", "localhost", 1), "", "Bearer local")
	expect(own, own.URL, "given", "Bearer given")
	expect(own, own.URL, "", "Bearer header", "-Dheader:Authorization=Bearer header")
	expect(own, strings.Replace(own.URL, "//", "//u:p@", 1), "", "Basic "+base64.StdEncoding.EncodeToString([]byte("u:p")))
	expect(other, other.URL, "", "")

	address, _ := url.Parse(own.URL)
	path, _ := announcementPath(address.Hostname(), address.Port())
	left, _ := os.ReadFile(path)
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the record of the server: %v, %v", info, err)
	}
	withdraw()
	expect(own, own.URL, "", "")
	// A server that was killed leaves its record, but not its lock.
	if err := os.WriteFile(path, left, 0o600); err != nil {
		t.Fatal(err)
	}
	expect(own, own.URL, "", "")
}

func TestRedirectIsNotFollowed(t *testing.T) {
	target := record(t)
	server := httptest.NewServer(http.RedirectHandler(target.URL, http.StatusFound))
	defer server.Close()
	status, _, stderr := run(t, map[string]string{"OOZIE_URL": server.URL, "HOWDAH_TOKEN": "t"}, "job", "-kill", "1-W")
	if status != Failure || stderr != "Error: HTTP error code: 302 : Found\n" || target.request != nil {
		t.Errorf("status %d, stderr %q, request %v", status, stderr, target.request)
	}
}

func TestNoServer(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	listener.Close()
	status, _, stderr := run(t, nil, "-Doozie.connection.retry.count=1", "jobs", "-oozie", "http://"+listener.Addr().String())
	if status != Failure || !strings.Contains(stderr, "howdah serve") {
		t.Errorf("status %d, stderr %q", status, stderr)
	}
}

func TestValidateNeedsNoServer(t *testing.T) {
	good := save(t, "good.xml", `<workflow-app xmlns="uri:oozie:workflow:0.5" name="a"><start to="end"/><end name="end"/></workflow-app>`)
	bad := save(t, "bad.xml", "<workflow-app xmlns=\"uri:oozie:workflow:0.5\" name=\"a\">\n<end name=\"end\"/></workflow-app>")
	if status, stdout, stderr := run(t, nil, "validate", "file://"+good); status != 0 || stdout != "Valid workflow-app\n" || stderr != "" {
		t.Errorf("status %d, stdout %q, stderr %q", status, stdout, stderr)
	}
	status, _, stderr := run(t, nil, "validate", bad, good)
	if status != Failure || !strings.HasPrefix(stderr, "Error: E0701: ") || !strings.Contains(stderr, bad+":2:1") {
		t.Errorf("status %d, stderr %q", status, stderr)
	}
	if status, stdout, _ := run(t, nil, "validate", "--json", bad); status != Failure || !strings.Contains(stdout, `"line": 2`) {
		t.Errorf("status %d, stdout %q", status, stdout)
	}
}

func TestExamplesParseAndHelpShowsEveryFlag(t *testing.T) {
	for _, command := range New("test").Commands {
		_, help, _ := run(t, nil, command.Name, "--help")
		for _, part := range append(command.flagNames(), command.Examples...) {
			if !strings.Contains(help, part) {
				t.Errorf("the help of %s lacks %s", command.Name, part)
			}
		}
		for _, example := range command.Examples {
			call := &Call{command: &command, system: map[string]string{}}
			if err := call.parse(strings.Fields(example)[1:]); err != nil {
				t.Errorf("%s: %v", example, err)
			}
		}
	}
}

func TestAddedCommand(t *testing.T) {
	var got props.Map
	p := New("test")
	p.Commands = []Command{{Name: "run", Args: "DIR", Flags: []Flag{ConfigFlag, PropertyFlag}, Run: func(_ context.Context, c *Call) (err error) {
		if got, err = c.Config(c.Args[0]); err != nil {
			return err
		}
		return Exit(1)
	}}}
	status := p.Run(t.Context(), []string{"-Duser.name=u", "run", save(t, "job.properties", "a=1\nb=2"), "-Db=3"})
	if diff := cmp.Diff(props.Map{"a": "1", "b": "3", "user.name": "u"}, got); status != 1 || diff != "" {
		t.Errorf("status %d, %s", status, diff)
	}
}

func TestCompletion(t *testing.T) {
	for line, want := range map[string]string{
		"jo":               "job\njobs\n",
		"help val":         "validate\n",
		"job -sus":         "-suspend\n",
		"job --sus":        "--suspend\n",
		"jobs -jobtype co": "coordinator\n",
		"job -config ":     "",
		"token re":         "revoke\n",
		"validate wor":     "",
	} {
		if _, got, _ := run(t, nil, append([]string{"completion", "-for"}, strings.Split(line, " ")...)...); got != want {
			t.Errorf("%q completes to %q, want %q", line, got, want)
		}
	}
	if _, script, _ := run(t, nil, "completion", "bash"); !strings.Contains(script, "complete -o default -F _howdah howdah") {
		t.Errorf("the script is %q", script)
	}
}
