package console_test

import (
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/api"
	"github.com/howdah/howdah/engine/access"
	"github.com/howdah/howdah/engine/bundle"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/localstack/testbed/enginetest"
)

const (
	ownerToken = "the owner's token; 100% odd"
	// Every job has these in its properties. The first must reach only those who may read the job, and the second no one.
	topic    = "confidential"
	password = "correct-horse"
	markup   = `<script>alert("x")</script>`
)

// pipeline is a workflow whose action load plays a script.
func pipeline(script string) string {
	return `<workflow-app xmlns="uri:oozie:workflow:1.0" name="${name}"><start to="extract"/>
  <action name="extract">` + enginetest.Do("ok", "--password", password) + `<ok to="load"/><error to="fail"/></action>
  <action name="load">` + enginetest.Do(script, "${topic}", "${dbPassword}", "${name}") + `<ok to="end"/><error to="fail"/></action>
  <kill name="fail"><message>${topic}</message></kill><end name="end"/></workflow-app>`
}

// hourly is a coordinator with five runs before the world's first midnight, and more after.
func hourly(reads, writes string) string {
	dataset := func(name string) string {
		return `<dataset name="` + name + `" frequency="60" initial-instance="1999-01-01T00:00Z" timezone="UTC">` +
			`<uri-template>${root}/${topic}/` + name + `/${DAY}${HOUR}</uri-template></dataset>`
	}
	datasets, inputs := dataset(writes), ""
	if reads != "" {
		datasets += dataset(reads)
		inputs = `<input-events><data-in name="in" dataset="` + reads + `"><instance>${coord:current(0)}</instance></data-in></input-events>`
	}
	return `<coordinator-app xmlns="uri:oozie:coordinator:0.4" xmlns:sla="uri:oozie:sla:0.2" name="c" frequency="60"
    start="1999-12-31T19:30Z" end="2000-01-02T00:00Z" timezone="UTC"><datasets>` + datasets + `</datasets>` + inputs + `
  <output-events><data-out name="out" dataset="` + writes + `"><instance>${coord:current(0)}</instance></data-out></output-events>
  <action><workflow><app-path>${root}/wf</app-path></workflow>
    <sla:info><sla:nominal-time>${coord:nominalTime()}</sla:nominal-time><sla:should-end>60</sla:should-end></sla:info></action></coordinator-app>`
}

func properties(name string) []string {
	return []string{"name", name, "topic", topic, "dbPassword", password}
}

// startBundle returns the ids of a bundle, of a coordinator whose runs play a script, and of one that waits for their outputs.
func startBundle(w *enginetest.World, name, script string) (id, producer, consumer string) {
	w.Write("wf/workflow.xml", pipeline(script))
	definition := `<bundle-app xmlns="uri:oozie:bundle:0.2" name="${name}">
  <coordinator name="producer"><app-path>` + w.Write("producer/coordinator.xml", hourly("", "raw")) + `</app-path></coordinator>
  <coordinator name="consumer"><app-path>` + w.Write("consumer/coordinator.xml", hourly("raw", "report")) + `</app-path></coordinator></bundle-app>`
	id, err := w.Bundles.Submit(w.Ctx, bundle.Submission{User: enginetest.User, Start: true, Conf: w.Conf(job.Bundle, definition, properties(name)...)})
	w.Must(err)
	w.Pass(5 * time.Second)
	b, err := w.Bundles.Job(w.Ctx, id)
	w.Must(err)
	return id, b.Members[0].ID, b.Members[1].ID
}

// browser keeps cookies. Each of its requests meets a new handler, as it may on Lambda.
type browser struct {
	*enginetest.World
	simple  bool
	cookies map[string]string
}

type answer struct {
	status int
	header http.Header
	body   string
}

func newBrowser(w *enginetest.World) *browser {
	return &browser{World: w, cookies: map[string]string{}}
}

func signedIn(w *enginetest.World, token string) *browser {
	b := newBrowser(w)
	b.expect(b.post("/oozie/sign-in", url.Values{"token": {token}}), http.StatusSeeOther)
	return b
}

func newToken(w *enginetest.World, user string) (string, *access.Token) {
	token := &access.Token{User: user}
	secret, err := access.Tokens{Records: w.Records}.Create(w.Ctx, token)
	w.Must(err)
	return secret, token
}

func (b *browser) handler() http.Handler {
	return api.New(b.Engine, api.Options{AdminToken: ownerToken, AdminUser: enginetest.User, Simple: b.simple})
}

func (b *browser) send(r *http.Request, headers ...string) answer {
	for name, value := range b.cookies {
		r.AddCookie(&http.Cookie{Name: name, Value: value})
	}
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	recorder := httptest.NewRecorder()
	b.handler().ServeHTTP(recorder, r)
	for _, line := range recorder.Header().Values("Set-Cookie") {
		cookie, err := http.ParseSetCookie(line)
		b.Must(err)
		b.cookies[cookie.Name] = cookie.Value
	}
	return answer{recorder.Code, recorder.Header(), recorder.Body.String()}
}

func (b *browser) get(path string) answer {
	return b.send(httptest.NewRequest(http.MethodGet, path, nil))
}

func (b *browser) post(path string, form url.Values, headers ...string) answer {
	r := httptest.NewRequest(http.MethodPost, path, strings.NewReader(form.Encode()))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return b.send(r, headers...)
}

// expect checks an answer's status, and that its text has some parts.
func (b *browser) expect(a answer, status int, parts ...string) answer {
	b.T.Helper()
	if a.status != status {
		b.T.Fatalf("got status %d, want %d: %s", a.status, status, a.body)
	}
	for _, part := range parts {
		if !strings.Contains(html.UnescapeString(a.body), part) {
			b.T.Errorf("%q is not in %s", part, a.body)
		}
	}
	return a
}

func (b *browser) read(path string, parts ...string) answer {
	b.T.Helper()
	return b.expect(b.get(path), http.StatusOK, parts...)
}

var (
	hiddenField = regexp.MustCompile(`<input type="hidden" name="(\w+)" value="([^"]*)">`)
	pageLink    = regexp.MustCompile(`<a [^>]*href="(/oozie[^"]*)"`)
)

// form returns a page's hidden fields, and more as names and values.
func (b *browser) form(path string, more ...string) url.Values {
	b.T.Helper()
	form := url.Values{}
	for _, match := range hiddenField.FindAllStringSubmatch(b.read(path).body, -1) {
		form.Set(match[1], html.UnescapeString(match[2]))
	}
	for pair := range slices.Chunk(more, 2) {
		form.Add(pair[0], pair[1])
	}
	return form
}

// confirm opens a command's page, and sends its form.
func (b *browser) confirm(path string, more ...string) {
	b.T.Helper()
	b.expect(b.post(path, b.form(path, more...)), http.StatusSeeOther)
	b.Pass(0)
}

// crawl returns every page that links lead to, each of which must answer.
func (b *browser) crawl() map[string]answer {
	b.T.Helper()
	pages := map[string]answer{}
	for queue := []string{"/oozie/"}; len(queue) > 0; queue = queue[1:] {
		// Filters combine in too many ways.
		if _, seen := pages[queue[0]]; seen || !strings.Contains(queue[0], "/job/") && strings.Contains(queue[0], "&") {
			continue
		}
		pages[queue[0]] = b.read(queue[0])
		for _, match := range pageLink.FindAllStringSubmatch(pages[queue[0]].body, -1) {
			queue = append(queue, html.UnescapeString(match[1]))
		}
	}
	return pages
}

func page(id string, view ...string) string {
	return strings.Join(append([]string{"/oozie/job", id}, view...), "/")
}
