//go:build integration

package endtoend

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
)

func TestABackupOfARunningServerIsRestoredElsewhere(t *testing.T) {
	t.Parallel()
	old := serve(t, nil)
	large := old.start(wt.App(wt.Action("a", old.sh("echo kept-output # "+strings.Repeat("x", 100_000)), "end", "fail")), "padding="+strings.Repeat("y", 200_000))
	old.awaitStatus(large, "SUCCEEDED")
	held := old.start(wt.App(wt.Action("a", old.sh("echo a >> runs"), "b", "fail"), wt.Action("b", old.sh("echo b >> runs"), "end", "fail")), "oozie.suspend.on.nodes=b")
	old.awaitStatus(held, "SUSPENDED")
	running := old.start(wt.App(wt.Action("c", old.sh("echo c >> runs; "+untilOpen), "end", "fail")))
	old.await("the script", func() bool { return len(old.lines("runs")) == 2 })

	file := filepath.Join(old.dir, "backup.tar")
	old.howdah("admin", "-backup", file)
	if err := old.command("admin", "-backup", file).Run(); err == nil {
		t.Error("a backup was overwritten")
	}
	old.write("gate", "")
	old.awaitStatus(running, "SUCCEEDED")
	old.crash()

	data := t.TempDir()
	must(t, exec.Command("tar", "-xf", file, "-C", data).Run())
	restored := &server{deployment: old.deployment, args: []string{"serve", "--data", data}}
	restored.listen("127.0.0.1:0")
	defer restored.crash()
	mustMention(t, restored.howdah("job", "-log", large), "kept-output")
	mustMention(t, restored.howdah("job", "-configcontent", large), "yyyy")
	mustMention(t, restored.howdah("admin", "-status"), "SAFEMODE")
	restored.howdah("job", "-resume", held)
	restored.howdah("admin", "-systemmode", "NORMAL")
	restored.awaitStatus(held, "SUCCEEDED")
	restored.awaitStatus(running, "KILLED")
	if code, runs := restored.node(running, "c").ErrorCode, restored.lines("runs"); code != "JA017" || !slices.Equal(runs, []string{"a", "c", "b"}) {
		t.Errorf("the action that was running has the code %q, and these ran: %v", code, runs)
	}
}

func TestTheCommandLineFindsTheTokenOfAServerWithNoSetUp(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	s := &server{deployment: &deployment{t: t, dir: home, env: []string{"HOME=" + home, "XDG_CONFIG_HOME="}}, args: []string{"serve"}}
	s.listen("127.0.0.1:0")
	defer s.crash()
	s.awaitStatus(s.start(wt.App(wt.Action("a", s.sh("true"), "end", "fail"))), "SUCCEEDED")
	if token, err := os.Stat(filepath.Join(home, ".howdah", "admin-token")); err != nil || token.Mode().Perm() != 0o600 {
		t.Errorf("the token's file is %v, %v", token, err)
	}
	s.env = []string{"HOME=" + t.TempDir(), "XDG_CONFIG_HOME="}
	if output, err := s.command("jobs").CombinedOutput(); err == nil {
		t.Errorf("someone without the token read:\n%s", output)
	}
}
