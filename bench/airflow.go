package main

import (
	"crypto/rand"
	_ "embed"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/localstack/testbed/toolcache"
)

const airflowPackage = "apache-airflow==3.4.1"

//go:embed airflow_dag.py
var airflowDAG string

var (
	airflowTuning = []string{
		"core.parallelism=8", "scheduler.scheduler_idle_sleep_time=0.05", "scheduler.max_tis_per_query=64",
	}
	airflowSettings = fmt.Sprintf("`%s` with LocalExecutor and PythonOperator on PostgreSQL with its defaults, with `%s`; DAGs are parsed beforehand",
		airflowPackage, strings.Join(airflowTuning, "`, `"))
)

type airflowSystem struct {
	endpoint
	servers []interface{ stop() }
	// backfilled is the number of hours that earlier backfills have used up.
	backfilled int
}

func dagID(g graph) string { return strings.ReplaceAll(g.String(), " ", "_") }

func startAirflow(b *bench) system {
	program := filepath.Join(must(toolcache.Python(b.ctx, "airflow", airflowPackage, "psycopg2-binary==2.9.13", "asyncpg==0.32.0")), "bin", "airflow")
	home, port := b.folder(), freePort()
	for _, g := range append([]graph{chain(1), chain(10)}, compared...) {
		write(home, "dags/"+dagID(g)+".py", fmt.Sprintf("NAME, FORK, ACTIONS = %q, %q == 'true', %d\n%s", dagID(g), fmt.Sprint(g.Fork), g.Actions, airflowDAG))
	}
	a := &airflowSystem{endpoint: endpoint{b, "http://127.0.0.1:" + port, "", "application/json", 200 * time.Millisecond}}
	database := b.startPostgres()
	a.servers = append(a.servers, database)
	env := []string{"AIRFLOW_HOME=" + home, "DO_NOT_TRACK=1", "SCARF_ANALYTICS=false"}
	for _, setting := range append([]string{
		"api.host=127.0.0.1", "api.port=" + port, "api.base_url=" + a.url, "api.enable_swagger_ui=False",
		"core.execution_api_server_url=" + a.url + "/execution/", "core.hostname_callable=socket.gethostname",
		"core.load_examples=False", "core.dags_are_paused_at_creation=False", "core.simple_auth_manager_all_admins=True",
		"database.sql_alchemy_conn=postgresql+psycopg2://" + database.url, "database.sql_alchemy_conn_async=postgresql+asyncpg://" + database.url,
		"api_auth.jwt_secret=" + rand.Text() + rand.Text() + rand.Text(),
	}, airflowTuning...) {
		name, value, _ := strings.Cut(setting, "=")
		env = append(env, "AIRFLOW__"+strings.ToUpper(strings.Replace(name, ".", "__", 1))+"="+value)
	}
	err := attempt(func() {
		output(b.command(env, program, "db", "migrate"))
		output(b.command(env, program, "dags", "reserialize"))
		// The scheduler's log server would listen on every interface.
		a.servers = append(a.servers, b.spawn(b.command(env, program, "scheduler", "--skip-serve-logs")))
		api := b.spawn(b.command(env, program, "api-server"))
		a.servers = append(a.servers, api)
		b.awaitReady(api, a.pause, func() bool { return a.answers("/api/v2/version") })
		a.token = decode[map[string]string](a.get("/auth/token"))["access_token"]
	})
	if err != nil {
		a.stop()
	}
	check(err)
	return a
}

func (a *airflowSystem) install(g graph) func(string) func() bool {
	runs := "/api/v2/dags/" + dagID(g) + "/dagRuns"
	return func(out string) func() bool {
		id := rand.Text()
		a.call(http.MethodPost, runs, fmt.Sprintf(`{"dag_run_id": %q, "logical_date": null, "conf": {"out": %q}}`, id, out))
		return func() bool {
			state := decode[struct{ State string }](a.get(runs + "/" + id)).State
			expect(state != "failed", "Airflow's %s failed", g)
			return state == "success"
		}
	}
}

func (a *airflowSystem) backfill(runs int, dir string) func() bool {
	hour := func(n int) string { return longAgo.Add(time.Duration(n) * time.Hour).Format(time.RFC3339) }
	a.call(http.MethodPost, "/api/v2/backfills", fmt.Sprintf(`{"dag_id": %q, "from_date": %q, "to_date": %q, "max_active_runs": 1, "dag_run_conf": {"out": %q}}`,
		dagID(chain(1)), hour(a.backfilled), hour(a.backfilled+runs-1), dir+"/"))
	a.backfilled += runs
	return func() bool {
		type page struct {
			Total int `json:"total_entries"`
		}
		return entries(dir) == runs && decode[page](a.get("/api/v2/dags/"+dagID(chain(1))+"/dagRuns?state=success&limit=1")).Total == a.backfilled
	}
}

func (a *airflowSystem) stop() {
	for _, server := range slices.Backward(a.servers) {
		server.stop()
	}
}
