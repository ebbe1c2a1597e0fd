package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/howdah/howdah/cli"
)

func TestAProbeThatNeverEndsFailsTheDoctor(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"checks": [{"name": "launch", "status": "pending", "detail": "after %s", "fix": "Look.", "probe": "1-W"}]}`, r.Method)
	}))
	defer server.Close()
	var out strings.Builder
	p := cli.New("test")
	p.Stdout, p.Getenv = &out, func(name string) string { return map[string]string{"OOZIE_URL": server.URL, "HOWDAH_TOKEN": "t"}[name] }
	if status := p.Run(t.Context(), []string{"doctor", "-wait", "1ms"}); status != 1 || out.String() != "failed  launch: after GET\n        Fix: Look.\n" {
		t.Errorf("exit status %d: %s", status, &out)
	}
}
