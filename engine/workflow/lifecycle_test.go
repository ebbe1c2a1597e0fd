package workflow_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/engine/family"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/workflow"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	et "github.com/howdah/howdah/localstack/testbed/enginetest"
	"github.com/howdah/howdah/statemachines"
)

// one is a workflow of the one action a.
func one(script string, attributes ...string) string {
	return wt.App(wt.Action("a", et.Do(script), "end", "fail", attributes...))
}

func TestRetriesWaitAsTheirPolicySays(t *testing.T) {
	for policy, minutes := range map[string][]int{"periodic": {2, 2, 2, 2, 2}, "exponential": {2, 4, 8, 16, 32}} {
		t.Run(policy, func(t *testing.T) {
			et.Run(t, func(w *et.World) {
				id := w.Start(one("fail 1s", `retry-max="${n}" retry-interval="2" retry-policy="`+policy+`"`), "n", "5")
				w.Pass(time.Minute)
				w.Expect(id, job.Running, "a", "USER_RETRY")
				w.Pass(2 * time.Hour)
				w.Expect(id, job.Killed, "a", "ERROR")
				n := w.Node(id, "a")
				var waits []int
				for i, next := range append(n.Earlier, n.Attempt)[1:] {
					waits = append(waits, int(next.Began.Sub(n.Earlier[i].Finished).Minutes()))
				}
				if !slices.Equal(waits, minutes) || w.Scripts.Unreleased() != 0 {
					w.T.Errorf("waited %v minutes, want %v; %d attempts are not released", waits, minutes, w.Scripts.Unreleased())
				}
			})
		})
	}
}

func TestARetryWaitsUntilTheFailedAttemptIsReleased(t *testing.T) {
	et.Run(t, func(w *et.World) {
		w.Scripts.Stick(true)
		id := w.Start(one("fail 1s, ok", `retry-max="1" retry-interval="0"`))
		w.Pass(time.Hour)
		w.Expect(id, job.Running, "a", "USER_RETRY")
		w.Scripts.Stick(false)
		w.Pass(2 * time.Minute)
		w.Expect(id, job.Succeeded, "a", "OK")
	})
}

func TestPassingFaultsAreRetriedAndThenSuspendTheJob(t *testing.T) {
	et.Run(t, func(w *et.World) {
		id := w.Start(one("transient, transient, transient, transient, manual, ok"))
		w.Expect(id, job.Running, "a", "START_RETRY")
		w.Pass(24 * time.Hour)
		w.Expect(id, job.Suspended, "a", "START_MANUAL")
		if starts := w.Scripts.Starts("a"); starts != 4 {
			w.T.Errorf("%d starts, want the first and three retries", starts)
		}
		w.Must(w.Workflows.Command(w.Ctx, id, job.Command{Verb: job.Resume, User: et.User}, nil))
		w.Pass(0)
		w.Expect(id, job.Suspended, "a", "START_MANUAL")
		w.Must(w.Workflows.Command(w.Ctx, id, job.Command{Verb: job.Resume, User: et.User}, nil))
		w.Pass(0)
		w.Expect(id, job.Succeeded, "a", "OK")
		w.ExpectNothingDue()
	})
}

func TestFatalFaultsAndBadExpressionsBypassTheErrorTransition(t *testing.T) {
	for body, code := range map[string]string{et.Do("fatal"): "TEST", et.Do("ok", "${undefined}"): "EL_ERROR"} {
		t.Run(code, func(t *testing.T) {
			et.Run(t, func(w *et.World) {
				id := w.Start(wt.App(wt.Fork("f", "end", "sibling", "first"), wt.Action("sibling", et.Do("ok 1h"), "f-join", "fail"),
					wt.Action("first", et.Do("ok 1m"), "a", "fail"), wt.Action("a", body, "f-join", "f-join", `retry-max="3"`)))
				w.Pass(time.Minute)
				w.Expect(id, job.Failed, "a", "FAILED", "sibling", "KILLED", "fail", "")
				if got := w.Node(id, "a").ErrorCode; got != code || w.Scripts.Unreleased() != 0 {
					w.T.Errorf("error code %q, want %q; %d attempts are not released", got, code, w.Scripts.Unreleased())
				}
			})
		})
	}
}

func TestASuspendedJobFinishesWhatRunsAndStartsNothing(t *testing.T) {
	et.Run(t, func(w *et.World) {
		id := w.Start(wt.App(wt.Action("a", et.Do("ok 1m"), "b", "fail"), wt.Action("b", et.Do("ok"), "end", "fail")))
		w.Must(w.Workflows.Command(w.Ctx, id, job.Command{Verb: job.Suspend, User: et.User}, nil))
		w.Pass(time.Hour)
		w.Restart()
		w.Pass(time.Hour)
		w.Expect(id, job.Suspended, "a", "OK", "b", "PREP")
		w.Must(w.Workflows.Command(w.Ctx, id, job.Command{Verb: job.Resume, User: et.User}, nil))
		w.Pass(0)
		w.Expect(id, job.Succeeded, "b", "OK")
	})
}

func TestSuspendOnEveryNodeSteps(t *testing.T) {
	et.Run(t, func(w *et.World) {
		id := w.Start(one("ok"), "oozie.suspend.on.nodes", "*")
		for _, node := range []string{"a", "end"} {
			w.Expect(id, job.Suspended, node, "PREP")
			w.Must(w.Workflows.Command(w.Ctx, id, job.Command{Verb: job.Resume, User: et.User}, nil))
			w.Pass(0)
		}
		w.Expect(id, job.Succeeded)
	})
}

func TestAKillThatPassesASubmissionStillReleasesIt(t *testing.T) {
	et.Run(t, func(w *et.World) {
		id := w.Start(one("slow 5m"))
		w.Must(w.Workflows.Command(w.Ctx, id, job.Command{Verb: job.Kill, User: et.User}, nil))
		w.Pass(0)
		w.Expect(id, job.Killed, "a", "KILLED")
		w.Pass(5 * time.Minute)
		if n := w.Scripts.Unreleased(); n != 0 {
			w.T.Errorf("%d attempts outlive the job", n)
		}
		w.ExpectNothingDue()
	})
}

// troubled is Executions that someone else can meddle with.
type troubled struct {
	workflow.Executions
	refuseStarts atomic.Bool
	first        atomic.Value // the status to report for generation 0
}

func (x *troubled) adjust(ports *engine.Ports) { x.Executions, ports.Executions = ports.Executions, x }

func (x *troubled) Start(ctx context.Context, m *statemachines.Machine, e statemachines.Execution) error {
	if x.refuseStarts.Load() {
		return errors.New("throttled")
	}
	return x.Executions.Start(ctx, m, e)
}

func (x *troubled) Status(ctx context.Context, machine string, e statemachines.Execution) (workflow.ExecutionStatus, error) {
	if status, ok := x.first.Load().(workflow.ExecutionStatus); ok && e.Generation == 0 {
		return status, nil
	}
	return x.Executions.Status(ctx, machine, e)
}

func TestAnExecutionThatCannotStartIsTriedAgain(t *testing.T) {
	var x troubled
	x.refuseStarts.Store(true)
	et.Run(t, func(w *et.World) {
		id := w.Start(one("ok"))
		w.Pass(time.Hour)
		w.Expect(id, job.Running, ":start:", "")
		x.refuseStarts.Store(false)
		w.Pass(time.Minute)
		w.Expect(id, job.Succeeded)
	}, x.adjust)
}

func TestAFailedExecutionIsReplacedAndAnAbortedOneKillsTheJob(t *testing.T) {
	for status, want := range map[workflow.ExecutionStatus]job.Status{workflow.ExecutionClosed: job.Succeeded, workflow.ExecutionAborted: job.Killed} {
		t.Run(string(status), func(t *testing.T) {
			var x troubled
			et.Run(t, func(w *et.World) {
				id := w.Start(wt.App(wt.Action("a", et.Do("ok"), "b", "fail"), wt.Action("b", et.Do("ok 1h"), "end", "fail")))
				x.first.Store(status)
				w.Pass(2 * time.Hour)
				w.Expect(id, want)
				if a, b := w.Scripts.Starts("a"), w.Scripts.Starts("b"); a != 1 || b != 1 || w.Scripts.Unreleased() != 0 {
					w.T.Errorf("a started %d times and b %d; %d attempts are not released", a, b, w.Scripts.Unreleased())
				}
				w.ExpectNothingDue()
			}, x.adjust)
		})
	}
}

// listener is a notification endpoint that fails its first calls.
type listener struct {
	mu       sync.Mutex
	failures int
	received []string
}

func (l *listener) RoundTrip(r *http.Request) (*http.Response, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failures--; l.failures >= 0 {
		return nil, errors.New("connection refused")
	}
	l.received = append(l.received, r.URL.Path)
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(""))}, nil
}

func TestNotificationsAreSentEvenAfterFailures(t *testing.T) {
	et.Run(t, func(w *et.World) {
		l := &listener{failures: 4}
		w.HTTP = func(string) *http.Client { return &http.Client{Transport: l} }
		id := w.Start(one("ok 1m"), "oozie.wf.workflow.notification.url", "http://n.test/$jobId/$status",
			"oozie.wf.action.notification.url", "http://n.test/$nodeName/$status")
		w.Pass(time.Hour)
		want := []string{"/" + id + "/RUNNING", "/:start:/T:a", "/a/S:RUNNING", "/a/T:end", "/end/T:null", "/" + id + "/SUCCEEDED"}
		if !slices.Equal(l.received, want) {
			w.T.Errorf("received %q, want %q", l.received, want)
		}
		w.ExpectNothingDue()
	})
}

func TestADeadNotificationURLIsGivenUp(t *testing.T) {
	et.Run(t, func(w *et.World) {
		w.HTTP = func(string) *http.Client { return &http.Client{Transport: &listener{failures: 1000}} }
		id := w.Start(one("ok"), "oozie.wf.workflow.notification.url", "http://n.test/")
		w.Expect(id, job.Succeeded)
		w.Pass(73 * time.Hour)
		w.ExpectNothingDue()
	})
}

func TestOnlyASignedCallbackIsHeard(t *testing.T) {
	et.Run(t, func(w *et.World) {
		id := w.Start(wt.App(wt.Action("a", et.Do("ok", "${wf:callback('@STATUS@')}"), "end", "fail")))
		callback, err := url.Parse(w.Node(id, "a").Data["said"])
		w.Must(err)
		w.Must(w.Workflows.Callback(w.Ctx, callback.Query()))
		for _, name := range []string{"id", "run", "attempt", "signature"} {
			query := callback.Query()
			query.Set(name, query.Get(name)+"1")
			w.Refused(w.Workflows.Callback(w.Ctx, query), "E0402")
		}
	})
}

func TestPasswordsStayOutOfInfoAndLogs(t *testing.T) {
	et.Run(t, func(w *et.World) {
		id := w.Start(wt.App(wt.Action("a", et.Do("fail", "${db.password}", "--password", "literal-one", "jdbc:x://h?password=in-a-url"), "end", "fail")),
			"db.password", "from-a-property")
		info, err := w.Workflows.Info(w.Ctx, id)
		w.Must(err)
		lines, err := w.Workflows.Log(w.Ctx, id)
		w.Must(err)
		outputs, err := w.Workflows.Outputs(w.Ctx, id)
		w.Must(err)
		a, _ := info.Action("a")
		shown := info.Conf.XML() + a.Conf + a.ErrorMessage + outputs[0].Text
		for _, line := range lines {
			shown += line.Text
		}
		_, view := w.Families.View(w.Ctx)
		view.About(id)
		shown, err = family.Mask(view, shown)
		w.Must(err)
		for _, password := range []string{"from-a-property", "literal-one", "in-a-url"} {
			if strings.Contains(shown, password) {
				w.T.Errorf("%q is shown:\n%s", password, shown)
			}
		}
	})
}

func TestDryRunFindsAMistakeOnAnyPathAndMakesNoJob(t *testing.T) {
	et.Run(t, func(w *et.World) {
		conf := w.Conf(job.Workflow, wt.App(wt.Action("a", et.Do("ok"), "end", "b"), wt.Action("b", et.Do("ok", "${day}"), "end", "fail")))
		err := w.Workflows.DryRun(w.Ctx, workflow.Submission{User: et.User, Conf: conf})
		if w.Refused(err, "E0803"); err == nil || !strings.Contains(err.Error(), "workflow.xml:4:1") {
			w.T.Errorf("%v does not say where the mistake is", err)
		}
		conf["day"] = "1"
		w.Must(w.Workflows.DryRun(w.Ctx, workflow.Submission{User: et.User, Conf: conf, Start: true}))
		if page, err := w.List(w.Ctx, job.Filter{Kind: job.Workflow}, 0, 1); err != nil || page.Total != 0 {
			w.T.Errorf("%d jobs, %v", page.Total, err)
		}
	})
}
