package rest

import (
	"net/http"
	"strings"
)

// right is who may call a route.
type right int

const (
	// anyone needs no token.
	anyone right = iota
	// anyUser has a token. A view with this right leaves out what only a jobUser may read.
	anyUser
	// namedUser is anyUser, but must give a name where names are trusted. It is the right of
	// the commands, since the engine checks who may command a job.
	namedUser
	// jobUser is the job's owner, someone in its ACL, or an administrator.
	jobUser
	admin
)

// routeKey picks a route. The variant is the value of show= or action=, for a resource that has several.
type routeKey struct{ method, resource, variant string }

func (k routeKey) String() string {
	return strings.TrimSpace(k.method + " " + k.resource + " " + k.variant)
}

type route struct {
	routeKey
	right right
	serve func(*call) error
}

func on(method, resource, variant string, right right, serve func(*call) error) route {
	return route{routeKey{method, resource, variant}, right, serve}
}

const (
	get  = http.MethodGet
	put  = http.MethodPut
	post = http.MethodPost
)

// routes is the whole API. All versions share it.
var routes = []route{
	on(get, "versions", "", anyone, (*call).versions),
	on(get, "howdah", "", anyone, (*call).identity),
	on(get, "callback", "", anyone, (*call).callback),
	on(post, "callback", "", anyone, (*call).callback),

	on(get, "admin/status", "", anyone, (*call).systemMode),
	on(put, "admin/status", "", admin, (*call).setSystemMode),
	on(get, "admin/build-version", "", anyUser, (*call).build),
	on(get, "admin/available-timezones", "", anyUser, (*call).timeZones),
	on(get, "admin/available-oozie-servers", "", anyUser, (*call).servers),
	on(get, "admin/list_sharelib", "", anyUser, (*call).listSharelib),
	on(get, "admin/update_sharelib", "", admin, (*call).updateSharelib),
	on(get, "admin/configuration", "", admin, (*call).configuration),
	on(get, "admin/os-env", "", admin, (*call).system),
	on(get, "admin/java-sys-properties", "", admin, (*call).runtime),
	on(get, "admin/backup", "", admin, (*call).backup),
	on(get, "admin/metrics", "", admin, (*call).showMetrics),
	on(get, "admin/instrumentation", "", admin, (*call).showInstrumentation),
	on(get, "admin/prometheus", "", admin, (*call).prometheus),
	on(post, "admin/doctor", "", admin, (*call).examine),
	on(get, "admin/doctor", "", admin, (*call).probed),
	on(get, "admin/queue-dump", "", admin, (*call).queueDump),
	on(get, "admin/jmsinfo", "", anyUser, (*call).noJMS),
	on(put, "admin/purge", "", admin, (*call).purge),

	on(post, "tokens", "", admin, (*call).createToken),
	on(get, "tokens", "", anyUser, (*call).listTokens),
	on(http.MethodDelete, "tokens/ID", "", anyUser, (*call).revokeToken),

	on(get, "import", "", anyUser, (*call).importStatus),
	on(post, "import", "check", anyUser, (*call).importJob),
	on(post, "import", "pause", admin, (*call).importPause),
	on(post, "import", "history", admin, (*call).importJob),
	on(post, "import", "take", admin, (*call).importJob),

	on(post, "validate", "", anyUser, (*call).validate),
	on(get, "sla", "", anyUser, (*call).slas),

	on(post, "jobs", "", anyUser, (*call).submit),
	on(get, "jobs", "", anyUser, (*call).list),
	on(put, "jobs", "kill", namedUser, (*call).commandAll),
	on(put, "jobs", "suspend", namedUser, (*call).commandAll),
	on(put, "jobs", "resume", namedUser, (*call).commandAll),

	on(get, "job/ID", "info", anyUser, (*call).info),
	on(get, "job/ID", "status", anyUser, (*call).status),
	on(get, "job/ID", "retries", anyUser, (*call).retries),
	on(get, "job/ID", "allruns", anyUser, (*call).allRuns),
	on(get, "job/ID", "jmstopic", anyUser, (*call).noJMS),
	on(get, "job/ID", "definition", jobUser, (*call).definition),
	on(get, "job/ID", "graph", jobUser, (*call).graph),
	on(get, "job/ID", "missing-dependencies", jobUser, (*call).missingInputs),
	on(get, "job/ID", "wf-actions", jobUser, (*call).nodeInEachRun),
	on(get, "job/ID", "log", jobUser, (*call).log),
	on(get, "job/ID", "errorlog", jobUser, (*call).log),
	on(get, "job/ID", "auditlog", jobUser, (*call).log),
	on(get, "job/ID", "why", jobUser, (*call).why),

	on(put, "job/ID", "start", namedUser, (*call).command),
	on(put, "job/ID", "suspend", namedUser, (*call).command),
	on(put, "job/ID", "resume", namedUser, (*call).command),
	on(put, "job/ID", "kill", namedUser, (*call).kill),
	on(put, "job/ID", "rerun", namedUser, (*call).rerun),
	on(put, "job/ID", "coord-rerun", namedUser, coordinators{}.rerun),
	on(put, "job/ID", "change", namedUser, (*call).change),
	on(put, "job/ID", "ignore", namedUser, (*call).ignore),
	on(put, "job/ID", "update", namedUser, (*call).update),
	on(put, "job/ID", "bundle-rerun", namedUser, bundles{}.rerun),
	on(put, "job/ID", "sla-enable", namedUser, (*call).adjustSLAs),
	on(put, "job/ID", "sla-disable", namedUser, (*call).adjustSLAs),
	on(put, "job/ID", "sla-change", namedUser, (*call).adjustSLAs),
}
