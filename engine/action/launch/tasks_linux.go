package launch

import (
	"os"

	"golang.org/x/sys/unix"
)

// freeTasks returns how many more tasks the server may start. Above enough, the number may be too low.
func freeTasks(enough int) int {
	system := os.DirFS("/")
	free := freeInCgroups(system)
	var limit unix.Rlimit
	// The limit does not bind root.
	if unix.Getrlimit(unix.RLIMIT_NPROC, &limit) == nil && limit.Cur < unlimited && os.Getuid() != 0 {
		free = min(free, freeForUser(system, os.Getuid(), int(limit.Cur), enough))
	}
	return free
}
