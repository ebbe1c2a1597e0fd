package launcher

import (
	"context"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/howdah/howdah/connectors/backoff"
)

// localGrace is how long a local command has between SIGTERM and SIGKILL.
const localGrace = 3 * time.Second

// process is a living process; zombies are left out.
type process struct{ pid, parent, session int }

// family returns the members of a leader's session, but for the caller. With
// strays it adds their descendants that have left the session.
func family(leader int, strays bool) ([]int, error) {
	table, err := processes()
	members := map[int]bool{}
	var pids []int
	for grew := true; grew; {
		grew = false
		for _, p := range table {
			if !members[p.pid] && (p.session == leader || p.pid == leader || strays && members[p.parent]) {
				members[p.pid], grew = true, true
				if p.pid != os.Getpid() {
					pids = append(pids, p.pid)
				}
			}
		}
	}
	return pids, err
}

// endFamily asks a family to end, kills what is left after grace, and waits.
func endFamily(leader int, strays bool, grace time.Duration) error {
	asked := map[int]bool{}
	began := time.Now()
	return pollProcesses(grace+5*time.Second, func() (bool, error) {
		pids, err := family(leader, strays)
		if err != nil || len(pids) == 0 {
			return false, err
		}
		for _, pid := range pids {
			// A process may end, or belong to another user; the next listing shows what is left.
			if time.Since(began) > grace {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			} else if !asked[pid] {
				asked[pid] = true
				_ = syscall.Kill(pid, syscall.SIGTERM)
			}
		}
		return true, fmt.Errorf("processes %v do not end", pids)
	})
}

// pollProcesses takes no context, since processes must be ended even when the caller is stopping.
func pollProcesses(limit time.Duration, look func() (again bool, err error)) error {
	return backoff.Policy{First: 15 * time.Millisecond, For: limit}.Retry(context.Background(), look)
}
