package launch

import (
	"fmt"
	"io/fs"
	"math"
	"path"
	"runtime"
	"strconv"
	"strings"
)

// A task is a process or a thread. The system limits how many there are, and a Go
// program that is refused a thread ends at once. So local launchers leave the server some.
const (
	// commandTasks is what a launcher and a script are taken to need, and jvmTasks a launcher and a JVM.
	commandTasks = 16
	jvmTasks     = 64
	// unlimited is the number of free tasks where no limit is known.
	unlimited = math.MaxInt32
)

// launchersFor returns how many launchers may run, if each needs some of the free tasks.
// Those that run are charged in full although they have taken some tasks already,
// since they may take more.
func launchersFor(free, each int) int {
	if free < 2*commandTasks {
		return 0
	}
	forServer := 48 + runtime.GOMAXPROCS(0)
	return max(1, (free-forServer)/each)
}

// freeInCgroups returns how many more tasks this process's control groups, and those
// above them, allow. system is the machine's root folder.
func freeInCgroups(system fs.FS) int {
	free := unlimited
	groups, _ := fs.ReadFile(system, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		// Version 2 names no controller, and version 1 has a tree for each.
		if len(fields) != 3 || fields[1] != "" && fields[1] != "pids" || !path.IsAbs(fields[2]) {
			continue
		}
		for group := path.Clean(fields[2]); ; group = path.Dir(group) {
			dir := path.Join("sys/fs/cgroup", fields[1], group)
			if limit, ok := readNumber(system, dir+"/pids.max"); ok {
				used, _ := readNumber(system, dir+"/pids.current")
				free = min(free, limit-used)
			}
			if group == "/" {
				break
			}
		}
	}
	return free
}

func readNumber(system fs.FS, name string) (number int, ok bool) {
	text, _ := fs.ReadFile(system, name)
	number, err := strconv.Atoi(strings.TrimSpace(string(text)))
	return number, err == nil
}

// freeForUser returns how many more tasks a user may have under a limit. It counts the
// user's own only if all the machine's together leave fewer than enough.
func freeForUser(system fs.FS, uid, limit, enough int) int {
	load, _ := fs.ReadFile(system, "proc/loadavg")
	_, rest, _ := strings.Cut(string(load), "/")
	total, _, _ := strings.Cut(rest, " ")
	all, err := strconv.Atoi(total)
	if err == nil && all > 0 && limit-all >= enough {
		return limit - all
	}
	entries, _ := fs.ReadDir(system, "proc")
	free := limit
	for _, entry := range entries {
		if _, err := strconv.Atoi(entry.Name()); err != nil {
			continue
		}
		status, _ := fs.ReadFile(system, "proc/"+entry.Name()+"/status")
		if statusNumber(string(status), "Uid") == uid {
			free -= max(1, statusNumber(string(status), "Threads"))
		}
	}
	return free
}

// statusNumber returns the first number of a line in a process's status, or -1.
func statusNumber(status, name string) int {
	_, rest, _ := strings.Cut(status, "\n"+name+":")
	var number int
	if _, err := fmt.Sscanf(rest, "%d", &number); err != nil {
		return -1
	}
	return number
}
