package rest_test

import (
	"context"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"flag"
	"fmt"
	"html"
	"io"
	"log/slog"
	"math/rand/v2"
	"mime"
	"mime/quotedprintable"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/howdah/howdah/api"
	"github.com/howdah/howdah/api/rest"
	"github.com/howdah/howdah/api/wire"
	"github.com/howdah/howdah/connectors/mail"
	"github.com/howdah/howdah/connectors/mail/mailtest"
	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/outbox"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/secret"
	"github.com/howdah/howdah/hpdl/xmldoc"
	"github.com/howdah/howdah/localstack/testbed/enginetest"
)

var leakSeeds = flag.Int("leak-seeds", 3, "how many random job families to search for secrets")

// TestNoSecretLeaves plants secrets in random job families, and searches all that comes out.
func TestNoSecretLeaves(t *testing.T) {
	t.Parallel()
	for seed := range *leakSeeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			smtp := mailtest.Start(t, mail.Server{})
			log := &lockedBuffer{}
			enginetest.Run(t, func(w *enginetest.World) {
				w.Settings.SMTP = smtp.Settings
				f := newPlantedFamily(w, seed)
				f.start([]string{"bundle", "coord", "wf"}[seed%3])
				f.change()
				f.callRoutes(true)
				f.crawlConsole()
				f.callRoutes(false)
				f.searchMessages(smtp.Mails(), log.String())
			}, func(ports *engine.Ports) {
				ports.Log = slog.New(slog.NewTextHandler(log, nil))
				ports.Executors = func(types map[string]action.Executor) { types["shell"] = echo{} }
			})
		})
	}
}

// echo is a shell action that gives its arguments away. With <exec>capture</exec> it succeeds, and
// captures a token that nothing else knows: its argument, decoded from hex. Otherwise it fails.
type echo struct{}

func (echo) Start(_ context.Context, a *action.Attempt) (action.Result, error) {
	if xmldoc.Text(a.Body, "exec") == "capture" {
		token, err := hex.DecodeString(xmldoc.Text(a.Body, "argument"))
		return action.Result{State: action.OK, Data: props.Map{"session.token": string(token)}}, err
	}
	// Logs and explanations cut this within some secret.
	long := strings.Repeat(strings.Join(xmldoc.Texts(a.Body, "argument"), ","), 12)
	return action.Result{State: action.Failed, ErrorCode: "1", ErrorMessage: long + "\n" + inAllForms(a)}, nil
}

func (echo) Check(context.Context, *action.Attempt) (action.Result, error) {
	return action.Result{}, nil
}
func (echo) Release(context.Context, *action.Attempt) error { return nil }

func (echo) Log(_ context.Context, a *action.Attempt, w io.Writer) error {
	_, err := io.WriteString(w, inAllForms(a))
	return err
}

func inAllForms(a *action.Attempt) string {
	var forms []string
	for _, text := range xmldoc.Texts(a.Body, "argument") {
		quoted, _ := json.Marshal(text)
		forms = append(forms, text, url.QueryEscape(text), xmldoc.Escape(text), string(quoted),
			base64.StdEncoding.EncodeToString([]byte(text)), base64.StdEncoding.EncodeToString([]byte("etl:"+text)),
			"'"+strings.ReplaceAll(text, "'", `'\''`)+"'", props.Map{"said": text}.Properties())
	}
	return strings.Join(forms, "\n")
}

// plantedFamily is one random family of jobs, and the secrets in it.
type plantedFamily struct {
	*enginetest.World
	random  *rand.Rand
	handler http.Handler
	cookie  *http.Cookie
	// parts maps the pieces by which a secret is recognized, in any form or cut short, to where it was planted.
	parts map[string]string
	// name is that of the property that has the main password.
	name string
	// masks counts the Masks that were met, which shows that the search looked where secrets were.
	masks int
}

func newPlantedFamily(w *enginetest.World, seed int) *plantedFamily {
	return &plantedFamily{
		World:   w,
		random:  rand.New(rand.NewPCG(uint64(seed), 0)),
		handler: api.New(w.Engine, api.Options{AdminToken: "token", AdminUser: enginetest.User}),
		parts:   map[string]string{},
	}
}

// The lengths of the pieces: of letters, and of base64.
const partLength, encodedLength = 5, 8

func (f *plantedFamily) pick(choices ...string) string { return choices[f.random.IntN(len(choices))] }

// plant makes a secret of two runs of letters, around characters that formats escape.
func (f *plantedFamily) plant(where string, specials ...string) string {
	letters := func() string {
		var run []byte
		for range 5 {
			run = append(run, 'g'+byte(f.random.IntN(20)), 'G'+byte(f.random.IntN(20)))
		}
		for i := range len(run) - partLength + 1 {
			f.parts[string(run[i:i+partLength])] = where
		}
		return string(run)
	}
	if specials == nil {
		specials = []string{"&'", " +/", `"<`, `=\:`, "é%", "#'!"}
	}
	value := letters() + f.pick(specials...) + letters()
	for _, before := range []string{"", "etl:"} {
		encoded := base64.StdEncoding.EncodeToString([]byte(before + value))
		f.parts[encoded[encodedLength:2*encodedLength]] = where + ", in base64"
	}
	return value
}

func configuration(pairs ...string) string {
	conf := props.Map{}
	for pair := range slices.Chunk(pairs, 2) {
		conf[pair[0]] = pair[1]
	}
	return conf.XML()
}

// writeWorkflow writes a workflow that has a secret as the property `given`, under a name that does not tell.
// It hands that down so many levels, with a token that it captures, and the last level fails.
func (f *plantedFamily) writeWorkflow(levels int, given string) string {
	dir := fmt.Sprint("wf", levels)
	f.Write(dir+"/config-default.xml", configuration("default.secret", f.plant("config-default.xml")))
	literal := xmldoc.Escape(f.plant("a definition"))
	const token = "${wf:actionData('capture')['session.token']}"
	work := enginetest.Do("fail", "${wf:conf('"+given+"')}", token, "${wf:conf('handed')}", "--password", literal,
		"${wf:conf('default.secret')}", "${wf:conf('member')}", "${wf:conf('repo')}")
	if levels > 0 {
		alias := f.pick("login", "cmd", "x.y")
		work = "<sub-workflow><app-path>" + f.writeWorkflow(levels-1, alias) + "</app-path>" + f.pick("", "<propagate-configuration/>") +
			configuration(alias, "${wf:conf('"+given+"')}", "handed", token, "title", "child-${wf:conf('"+given+"')}") + "</sub-workflow>"
	}
	return f.Write(dir+"/workflow.xml", `<workflow-app xmlns="uri:oozie:workflow:1.0" xmlns:sla="uri:oozie:sla:0.2" name="${title}">
  <start to="capture"/>
  <action name="capture">`+enginetest.Do("capture", hex.EncodeToString([]byte(f.plant("captured output", "-", "/+"))))+`<ok to="work"/><error to="fail"/></action>
  <action name="work">`+work+`<ok to="end"/><error to="fail"/></action>
  <kill name="fail"><message>${wf:errorMessage('work')} ${title}</message></kill><end name="end"/>
  <sla:info><sla:nominal-time>2000-01-01T00:00Z</sla:nominal-time><sla:should-end>30</sla:should-end>
    <sla:alert-events>end_miss</sla:alert-events><sla:alert-contact>ops@example.com</sla:alert-contact>
    <sla:notification-msg>about ${title}</sla:notification-msg></sla:info>
</workflow-app>`)
}

func (f *plantedFamily) conf(where string) props.Map {
	return props.Map{
		f.name: f.plant(where), "title": "etl-${" + f.name + "}", "oozie.wf.external.id": "id-${" + f.name + "}",
		"repo": "https://" + f.plant("a git URL", "_") + f.pick("", ":x-oauth-basic") + "@git.example.com/r.git",
	}
}

// start submits a family whose root is a bundle, a coord or a wf.
func (f *plantedFamily) start(root string) {
	f.name = f.pick("pwd", "pass", "dbPassword", "API_TOKEN")
	paths := props.Map{"wf": f.writeWorkflow(1+f.random.IntN(2), f.name)}
	paths["coord"] = f.Write("coord/coordinator.xml", `<coordinator-app xmlns="uri:oozie:coordinator:0.5" name="c-${title}" frequency="60"
    start="2000-01-01T00:00Z" end="2000-01-01T02:00Z" timezone="UTC">
  <datasets><dataset name="d" frequency="60" initial-instance="2000-01-01T00:00Z" timezone="UTC">
    <uri-template>file://`+f.Dir+`/${folder}/${HOUR}</uri-template></dataset></datasets>
  <input-events><data-in name="in" dataset="d"><instance>${coord:current(0)}</instance></data-in></input-events>
  <action><workflow><app-path>`+paths["wf"]+`</app-path>`+configuration("s3.secret", "replaced")+`</workflow></action></coordinator-app>`)
	// Below the bundle, nothing has its secret under a telling name.
	paths["bundle"] = f.Write("bundle/bundle.xml", `<bundle-app xmlns="uri:oozie:bundle:0.2" name="b-${title}"><coordinator name="one"><app-path>`+
		paths["coord"]+`</app-path>`+configuration("member", "${bundleSecret}", "bundleSecret", "replaced")+`</coordinator></bundle-app>`)
	folder := f.plant("a path", "-")
	f.Write(folder+"/00/_SUCCESS", "")
	conf := props.Merge(f.conf("the submission"), props.Map{
		"oozie." + root + ".application.path": paths[root], "bundleSecret": f.plant("the bundle"), "s3.secret": folder, "folder": folder,
	})
	f.ask("POST /v2/jobs?action=dryrun", conf.XML())
	f.must("POST /v2/jobs?action=start", conf.XML())
	f.Pass(61 * time.Minute)
}

// change reruns and updates the jobs with new passwords.
func (f *plantedFamily) change() {
	for _, id := range f.jobs(job.Workflow) {
		if id == f.jobs(job.Workflow)[0] || f.random.IntN(2) == 0 {
			conf := props.Map{f.name: f.plant("a rerun"), "oozie.wf.rerun.failnodes": f.pick("true", "false")}
			f.must("PUT /v2/job/"+id+"?action=rerun", conf.XML())
			f.Pass(time.Minute)
		}
	}
	for _, id := range f.jobs(job.Coordinator) {
		shown := decode[wire.Coordinator](f.T, f.must("GET /v2/job/"+id, ""))
		conf, err := props.ParseXML("conf", []byte(shown.Conf))
		f.Must(err)
		f.must("PUT /v2/job/"+id+"?action=update", props.Merge(conf, props.Map{f.name: f.plant("an update")}).XML())
		f.must("PUT /v2/job/"+id+"?action=coord-rerun&type=action&scope=1&refresh=true", props.Map{f.name: f.plant("a coordinator's rerun")}.XML())
		f.Pass(time.Minute)
	}
}

func (f *plantedFamily) jobs(kind job.Kind) (ids []string) {
	page, err := f.List(f.Ctx, job.Filter{Kind: kind}, 0, 100)
	f.Must(err)
	for _, key := range page.Keys {
		ids = append(ids, key.Partition)
	}
	return ids
}

// callRoutes calls each route that only reads, or each of the others, for every job.
func (f *plantedFamily) callRoutes(reading bool) {
	ids := map[string][]string{"{wf}": f.jobs(job.Workflow), "{coord}": f.jobs(job.Coordinator), "{bundle}": f.jobs(job.Bundle)}
	for _, route := range rest.Routes() {
		method, _, _ := strings.Cut(route, " ")
		if reading != (method == http.MethodGet) {
			continue
		}
		for path := range strings.FieldsSeq(routeTable[route].request) {
			path = strings.NewReplacer("{prep}", "{wf}", "{suspended}", "{coord}", "@move", "@work", "=fail", "=work").Replace(path)
			placeholder := regexp.MustCompile(`\{(wf|coord|bundle)\}`).FindString(path)
			if placeholder == "" {
				f.ask(method+" "+path, "")
			}
			for _, id := range ids[placeholder] {
				f.ask(method+" "+strings.ReplaceAll(path, placeholder, id), "")
			}
		}
	}
	f.Pass(time.Minute)
}

var pageLink = regexp.MustCompile(`<a [^>]*href="/oozie([^"]*)"`)

// crawlConsole reads the pages that links lead to. Of those that differ only in their parameters' values, one will do.
func (f *plantedFamily) crawlConsole() {
	values := regexp.MustCompile(`=[^&]*`)
	seen := map[string]bool{}
	for queue := []string{"/", "/search?q=etl"}; len(queue) > 0; queue = queue[1:] {
		page := values.ReplaceAllString(queue[0], "")
		if seen[page] || strings.Contains(page, "&") && !strings.Contains(page, "command") {
			continue
		}
		seen[page] = true
		for _, match := range pageLink.FindAllStringSubmatch(f.must("GET "+queue[0], ""), -1) {
			queue = append(queue, html.UnescapeString(match[1]))
		}
	}
	if len(seen) < 40 || f.masks < 1000 {
		f.T.Errorf("the search met only %d pages and %d masks", len(seen), f.masks)
	}
}

func (f *plantedFamily) searchMessages(mails []mailtest.Mail, log string) {
	var mailed strings.Builder
	for _, m := range mails {
		head, body, _ := strings.Cut(m.Data, "\r\n\r\n")
		head, err := new(mime.WordDecoder).DecodeHeader(head)
		f.Must(err)
		mailed.WriteString(head)
		_, err = io.Copy(&mailed, quotedprintable.NewReader(strings.NewReader(body)))
		f.Must(err)
	}
	texts := map[string]string{"mail": mailed.String(), "the server's log": log}
	for _, kind := range []outbox.EventType{outbox.WorkflowChanged, outbox.NodeChanged, outbox.SLAJudged} {
		texts[string(kind)] = fmt.Sprint(f.Published(kind))
	}
	for what, text := range texts {
		contains(f.T, what, text, secret.Mask)
		f.search(what, text)
	}
	for _, kind := range []outbox.EventType{outbox.CoordinatorChanged, outbox.ActionChanged, outbox.BundleChanged} {
		f.search(string(kind), fmt.Sprint(f.Published(kind)))
	}
}

// ask sends "METHOD /path" to the API or the console, and searches the answer.
func (f *plantedFamily) ask(request, body string) answer {
	method, path, _ := strings.Cut(request, " ")
	r := httptest.NewRequest(method, "/oozie"+path, strings.NewReader(body))
	r.Header.Set("Authorization", "Bearer token")
	r.AddCookie(f.session())
	recorder := httptest.NewRecorder()
	f.handler.ServeHTTP(recorder, r)
	f.search(request, fmt.Sprint(recorder.Header())+recorder.Body.String())
	return answer{recorder.Code, recorder.Header(), recorder.Body.String()}
}

func (f *plantedFamily) session() *http.Cookie {
	if f.cookie == nil {
		r := httptest.NewRequest(http.MethodPost, "/oozie/sign-in", strings.NewReader("token=token"))
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		recorder := httptest.NewRecorder()
		f.handler.ServeHTTP(recorder, r)
		var err error
		f.cookie, err = http.ParseSetCookie(recorder.Header().Get("Set-Cookie"))
		f.Must(err)
	}
	return f.cookie
}

func (f *plantedFamily) must(request, body string) string {
	a := f.ask(request, body)
	if a.status/100 != 2 {
		f.T.Fatalf("%s: %d %s", request, a.status, a.body)
	}
	return a.body
}

// search reports the first piece of a secret in a text.
func (f *plantedFamily) search(what, text string) {
	f.masks += strings.Count(text, secret.Mask)
	for i := range text {
		for _, length := range []int{partLength, encodedLength} {
			if where, found := f.parts[text[i:min(i+length, len(text))]]; found {
				f.T.Errorf("%s has the secret of %s: %q", what, where, text[max(i-60, 0):min(i+60, len(text))])
				return
			}
		}
	}
}
