package console

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"html/template"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/howdah/howdah/engine/access"
	"github.com/howdah/howdah/engine/family"
)

//go:embed pages static
var files embed.FS

// assetVersion is in every asset's URL, so that browsers may keep assets for good.
var assetVersion = sync.OnceValue(func() string {
	sum := sha256.New()
	names, _ := fs.Glob(files, "static/*") // The pattern is well formed.
	for _, name := range names {
		data, _ := files.ReadFile(name) // It was just listed.
		sum.Write(data)
	}
	return hex.EncodeToString(sum.Sum(nil)[:6])
})

var assetTypes = map[string]string{".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml"}

func serveAsset(w http.ResponseWriter, r *http.Request) {
	data, err := files.ReadFile("static/" + r.PathValue("name"))
	if err != nil {
		http.NotFound(w, r)
		return
	}
	if r.PathValue("version") == assetVersion() {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	w.Header().Set("Content-Type", assetTypes[path.Ext(r.PathValue("name"))])
	_, _ = w.Write(data) // The browser has gone, if this fails.
}

// templateSets holds the pages for each time zone in use, so that no view has to carry the zone.
var templateSets, _ = lru.New[*time.Location, *template.Template](32)

func templates(zone *time.Location) *template.Template {
	set, ok := templateSets.Get(zone)
	if !ok {
		set = template.Must(template.New("").Funcs(functions(zone)).ParseFS(files, "pages/*.html"))
		templateSets.Add(zone, set)
	}
	return set
}

// How many seconds a page waits before it first refreshes itself.
const (
	jobRefresh  = 2
	listRefresh = 10
)

// page is what surrounds every view.
type page struct {
	Title string
	// Section is the navigation's current entry.
	Section string `secret:"-"`
	// Refresh is 0 for a page that will not change by itself.
	Refresh int
	// Bare leaves the navigation out.
	Bare   bool
	status int

	// The rest is filled in by render.
	User, CSRF, SignIn, Theme, Zone string `secret:"-"`
	Mode                            *access.Mode
}

func (v *call) render(p page, name string, view any) error {
	p.User = v.User
	p.CSRF = v.session.csrf()
	p.SignIn = signInURL(v.r.URL.RequestURI())
	p.Zone = v.zone.String()
	if theme := v.cookie("howdah_theme"); theme == "light" || theme == "dark" {
		p.Theme = theme
	}
	if p.status == 0 && !p.Bare {
		mode, err := access.LoadMode(v.ctx, v.Records)
		if err != nil {
			return err
		}
		if mode.Name != access.Normal {
			p.Mode = mode
		}
	}
	p, err := family.Mask(v.secrets, p)
	if err != nil {
		return err
	}
	view, err = family.Mask(v.secrets, view)
	if err != nil {
		return err
	}
	var out bytes.Buffer
	set := templates(v.zone)
	if err := cmp.Or(set.ExecuteTemplate(&out, "top", p), set.ExecuteTemplate(&out, name, view), set.ExecuteTemplate(&out, "bottom", p)); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(cmp.Or(p.status, http.StatusOK))
	_, _ = v.w.Write(out.Bytes()) // The browser has gone, if this fails.
	return nil
}

// renderText answers with plain text.
func (v *call) renderText(text string) error {
	text, err := family.Mask(v.secrets, text)
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(v.w, text) // The browser has gone, if this fails.
	return nil
}

// link is a place to go, which may be where the user is.
type link struct {
	Text string
	// URL is made of ids and of the request's own parameters.
	URL     string `secret:"-"`
	Current bool
}

// jobURL is the page of a job or an action, or one of its views.
func jobURL(id string, view ...string) string {
	return strings.TrimSuffix(root+"/job/"+url.PathEscape(id)+"/"+strings.Join(view, ""), "/")
}

// withQuery adds those of the names and values whose values are not empty.
func withQuery(to string, pairs ...string) string {
	to, old, _ := strings.Cut(to, "?")
	query, _ := url.ParseQuery(old)
	for pair := range slices.Chunk(pairs, 2) {
		query.Set(pair[0], pair[1])
		if pair[1] == "" {
			query.Del(pair[0])
		}
	}
	return strings.TrimSuffix(to+"?"+query.Encode(), "?")
}

// here is this page with some parameters changed; an empty value removes one.
func (v *call) here(pairs ...string) string { return withQuery(v.r.URL.RequestURI(), pairs...) }

// choices returns a link for each value of a parameter, given as texts and values. Each goes to the first page.
func (v *call) choices(name string, pairs ...string) (links []link) {
	for pair := range slices.Chunk(pairs, 2) {
		links = append(links, link{pair[0], v.here(name, pair[1], "before", ""), v.param(name) == pair[1]})
	}
	return links
}

// pager leads to the neighbouring pages of a list that is read newest first. Each URL may be empty.
type pager struct {
	Newest, Newer, Older string `secret:"-"`
}
