package coordinatordef

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/howdah/howdah/hpdl/calendar"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

const (
	schedule = `frequency="60" start="2025-03-10T10:00Z" end="2025-04-01T00:00Z" timezone="UTC"`
	datasets = `<datasets>
<dataset name="a" frequency="60" initial-instance="2025-03-09T00:00Z" timezone="UTC"><uri-template>a/${DAY}${HOUR}</uri-template><done-flag/></dataset>
<dataset name="b" frequency="60" initial-instance="2025-03-09T00:00Z" timezone="UTC"><uri-template>b/${DAY}${HOUR}</uri-template></dataset>
<dataset name="ny" frequency="${coord:days(1)}" initial-instance="2025-03-01T05:00Z" timezone="America/New_York"><uri-template>${DAY}T${HOUR}</uri-template></dataset>
<dataset name="t" frequency="60" initial-instance="2025-03-09T00:00Z" timezone="UTC"><uri-template>hcat://m:9083/db/logs/hour=${HOUR};zone=eu</uri-template></dataset>
</datasets>`
)

var (
	nominal     = time.Date(2025, 3, 10, 10, 0, 0, 0, time.UTC)
	errNameNode = errors.New("the NameNode is down")
	included    = map[string]string{
		"outer":  "<datasets><include>inner</include></datasets>",
		"inner":  `<datasets><dataset name="a" frequency="60" initial-instance="2025-01-01T00:00Z" timezone="UTC"><uri-template>${base}/${YEAR}</uri-template></dataset></datasets>`,
		"circle": "<datasets><include>circle</include></datasets>",
		"bad":    "<datasets>\n" + `<dataset name="a" frequency="0" initial-instance="2025-01-01T00:00Z" timezone="UTC"/></datasets>`,
	}
)

// definition takes properties as name=value.
func definition(attributes, body string, properties ...string) string {
	var conf string
	for _, property := range properties {
		name, value, _ := strings.Cut(property, "=")
		conf += "<property><name>" + name + "</name><value>" + value + "</value></property>"
	}
	if conf != "" {
		conf = "<configuration>" + conf + "</configuration>"
	}
	return `<coordinator-app xmlns="uri:oozie:coordinator:0.5" name="${coord:user()}-c" ` + attributes + ">\n" + body +
		"<action><workflow><app-path>${base}/wf</app-path>" + conf + "</workflow></action></coordinator-app>"
}

func input(name, dataset string, calls ...string) string {
	instances := "<instance>${coord:" + calls[0] + "}</instance>"
	if len(calls) > 1 {
		instances = "<start-instance>${coord:" + calls[0] + "}</start-instance><end-instance>${coord:" + calls[1] + "}</end-instance>"
	}
	return `<data-in name="` + name + `" dataset="` + dataset + `">` + instances + "</data-in>"
}

func inputs(events ...string) string {
	return "<input-events>" + strings.Join(events, "") + "</input-events>"
}

func hadoopConf(host, name string) (string, error) { return host + name, nil }

// load passes the coordinator through JSON, as the engine does.
func load(text, zone string) (*App, error) {
	loaded, _, err := Load(Source{
		File: "c.xml", Data: []byte(text), ProcessingZone: zone, HadoopConf: hadoopConf,
		Submitted: props.Map{"user.name": "ann", "base": "/x"}, Defaults: props.Map{"base": "/unused", "deep": "${base}/y", "late": "${2 * HOURS}"},
		Include: func(uri string) ([]byte, error) {
			if text, ok := included[uri]; ok {
				return []byte(text), nil
			}
			return nil, errNameNode
		},
	})
	if err != nil {
		return nil, err
	}
	data, _ := json.Marshal(loaded)
	app := new(App)
	return app, errors.Join(json.Unmarshal(data, app), app.Open(hadoopConf))
}

func materialize(text string) (*Action, error) {
	app, err := load(text, "UTC")
	if err != nil {
		return nil, err
	}
	return app.Materialize(Occasion{ID: "C@1", Number: 1, Nominal: nominal, Actual: nominal.Add(2 * time.Hour)})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func among(uris ...string) Exists {
	return func(uri string) (bool, error) {
		return slices.Contains(uris, strings.TrimSuffix(uri, "/_SUCCESS")), nil
	}
}

func TestRefusals(t *testing.T) {
	swap := func(old, new string) string { return definition(strings.Replace(schedule, old, new, 1), "") }
	with := func(body string, properties ...string) string { return definition(schedule, body, properties...) }
	for text, want := range map[string]string{
		"<coordinator-app>":               "c.xml:1",
		swap(`"60"`, `"0"`):               "c.xml:1:1: E1003: frequency: it must be positive",
		swap(`"60"`, `"0 0 1 5 *"`):       "E1003: the frequency `0 0 1 5 *` gives no time",
		swap(`"60"`, `"${coord:day(1)}"`): "did you mean `coord:days`",
		swap("2025-04", "2025-02"):        "E1003: the start, 2025-03-10T10:00Z, must be earlier",
		swap("UTC", "Paris"):              "E1003: timezone",

		with("<controls><execution>fifo</execution></controls>"):                       "c.xml:2:11: E1003",
		with("<parameters><property><name>p</name></property></parameters>"):           "E0738",
		with(datasets + inputs(input("i", "nyc", "current(0)"))):                       "E0803: no dataset is named `nyc`",
		with(datasets + inputs(input("i", "a", "current(n)"))):                         "E1004",
		with(datasets + inputs(input("i", "a", "current(0)},${coord:current(1)"))):     "E1021",
		with(datasets+inputs(input("i", "a", "current(0)")), "p=${coord:dataIn('j')}"): "E1004",
		with("", "p=${coord:current(0)}"):                                              "E1004",
		with("<datasets><include>circle</include></datasets>"):                         "more than 100 files",
		with("<datasets><include>bad</include></datasets>"):                            "bad:2:1: E1003: frequency",
		with("<datasets><include>outer</include><include>inner</include></datasets>"):  "already included",
		with(`<input-logic><data-in dataset="i"/></input-logic>`):                      "E1028",

		with(datasets + inputs(input("i", "a", "current(0)", "current(-1)"))):                   "E1010: c.xml:7",
		with(datasets + inputs(input("i", "a", "current(-1)", "latest(0)"))):                    "both ends",
		with(datasets + inputs(input("i", "a", "latest(1)"))):                                   "0 or a negative number",
		with(datasets + inputs(input("i", "a", "current(0)", "current(2000000000)"))):           "at most 100000 instances",
		with(datasets + inputs(input("i", "a", "absolute('2025-03-10T08:30Z')", "current(0)"))): "is not an instance",
	} {
		if _, err := materialize(text); diag.Code(err) == "" || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s, for\n%s", err, want, text)
		}
	}
	if _, err := materialize(with("<datasets><include>other</include></datasets>")); !errors.Is(err, errNameNode) {
		t.Errorf("an include that cannot be read now gives %v", err)
	}
}

func TestControls(t *testing.T) {
	for body, want := range map[string]Controls{
		"": {120, 1, 12, FIFO},
		"<timeout>${coord:days(2)}</timeout><concurrency>-1</concurrency>":             {2880, -1, 12, FIFO},
		"<timeout>-5</timeout><execution>LIFO</execution><throttle>0</throttle>":       {-1, 1, 500, LIFO},
		"<timeout>999999</timeout><execution>NONE</execution><throttle>501</throttle>": {86400, 1, 500, None},
	} {
		if got := must(load(definition(schedule, "<controls>"+body+"</controls>"), "UTC")).Controls; got != want {
			t.Errorf("%s gives %v, want %v", body, got, want)
		}
	}
}

func TestInstances(t *testing.T) {
	for event, want := range map[string]string{
		input("i", "a", "current(-2)", "current(0)"):                                     "a/1010 a/1009 a/1008",
		input("i", "a", "current(-2000000000)", "current(-33)"):                          "a/0901 a/0900",
		input("i", "a", "currentRange(1, 2)"):                                            "a/1012 a/1011",
		input("i", "a", "current(-35)"):                                                  "",
		input("i", "a", "offset(-30, 'MINUTE')"):                                         "a/1009",
		input("i", "a", "offset(-150, 'MINUTE')", "offset(-1, 'HOUR')"):                  "a/1009 a/1008",
		input("i", "a", "absolute('2025-03-10T09:00Z')", "current(0)"):                   "a/1010 a/1009",
		input("i", "a", "endOfWeeks(-1)", "current(-33)"):                                "a/0901 a/0900",
		input("i", "a", `formatTime(coord:current(0), "yyyy-MM-dd'T03:00Z'")`):           "a/1003",
		input("i", "ny", "current(-2)", "current(0)"):                                    "10T04 09T05 08T05",
		input("i", "ny", "current(coord:hoursInDay(-1) - coord:daysInMonth(0))"):         "02T05",
		input("i", "ny", "current(coord:tzOffset() / 60)"):                               "06T05",
		`<data-in name="i" dataset="a"><instance>2025-03-01T07:00Z</instance></data-in>`: "a/0107",
	} {
		action := must(materialize(definition(schedule, datasets+inputs(event))))
		if got := strings.Join(action.Inputs[0].URIs, " "); got != want {
			t.Errorf("%s gives %q, want %q", event, got, want)
		}
	}
}

func TestIncludesAndProcessingZone(t *testing.T) {
	event := inputs(input("i", "a", "current(0)"))
	if got := must(materialize(definition(schedule, "<datasets><include>outer</include></datasets>"+event))).Inputs[0].URIs[0]; got != "/x/2025" {
		t.Errorf("the included dataset gives %s", got)
	}
	overridden := strings.Replace(datasets, "<datasets>", "<datasets><include>outer</include>", 1)
	app := must(load(definition(strings.Replace(schedule, `"60"`, `"0 9 * * *"`, 1), overridden+event, "at=${coord:nominalTime()}"), "GMT+0800"))
	action := must(app.Materialize(Occasion{Nominal: app.From(time.Time{})}))
	if got := action.Inputs[0].URIs[0] + " " + must(action.Properties(&Progress{}))["at"]; got != "a/1109 2025-03-11T09:00+0800" {
		t.Errorf("in GMT+0800, the first action has %s", got)
	}
}

func TestWorkflowConf(t *testing.T) {
	want := props.Map{}
	var properties []string
	for i, c := range [][2]string{
		{"${deep} ${coord:conf('user.name')} ${coord:name()} ${coord:actionId()} ${hadoop:conf('nn', '.x')}", "/x/y ann ann-c C@1 nn.x"},
		{"${coord:formatTime(coord:dateOffset(coord:actualTime(), -1, 'MONTH'), 'MMM d HH')}", "Feb 10 12"},
		{"${coord:dateTzOffset(coord:nominalTime(), 'PST')} ${coord:epochTime(coord:nominalTime(), 'true')}", "2025-03-10T03:00Z 1741600800000"},
		{"${coord:dataIn('i')}", "hcat://m:9083/db/logs/hour=10;zone=eu,hcat://m:9083/db/logs/hour=09;zone=eu"},
		{"${coord:databaseIn('i')}.${coord:tableIn('i')} ${coord:databaseOut('o')}.${coord:tableOut('o')}", "db.logs db.logs"},
		{"${coord:dataInPartitionFilter('i', 'pig')}", "(hour=='10' AND zone=='eu') OR (hour=='09' AND zone=='eu')"},
		{"${coord:dataInPartitionMin('i', 'hour')}-${coord:dataInPartitionMax('i', 'hour')}", "09-10"},
		{"${coord:dataInPartitions('one', 'hive-export')}", "hour='10',zone='eu'"},
		{"${coord:dataOutPartitions('o')} ${coord:dataOutPartitionValue('o', 'hour')}", "'hour=11,zone=eu' 11"},
	} {
		properties = append(properties, fmt.Sprint("p", i, "=", c[0]))
		want[fmt.Sprint("p", i)] = c[1]
	}
	action := must(materialize(definition(schedule, datasets+inputs(input("i", "t", "current(-1)", "current(0)"), input("one", "t", "current(0)"))+
		`<output-events><data-out name="o" dataset="t"><instance>${coord:current(1)}</instance></data-out></output-events>`,
		append(properties, "user.name=root", "base=own", "again=own", "deep=${coord:conf('none')}")...)))
	want = props.Merge(want, props.Map{"user.name": "ann", "base": "own", "again": "rerun", "deep": "/x/y", "late": "${2 * HOURS}",
		"oozie.wf.application.path": "/x/wf", "oozie.coord.action.nominal_time": "1741600800000"})
	if diff := cmp.Diff(want, must(action.WorkflowConf(&Progress{Ready: true}, props.Map{"again": "rerun"})).Values); diff != "" {
		t.Error(diff)
	}
}

func TestCheckRemembersAndNeverTakesAnErrorForAbsence(t *testing.T) {
	action := must(materialize(definition(schedule,
		datasets+inputs(input("i", "b", "current(-2)", "current(0)"), input("j", "a", "latest(-2)", "latest(-1)")), "j=${coord:dataIn('j')}")))
	var progress Progress
	outcome := must(action.Check(&progress, 0, among("b/1010", "b/1008")))
	files, _ := action.Missing(&progress).Fields()
	if files != "b/1009/_SUCCESS#b/1008/_SUCCESS!!${coord:latestRange(-2,-1)}" || !slices.Equal(outcome.Absent, []Absent{{URI: "b/1009/_SUCCESS"}}) {
		t.Fatalf("misses %s, and awaits %v", files, outcome.Absent)
	}
	there := among("b/1009", "b/1008", "a/1013", "a/1012", "a/1011", "a/1003", "a/0900")
	_, err := action.Check(&progress, 0, func(uri string) (bool, error) {
		if uri == "a/1011" {
			return false, errNameNode
		}
		return there(uri)
	})
	if !errors.Is(err, errNameNode) || progress.Ready {
		t.Fatalf("with an unreadable instance: %v, ready %t", err, progress.Ready)
	}
	must(action.Check(&progress, 0, there))
	if got := must(action.Properties(&progress))["j"]; !progress.Ready || got != "a/1011,a/1003" {
		t.Errorf("ready %t, with %s", progress.Ready, got)
	}
}

func TestLogic(t *testing.T) {
	const i, j, waits = `<data-in dataset="i"/>`, `<data-in dataset="j"/>`, "${coord:dataIn('x')}"
	events := datasets + inputs(input("i", "a", "current(-1)", "current(0)"), input("j", "b", "current(-1)", "current(0)"),
		input("f", "a", "future(0, 3)", "future(1, 3)"))
	for _, c := range []struct {
		logic, there string
		waited       time.Duration
		want         string
	}{
		{`<or name="x">` + i + j + `</or>`, "a/1010 b/1010 b/1009", 0, "b/1010,b/1009"},
		{`<or name="x">` + i + j + `</or>`, "a/1010 b/1010", 0, waits},
		{`<or name="x"><data-in dataset="i" wait="10"/>` + j + `</or>`, "b/1010 b/1009", 9 * time.Minute, waits},
		{`<or name="x"><data-in dataset="i" wait="10"/>` + j + `</or>`, "b/1010 b/1009", 10 * time.Minute, "b/1010,b/1009"},
		{`<and name="x" min="1">` + i + j + `</and>`, "a/1009 b/1010", 0, "b/1010,a/1009"},
		{`<and name="x" min="1" wait="5">` + i + j + `</and>`, "a/1009 b/1010", 0, waits},
		{`<and name="x"><data-in dataset="i" min="0"/>` + j + `</and>`, "b/1009 b/1010", 0, "b/1010,b/1009"},
		{`<combine name="x">` + i + j + `</combine>`, "a/1009 b/1009 b/1010", 0, "b/1010,a/1009"},
		{`<data-in name="x" dataset="f"/>`, "a/1011 a/1013", 0, "a/1011,a/1013"},
		{`<data-in name="x" dataset="f"/>`, "a/1011 a/1014", 0, waits},
		{`<data-in name="x" dataset="f" min="1"/>`, "a/1011 a/1014", 0, "a/1011"},
	} {
		action := must(materialize(definition(schedule, events+"<input-logic>"+c.logic+"</input-logic>", "x="+waits)))
		var progress Progress
		outcome := must(action.Check(&progress, c.waited, among(strings.Fields(c.there)...)))
		if got := must(action.Properties(&progress))["x"]; got != c.want || progress.Ready != (got != waits) || progress.Ready != (outcome.Absent == nil) {
			t.Errorf("%s with %s after %v: %s, ready %t, %v; want %s", c.logic, c.there, c.waited, got, progress.Ready, outcome, c.want)
		}
	}
}

func TestSLA(t *testing.T) {
	text := strings.NewReplacer("</workflow>", `</workflow><sla:info><sla:nominal-time>${coord:nominalTime()}</sla:nominal-time>
		<sla:should-end>${late}</sla:should-end></sla:info>`, " name=", ` xmlns:sla="uri:oozie:sla:0.2" name=`).Replace(definition(schedule, ""))
	info := must(must(materialize(text)).SLA())
	if got := info.NamespaceURI() + " " + xmldoc.Text(info, "nominal-time") + " " + xmldoc.Text(info, "should-end"); got != "uri:oozie:sla:0.2 "+calendar.Format(nominal, time.UTC)+" 120" {
		t.Errorf("got %s", got)
	}
}
