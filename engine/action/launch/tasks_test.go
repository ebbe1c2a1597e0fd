package launch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/launcher"
)

// waits checks that Start puts the attempt off, and says why.
func (x *try) waits(reason string) {
	x.t.Helper()
	result, err := x.executor().Start(x.t.Context(), x.Attempt)
	if err != nil || result.State != action.Deferred || !strings.Contains(result.Waiting, reason) {
		x.t.Fatalf("got %+v, %v, want a wait for %s", result, err, reason)
	}
}

func TestLocalLaunchersWaitForASlot(t *testing.T) {
	t.Parallel()
	r := localRig(t)
	r.settings.Limits.LocalLaunchers = 2
	first := r.script("sleep 60").start()
	r.script("sleep 60").start()
	third := r.script("true")
	third.waits("limits.local_launchers")
	r.executors = newExecutors(r.settings) // A new server counts the old one's launchers.
	third.waits("limits.local_launchers")
	first.release()
	third.succeed()
}

func TestLocalLaunchersKeepWithinTheTaskLimit(t *testing.T) {
	t.Parallel()
	r := localRig(t)
	free := 10
	r.executors["shell"].(*executor).freeTasks = func(int) int { return free }
	first, second := r.script("sleep 60"), r.script("true")
	first.waits("limit on processes and threads")
	free = 50
	first.start()
	second.waits("limit on processes and threads")
	free = 1000
	second.succeed()
}

func TestALauncherThatWasRefusedAThreadIsReplacedUnlessItHadBegun(t *testing.T) {
	t.Parallel()
	r := localRig(t)
	x := r.script("echo ran >>SCRATCH/runs")
	x.succeed()
	dir := strings.TrimPrefix(x.stored().Dir, fileScheme)
	r.await("the launcher's end", func() bool {
		running, err := launcher.Local(dir).Running()
		return err == nil && !running
	})
	r.must(os.WriteFile(filepath.Join(dir, "stderr"), []byte("runtime: failed to create new OS thread (have 2 already; errno=11)\n"), 0o600))
	r.must(os.Remove(filepath.Join(dir, "result.json")))
	x.fails("JA017", "new OS thread")

	r.must(os.Remove(filepath.Join(dir, "claim-1")))
	if result := x.check(); result.State != action.Deferred || result.Waiting != waitingForTasks {
		t.Fatalf("got %+v", result)
	}
	x.succeed()
	if runs := r.scratchFile("runs"); runs != "ran\nran\n" {
		t.Errorf("the runs are %q", runs)
	}
}

func system(pairs ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		files[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1] + "\n")}
	}
	return files
}

func TestFreeTasksInCgroups(t *testing.T) {
	const self, top = "proc/self/cgroup", "sys/fs/cgroup/"
	for name, c := range map[string]struct {
		system fstest.MapFS
		want   int
	}{
		"none":     {system(), unlimited},
		"no limit": {system(self, "0::/a", top+"a/pids.max", "max", top+"a/pids.current", "9"), unlimited},
		"a tighter parent": {system(self, "0::/a/b", top+"a/b/pids.max", "300", top+"a/b/pids.current", "20",
			top+"a/pids.max", "500", top+"a/pids.current", "400"), 100},
		"version 1 in a container": {system(self, "4:cpu:/x\n3:pids:/docker/1", top+"pids/pids.max", "64", top+"pids/pids.current", "14"), 50},
	} {
		if got := freeInCgroups(c.system); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestFreeTasksOfAUser(t *testing.T) {
	machine := system("proc/loadavg", "0.1 0.2 0.3 2/900 77",
		"proc/1/status", "Name:\tinit\nUid:\t0\t7\t0\t0\nThreads:\t800",
		"proc/20/status", "Name:\tserver\nUid:\t7\t7\t7\t7\nThreads:\t12",
		"proc/21/status", "Name:\tsh\nUid:\t7\t0\t0\t0\nThreads:\t1")
	for limit, want := range map[int]int{300: 287, 60000: 59100} {
		if got := freeForUser(machine, 7, limit, 5000); got != want {
			t.Errorf("under a limit of %d: got %d, want %d", limit, got, want)
		}
	}
}
