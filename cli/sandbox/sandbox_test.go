package sandbox_test

import (
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/howdah/howdah/cli/checkout"
	"github.com/howdah/howdah/cli/checkout/checkouttest"
	"github.com/howdah/howdah/cli/sandbox"
	"github.com/howdah/howdah/connectors/clusters"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/launcher"
	"github.com/howdah/howdah/localstack/testbed/await"
)

// TestMain lets the test binary be the local launcher, as howdah is.
func TestMain(m *testing.M) {
	launcher.RunIfAsked()
	os.Exit(m.Run())
}

var (
	write    = checkouttest.Write
	flow     = checkouttest.Workflow
	shell    = checkouttest.Shell
	inOrder  = checkouttest.InOrder
	deployed = props.Map{"nameNode": "hdfs://prod:8020", "oozie.wf.application.path": "${nameNode}/apps/etl/main"}
)

// rehearsal is one run. A rule with an equals sign is a mock, and any other is real.
type rehearsal struct {
	sandbox.Options
	conf  props.Map
	rules []string
}

func (r *rehearsal) run(t *testing.T, dir string, want job.Status) string {
	t.Helper()
	if r.User = "alice"; r.Dir == "" {
		r.Dir = write(t, nil)
	}
	if r.Settings == nil {
		r.Settings = settings.Default()
	}
	r.Rules = nil
	for _, text := range r.rules {
		parse := sandbox.ParseReal
		if strings.Contains(text, "=") {
			parse = sandbox.ParseMock
		}
		rule, err := parse(text)
		if err != nil {
			t.Fatal(err)
		}
		r.Rules = append(r.Rules, rule)
	}
	app, err := checkout.Locate(dir, r.conf)
	if err != nil {
		t.Fatal(err)
	}
	// A file, unlike a buffer, can be read while it is written.
	out, err := os.Create(filepath.Join(t.TempDir(), "output"))
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	output := func() string {
		text, _ := os.ReadFile(out.Name())
		return string(text)
	}
	ended := make(chan job.Status, 1)
	go func() {
		var status job.Status
		status, err = sandbox.Run(t.Context(), app, r.conf, r.Options, out)
		ended <- status
	}()
	status := await.Receive(t, "the run's end", ended, output)
	if err != nil || status != want {
		t.Fatalf("got %s, %v; want %s:\n%s", status, err, want, output())
	}
	return output()
}

// tree lists the files below a folder, with their contents.
func tree(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var data []byte
			data, err = os.ReadFile(name)
			files[name[len(dir)+1:]] = string(data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func expectFiles(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	if diff := cmp.Diff(want, tree(t, dir)); diff != "" {
		t.Error(diff)
	}
}

func fsAction(commands string) string {
	return "<fs><name-node>${nameNode}</name-node>" + commands + "</fs>"
}

func TestEveryPathStaysInside(t *testing.T) {
	t.Parallel()
	outside := write(t, map[string]string{"keep": "mine"})
	dir := write(t, map[string]string{"main/seed.txt": "seed", "main/workflow.xml": flow("etl", "files", fsAction(`
		<touchz path="/plain"/><touchz path="hdfs://other/../../../up"/><touchz path="s3a://bucket/a/../../b"/><touchz path="gs://../c"/>
		<touchz path="file://`+outside+`/new"/><delete path="file://`+outside+`/keep"/><delete path="/{..,x}/{..,x}/*/keep"/>
		<move source="${wf:appPath()}/s*.txt" target="/moved"/><touchz path="${wf:appPath()}/made"/>
		<chgrp path="/plain" group="analysts"/><delete path="hcat://meta:9083/db/t/day=1"/>`),
		"look", fsAction(`<touchz path="/${fs:exists(concat(wf:appPath(), '/seed.txt'))}-${hcat:exists('hcat://m/db/t/day=1')}-${hcat:exists('hcat://m/db/t/day=2')}"/>
		<delete path="${wf:appPath()}/workflow.xml"/>`))})
	before := tree(t, dir)
	r := rehearsal{conf: deployed}
	r.Dir = write(t, map[string]string{"hcat/db/t/land=de/day=1/x": "", "hcat/db/t/land=de/day=2/x": ""})
	r.run(t, dir+"/main", job.Succeeded)
	expectFiles(t, r.Dir, map[string]string{
		"hdfs/plain": "", "hdfs/up": "", "s3/bucket/b": "", "gs/%2E%2E/c": "", "file" + outside + "/new": "",
		"hdfs/moved": "seed", "hdfs/apps/etl/main/made": "", "hdfs/false-false-true": "", "hcat/db/t/land=de/day=2/x": "",
	})
	expectFiles(t, outside, map[string]string{"keep": "mine"})
	expectFiles(t, dir, before)
}

func TestLinksAndRootsAreNotWrittenThrough(t *testing.T) {
	t.Parallel()
	outside := write(t, map[string]string{"keep": "mine"})
	r := rehearsal{conf: deployed}
	r.Dir = write(t, map[string]string{"hdfs/x": ""})
	if err := os.Symlink(outside, r.Dir+"/hdfs/sample"); err != nil {
		t.Fatal(err)
	}
	for command, message := range map[string]string{
		`<delete path="/sample/keep"/>`: "leads out of the sandbox", `<touchz path="/sample/new"/>`: "leads out of the sandbox",
		`<move source="/x" target="/sample/x"/>`: "FS0", `<delete path="file://` + r.Dir + `"/>`: "root of a filesystem",
	} {
		inOrder(t, r.run(t, write(t, map[string]string{"workflow.xml": flow("etl", "files", fsAction(command))}), job.Killed), message)
	}
	expectFiles(t, outside, map[string]string{"keep": "mine"})

	dir := write(t, map[string]string{"workflow.xml": flow("etl")})
	r.Dir = filepath.Dir(dir)
	if _, err := sandbox.Run(t.Context(), checkout.Application{Kind: job.Workflow, Path: dir}, nil, r.Options, t.Output()); err == nil || !strings.Contains(err.Error(), "holds the application") {
		t.Errorf("a sandbox around the application gave %v", err)
	}
}

func TestMessagesAreOnlyRecorded(t *testing.T) {
	t.Parallel()
	production, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer production.Close()
	var calls atomic.Int32
	go func() {
		for conn, err := production.Accept(); err == nil; conn, err = production.Accept() {
			calls.Add(1)
			conn.Close()
		}
	}()
	address := production.Addr().String()
	definition := strings.Replace(flow("etl",
		"mail", "<email xmlns='uri:oozie:email-action:0.2'><to>boss@example.com</to><subject>done</subject><body>all well</body></email>",
		"ssh", "<ssh xmlns='uri:oozie:ssh-action:0.2'><host>"+address+"</host><command>deploy</command></ssh>",
		"call", "<http xmlns='uri:howdah:http-action:0.1'><url>http://"+address+"/hook?key=${password}</url></http>",
		"files", fsAction("<mkdir path='/x'/>"),
		"query", "<hive2 xmlns='uri:oozie:hive2-action:1.0'><jdbc-url>jdbc:hive2://"+address+"</jdbc-url><query>drop table t</query></hive2>",
		"script", shell("true"),
	), "</workflow-app>", `<info xmlns="uri:oozie:sla:0.2"><nominal-time>2024-01-01T00:00Z</nominal-time><should-end>1</should-end>
		<alert-events>end_miss</alert-events><alert-contact>ops@example.com</alert-contact></info></workflow-app>`, 1)
	r := rehearsal{rules: []string{"*"}, conf: props.Map{"nameNode": "hdfs://" + address, "password": "opensesame", "oozie.wf.workflow.notification.url": "http://" + address + "/$status"}}
	r.Settings = settings.Default()
	r.Settings.SMTP.Host, r.Settings.SMTP.Port = "127.0.0.1", production.Addr().(*net.TCPAddr).Port
	r.Settings.Clusters = map[string]clusters.Cluster{"prod": {NameNodes: []string{address}, ResourceManagers: []string{"http://" + address}}}
	out := r.run(t, write(t, map[string]string{"workflow.xml": definition}), job.Succeeded)
	inOrder(t, out, "mail  (email, recorded)", "ssh "+address+" deploy", "GET http://"+address+"/hook?key=********", "query  (hive2, mocked)", "--real does not apply")
	for _, line := range []string{"mail to boss@example.com: done", "mail to ops@example.com", "GET http://" + address + "/SUCCEEDED"} {
		inOrder(t, out, "not sent: "+line)
	}
	if mails := tree(t, r.Dir+"/outbox"); calls.Load() != 0 || len(mails) != 2 {
		t.Errorf("production had %d calls, and the outbox has %d mails", calls.Load(), len(mails))
	}
}

func TestMocks(t *testing.T) {
	t.Parallel()
	dir := write(t, map[string]string{
		"main/workflow.xml": flow("etl",
			"count", shell("count.sh", "<argument>a b</argument><argument>${password}</argument><file>/shared/bin/count.sh</file><file>built.jar</file><capture-output/>"),
			"child", "<sub-workflow><app-path>${nameNode}/apps/etl/${wf:actionData('count')['next']}</app-path></sub-workflow>",
			"other", "<sub-workflow><app-path>/team/flows/report</app-path></sub-workflow>"),
		"load/workflow.xml": flow("load", "insert retry-max='2'",
			"<shell xmlns='uri:oozie:shell-action:1.0'><prepare><delete path='/out/*'/><mkdir path='/out/new'/></prepare><exec>insert</exec></shell>"),
		"flows/report/workflow.xml": flow("report", "insert", shell("report")),
		"bin/count.sh":              "",
	}) + "/main"
	r := rehearsal{conf: props.Merge(deployed, props.Map{"password": "it's secret"}), rules: []string{"count=error", "count=ok:rows=1,2,next=load", "typo=ok"}}
	r.Dir = write(t, map[string]string{"hdfs/out/old": ""})
	out := r.run(t, dir, job.Succeeded)
	inOrder(t, out, "count  (shell, mocked)", "$ count.sh 'a b' ********", "would need hdfs://prod:8020/apps/etl/main/built.jar",
		"OK           child / insert  (shell, mocked)", "OK           other / insert", "warning: typo matched no action")
	if strings.Count(out, "would need") != 1 || checkout.Exists(r.Dir+"/hdfs/out/old") || !checkout.Exists(r.Dir+"/hdfs/out/new") {
		t.Errorf("count.sh was not found, or <prepare> was not done:\n%s", out)
	}

	r.rules = []string{"count=ok:next=load", "load/insert=error:JA018"}
	inOrder(t, r.run(t, dir, job.Killed), "ERROR        child / insert  (shell, mocked, retry 2 of 2, error code JA018)", "failed 3 times")
	r.rules = []string{"count=ok:next=absent", "child=ok"}
	inOrder(t, r.run(t, dir, job.Succeeded), "child  (sub-workflow, mocked)", "workflow hdfs://prod:8020/apps/etl/absent")

	for _, bad := range []string{"a", "a=fine", "=ok", "[=ok", "a=ok:rows", "a=ok:@absent"} {
		if _, err := sandbox.ParseMock(bad); err == nil {
			t.Errorf("the mock %q was accepted", bad)
		}
	}
}

func TestRealAction(t *testing.T) {
	t.Parallel()
	dir := write(t, map[string]string{
		"main/copy.sh": "#!/bin/sh\necho $AWS_ACCESS_KEY_ID $(cat ${1#file://}) > ${2#file://}/result; echo changed > ${1#file://}; echo rows=3",
		"main/in.txt":  "seed",
		"main/workflow.xml": flow("etl", "copy", `<shell xmlns="uri:oozie:shell-action:1.0"><resource-manager>prod:8032</resource-manager><name-node>${nameNode}</name-node>
			<prepare><mkdir path="/out"/></prepare><exec>copy.sh</exec><argument>${wf:appPath()}/in.txt</argument><argument>${nameNode}/../out</argument>
			<env-var>AWS_ACCESS_KEY_ID=production</env-var><file>copy.sh</file><capture-output/></shell>`,
			"next", shell("next", "<argument>${wf:actionData('copy')['rows']}</argument>")),
	})
	before := tree(t, dir)
	r := rehearsal{conf: deployed, rules: []string{"co*"}}
	inOrder(t, r.run(t, dir+"/main", job.Succeeded), "rows=3", "$ next 3")
	expectFiles(t, r.Dir, map[string]string{"hdfs/out/result": "sandbox seed\n", "hdfs/apps/etl/main/in.txt": "changed\n"})
	expectFiles(t, dir, before)
}

func TestBundleFromACheckout(t *testing.T) {
	t.Parallel()
	dir := write(t, map[string]string{
		"all/bundle.xml":        checkouttest.Bundle("hdfs://prod/oozie/daily/coordinator.xml"),
		"daily/coordinator.xml": checkouttest.Coordinator("s3://apps/v2/load", "s3://logs/in"),
		"load/workflow.xml":     flow("load", "work", shell("load", "<argument>${fs:isDir('/output/load')}</argument>")),
	})
	r := rehearsal{conf: props.Map{}}
	r.Dir = write(t, map[string]string{"s3/logs/in/01/_SUCCESS": "", "s3/logs/in/02/_SUCCESS": ""})
	inOrder(t, r.run(t, dir+"/all", job.Succeeded), "first@1 / work  (shell, mocked)", "$ load false", "SUCCEEDED    first@2", "all SUCCEEDED")
}
