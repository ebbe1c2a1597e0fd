// Package toolcache installs the programs that integration tests run against
// into a cache outside the source tree. A tool is installed once for each set
// of pinned versions, however many test processes ask for it at the same time.
package toolcache

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// Dir returns the named folder of the cache, which it creates if need be.
func Dir(elem ...string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "howdah", filepath.Join(elem...))
	return dir, os.MkdirAll(dir, 0o755)
}

// Lock waits until no other process or goroutine holds the lock of that name.
// The lock also ends with the process.
func Lock(name string) (unlock func(), err error) {
	dir, err := Dir("locks")
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_CREATE|os.O_RDWR, 0o644)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		file.Close()
		return nil, fmt.Errorf("lock %s: %w", name, err)
	}
	return func() { file.Close() }, nil
}

// Install returns the folder of a tool, calling fill with that folder, empty,
// unless an earlier call with the same name and pins succeeded.
//
// Virtual environments and conda prefixes cannot be moved, so the folder is
// filled in place and a marker written last makes the installation count.
func Install(name string, pins []string, fill func(dir string) error) (string, error) {
	tools, err := Dir("tools")
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256([]byte(strings.Join(pins, "\n")))
	id := fmt.Sprintf("%s-%x", name, sum[:4])
	unlock, err := Lock(id)
	if err != nil {
		return "", err
	}
	defer unlock()

	dir := filepath.Join(tools, id)
	marker := dir + ".installed"
	if exists(marker) && exists(dir) {
		return dir, nil
	}
	for _, leftover := range []string{marker, dir} {
		if err := os.RemoveAll(leftover); err != nil {
			return "", err
		}
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return "", err
	}
	if err := fill(dir); err != nil {
		return "", fmt.Errorf("install %s: %w", name, err)
	}
	return dir, os.WriteFile(marker, []byte(strings.Join(pins, "\n")+"\n"), 0o644)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// run runs an installer in dir. Its output is shown only if it fails.
func run(ctx context.Context, dir, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out[max(0, len(out)-4096):])
	}
	return nil
}
