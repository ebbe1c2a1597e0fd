package console_test

import (
	"encoding/json"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/events"

	"github.com/howdah/howdah/engine/access"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/functions/gateway"
	"github.com/howdah/howdah/localstack/testbed/enginetest"
)

func TestALinkSurvivesSignInAndRevokingEndsTheSession(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		id := w.Start(pipeline("ok"), properties("etl")...)
		secret, token := newToken(w, "bob")
		b := newBrowser(w)
		signIn := b.expect(b.get("/oozie?job="+id+"@load"), http.StatusSeeOther).header.Get("Location")
		b.expect(b.post("/oozie/sign-in", b.form(signIn, "token", "wrong")), http.StatusForbidden, "unknown, revoked or expired")
		b.expect(b.post("/oozie/sign-in", b.form(signIn, "name", enginetest.User)), http.StatusForbidden)
		b.expect(b.post("/oozie/sign-in", b.form(signIn, "token", secret), "Sec-Fetch-Site", "cross-site"), http.StatusForbidden)

		welcome := b.expect(b.post("/oozie/sign-in", b.form(signIn, "token", " "+secret+"\n")), http.StatusSeeOther)
		if cookie := welcome.header.Get("Set-Cookie"); !strings.HasSuffix(cookie, "; Path=/oozie; HttpOnly; SameSite=Lax") {
			t.Errorf("the cookie is %s", cookie)
		}
		if to := b.get(welcome.header.Get("Location")).header.Get("Location"); to != page(id+"@load") {
			t.Errorf("the link led to %q", to)
		}
		if strings.Contains(b.read(page(id+"@load"), "bob").body, secret) {
			t.Error("the token is in the page")
		}
		b.expect(b.get("/oozie/v2/jobs"), http.StatusUnauthorized)

		other := signedIn(w, secret)
		other.expect(other.post("/oozie/sign-out", other.form("/oozie/")), http.StatusSeeOther)
		other.expect(other.get("/oozie/"), http.StatusSeeOther)
		b.read("/oozie/")
		w.Must(access.Tokens{Records: w.Records}.Revoke(w.Ctx, token))
		b.expect(b.get("/oozie/"), http.StatusSeeOther)
	})
}

func TestSignInLeadsOnlyToTheConsole(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		for _, next := range []string{"", "https://elsewhere.test/oozie/", "//elsewhere.test/oozie/", `/\elsewhere.test`, "/oozie/../other", "/oozie/v2/jobs", "/oozie/sign-out"} {
			if to := newBrowser(w).post("/oozie/sign-in", url.Values{"token": {ownerToken}, "next": {next}}).header.Get("Location"); to != "/oozie/" {
				t.Errorf("%q led to %q", next, to)
			}
		}
	})
}

func TestChangesNeedTheSessionsOwnForm(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		id := w.Start(pipeline("ok 1h"), properties("etl")...)
		b, kill := signedIn(w, ownerToken), page(id, "kill")
		b.expect(b.post(kill, nil), http.StatusForbidden)
		b.expect(b.post(kill, signedIn(w, ownerToken).form(kill)), http.StatusForbidden)
		b.expect(b.post(kill, b.form(kill), "Sec-Fetch-Site", "same-site"), http.StatusForbidden)
		b.expect(b.post(kill, b.form(kill), "Origin", "http://elsewhere.test"), http.StatusForbidden)
		b.expect(newBrowser(w).post(kill, b.form(kill)), http.StatusSeeOther)

		secret, _ := newToken(w, "bob")
		bob := signedIn(w, secret)
		b.expect(bob.post(kill, bob.form("/oozie/")), http.StatusForbidden, "only for the job's owner")

		w.Must(w.SetMode(w.Ctx, "NOWEBSERVICE", "root"))
		b.read("/oozie/", "The system is in NOWEBSERVICE")
		b.expect(b.post(kill, b.form(kill)), http.StatusServiceUnavailable, "safe mode")
		w.Expect(id, job.Running)

		w.Must(w.SetMode(w.Ctx, access.SafeMode, "root"))
		b.read("/oozie/", "The system is in SAFEMODE", "howdah admin -systemmode NORMAL")
		b.confirm(kill)
		w.Expect(id, job.Killed)
	})
}

var inlineCode = regexp.MustCompile(`<script>|<style|<[^<>]* (style|on\w+)=`)

func TestEveryPageKeepsSecretsAndKeepsTextAsText(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		bundle, producer, _ := startBundle(w, markup, "fail, ok")
		id := w.Start(pipeline("fail"), append(properties(markup), "oozie.job.acl", "carol")...)
		owner := signedIn(w, ownerToken)
		owner.confirm(page(id, "rerun"), "mode", "failed")
		secret, _ := newToken(w, "bob")
		bob := signedIn(w, secret)

		for b, mayRead := range map[*browser]bool{owner: true, bob: false} {
			pages := b.crawl()
			pages["search"] = b.read("/oozie/search?q=" + url.QueryEscape(markup))
			pages["refusal"] = b.expect(b.get("/oozie/workflows?status="+url.QueryEscape(markup)), http.StatusBadRequest)
			var named, private int
			for path, a := range pages {
				if strings.Contains(a.body, password) || !mayRead && (strings.Contains(a.body, topic) || strings.Contains(a.body, w.Dir)) {
					t.Errorf("%s tells too much: %s", path, a.body)
				}
				if !strings.Contains(a.header.Get("Content-Security-Policy"), "default-src 'none'") || a.header.Get("X-Content-Type-Options") != "nosniff" {
					t.Errorf("%s has the headers %v", path, a.header)
				}
				if code := inlineCode.FindString(a.body); code != "" && !strings.HasPrefix(a.header.Get("Content-Type"), "text/plain") {
					t.Errorf("%s has %s", path, code)
				}
				named, private = named+strings.Count(html.UnescapeString(a.body), markup), private+strings.Count(a.body, topic)
			}
			if len(pages) < 50 || named < 50 || mayRead && private < 50 {
				t.Errorf("%d pages have the name %d times, and the topic %d times", len(pages), named, private)
			}
		}
		for _, job := range []string{id, id + "@load", producer, bundle} {
			for _, view := range []string{"graph", "output", "log", "configuration", "definition", "kill", "rerun"} {
				bob.expect(bob.get(page(job, view)), http.StatusForbidden)
			}
		}
		secret, _ = newToken(w, "carol")
		signedIn(w, secret).read(page(id, "configuration"), topic)
	})
}

func TestSimpleAuthenticationTrustsAName(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		id := w.Start(pipeline("ok 1h"), properties("etl")...)
		b := newBrowser(w)
		b.simple = true
		b.read(page(id), "etl", "Sign in")
		b.expect(b.get(page(id, "log")), http.StatusForbidden)
		b.expect(b.get(page(id, "kill")), http.StatusSeeOther)
		b.expect(b.post("/oozie/sign-in", url.Values{"name": {"../x"}}), http.StatusBadRequest, "is not a user's name")
		b.expect(b.post("/oozie/sign-in", url.Values{"name": {enginetest.User}}), http.StatusSeeOther)
		b.confirm(page(id, "suspend"))
		w.Expect(id, job.Suspended)

		b.simple = false
		b.expect(b.get(page(id)), http.StatusSeeOther)
	})
}

func TestBehindAPIGateway(t *testing.T) {
	enginetest.Run(t, func(w *enginetest.World) {
		id := w.Start(pipeline("fail"), properties("etl")...)
		b, cookie := newBrowser(w), ""
		invoke := func(method, path, body string) answer {
			payload, _ := json.Marshal(events.APIGatewayProxyRequest{HTTPMethod: method, Path: path, Body: body, Headers: map[string]string{
				"Host": "abc.execute-api.test", "X-Forwarded-Proto": "https", "Origin": "https://abc.execute-api.test",
				"Content-Type": "application/x-www-form-urlencoded", "Cookie": cookie,
			}})
			payload, err := gateway.Proxy{Handler: b.handler()}.Invoke(w.Ctx, payload)
			w.Must(err)
			var response events.APIGatewayProxyResponse
			w.Must(json.Unmarshal(payload, &response))
			return answer{response.StatusCode, response.MultiValueHeaders, response.Body}
		}
		welcome := b.expect(invoke(http.MethodPost, "/sign-in", url.Values{"token": {ownerToken}}.Encode()), http.StatusSeeOther)
		cookie, attributes, _ := strings.Cut(welcome.header.Get("Set-Cookie"), ";")
		if !strings.Contains(attributes, "Secure") {
			t.Errorf("the cookie has only %s", attributes)
		}
		overview := b.expect(invoke(http.MethodGet, "/", ""), http.StatusOK, "etl")
		b.expect(invoke(http.MethodGet, "/job/"+id+"%40load", ""), http.StatusOK, "said "+topic)
		script := regexp.MustCompile(`src="/oozie(/static/\w+/console.js)"`).FindStringSubmatch(overview.body)[1]
		b.expect(invoke(http.MethodGet, script, ""), http.StatusOK, "import")
	})
}
