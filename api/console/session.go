package console

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/howdah/howdah/api/auth"
	"github.com/howdah/howdah/api/httperror"
)

// session is the whole of a sign-in, and lives in its cookie. The token is
// checked on every request, so revoking it ends the session in every process.
type session struct{ nonce, token, name string }

func (s session) encode() string {
	return url.Values{"v": {"1"}, "nonce": {s.nonce}, "token": {s.token}, "name": {s.name}}.Encode()
}

func decodeSession(text string) session {
	fields, _ := url.ParseQuery(text)
	if fields.Get("v") != "1" || fields.Get("nonce") == "" {
		return session{}
	}
	return session{fields.Get("nonce"), fields.Get("token"), fields.Get("name")}
}

func (s session) credentials() auth.Credentials {
	return auth.Credentials{Token: s.token, Name: s.name}
}

// csrf is what a form sends back to prove that it came from a page of this session.
func (s session) csrf() string {
	sum := sha256.Sum256([]byte("csrf\n" + s.encode()))
	return hex.EncodeToString(sum[:16])
}

// sessionCookie is named for the port, since browsers share cookies among a host's ports.
func (v *call) sessionCookie() *http.Cookie {
	return &http.Cookie{
		Name: "howdah_session" + (&url.URL{Host: v.r.Host}).Port(), Path: root, HttpOnly: true,
		// Strict would have a link from a chat or a mail lead to the sign-in page. No GET changes anything.
		SameSite: http.SameSiteLaxMode,
		Secure:   v.r.TLS != nil || v.r.Header.Get("X-Forwarded-Proto") == "https",
	}
}

// signedIn sends a user who is not to the sign-in page, which leads back.
func signedIn(page func(*call) error) func(*call) error {
	return func(v *call) error {
		v.session = decodeSession(v.cookie(v.sessionCookie().Name))
		caller, err := v.auth.Identify(v.r, v.session.credentials())
		changes := v.r.Method == http.MethodPost
		switch {
		case httperror.Status(err) == http.StatusUnauthorized || err == nil && caller.User == "" && changes:
			return v.askToSignIn()
		case err != nil:
			return err
		}
		v.Caller = caller
		if changes && subtle.ConstantTimeCompare([]byte(v.r.PostFormValue("csrf")), []byte(v.session.csrf())) != 1 {
			return refusal{http.StatusForbidden, "This form is from another session or another site, so nothing was changed. Go back, reload the page and try again."}
		}
		return page(v)
	}
}

func (v *call) askToSignIn() error { return v.redirect(signInURL(v.r.URL.RequestURI())) }

func signInURL(next string) string { return withQuery(root+"/sign-in", "next", next) }

// destination keeps a sign-in link from leading anywhere but to a page of the console.
func destination(next string) string {
	to, err := url.ParseRequestURI(next)
	if err != nil || to.Host != "" || to.Scheme != "" {
		return root + "/"
	}
	to.Path, to.RawPath = path.Clean(to.Path), ""
	if !Serves(&http.Request{URL: to}) || strings.HasPrefix(to.Path, root+"/sign-") || to.Path == "/" {
		return root + "/"
	}
	return to.RequestURI()
}

type signInView struct {
	Next, Error string
	TrustsNames bool
}

func (v *call) signInPage() error { return v.showSignIn(http.StatusOK, "") }

func (v *call) showSignIn(status int, problem string) error {
	return v.render(page{Title: "Sign in", Bare: true, status: status}, "sign-in",
		signInView{destination(v.r.FormValue("next")), problem, v.auth.Simple})
}

func (v *call) signIn() error {
	s := session{rand.Text(), strings.TrimSpace(v.r.PostFormValue("token")), strings.TrimSpace(v.r.PostFormValue("name"))}
	var err error
	v.Caller, err = v.auth.Identify(v.r, s.credentials())
	v.Operation = "console sign-in"
	v.Audit(v.ctx, v.Caller, "", err)
	if err != nil {
		v.User = ""
	}
	status := httperror.Status(err)
	switch {
	case status == http.StatusUnauthorized:
		return v.showSignIn(http.StatusForbidden, "That token is unknown, revoked or expired.")
	case err != nil:
		return v.showSignIn(v.explain(err))
	case v.User == "":
		return v.showSignIn(http.StatusBadRequest, "Give your user name.")
	}
	cookie := v.sessionCookie()
	cookie.Value = s.encode()
	http.SetCookie(v.w, cookie)
	return v.redirect(destination(v.r.FormValue("next")))
}

func (v *call) signOut() error {
	cookie := v.sessionCookie()
	cookie.MaxAge = -1
	http.SetCookie(v.w, cookie)
	return v.redirect(root + "/sign-in")
}
