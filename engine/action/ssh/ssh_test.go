//go:build integration

package ssh

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/localstack/testbed/await"
)

// trial is one attempt at a script, whose $0 is a scratch folder.
type trial struct {
	*testing.T
	action.External
	attempt *action.Attempt
	conf    *settings.Settings
	dir     string
}

func (s sshd) trial(t *testing.T, script string, more ...string) trial {
	conf := settings.Default()
	conf.Admins, conf.SSH = []string{"boss"}, s.files
	x := trial{T: t, External: Type.New(&action.Host{Settings: conf}).(action.External), conf: conf, dir: t.TempDir()}
	x.attempt = &action.Attempt{Job: action.Job{ID: rand.Text(), User: "boss"}, Node: "node", Began: time.Now(), Logf: t.Logf,
		Body: element(append([]string{"host", s.target, "command", "sh -c", "arg", script, "arg", x.dir}, more...)...),
		Save: func(context.Context) error { return nil }}
	t.Cleanup(func() { must(t, x.Release(context.Background(), x.attempt)) })
	return x
}

func (x trial) start() action.Result {
	x.Helper()
	result, err := x.Start(x.Context(), x.attempt)
	must(x.T, err)
	return result
}

func (x trial) await(what string, done func() bool) {
	x.Helper()
	await.Until(x.T, what, done, x.log)
}

func (x trial) finish() (result action.Result) {
	x.Helper()
	x.await("the end", func() bool {
		var err error
		result, err = x.Check(x.Context(), x.attempt)
		must(x.T, err)
		return result.State != action.Running
	})
	return result
}

func (x trial) log() string {
	var text strings.Builder
	must(x.T, x.Log(x.Context(), x.attempt, &text))
	return text.String()
}

func (x trial) file(name string) string {
	data, _ := os.ReadFile(x.dir + "/" + name)
	return string(data)
}

func alive(pid string) bool {
	state, _ := exec.Command("ps", "-o", "stat=", "-p", pid).Output()
	return len(state) > 0 && state[0] != 'Z'
}

func TestSSH(t *testing.T) {
	s := startSSHD(t)
	for name, test := range map[string]func(*testing.T){
		"arguments stay text, and output is captured": func(t *testing.T) {
			const value = "a  b; $(echo c) `echo d` 'e\" *"
			x := s.trial(t, `printf 'got=%s\ncount=%s\n' "$1" $#`, "arg", value, "capture-output", "")
			x.start()
			if result := x.finish(); result.State != action.OK || result.Data["got"] != value || result.Data["count"] != "1" || len(result.Data) != 2 {
				t.Errorf("got %+v", result)
			}
		},
		"a failure has its exit code and stderr": func(t *testing.T) {
			x := s.trial(t, "echo out; echo no luck >&2; exit 3")
			x.start()
			if result := x.finish(); result.State != action.Failed || result.ErrorCode != "E1111" || result.ErrorMessage != "Exit code:3\nno luck" {
				t.Errorf("got %+v", result)
			}
			must(t, x.Release(t.Context(), x.attempt))
			if log := x.log(); log != "--- stdout ---\nout\n--- stderr ---\nno luck\n" {
				t.Errorf("the log after release: %q", log)
			}
		},
		"a missing program fails": func(t *testing.T) {
			x := s.trial(t, "")
			x.attempt.Body = element("host", s.target, "command", "no-such-program")
			x.start()
			if result := x.finish(); !strings.HasPrefix(result.ErrorMessage, "Exit code:127") || !strings.Contains(result.ErrorMessage, "no-such-program") {
				t.Errorf("got %+v", result)
			}
		},
		"output is bounded": func(t *testing.T) {
			x := s.trial(t, "yes a=b | head -c 3000000", "capture-output", "")
			x.start()
			if result := x.finish(); result.ErrorCode != "ERR_OUTPUT_EXCEED_MAX_LEN" || len(x.log()) > MaxOutput+100 {
				t.Errorf("got %+v", result)
			}
		},
		"repeated starts run it once": func(t *testing.T) {
			x := s.trial(t, `echo ran >>"$0/runs"`)
			var wg sync.WaitGroup
			for range 12 {
				wg.Go(func() {
					own := *x.attempt
					if _, err := x.Start(t.Context(), &own); err != nil {
						t.Error(err)
					}
				})
			}
			wg.Wait()
			x.start()
			x.finish()
			if result := x.start(); result.State != action.OK || x.file("runs") != "ran\n" {
				t.Errorf("got %+v after %q", result, x.file("runs"))
			}
		},
		"a start that a release overtook runs nothing": func(t *testing.T) {
			x := s.trial(t, `echo ran >>"$0/runs"`)
			x.attempt.Save = func(ctx context.Context) error { return x.Release(ctx, x.attempt) }
			if result := x.start(); result.State != action.Failed || x.file("runs") != "" {
				t.Errorf("got %+v after %q", result, x.file("runs"))
			}
		},
		"release ends all its children, and no others": func(t *testing.T) {
			bystander := s.trial(t, "exec sleep 300")
			bystander.start()
			x := s.trial(t, `(setsid sleep 300 & echo $! >"$0/pids")
				env -i sh -c 'trap "" TERM; exec sleep 300' & echo $! $$ >>"$0/pids"; echo working; wait`)
			if result := x.start(); result.State != action.Running {
				t.Fatalf("got %+v", result)
			}
			x.await("output", func() bool { return strings.Contains(x.log(), "working") })
			pids := append(strings.Fields(x.file("pids")), x.attempt.Progress.ExternalID)
			must(t, x.Release(t.Context(), x.attempt))
			if len(pids) != 4 || slices.ContainsFunc(pids, alive) || !alive(bystander.attempt.Progress.ExternalID) {
				t.Errorf("wrong survivors among %q", pids)
			}
		},
		"what a successful command left running stays": func(t *testing.T) {
			x := s.trial(t, `nohup sleep 300 & echo $! >"$0/pids"`)
			x.start()
			x.attempt.Outcome = x.finish().State
			must(t, x.Release(t.Context(), x.attempt))
			pid := strings.TrimSpace(x.file("pids"))
			if x.attempt.Outcome != action.OK || !alive(pid) {
				t.Errorf("the outcome is %q, and process %s is alive: %t", x.attempt.Outcome, pid, alive(pid))
			}
			x.attempt.Outcome = action.Failed
			must(t, x.Release(t.Context(), x.attempt))
			if alive(pid) {
				t.Errorf("process %s outlives a failed action", pid)
			}
		},
		"a lost command fails": func(t *testing.T) {
			x := s.trial(t, "exec sleep 300")
			x.start()
			pid, err := strconv.Atoi(x.attempt.Progress.ExternalID)
			must(t, err)
			must(t, syscall.Kill(pid, syscall.SIGKILL))
			if result := x.finish(); result.State != action.Failed || !strings.Contains(result.ErrorMessage, "without an exit code") {
				t.Errorf("got %+v", result)
			}
		},
		"the end calls back": func(t *testing.T) {
			called := make(chan string, 1)
			server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { called <- r.Method + r.URL.RequestURI() }))
			defer server.Close()
			x := s.trial(t, "true")
			x.attempt.CallbackURL = server.URL + "/callback?a=1&b=2"
			x.start()
			x.await("the callback", func() bool { return len(called) > 0 })
			if got := <-called; got != "POST/callback?a=1&b=2" {
				t.Error(got)
			}
		},
		"only old, released attempts are cleared away": func(t *testing.T) {
			root, long := s.home+"/.howdah/ssh-1/", time.Now().AddDate(0, 0, -40)
			for _, name := range []string{"old/released", "running/pid", "recent/released"} {
				must(t, os.MkdirAll(root+name, 0o700))
			}
			must(t, errors.Join(os.Chtimes(root+"old", long, long), os.Chtimes(root+"running", long, long)))
			x := s.trial(t, "true")
			x.start()
			must(t, x.Release(t.Context(), x.attempt))
			for name, kept := range map[string]bool{"old": false, "running": true, "recent": true} {
				if _, err := os.Stat(root + name); (err == nil) != kept {
					t.Errorf("%s: %v", name, err)
				}
			}
		},
		"strangers are refused": func(t *testing.T) {
			dir := t.TempDir()
			stranger := writeKey(t, dir+"/key", nil)
			must(t, os.WriteFile(dir+"/empty", nil, 0o600))
			must(t, os.WriteFile(dir+"/changed", fmt.Appendln(nil, knownhosts.Line([]string{s.address}, stranger)), 0o600))
			for want, spoil := range map[string]func(*settings.Settings){
				"AUTH_FAILED":         func(c *settings.Settings) { c.SSH.KeyFile = dir + "/key" },
				"is not a known host": func(c *settings.Settings) { c.SSH.KnownHosts = dir + "/empty" },
				"is not the one in":   func(c *settings.Settings) { c.SSH.KnownHosts = dir + "/changed" },
				"only administrators": func(c *settings.Settings) {
					c.Admins, c.Grants = nil, map[string]settings.Grant{"boss": {Actions: map[string][]string{"ssh": {s.target}}}}
				},
			} {
				x := s.trial(t, "true")
				spoil(x.conf)
				if _, err := x.Start(t.Context(), x.attempt); err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("got %v, want %s", err, want)
				}
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}
