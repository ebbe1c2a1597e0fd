package egress

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const maxRedirects = 10

// CheckRedirect is the clients' rule for redirects. Another server gets nothing of the
// first request: not its URL in Referer, nor its headers. A redirect that asks for the
// body to be sent there is not followed, and is the answer, since without its body
// the request would be a different one.
func CheckRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) > maxRedirects {
		return fmt.Errorf("more than %d redirects", maxRedirects)
	}
	first := earlier[0]
	next.Header.Del("Referer")
	elsewhere := func(r *http.Request) bool { return !sameServer(first.URL, r.URL) }
	// A server that leads back to the first one does not get to choose where the headers go.
	if !elsewhere(next) && !slices.ContainsFunc(earlier, elsewhere) {
		if referer := first.Header.Get("Referer"); referer != "" {
			next.Header.Set("Referer", referer)
		}
		return nil
	}
	if next.Body != nil && next.Body != http.NoBody {
		return http.ErrUseLastResponse
	}
	next.Header = http.Header{"User-Agent": {"howdah"}}
	return nil
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// sameServer allows a step from http up to https, and none down.
func sameServer(from, to *url.URL) bool {
	if !strings.EqualFold(from.Hostname(), to.Hostname()) {
		return false
	}
	fromPort := cmp.Or(from.Port(), defaultPorts[from.Scheme])
	toPort := cmp.Or(to.Port(), defaultPorts[to.Scheme])
	if from.Scheme == "http" && to.Scheme == "https" {
		return fromPort == toPort || fromPort == "80" && toPort == "443"
	}
	return from.Scheme == to.Scheme && fromPort == toPort
}
