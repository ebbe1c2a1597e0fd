package egress

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"testing"
)

// redirectOrEcho redirects to the parameter to, with the parameter status, or says what it got.
func redirectOrEcho(w http.ResponseWriter, r *http.Request) {
	if to := r.URL.Query().Get("to"); to != "" {
		status, _ := strconv.Atoi(r.URL.Query().Get("status"))
		w.Header().Set("Location", to)
		w.WriteHeader(status)
		return
	}
	body, _ := io.ReadAll(r.Body)
	fmt.Fprintf(w, "%s|%s|%s|%s", r.Method, r.Referer(), r.Header.Get("X-Key")+r.Header.Get("Accept"), body)
}

func TestAnotherServerGetsNothingOfARedirectedRequest(t *testing.T) {
	first := httptest.NewServer(http.HandlerFunc(redirectOrEcho))
	defer first.Close()
	other := httptest.NewServer(http.HandlerFunc(redirectOrEcho))
	defer other.Close()
	via := func(from string, status int, to string) string {
		return fmt.Sprintf("%s/?token=secret&status=%d&to=%s", from, status, url.QueryEscape(to))
	}
	for _, c := range []struct{ url, body, want string }{
		{via(first.URL, 307, "/here"), "b", "200 POST||ka|b"},
		{via(first.URL, 302, other.URL), "", "200 GET|||"},
		{via(first.URL, 303, other.URL), "b", "200 GET|||"},
		{via(first.URL, 307, other.URL), "", "200 POST|||"},
		{via(first.URL, 307, other.URL), "b", "307 "},
		{via(first.URL, 308, other.URL), "b", "308 "},
		{via(first.URL, 307, via(first.URL, 308, other.URL)), "b", "308 "},
		{via(first.URL, 302, via(other.URL, 307, other.URL)), "b", "200 GET|||"},
		{via(first.URL, 302, via(other.URL, 302, first.URL)), "", "200 GET|||"},
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, c.url, strings.NewReader(c.body))
		if err != nil {
			t.Fatal(err)
		}
		request.Header = http.Header{"X-Key": {"k"}, "Accept": {"a"}}
		response, err := Client(true).Do(request)
		if err != nil {
			t.Fatal(err)
		}
		answer, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if got := fmt.Sprintf("%d %s", response.StatusCode, answer); got != c.want {
			t.Errorf("%s with the body %q: got %s, want %s", c.url, c.body, got, c.want)
		}
	}
}

func TestWhichURLsAreOneServer(t *testing.T) {
	for pair, want := range map[string]bool{
		"http://a http://A:80/x": true, "http://a https://a": true, "https://a:443 https://a": true,
		"https://a http://a": false, "http://a http://a:81": false, "http://a http://b.a": false, "http://a:81 https://a": false,
	} {
		fromText, toText, _ := strings.Cut(pair, " ")
		from, _ := url.Parse(fromText)
		to, _ := url.Parse(toText)
		if sameServer(from, to) != want {
			t.Errorf("%s: want %t", pair, want)
		}
	}
}
