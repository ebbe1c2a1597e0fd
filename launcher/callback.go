package launcher

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/howdah/howdah/connectors/backoff"
	"github.com/howdah/howdah/connectors/filesystem"
)

const (
	reachableFile = "/reachable"
	// trialDelay is how long a command runs before the callback is tried, so that a short one is spared that.
	trialDelay = time.Second
)

// callBack reports whether the engine accepted the call. The engine polls too, and
// a callback only makes it notice sooner, so it is tried once.
func callBack(ctx context.Context, address string) bool {
	if address == "" {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, nil)
	if err != nil {
		return false
	}
	response, err := http.DefaultClient.Do(request)
	if err == nil {
		response.Body.Close()
		return response.StatusCode/100 == 2
	}
	// The cause alone is shown, because the address is signed.
	if failure, ok := errors.AsType[*url.Error](err); ok && !errors.Is(err, context.Canceled) {
		logf("cannot call back, so the server will notice later: %v", failure.Err)
	}
	return false
}

// tryCallback calls back once while the command runs, and leaves a mark if that
// works, so that the engine can poll seldom. Nothing is written after stop returns.
func tryCallback(ctx context.Context, files filesystem.Files, spec *Spec) (stop func()) {
	trial, cancel := context.WithCancel(ctx)
	var trying sync.WaitGroup
	trying.Go(func() {
		if backoff.Sleep(trial, trialDelay) == nil && callBack(trial, spec.Callback) {
			_ = files.Create(ctx, spec.Dir+reachableFile, strings.NewReader(""), 0o600) // Without it the engine only polls more.
		}
	})
	return func() {
		cancel()
		trying.Wait()
	}
}

// Reachable reports whether the launcher of the attempt that has this folder has found that it can call back.
func Reachable(ctx context.Context, files filesystem.Files, dir string) bool {
	exists, _ := filesystem.Exists(ctx, files, dir+reachableFile)
	return exists
}
