package tools

import (
	"os/exec"
	"testing"
)

// Repository makes a git repository and returns its path. On each of its
// branches, main and other, the file "branch" has that name. The branch main
// also has a symbolic link, "link".
func Repository(t testing.TB) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", `
		commit() { git add .; git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -m "$1"; }
		git init --template=
		git checkout -b other; echo other > branch; commit other
		git checkout -b main; echo main > branch; ln -s branch link; commit main`)
	cmd.Dir = t.TempDir()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("make a repository: %v\n%s", err, out)
	}
	return cmd.Dir
}
