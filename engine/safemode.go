package engine

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/engine/access"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/hpdl/diag"
)

// modeLife is how long a process goes by the system mode that it last read, so that actions cost no read each.
const modeLife = 5 * time.Second

// cachedMode is the system mode as this process last read or set it.
type cachedMode struct {
	safe  bool
	until time.Time
}

// SetMode stores the system mode. It holds at once in this process, and within seconds in others.
func (e *Engine) SetMode(ctx context.Context, name, user string) error {
	if err := access.SetMode(ctx, e.Records, access.Mode{Name: name, User: user, Since: e.Now()}); err != nil {
		return err
	}
	safe := name == access.SafeMode
	e.mode.Store(&cachedMode{safe, e.Now().Add(modeLife)})
	if safe {
		return nil
	}
	// All that safe mode held back is still due.
	if err := e.Sweep(ctx); err != nil {
		e.Log.WarnContext(ctx, "work that safe mode held back is left to the next sweep", "error", err)
	}
	return nil
}

// safeModeVerbs are those that an administrator may give in safe mode, to choose what goes on afterwards.
var safeModeVerbs = append([]job.Verb{job.Kill, job.Suspend, job.Resume, job.Change, job.Ignore, job.Update}, slaVerbs...)

// CheckMode refuses a command, a submission or an import that the system mode does not allow the user.
func (e *Engine) CheckMode(ctx context.Context, user string, verb job.Verb) error {
	mode, err := access.LoadMode(ctx, e.Records)
	if err != nil || mode.Name == access.Normal {
		return err
	}
	if mode.Name == access.SafeMode && e.Settings.IsAdmin(user) && slices.Contains(safeModeVerbs, verb) {
		return nil
	}
	since := mode.Since.UTC().Format(http.TimeFormat)
	why := fmt.Sprintf("%s set it to %s at %s. %s", cmp.Or(mode.User, "the server"), mode.Name, since, mode.Advice())
	return diag.Errorf("E0002", "System is in safe mode: %s", strings.TrimSpace(why))
}

// inSafeMode implements job.Platform.InSafeMode.
func (e *Engine) inSafeMode(ctx context.Context) bool {
	cached := e.mode.Load()
	if cached != nil && e.Now().Before(cached.until) {
		return cached.safe
	}
	mode, err := access.LoadMode(ctx, e.Records)
	if err != nil {
		if ctx.Err() == nil {
			e.Log.WarnContext(ctx, "cannot read the system mode; the work is left to the sweep", "error", err)
		}
		return true
	}
	// If SetMode has come meanwhile, its mode is the later one.
	e.mode.CompareAndSwap(cached, &cachedMode{mode.Name == access.SafeMode, e.Now().Add(modeLife)})
	return e.mode.Load().safe
}
