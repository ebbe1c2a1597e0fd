package yarn

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/connectors/backoff"
)

// The ways in which an application ends.
const (
	Succeeded = "SUCCEEDED"
	Failed    = "FAILED"
	Killed    = "KILLED"
)

const liveStates = "NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING"

// Application is the ResourceManager's report on an application.
type Application struct {
	ID, User, Name, Queue string
	Type                  string `json:"applicationType"`
	Tags                  string `json:"applicationTags"` // separated by commas
	State, FinalStatus    string
	Diagnostics           string
	TrackingURL           string
	// MasterLogs is the web page of the logs of its master's container.
	MasterLogs string `json:"amContainerLogs"`
}

// Outcome is Succeeded, Failed or Killed, or "" while the application runs.
func (a Application) Outcome() string {
	switch {
	case a.State == Failed || a.State == Killed:
		return a.State
	case a.FinalStatus == Succeeded || a.FinalStatus == Killed:
		// A master that has unregistered is not restarted, and may take
		// seconds more to exit.
		return a.FinalStatus
	case a.State == "FINISHED":
		return Failed
	}
	return ""
}

// HasTag reports whether the application has a tag, given in lower case.
func (a Application) HasTag(tag string) bool {
	return slices.Contains(strings.Split(a.Tags, ","), tag)
}

// Application asks about one application. To poll, use Poll.
func (c *Client) Application(ctx context.Context, user, id string) (Application, error) {
	var answer struct{ App Application }
	err := c.manager(ctx, request{path: "/apps/" + url.PathEscape(id), user: user, answer: &answer})
	return answer.App, err
}

// Tagged returns the applications with a tag, finished or not, oldest first.
func (c *Client) Tagged(ctx context.Context, user, tag string) ([]Application, error) {
	return c.list(ctx, user, url.Values{"applicationTags": {tag}})
}

func (c *Client) list(ctx context.Context, user string, filter url.Values) ([]Application, error) {
	filter.Set("deSelects", "resourceRequests")
	var answer struct{ Apps struct{ App []Application } }
	err := c.manager(ctx, request{path: "/apps", user: user, query: filter, answer: &answer})
	slices.SortFunc(answer.Apps.App, func(a, b Application) int { return CompareIDs(a.ID, b.ID) })
	return answer.Apps.App, err
}

// Kill asks for an application's end, which the ResourceManager then sees to.
// It is no error if the application has ended or is unknown.
func (c *Client) Kill(ctx context.Context, user, id string) error {
	err := c.manager(ctx, request{
		method: http.MethodPut, path: "/apps/" + url.PathEscape(id) + "/state", user: user,
		body: map[string]string{"state": Killed},
	})
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// KillAll kills applications and waits until they have ended. It passes over
// those that the user may not kill, for which trying again would not help.
func (c *Client) KillAll(ctx context.Context, user string, ids ...string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var dying []string
	for _, id := range ids {
		err := c.Kill(ctx, user, id)
		if refusal, ok := errors.AsType[*Refusal](err); err == nil {
			dying = append(dying, id)
		} else if !ok || !refusal.Final() {
			return err
		}
	}
	for _, id := range dying {
		err := backoff.Policy{First: pollGap}.Retry(ctx, func() (bool, error) {
			app, err := c.Application(ctx, user, id)
			return err == nil && app.Outcome() == "", err
		})
		if err != nil && !errors.Is(err, ErrNotFound) {
			return fmt.Errorf("wait for the end of %s: %w", id, err)
		}
	}
	return nil
}

// KillTagged is KillAll for the unfinished applications that have a tag.
func (c *Client) KillTagged(ctx context.Context, user, tag string) error {
	apps, err := c.list(ctx, user, url.Values{"applicationTags": {tag}, "states": {liveStates}})
	if err != nil {
		return err
	}
	var ids []string
	for _, app := range apps {
		ids = append(ids, app.ID)
	}
	return c.KillAll(ctx, user, ids...)
}

// ApplicationPage is the address of an application's page, for people.
func (c *Client) ApplicationPage(id string) string {
	if len(c.managers) == 0 {
		return ""
	}
	return strings.TrimSuffix(c.managers[c.active.Load()], "/") + "/cluster/app/" + id
}

// CompareIDs orders application ids by age. Their last part grows in width.
func CompareIDs(a, b string) int {
	cut := min(strings.LastIndexByte(a, '_'), strings.LastIndexByte(b, '_')) + 1
	if a[:cut] == b[:cut] && len(a) != len(b) {
		return len(a) - len(b)
	}
	return strings.Compare(a, b)
}

// JobID turns an application's id into that of its map-reduce job.
func JobID(id string) string { return strings.Replace(id, "application_", "job_", 1) }

// ApplicationID turns a map-reduce job's id into that of its application.
func ApplicationID(id string) string { return strings.Replace(id, "job_", "application_", 1) }
