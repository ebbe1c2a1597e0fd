package embedded_test

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/howdah/howdah/engine/access"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/engine/store"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	"github.com/howdah/howdah/localstack/embedded"
	et "github.com/howdah/howdah/localstack/testbed/enginetest"
)

func expectRestored(w *et.World, want bool) {
	w.T.Helper()
	mode, err := access.LoadMode(w.Ctx, w.Records)
	w.Must(err)
	if mode.Restored != want || (mode.Name == access.SafeMode) != want {
		w.T.Errorf("the mode is %+v", mode)
	}
}

func TestARestoredBackupStartsNothingUntilSafeModeIsLeft(t *testing.T) {
	et.Run(t, func(w *et.World) {
		hourly := et.Hourly(w.Write("quick/workflow.xml", wt.App(wt.Action("q", et.Do("ok"), "end", "fail"))), 3, "")
		repeated := w.Submit(job.Coordinator, hourly)
		killed := w.Submit(job.Coordinator, hourly)
		var backup bytes.Buffer
		w.Must(w.Backup(&backup))
		w.Restart()
		expectRestored(w, false)
		w.Pass(5 * time.Hour)
		starts := w.Scripts.Starts("q")

		data := w.T.TempDir()
		extract := exec.Command("tar", "-xf", "-", "-C", data)
		extract.Stdin = &backup
		w.Must(extract.Run())
		w.Restore(data)
		w.Pass(time.Hour)
		w.Restart()
		w.Pass(time.Hour)
		expectRestored(w, true)
		if more := w.Scripts.Starts("q") - starts; more != 0 {
			w.T.Errorf("%d runs were repeated in safe mode", more)
		}

		w.Must(w.Coordinators.Command(w.Ctx, killed, job.Command{Verb: job.Kill, User: et.User}, nil))
		w.Must(w.SetMode(w.Ctx, access.Normal, et.User))
		w.Restart()
		w.Pass(0)
		expectRestored(w, false)
		w.Expect(repeated, job.Succeeded)
		if more := w.Scripts.Starts("q") - starts; more != 2 {
			w.T.Errorf("%d runs were repeated, want 2", more)
		}
	})
}

func openFolder(t *testing.T, dir string) *embedded.Runtime {
	t.Helper()
	runtime, err := embedded.Open(dir, settings.Default())
	if err != nil {
		t.Fatal(err)
	}
	return runtime
}

func TestOpenInSafeMode(t *testing.T) {
	runtime, err := embedded.OpenInSafeMode(t.TempDir(), settings.Default(), "root")
	if err != nil {
		t.Fatal(err)
	}
	defer runtime.Close()
	mode, err := access.LoadMode(t.Context(), runtime.Records)
	if err != nil || mode.Name != access.SafeMode || mode.User != "root" || mode.Restored {
		t.Errorf("got %+v, %v", mode, err)
	}
}

func TestALostStoreIsRefused(t *testing.T) {
	for want, lose := range map[string]func(path string) error{
		"is missing": os.Remove,
		"is empty":   func(path string) error { return os.Truncate(path, 0) },
		"cut short":  func(path string) error { return os.Truncate(path, int64(3*os.Getpagesize())) },
	} {
		dir := t.TempDir()
		if err := openFolder(t, dir).Close(); err != nil {
			t.Fatal(err)
		}
		if err := lose(filepath.Join(dir, "howdah.db")); err != nil {
			t.Fatal(err)
		}
		// The refusal must leave nothing that a second try would take for a store.
		for range 2 {
			_, err := embedded.Open(dir, settings.Default())
			if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "restore a backup") {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
}

func TestAnUnreadBackupDoesNotGrowTheStore(t *testing.T) {
	dir := t.TempDir()
	runtime := openFolder(t, dir)
	defer runtime.Close()
	size := func() int64 {
		info, err := os.Stat(filepath.Join(dir, "howdah.db"))
		if err != nil {
			t.Fatal(err)
		}
		return info.Size()
	}
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() { writer.CloseWithError(runtime.Backup(writer)) }()
	if _, err := reader.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	before := size()
	write := store.Write{Op: store.Put, Key: store.Key{Partition: "p", Sort: "s"}, Data: make([]byte, store.MaxData)}
	for ; write.Version < 2*before/store.MaxData; write.Version++ {
		if err := runtime.Records.Table.Commit(t.Context(), write); err != nil {
			t.Fatal(err)
		}
	}
	if after := size(); after != before {
		t.Errorf("the store grew from %d to %d bytes", before, after)
	}
}
