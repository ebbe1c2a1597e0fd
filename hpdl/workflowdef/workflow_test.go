package workflowdef_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/howdah/howdah/engine/action/builtin"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/el"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/workflowdef"
	"github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

func properties(namesAndValues ...string) string {
	xml := ""
	for i := 0; i < len(namesAndValues); i += 2 {
		xml += "<property><name>" + namesAndValues[i] + "</name><value>" + namesAndValues[i+1] + "</value></property>"
	}
	return xml
}

func action(name, body string) string {
	return `<action name="` + name + `">` + body + `<ok to="end"/><error to="end"/></action>`
}

func TestParseGivesTheCodeOfOoziesFirstCheck(t *testing.T) {
	long := strings.Repeat("n", workflowdef.MaxNameLength+1)
	for content, want := range map[string]string{
		`<start to="nowhere"/>` + killXML + killXML + `<oops/>`: "E0701",
		`<start to="nowhere"/>` + killXML + killXML:             "E0705",
		`<start to="` + long + `"/>` + action(long, "<fs/>"):    "E0724",
		ladder(workflowdef.MaxNodes / 5):                        "E0736",
	} {
		if app, problems := builtin.Types.Language.Parse("f", definition(content)); app != nil || diag.Code(problems.Err()) != want {
			t.Errorf("got %s, want %s", problems, want)
		}
	}
}

func TestConfigure(t *testing.T) {
	app := parse(t, `<parameters><property><name>input</name></property>`+
		properties("a", "parameter", "b", "parameter", "c", " ${a}${none}/${b} ", "none", "")+`</parameters><start to="end"/>`+
		`<action name="x" retry-max="${tries}"><fs/><ok to="end"/><error to="end"/></action>`)
	got, err := app.Configure(props.Traced{Values: props.Map{"input": "${c}", "a": "given", "b": ""}}, props.Map{"a": "file", "b": "file", "tries": "2"})
	if diff := cmp.Diff(props.Map{"input": "given/file", "a": "given", "b": "file", "c": "given/file", "tries": "2"}, got.Values); diff != "" {
		t.Error(diff, err)
	}
	for want, layers := range map[string][2]props.Map{
		"E0738: required parameters have no value and no default: `input` (the job has `inptu`)": {{"inptu": "x"}},

		"E0808: the property name `HOURS`":        {{"input": "x", "HOURS": "1"}},
		"E0808: the property name `user.name`":    {{"input": "x"}, {"user.name": "root"}},
		"E0803: property `c` refers to itself":    {{"input": "x", "a": "${c}", "c": "${c}"}},
		"E0703: in `${tries}`: variable [tries] ": {{"input": "x"}},
	} {
		if _, err := app.Configure(props.Traced{Values: layers[0]}, layers[1]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestActionDefaults(t *testing.T) {
	got, err := workflowdef.ActionDefaults(props.Map{"a": "file", "b": "${a}", "c": "${x}"}, props.Map{"a": "job", "b": "job", "c": "job"})
	if diff := cmp.Diff(props.Map{"a": "file", "b": "file", "c": "job"}, got); diff != "" {
		t.Error(diff, err)
	}
}

func TestEffectiveBody(t *testing.T) {
	parent := parse(t, `<global><job-tracker>parent</job-tracker><name-node>parent</name-node><job-xml>p.xml</job-xml>`+
		`<configuration>`+properties("p", "parent", "g", "parent")+`</configuration></global><start to="end"/>`)
	app := parse(t, `<global><resource-manager>rm</resource-manager><launcher><queue>launcher</queue></launcher>`+
		`<job-xml>g.xml</job-xml><job-xml>both.xml</job-xml>`+
		`<configuration>`+properties("g", "global", "o", "global", "oozie.launcher.queue", "global")+`</configuration></global><start to="end"/>`+
		action("java", `<java><name-node>own</name-node><launcher><vcores>2</vcores><memory.mb>9</memory.mb></launcher><job-xml>both.xml</job-xml>`+
			`<configuration>`+properties("o", "own", "g", " ", "oozie.launcher.vcores", "3")+`</configuration><main-class>M</main-class></java>`)+
		action("fs", `<fs/>`)+
		action("sub", `<sub-workflow><app-path>p</app-path></sub-workflow>`)+
		action("ssh", `<ssh xmlns="uri:oozie:ssh-action:0.2"><host>h</host><command>c</command></ssh>`))
	inherited := parse(t, `<start to="end"/>`).GlobalFor(parent.GlobalFor(""))

	for name, want := range map[string]string{
		"java": "[rm] [] [own] [p.xml g.xml both.xml] map[d:file g:global o:own oozie.launcher.memory.mb:9 oozie.launcher.queue:launcher oozie.launcher.vcores:3 p:parent]",
		"fs":   "[] [] [parent] [p.xml g.xml both.xml] map[d:file g:global o:global oozie.launcher.queue:launcher p:parent]",
		"sub":  "[rm] [] [parent] [p.xml g.xml both.xml] map[g:global o:global oozie.launcher.queue:launcher p:parent]",
		"ssh":  "[] [] [] [] map[]",
	} {
		node := app.Node(name)
		before := xmldoc.String(node.Body)
		body, err := app.EffectiveBody(node, inherited, props.Map{"d": "file", "p": "file"})
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprint(xmldoc.Texts(body, "resource-manager"), xmldoc.Texts(body, "job-tracker"), xmldoc.Texts(body, "name-node"),
			xmldoc.Texts(body, "job-xml"), props.FromElement(body.SelectElement("configuration")))
		if got != want || xmldoc.String(node.Body) != before || body.NamespaceURI() != node.Body.NamespaceURI() {
			t.Errorf("%s: got %s from %s", name, got, xmldoc.String(body))
		}
	}
	if _, err := app.EffectiveBody(app.Node("fs"), `{"format":2}`, nil); diag.Code(err) != "E0700" {
		t.Errorf("a newer format gave %v", err)
	}
}

func newRun() *workflowtest.Run {
	return &workflowtest.Run{
		Info:      workflowdef.Job{ID: "1-W", Name: "w", AppPath: "/app", User: "ada", Run: 2, Conf: props.Map{"a.b": " x ", "blank": ""}},
		LastError: "bad",
		Nodes: map[string]workflowdef.NodeState{
			"bad":      {Transition: "mail", ErrorCode: "JA018", ErrorMessage: "<boom>", ExternalID: "app_1", ExternalStatus: "FAILED", TrackerURI: "rm"},
			"unloaded": {Stats: "{}"},
			"mr": {
				Data:  props.Map{"k": "v"},
				Stats: `{"ACTION_TYPE":"MAP_REDUCE","org.apache.hadoop.mapreduce.TaskCounter":{"MAP_INPUT_RECORDS":90000000}}`,
			},
		},
		Files: map[string]int64{"/in/a": 3, "/in/b": 4, "/in/sub/c": 100},
	}
}

func TestFunctions(t *testing.T) {
	for text, want := range map[string]string{
		"${wf:id()} ${wf:name()} ${wf:appPath()} ${wf:user()} ${wf:run() + 1} ${wf:group() eq null}":         "1-W w /app ada 3 true",
		"[${a.b}] [${wf:conf('a.b')}] ${wf:conf('blank') eq null}":                                           "[x] [ x ] true",
		"${wf:errorCode(wf:lastErrorNode())} ${wf:errorMessage('bad')} ${wf:transition('bad')}":              "JA018 <boom> mail",
		"${wf:actionExternalId('bad')} ${wf:actionExternalStatus('bad')} ${wf:actionTrackerUri('bad')}":      "app_1 FAILED rm",
		"${wf:errorCode('never') eq null} ${wf:actionData('never')} ${wf:actionData('mr').k}":                "true {} v",
		"${hadoop:counters('mr')[RECORDS][MAP_IN]} [${hadoop:counters('mr')['none']['x']}]":                  "90000000 []",
		"${fs:exists('/in/?')} ${fs:exists('/out')} ${fs:isDir('/in')} ${fs:isDir('/out')}":                  "true false true false",
		"${fs:dirSize('/in')} ${fs:dirSize('/in/a')} ${fs:fileSize('/in/b')} ${fs:blockSize('/out')}":        "7 -1 4 -1",
		"${fs:blockSize('/in/a') / MB} ${hcat:exists('/in/a')} ${hadoop:conf('h', 'k')} ${wf:callback('s')}": "128.0 true k@h callback?status=s",
	} {
		if got, err := el.Evaluate(text, workflowdef.NewEnv(newRun())); got != want || err != nil {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
	}
	for _, text := range []string{"${blank}", "${hadoop:counters('bad')}", "${hadoop:counters('unloaded')[RECORDS][MAP_IN] gt 0}", "${fs:exists(wf:conf('absent'))}"} {
		if _, err := el.Evaluate(text, workflowdef.NewEnv(newRun())); diag.Code(err) != el.Code {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestAnOutageIsNeverTakenForAbsence(t *testing.T) {
	run := newRun()
	run.Err = errors.New("unreachable")
	for _, name := range strings.Fields("fs:exists fs:isDir fs:fileSize fs:dirSize fs:blockSize hcat:exists hadoop:counters wf:errorCode wf:actionData") {
		if _, err := el.Evaluate("${"+name+"('/out')}", workflowdef.NewEnv(run)); !errors.Is(err, run.Err) || diag.Code(err) != "" {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestDecide(t *testing.T) {
	for cases, want := range map[string]string{
		`<case to="a">TRUE</case><case to="kill"> ${1 lt 2} </case><case to="a">true</case>`: "kill",
		`<case to="a">${false}</case>`:                           "end",
		`<case to="a">true</case><case to="a">${missing}</case>`: el.Code,
	} {
		app := parse(t, `<start to="d"/><decision name="d"><switch>`+cases+`<default to="end"/></switch></decision>`+killXML+action("a", "<fs/>"))
		if to, _, err := app.Node("d").Decide(workflowdef.NewEnv(newRun())); to+diag.Code(err) != want {
			t.Errorf("%s: got %q, %v", cases, to, err)
		}
	}
}
