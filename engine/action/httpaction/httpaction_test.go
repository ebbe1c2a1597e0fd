package httpaction

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	w.Header().Set("X-Run", "7")
	fmt.Fprintf(w, "%s|%s|%s|%s|%s", r.Method, r.URL.Query().Get("q"), r.Header.Get("X-Key"), r.Referer(), body)
}

func TestHTTP(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(echo))
	t.Cleanup(other.Close)
	mux := http.NewServeMux()
	mux.HandleFunc("/echo", echo)
	mux.Handle("/here", http.RedirectHandler("/echo", http.StatusTemporaryRedirect))
	mux.Handle("/away", http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	mux.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	mux.HandleFunc("/slow", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	mux.HandleFunc("/large", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, strings.Repeat("x", MaxBody+1)) })
	mux.HandleFunc("/latin", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=iso-8859-1")
		fmt.Fprint(w, "caf\xe9")
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)

	const key, capture = `<header name="X-Key"> k </header>`, "<capture-output/>"
	url := func(path string) string { return "<url>" + server.URL + path + "?q=a b&amp;token=secret</url>" }
	// want is the error code, or else the status and the captured body.
	for _, c := range []struct{ user, elements, want string }{
		{"root", url("/echo"), "200"},
		{"root", url("/echo") + key + capture, "200 GET|a b|k||"},
		{"root", url("/echo") + "<body>{&quot;a&quot;: &lt;1>}</body>" + capture, `200 POST|a b|||{"a": <1>}`},
		{"root", "<method>put</method>" + url("/here") + key + "<body>b</body>" + capture, "200 PUT||k||b"},
		{"root", url("/away") + key + capture, "200 GET||||"},
		{"root", url("/away") + key + "<body>b</body>", "HTTP307"},
		{"root", url("/away") + "<expect>200, 3XX</expect>", "307"},
		{"root", url("/latin") + capture, "200 café"},
		{"root", url("/large"), "200"},
		{"root", url("/absent") + "<expect>404</expect>", "404"},
		{"root", url("/absent"), "HTTP404"},
		{"root", url("/echo") + "<expect>201</expect>", "HTTP200"},
		{"root", url("/large") + capture, codeTooLarge},
		{"root", url("/loop"), codeNoAnswer},
		{"root", url("/slow") + "<timeout>1</timeout>", codeNoAnswer},
		{"ann", url("/echo"), codeForbidden},
		{"root", "<url>ftp://host/secret</url>", codeDefinition},
		{"root", "<url>http://a b/secret</url>", codeDefinition},
		{"root", url("/echo") + "<method>G T</method>", codeDefinition},
		{"root", url("/echo") + "<header name='A'>secret\nB: c</header>", codeDefinition},
		{"root", url("/echo") + "<expect>ok</expect>", codeDefinition},
		{"root", url("/echo") + "<timeout>0</timeout>", codeDefinition},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			doc, problems := xmldoc.Parse("http", []byte("<http>"+c.elements+"</http>"))
			if doc == nil {
				t.Fatal(problems)
			}
			var shown string
			result, err := Type.New(&action.Host{Settings: &settings.Settings{Admins: []string{"root"}}}).Start(t.Context(), &action.Attempt{
				Job: action.Job{User: c.user}, Body: doc.Root, Logf: func(format string, args ...any) { shown += fmt.Sprintf(format, args...) }})
			got := result.ErrorCode
			if fault, ok := errors.AsType[*action.Fault](err); ok {
				got = fault.Code
			} else if result.State == action.OK {
				got = strings.TrimSpace(result.ExternalStatus + " " + result.Data["body"])
			}
			if shown += fmt.Sprint(result.ErrorMessage, err); got != c.want || strings.Contains(shown, "secret") {
				t.Errorf("%s: got %q, and showed %s", c.elements, got, shown)
			}
			if strings.Contains(got, "|") && (result.Data["status"] != "200" || result.Data["header.x-run"] != "7") {
				t.Errorf("captured %v", result.Data)
			}
		})
	}
}
