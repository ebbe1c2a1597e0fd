package yarn

import (
	"context"
	"errors"
	"net/url"
)

// ErrNoHistoryServer means that the client was given no history server.
var ErrNoHistoryServer = errors.New("the cluster has no history server")

// Job is the history server's report on a finished map-reduce job.
type Job struct {
	// State is Succeeded, Failed, Killed or "ERROR".
	State       string
	Diagnostics string
}

// Counters holds a map-reduce job's totals, by group and then by name.
type Counters map[string]map[string]int64

// Job asks the history server, which remembers jobs for longer than the
// ResourceManager does. id is that of the job or of its application.
func (c *Client) Job(ctx context.Context, user, id string) (Job, error) {
	var answer struct{ Job Job }
	err := c.job(ctx, user, id, "", &answer)
	return answer.Job, err
}

// Counters returns a finished job's counters.
func (c *Client) Counters(ctx context.Context, user, id string) (Counters, error) {
	var answer struct {
		JobCounters struct {
			CounterGroup []struct {
				CounterGroupName string
				Counter          []struct {
					Name              string
					TotalCounterValue int64
				}
			}
		}
	}
	if err := c.job(ctx, user, id, "/counters", &answer); err != nil {
		return nil, err
	}
	counters := Counters{}
	for _, group := range answer.JobCounters.CounterGroup {
		values := map[string]int64{}
		for _, counter := range group.Counter {
			values[counter.Name] = counter.TotalCounterValue
		}
		counters[group.CounterGroupName] = values
	}
	return counters, nil
}

// FailedTask returns what a failed attempt of a finished job's first failed task
// reported, or "" if the history server does not say.
func (c *Client) FailedTask(ctx context.Context, user, id string) string {
	var tasks struct {
		Tasks struct{ Task []struct{ ID, State string } }
	}
	_ = c.job(ctx, user, id, "/tasks", &tasks)
	for _, task := range tasks.Tasks.Task {
		if task.State != Failed {
			continue
		}
		var attempts struct {
			TaskAttempts struct{ TaskAttempt []Job }
		}
		_ = c.job(ctx, user, id, "/tasks/"+url.PathEscape(task.ID)+"/attempts", &attempts)
		for _, attempt := range attempts.TaskAttempts.TaskAttempt {
			if attempt.State == Failed {
				return attempt.Diagnostics
			}
		}
		break
	}
	return ""
}

// PingHistory asks the history server whether it is up.
func (c *Client) PingHistory(ctx context.Context, user string) error {
	if c.history == "" {
		return ErrNoHistoryServer
	}
	return c.send(ctx, c.history, request{path: "/ws/v1/history/info", user: user})
}

func (c *Client) job(ctx context.Context, user, id, part string, answer any) error {
	if c.history == "" {
		return ErrNoHistoryServer
	}
	path := "/ws/v1/history/mapreduce/jobs/" + url.PathEscape(JobID(id)) + part
	return c.send(ctx, c.history, request{path: path, user: user, answer: answer})
}
