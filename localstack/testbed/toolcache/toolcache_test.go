package toolcache

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func privateCache(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
}

func TestInstallFillsOncePerSetOfPins(t *testing.T) {
	privateCache(t)
	var fills atomic.Int32
	var wg sync.WaitGroup
	for _, pin := range []string{"1", "1", "1", "2", "2"} {
		wg.Go(func() {
			if _, err := Install("tool", []string{pin}, func(string) error { fills.Add(1); return nil }); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if fills.Load() != 2 {
		t.Errorf("filled %d times, want 2", fills.Load())
	}
}

func TestInstallStartsAfreshAfterAFailure(t *testing.T) {
	privateCache(t)
	broken := errors.New("broken")
	_, err := Install("tool", nil, func(dir string) error {
		return errors.Join(os.WriteFile(filepath.Join(dir, "half"), nil, 0o644), broken)
	})
	if !errors.Is(err, broken) {
		t.Fatalf("got %v, want the installer's error", err)
	}
	dir, err := Install("tool", nil, func(dir string) error { return os.WriteFile(filepath.Join(dir, "whole"), nil, 0o644) })
	if err != nil || exists(filepath.Join(dir, "half")) || !exists(filepath.Join(dir, "whole")) {
		t.Errorf("the second installation is not clean (error %v)", err)
	}
}

func TestPOM(t *testing.T) {
	project, err := pom([]string{"g:a:1:c", "!x:*"})
	want := "<classifier>c</classifier><exclusions><exclusion><groupId>x</groupId><artifactId>*</artifactId>"
	if err != nil || !strings.Contains(project, want) {
		t.Errorf("got %s, %v", project, err)
	}
	if _, err := pom([]string{"g:a"}); err == nil {
		t.Error("an artifact without a version was accepted")
	}
}
