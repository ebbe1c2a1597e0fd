package rest

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/howdah/howdah/engine/access"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/diag"
)

// simpleCookie is how Hadoop's clients carry their name after the first request.
const simpleCookie = "hadoop.auth"

var crossOrigin = http.NewCrossOriginProtection()

// authenticate settles who the request acts as.
func (c *call) authenticate() error {
	if err := c.checkBrowser(); err != nil {
		return err
	}
	var err error
	token := c.token()
	switch {
	case token != "":
		c.user, err = c.userOf(token)
	case c.Simple:
		c.user, err = c.claimedUser()
	default:
		err = c.challenge("this call needs a token: set HOWDAH_TOKEN, or send it as `Authorization: Bearer TOKEN` or as the password of HTTP Basic")
	}
	if other := c.param("doAs"); err == nil && other != "" && other != c.user {
		err = access.CheckDoAs(c.Settings, c.user, other)
		if err == nil {
			c.user, c.proxy = other, c.user
		}
	}
	return err
}

func (c *call) token() string {
	if _, password, ok := c.r.BasicAuth(); ok {
		return password
	}
	if scheme, token, _ := strings.Cut(c.r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

func (c *call) userOf(token string) (string, error) {
	given, wanted := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(c.AdminToken))
	if subtle.ConstantTimeCompare(given[:], wanted[:]) == 1 {
		return c.AdminUser, nil
	}
	user, err := c.tokens.User(c.ctx, token, c.Now())
	if errors.Is(err, access.ErrUnknownToken) {
		return "", c.challenge(err.Error())
	}
	return user, err
}

func (c *call) challenge(why string) error {
	c.w.Header().Add("WWW-Authenticate", `Bearer realm="howdah"`)
	// A page's script must not set off the browser's own dialog.
	if mode := c.r.Header.Get("Sec-Fetch-Mode"); mode == "" || mode == "navigate" {
		c.w.Header().Add("WWW-Authenticate", `Basic realm="howdah", charset="UTF-8"`)
	}
	return failure(http.StatusUnauthorized, "E0500", "Not authorized, %s", why)
}

// claimedUser is who a request says it is from, or "" if it does not say.
func (c *call) claimedUser() (string, error) {
	user := c.param("user.name")
	if cookie, err := c.r.Cookie(simpleCookie); err == nil {
		fields, _ := url.ParseQuery(cookie.Value)
		user = cmp.Or(user, fields.Get("u"))
	}
	if user == "" {
		return "", nil
	}
	return user, access.CheckName(user)
}

// probe answers the OPTIONS request that Oozie's Java client sends before each
// call. That client tells its user's name only when it is challenged, and
// afterwards only through the cookie, which needs no signature: the name is trusted anyway.
func (c *call) probe() error {
	if !c.Simple {
		return nil
	}
	user, err := c.claimedUser()
	if err != nil {
		return err
	}
	if user == "" {
		return failure(http.StatusUnauthorized, "E0500", "Not authorized, add the parameter user.name")
	}
	if c.r.Header.Get("Origin") == "" {
		value := fmt.Sprintf("u=%s&t=simple&e=%d", url.QueryEscape(user), c.Now().Add(10*time.Hour).UnixMilli())
		http.SetCookie(c.w, &http.Cookie{Name: simpleCookie, Value: value, Quoted: true, Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode})
	}
	return nil
}

// checkBrowser keeps another site's pages from using a visitor's reach, or the
// Basic credentials that the browser remembers.
func (c *call) checkBrowser() error {
	if err := crossOrigin.Check(c.r); err != nil {
		return failure(http.StatusForbidden, "E0500", "Not authorized, %v", err)
	}
	// A site can point its own name at 127.0.0.1, and then counts as the same
	// origin. With tokens that gains it nothing.
	if c.Simple && c.token() == "" && !c.knownHost() {
		return failure(http.StatusForbidden, "E0500", "Not authorized, without a token this server must be called by its address or by the name in the setting url, not as [%s]", c.r.Host)
	}
	return nil
}

func (c *call) knownHost() bool {
	host := (&url.URL{Host: c.r.Host}).Hostname()
	local, _ := c.ctx.Value(http.LocalAddrContextKey).(*net.TCPAddr)
	if local == nil || !local.IP.IsLoopback() || host == "localhost" || net.ParseIP(host) != nil {
		return true
	}
	own, err := url.Parse(c.Settings.URL)
	return err == nil && strings.EqualFold(host, own.Hostname())
}

// authorize loads the job that the request names, and checks the route's right and the system mode.
func (c *call) authorize() error {
	if c.user == "" && c.route.right > anyUser {
		return c.unnamed()
	}
	if c.route.right == admin {
		return access.CheckAdmin(c.Settings, c.user)
	}
	if c.route.resource == "job/ID" {
		id, action, isAction := strings.Cut(c.id, "@")
		if isAction && action == "" {
			return diag.Errorf("E0605", "Action does not exist [%s]", c.id)
		}
		header, err := c.Header(c.ctx, id)
		if err != nil {
			return err
		}
		c.job, c.action = header, action
		c.view.About(id)
	}
	if c.route.right == jobUser {
		if err := c.view.CheckJob(c.user, c.job); err != nil {
			return err
		}
	}
	if c.route.method != get && strings.HasPrefix(c.route.resource, "job") {
		return c.checkSystemMode(c.route.variant)
	}
	return nil
}

func (c *call) unnamed() error {
	return c.challenge("this call needs a user: add the parameter user.name")
}

// mayRead reports whether the caller may see a job's configuration, and all that could quote it.
func (c *call) mayRead(h *job.Header) bool { return c.view.CheckJob(c.user, h) == nil }
