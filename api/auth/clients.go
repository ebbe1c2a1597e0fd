package auth

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/howdah/howdah/engine/access"
)

// simpleCookie is how Hadoop's clients carry their name after the first request.
const simpleCookie = "hadoop.auth"

// FromClient reads credentials from where the clients of the REST API put them.
func FromClient(r *http.Request, query url.Values) Credentials {
	given := Credentials{Token: tokenOf(r), Name: query.Get("user.name"), DoAs: query.Get("doAs")}
	if cookie, err := r.Cookie(simpleCookie); err == nil {
		fields, _ := url.ParseQuery(cookie.Value)
		given.Name = cmp.Or(given.Name, fields.Get("u"))
	}
	return given
}

func tokenOf(r *http.Request) string {
	if _, password, ok := r.BasicAuth(); ok {
		return password
	}
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

// Challenge adds the headers that tell a client how to send a token.
func Challenge(w http.ResponseWriter, r *http.Request) {
	w.Header().Add("WWW-Authenticate", `Bearer realm="howdah"`)
	// A page's script must not set off the browser's own dialog.
	if mode := r.Header.Get("Sec-Fetch-Mode"); mode == "" || mode == "navigate" {
		w.Header().Add("WWW-Authenticate", `Basic realm="howdah", charset="UTF-8"`)
	}
}

// AnswerProbe answers the OPTIONS request that Oozie's Java client sends before each
// call. That client gives its user's name only when it is refused, and
// afterwards only through the cookie, which needs no signature: the name is trusted anyway.
func (a *Authenticator) AnswerProbe(w http.ResponseWriter, r *http.Request, given Credentials) error {
	if !a.Simple {
		return nil
	}
	if given.Name == "" {
		return Unauthorized("add the parameter user.name")
	}
	if err := access.CheckName(given.Name); err != nil {
		return err
	}
	if r.Header.Get("Origin") == "" {
		value := fmt.Sprintf("u=%s&t=simple&e=%d", url.QueryEscape(given.Name), a.Platform.Now().Add(10*time.Hour).UnixMilli())
		http.SetCookie(w, &http.Cookie{Name: simpleCookie, Value: value, Quoted: true, Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode})
	}
	return nil
}
