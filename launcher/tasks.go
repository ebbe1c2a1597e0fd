package launcher

import (
	"bytes"
	"context"
	"errors"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/howdah/howdah/connectors/backoff"
)

// spareThreads is how many a launcher uses at once beside its main one.
const spareThreads = 5

// reserveThreads starts the threads that the launcher will need. Go ends a program that
// is refused one, and before the attempt is claimed that does no harm: another launcher
// can be started. Go keeps idle threads for later use.
func reserveThreads() {
	runtime.GOMAXPROCS(1)
	var holding, ended sync.WaitGroup
	holding.Add(spareThreads)
	for range spareThreads {
		ended.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			holding.Done()
			holding.Wait()
		})
	}
	ended.Wait()
}

// LackedTasks reports whether a local launcher, which has ended, was refused a thread.
func (l Local) LackedTasks() bool {
	stderr, _ := l.Tail("stderr")
	return bytes.Contains(stderr, []byte("failed to create new OS thread")) || bytes.Contains(stderr, []byte("pthread_create failed"))
}

// whenTasksAllow calls start, which starts a process, again for as long as the system's
// limit on processes and threads refuses it.
func whenTasksAllow(ctx context.Context, start func() error) error {
	logWait := sync.OnceFunc(func() { logf("waiting for the limit on processes and threads to allow the command") })
	return backoff.Policy{First: time.Second}.Retry(ctx, func() (bool, error) {
		err := start()
		refused := errors.Is(err, syscall.EAGAIN)
		if refused {
			logWait()
		}
		return refused, err
	})
}
