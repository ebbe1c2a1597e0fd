//go:build integration

package console_test

import (
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/howdah/howdah/api"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/launcher"
	"github.com/howdah/howdah/localstack/embedded"
	"github.com/howdah/howdah/localstack/testbed/toolcache"
)

func TestMain(m *testing.M) {
	launcher.RunIfAsked()
	os.Exit(m.Run())
}

// TestInChromium has testdata/browser.mjs use the console of a server that runs real programs.
func TestInChromium(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	chromium, err := exec.LookPath("chromium")
	must(err)
	modules, err := toolcache.NPM(t.Context(), "playwright", "playwright-core@1.64.1")
	must(err)
	app, err := filepath.Abs("testdata/app")
	must(err)

	s := settings.Default()
	s.Admins = []string{"alice"}
	runtime, err := embedded.Open(t.TempDir(), s)
	must(err)
	defer runtime.Close()
	server := httptest.NewServer(api.New(runtime.Engine, api.Options{AdminToken: ownerToken, AdminUser: "alice"}))
	defer server.Close()

	data := t.TempDir()
	id, err := runtime.Coordinators.Submit(t.Context(), coordinator.Submission{User: "alice", Conf: props.Map{
		job.Coordinator.PathProperty(): "file://" + app, "app": "file://" + app, "name": markup, "data": data,
	}})
	must(err)

	script := exec.CommandContext(t.Context(), "node", "testdata/browser.mjs")
	script.Env = append(os.Environ(), "CHROMIUM="+chromium, "MODULES="+modules,
		"URL="+server.URL, "TOKEN="+ownerToken, "COORDINATOR="+id, "NAME="+markup, "DATA="+data)
	script.Stdout, script.Stderr = t.Output(), t.Output()
	must(script.Run())
}
