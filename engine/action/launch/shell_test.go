package launch

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/launcher"
	"github.com/howdah/howdah/localstack/testbed/await"
)

func archives(t testing.TB) (zipped, tarred string) {
	content := fstest.MapFS{"in/side": {Data: []byte("packed"), Mode: 0o644}}
	var z, g bytes.Buffer
	zw, gw := zip.NewWriter(&z), gzip.NewWriter(&g)
	tw := tar.NewWriter(gw)
	if err := errors.Join(zw.AddFS(content), zw.Close(), tw.AddFS(content), tw.Close(), gw.Close()); err != nil {
		t.Fatal(err)
	}
	return z.String(), g.String()
}

// testShellContract is what a script sees, which is the same on every site.
func testShellContract(r *rig) {
	zipped, tarred := archives(r.t)
	for name, content := range map[string]string{
		"bin/run.sh": `echo "args=$#|$1|$2"; echo "variable=$V"; echo "launcher=$A $B"; echo "user=$HADOOP_USER_NAME"
			echo "files=$(cat library folder/deep extra renamed 'two words' z/in/side t.tgz/in/side)"
			echo "layers=$(grep -A1 '>layer\.' "$OOZIE_ACTION_CONF_XML" | sed -n 's/.*<value>\(.*\)<.*/\1/p' | xargs)"
			echo "helper=$(helper)"; echo to stderr >&2`,
		"lib/helper": "#!/bin/sh\necho on the path", "lib/library": "1", "lib/folder/deep": "2", "more/extra": "3", "data/plain": "4", "data/two words": "5",
		"a.zip": zipped, "t.tgz": tarred, "out/old-1/part": "", "out/kept": "",
		"job.xml": configuration("layer.b", "${wf:name()}-${city}", "layer.c", "job-xml"),
	} {
		r.write(name, content)
	}
	r.conf["oozie.libpath"], r.conf["city"] = r.fill("APP/more, APP/absent"), "Oslo"
	r.settings.ActionDefaults = map[string]map[string]string{"*": {"layer.a": "all"}, "shell": {"layer.a": "shell", "layer.b": "shell"}}
	x := r.try(`<shell><prepare><delete path="APP/out/old-*"/><delete path="APP/absent"/><mkdir path="APP/out/new"/></prepare>
		<job-xml>job.xml</job-xml>` + configuration("layer.c", "inline", "oozie.launcher.env", "A=a:b:B=$A!") + `
		<exec>bin/run.sh</exec><argument>$(touch SCRATCH/ran); *</argument><argument/><env-var>V=x=$HOME</env-var>
		<file>bin/run.sh, data/plain#renamed</file><file>data/two words</file><archive>a.zip#z</archive><archive>t.tgz</archive>
		<capture-output/></shell>`)
	want := props.Map{
		"args": r.fill("2|$(touch SCRATCH/ran); *|"), "variable": "x=$HOME", "launcher": "a:b a:b!", "user": r.user,
		"files": "12345packedpacked", "layers": "shell app-Oslo inline", "helper": "on the path",
	}
	if diff := cmp.Diff(want, x.succeed().Data); diff != "" {
		r.t.Error(diff, x.log())
	}
	if r.exists("APP/out/old-1") || !r.exists("APP/out/kept") || !r.exists("APP/out/new") {
		r.t.Error("prepare did not do just what it says")
	}
	x.release()
	if r.exists(x.stored().Dir) {
		r.t.Error("the attempt's folder is left")
	}
	wantAll(r.t, x.log(), "--- stdout ---\nargs=2", "--- stderr ---\nto stderr\n")
}

func TestShellContract(t *testing.T) {
	t.Parallel()
	testShellContract(localRig(t))
}

func TestShellFailures(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ script, elements, code, message string }{
		"exit code":     {"echo fine; echo no such table >&2; exit 3", "", "1", "run failed with exit code 3; stderr ends:\nno such table"},
		"signal":        {"kill -9 $$", "", "1", "exit code 137 (killed)"},
		"its own group": {"kill 0", "", "1", "exit code 143"},
		"CRLF":          {"#!/bin/sh\r\ntrue\r\n", "", "JA018", "Windows line endings"},
		"interpreter":   {"#!/no/such/python\n", "", "JA018", "/no/such/python"},
		"large output":  {"yes | head -c 1048577", "<capture-output/>", "JA018", "above the limit of 1048576 bytes"},
		"bad output":    {`printf '%s' 'a=\uZZ'`, "<capture-output/>", "JA018", "the captured output"},
		"prepare":       {"true", `<prepare><mkdir path="APP/run/below"/></prepare>`, "JA018", "prepare: mkdir"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := localRig(t)
			r.write("run", c.script)
			r.try("<shell><exec>run</exec><file>run</file>"+c.elements+"</shell>").start().fails(c.code, c.message)
		})
	}
}

func TestAMissingProgramDeletesNothing(t *testing.T) {
	t.Parallel()
	r := localRig(t)
	r.write("out", "")
	r.try(`<shell><prepare><delete path="APP/out"/></prepare><exec>no-such.sh</exec></shell>`).start().fails("JA018", `cannot run "no-such.sh"`)
	if !r.exists("APP/out") {
		t.Error("prepare ran")
	}
}

func TestRefusalsAtStart(t *testing.T) {
	t.Parallel()
	for elements, want := range map[string]action.Fault{
		"<file>absent.sh</file>":                          {Severity: action.Error, Code: "JA008", Message: "absent.sh"},
		"<job-xml>absent.xml</job-xml>":                   {Severity: action.Error, Code: "JA008", Message: "absent.xml"},
		"<job-xml>broken.xml</job-xml>":                   {Severity: action.Error, Code: "JA007", Message: "broken.xml"},
		"<job-xml>el.xml</job-xml>":                       {Severity: action.Manual, Code: "EL_EVAL_ERROR", Message: "undefined"},
		"<file>el.xml#../up</file>":                       {Severity: action.Error, Code: "JA018", Message: "../up"},
		"<env-var>NAME</env-var>":                         {Severity: action.Fatal, Code: "JA010", Message: "NAME"},
		`<prepare><delete path=" "/></prepare>`:           {Severity: action.Error, Code: "JA018", Message: "names no file"},
		`<prepare><delete path="s3://b//"/></prepare>`:    {Severity: action.Error, Code: "JA018", Message: "names no file"},
		"<job-tracker>rm.invalid:8032</job-tracker>":      {Severity: action.Error, Code: "E0901", Message: "rm.invalid:8032"},
		configuration("user.name", "root"):                {Severity: action.Fatal, Code: "JA010", Message: "user.name"},
		configuration("oozie.launcher.memory.mb", "lots"): {Severity: action.Error, Code: "JA018", Message: "lots"},
	} {
		r := localRig(t)
		r.write("broken.xml", "<configuration>")
		r.write("el.xml", configuration("a", "${undefined}"))
		got := r.script("true", elements).refusal()
		if got.Severity != want.Severity || got.Code != want.Code || !strings.Contains(got.Message, want.Message) {
			t.Errorf("%s: got %#v, want %#v", elements, got, want)
		}
	}
}

func TestOnlyAdministratorsRunLocally(t *testing.T) {
	t.Parallel()
	r := localRig(t)
	r.user = "bob"
	wantAll(t, r.script("true").refusal().Message, "only administrators")
}

func TestOutputAtTheLimitIsCapturedAndTheLogIsBounded(t *testing.T) {
	t.Parallel()
	x := localRig(t).script("printf a=; yes | tr -d '\n' | head -c 1048574", "<capture-output/>")
	if got := len(x.succeed().Data["a"]); got != launcher.MaxOutput-2 {
		t.Errorf("captured %d bytes", got)
	}
	if log := x.log(); len(log) > launcher.MaxLog+100 || !strings.HasPrefix(log, "--- stdout, the last 512 KB") {
		t.Errorf("the log has %d bytes: %.60s", len(log), log)
	}
}

func TestOutputOfBackgroundProcessesIsAwaited(t *testing.T) {
	t.Parallel()
	if got := localRig(t).script("(sleep 0.2; echo late=yes) &", "<capture-output/>").succeed().Data["late"]; got != "yes" {
		t.Errorf("got %q", got)
	}
}

func TestSecretsStayOut(t *testing.T) {
	t.Setenv("HOWDAH_TOKEN", "the-servers-token")
	r := localRig(t)
	r.conf["db.password"] = "hunter2"
	x := r.script(`env; printf hun; sleep 0.1; echo ter2; echo "hunter2 $API_TOKEN" >&2; false`, "<env-var>API_TOKEN=abc123</env-var>").start()
	shown := x.fails("1", "******** ********").ErrorMessage + x.log() + string(x.Progress.State)
	for _, secret := range []string{"the-servers-token", "hunter2", "abc123"} {
		if strings.Contains(shown, secret) {
			t.Errorf("%s is shown", secret)
		}
	}
}

func TestHadoopConfKeepsTheMachinesAndAddsTheActions(t *testing.T) {
	t.Parallel()
	for optIn, want := range map[string]string{"false": "", "true": "mine"} {
		r := localRig(t)
		site := configuration("site", "theirs")
		r.must(errors.Join(os.WriteFile(filepath.Join(r.scratch, "mapred-site.xml"), []byte(site), 0o644), os.WriteFile(filepath.Join(r.scratch, "log4j"), nil, 0o644)))
		x := r.script("cd $HADOOP_CONF_DIR && cat log4j mapred-site.xml > SCRATCH/seen",
			configuration("oozie.launcher.env", "HADOOP_CONF_DIR=SCRATCH", "oozie.action.shell.setup.hadoop.conf.dir", optIn, "own", "mine"))
		x.succeed()
		seen, err := props.ParseXML("seen", []byte(r.scratchFile("seen")))
		if err != nil || seen["site"] != "theirs" || seen["own"] != want || seen["mapreduce.job.tags"] != "howdah-"+digest(x.Key()) {
			t.Errorf("opt-in %s: %v, %v", optIn, seen, err)
		}
		if r.scratchFile("mapred-site.xml") != site {
			t.Error("the machine's file was changed")
		}
	}
}

func TestSharelib(t *testing.T) {
	t.Parallel()
	r := localRig(t)
	r.settings.Sharelib = r.app + "/share"
	for _, name := range []string{"lib_20200101000000/a/old.jar", "lib_20210101000000/a/deep/new.jar", "lib_20210101000000/a/bad.jar", "lib_20210101000000/b/other.jar"} {
		r.write("share/"+name, "")
	}
	r.conf["oozie.action.sharelib.for.shell"], r.conf["oozie.action.sharelib.for.shell.exclude"] = "a,absent", "a/bad.*"
	for optIn, want := range map[string]string{"true": "new.jar", "false": "*.jar"} {
		r.conf["oozie.use.system.libpath"] = optIn
		if got := r.script("echo jars= *.jar", "<capture-output/>").succeed().Data["jars"]; got != want {
			t.Errorf("opt-in %s: got %q, want %q", optIn, got, want)
		}
	}
}

func TestAnArchiveCannotWriteOutside(t *testing.T) {
	t.Parallel()
	r := localRig(t)
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	r.must(errors.Join(w.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: "out", Linkname: r.scratch}), w.WriteHeader(&tar.Header{Name: "out/escaped"}), w.Close()))
	r.write("a.tar", archive.String())
	r.script("true", "<archive>a.tar</archive>").start().fails("JA018", "a.tar")
	if r.exists("file://SCRATCH/escaped") {
		t.Error("the archive wrote outside the working directory")
	}
}

// callbacks makes the attempt's callback wake it, and reports each request's method.
func (x *try) callbacks() <-chan string {
	methods := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		methods <- r.Method + " " + r.URL.RawQuery
		x.Wake()
	}))
	x.t.Cleanup(server.Close)
	x.CallbackURL = server.URL + "?signature=s"
	return methods
}

func TestTheCallbackComesAfterTheResult(t *testing.T) {
	t.Parallel()
	x := localRig(t).script("true")
	calls := x.callbacks()
	x.start()
	call := await.Receive(t, "the callback", calls, x.state)
	if state := x.check().State; call != "POST signature=s" || state != action.OK {
		t.Errorf("got %q in state %q", call, state)
	}
}

func BenchmarkLocalShell(b *testing.B) {
	r := localRig(b)
	for b.Loop() {
		x := r.script("true")
		x.succeed()
		x.release()
	}
}

func TestALauncherThatCanCallBackIsPolledSeldom(t *testing.T) {
	t.Parallel()
	r := localRig(t)
	x := r.script(gated)
	x.callbacks()
	x.start()
	r.await("a longer interval", func() bool { return x.check().Again >= 10*time.Second })
	r.openGate()
	x.wait()
}

// The launcher's message goes to YARN's diagnostics, and its output to the container's log, where the engine masks nothing.
func TestTheLauncherHidesEveryFormOfSecret(t *testing.T) {
	t.Setenv("WORKER_PASSWORD", "inherited")
	r := localRig(t)
	x := r.script(`echo "$WORKER_PASSWORD $DB $PRIVATE_KEY $0 $*" >&2; false`, elements("argument", "--password", "after-option", "https://u:in-url@h"),
		elements("env-var", "DB=jdbc:x://h?password=in-query", "PRIVATE_KEY=by-name")).start()
	shown := x.fails("1", "--password").ErrorMessage + x.log()
	for _, secret := range []string{"inherited", "after-option", "in-url", "in-query", "by-name"} {
		if strings.Contains(shown, secret) {
			t.Errorf("%s is shown", secret)
		}
	}
}

func TestPrepareTakesTheApplicationsFolderLiterally(t *testing.T) {
	t.Parallel()
	r := localRig(t)
	top := r.app
	r.write("app1/out/data", "")
	r.app = top + "/app[12]"
	r.write("out/data", "")
	r.script("true", `<prepare><delete path="ou*"/><mkdir path="new"/></prepare>`).succeed()
	if other, own, made := r.exists(top+"/app1/out/data"), r.exists("APP/out"), r.exists("APP/new"); !other || own || !made {
		t.Errorf("the other application's folder is there: %t, its own: %t, the new one: %t", other, own, made)
	}
}
