package launch

import (
	"cmp"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/howdah/howdah/hpdl/paths"
	"github.com/howdah/howdah/localstack/testbed/tools"
)

func TestAGitTokenReachesOnlyItsServer(t *testing.T) {
	t.Parallel()
	const token = "t0ken-0123456789"
	repository := tools.Repository(t)
	if err := exec.Command("git", "-C", repository, "update-server-info").Run(); err != nil {
		t.Fatal(err)
	}
	for _, login := range []string{token, token + ":", token + ":x-oauth-basic", "oauth2:" + token, ":" + token} {
		t.Run(strings.Replace(login, token, "TOKEN", 1), func(t *testing.T) {
			t.Parallel()
			wantUser, wantPassword, _ := strings.Cut(login, ":")
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
				if user, password, _ := request.BasicAuth(); user != cmp.Or(wantUser, "git") || password != wantPassword {
					w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
					w.WriteHeader(http.StatusUnauthorized)
					return
				}
				http.ServeFile(w, request, repository+request.URL.Path)
			}))
			defer server.Close()
			r := localRig(t)
			// The trace has the command line of each program that git starts.
			x := r.try("<git>" + configuration("oozie.launcher.env", "GIT_TRACE=SCRATCH/trace") + "<git-uri>" +
				strings.Replace(server.URL, "//", "//"+login+"@", 1) + "/.git</git-uri><destination-uri>APP/clone</destination-uri></git>")
			x.succeed()
			trace := r.scratchFile("trace")
			if !r.exists("APP/clone/branch") || !strings.Contains(trace, "remote-http") || strings.Contains(trace+x.log(), token) {
				t.Errorf("git ran:\n%s\n%s", trace, x.log())
			}
			r.must(filepath.WalkDir(paths.Parse(r.app).Path, func(name string, _ fs.DirEntry, err error) error {
				if content, _ := os.ReadFile(name); strings.Contains(string(content), token) {
					t.Errorf("the token is in %s", name)
				}
				return err
			}))
		})
	}
}
