package main

import (
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/functions"
	"github.com/howdah/howdah/hpdl/props"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
)

const (
	hoursInMonth = 730
	// What an idle stack pays for besides its own calls: two secrets, and the
	// long polls of 20 seconds by which Lambda's five readers watch the queue.
	idleSecrets      = 2 * 0.40
	idlePollsPerHour = 5 * 180
)

func countCosts(b *bench) {
	a := b.openAccount()
	defer a.cloud.Close()
	a.pass(2)
	idle := a.hour()
	fixed, fs := a.chains(10, func(n int) string { return chain(n).xml() })
	_, shell := a.chains(2, func(n int) string {
		return wt.App(times(n, func(i int) string {
			return wt.Action(fmt.Sprint("a", i), shellAction(fmt.Sprint("mkdir ${out}a", i)), strings.Replace(fmt.Sprint("a", i+1), fmt.Sprint("a", n), "end", 1), "fail")
		}))
	})
	scheduled := a.scheduledRun().plus(-1, fs)
	running := a.runningHour().plus(-1, idle)
	awaiting := a.awaitingHour().plus(-1, idle)
	idle[queueRequests] += idlePollsPerHour

	bills := []bill{fs, shell, fixed, scheduled, running, awaiting, idle.times(24)}
	b.table("", "A further `fs` action", "A further shell action", "A workflow, besides its actions", "The same as a coordinator's run",
		"An hour of a running action", "An hour of waiting for input", "An idle day")
	line := func(name string, cell func(bill) string) {
		cells := []any{name}
		for _, each := range bills {
			cells = append(cells, cell(each))
		}
		b.row(cells...)
	}
	for i, price := range prices {
		line(price.name, func(each bill) string { return digits(math.Round(each[i]*100) / 100) })
	}
	line("**Price of 1,000**", func(each bill) string { return dollars(1000 * each.dollars()) })

	b.targets()
	most := max(fs[transitions], shell[transitions]) + running[transitions]
	b.target("Transitions for an action that runs an hour", digits(most), "1", most == 1)
	b.target("1,000 further `fs` actions", dollars(1000*fs.dollars()), "at most $0.05", 1000*fs.dollars() <= 0.05)
	month := hoursInMonth*idle.dollars() + idleSecrets
	b.target("An idle month with its secrets, networking and monitoring aside", dollars(month), "under $2", month < 2)
	// An action is polled more often while it is young, so that its first ten minutes cost about as much as 28 later ones.
	typical := scheduled.plus(4, shell).plus(4*28.0/60, running).dollars()
	b.figure("1,000 typical runs: scheduled, with four launched actions of ten minutes", dollars(1000*typical))
	b.under("A function's cold start, with the emulator's answers", a.coldStarts(), 200*time.Millisecond)

	b.table("Typical runs a day, above which this is cheaper", "With a NAT gateway at hand", "With endpoints only")
	for _, server := range servers {
		breakEven := func(networking float64) string {
			if left := server.month - month - monitoring - networking; left > 0 {
				return digits(left / typical / hoursInMonth * 24)
			}
			return "always cheaper"
		}
		b.row(server.name+", "+dollars(server.month)+" a month", breakEven(vpcEndpoint), breakEven(5*vpcEndpoint))
	}
}

// Dollars a month, as docs/performance.md works them out. An endpoint is in two zones.
const vpcEndpoint, monitoring = 14.60, 5.30

var servers = []struct {
	name  string
	month float64
}{{"`howdah serve` on an m6g.large with 50 GB", 60}, {"An m5.xlarge and a db.t3.small, as for Oozie", 165}, {"MWAA small", 358}}

func shellAction(script string) string {
	return `<shell xmlns="uri:oozie:shell-action:1.0"><exec>sh</exec><argument>-c</argument><argument>` + script + `</argument></shell>`
}

// job is the bill for a job whose actions make so many folders in dir. Asking
// for its status would be billed, so that is left until the meter has been read.
func (a *account) job(dir string, folders int, conf ...props.Map) bill {
	var id string
	b := a.meter(func() {
		id = a.submit(conf...)
		a.drive(func() bool { return entries(dir) == folders })
		// Wake-ups that were asked for along the way still come, and are billed.
		a.runUntil(a.clock.read().Add(job.Horizon))
	})
	expect(a.succeeded(id), "%s had not ended when the meter was read", id)
	return b
}

// chains splits the bills of a chain of n actions and one of 2n into a fixed part and a part for each action.
func (a *account) chains(n int, definition func(n int) string) (fixed, each bill) {
	run := func(n int) bill {
		dir := a.folder()
		return a.job(dir, n, a.application(job.Workflow, definition(n)), props.Map{"out": dir + "/"})
	}
	short := run(n)
	each = run(2*n).plus(-1, short).times(1 / float64(n))
	return short.plus(-float64(n), each), each
}

// scheduledRun is the bill for one more run of a coordinator, with its workflow of one action.
func (a *account) scheduledRun() bill {
	hourly := a.coordinator(chain(1).xml(), "")
	backfill := func(runs int) bill {
		dir := a.folder()
		return a.job(dir, runs, hourly, hours(longAgo, runs, dir))
	}
	return backfill(6).plus(-1, backfill(2)).times(1.0 / 4)
}

// steadyHour is the bill for an hour of a job that goes on, once begun says that it has. The job is killed afterwards.
func (a *account) steadyHour(id string, begun func() bool) bill {
	defer func() {
		a.call(http.MethodPut, "/v2/job/"+id+"?action=kill", "")
		a.drive(always)
		a.pass(3)
	}()
	a.drive(begun)
	a.pass(3)
	b := a.hour()
	expect(a.status(id) == "RUNNING", "%s has not lasted the hour", id)
	return b
}

func always() bool { return true }

func (a *account) runningHour() bill {
	dir := a.folder()
	id := a.submit(a.application(job.Workflow, wt.App(wt.Action("long", shellAction("mkdir "+dir+"/begun; sleep 600"), "end", "fail"))))
	return a.steadyHour(id, func() bool { return entries(dir) == 1 })
}

func (a *account) awaitingHour() bill {
	must(s3.NewFromConfig(a.cloud.Moto.Config()).CreateBucket(a.ctx, &s3.CreateBucketInput{Bucket: new("lake")}))
	onS3 := a.coordinator(chain(1).xml(), strings.Replace(awaitsFlag, "file://", "s3://", 1))
	return a.steadyHour(a.submit(onS3, hours(longAgo, 1, a.folder()), props.Map{"input": "lake/logs"}), always)
}

// coldStarts times the real program from its start until it asks Lambda for its first request.
func (a *account) coldStarts() samples {
	program := filepath.Join(a.folder(), "bootstrap")
	output(exec.CommandContext(a.ctx, "go", "build", "-ldflags=-s -w", "-tags=lambda.norpc", "-o", program, "github.com/howdah/howdah/cmd/howdah-lambda"))
	write(filepath.Dir(program), functions.SettingsFile, "")
	var asked atomic.Bool
	lambda := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		asked.Store(strings.HasSuffix(r.URL.Path, "/invocation/next"))
		<-r.Context().Done()
	}))
	defer lambda.Close()
	env := append(a.cloud.Moto.Env(), "_HANDLER=api", "LAMBDA_TASK_ROOT="+filepath.Dir(program), "AWS_LAMBDA_RUNTIME_API="+lambda.Listener.Addr().String())
	for name, value := range a.cloud.Environment.Variables() {
		env = append(env, name+"="+value)
	}
	return a.repeat(5*time.Second, func() time.Duration {
		asked.Store(false)
		began := time.Now()
		p := a.spawn(a.command(env, program))
		defer p.stop()
		a.awaitReady(p, time.Millisecond, asked.Load)
		return time.Since(began)
	})
}
