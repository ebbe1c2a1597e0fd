package rest_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/howdah/howdah/api/rest"
	"github.com/howdah/howdah/api/wire"
)

// The statuses for a caller with no token, another user, the owner, and an administrator.
var (
	open       = [4]int{200, 200, 200, 200}
	signedIn   = [4]int{401, 200, 200, 200}
	owners     = [4]int{401, 403, 200, 200}
	admins     = [4]int{401, 403, 403, 200}
	notOffered = [4]int{401, 400, 400, 400}
)

// In a request, {wf}, {coord} and {bundle} are jobs of alice's that have come to
// rest, {prep} one that is only submitted, and {token} one of her tokens. A
// request that changes anything gets new ones for each caller.
var routeTable = map[string]struct {
	request string
	want    [4]int
}{
	"GET versions":  {"/versions", open},
	"GET callback":  {"/callback?id={wf}@make&signature=0", [4]int{400, 400, 400, 400}},
	"POST callback": {"/callback?id={wf}@make&signature=0", [4]int{400, 400, 400, 400}},

	"GET admin/status":                  {"/v2/admin/status", open},
	"PUT admin/status":                  {"/v2/admin/status?systemmode=NORMAL", admins},
	"GET admin/build-version":           {"/v2/admin/build-version", signedIn},
	"GET admin/available-timezones":     {"/v2/admin/available-timezones", signedIn},
	"GET admin/available-oozie-servers": {"/v2/admin/available-oozie-servers", signedIn},
	"GET admin/list_sharelib":           {"/v2/admin/list_sharelib?lib=.*", signedIn},
	"GET admin/update_sharelib":         {"/v2/admin/update_sharelib", admins},
	"GET admin/configuration":           {"/v2/admin/configuration", admins},
	"GET howdah":                        {"/v2/howdah", [4]int{200, 200, 200, 200}},
	"GET admin/os-env":                  {"/v2/admin/os-env", admins},
	"GET admin/java-sys-properties":     {"/v2/admin/java-sys-properties", admins},
	"GET admin/metrics":                 {"/v2/admin/metrics", admins},
	"GET admin/instrumentation":         {"/v2/admin/instrumentation", admins},
	"GET admin/prometheus":              {"/v2/admin/prometheus", admins},
	"POST admin/doctor":                 {"/v2/admin/doctor", admins},
	"GET admin/doctor":                  {"/v2/admin/doctor /v2/admin/doctor?probe={wf}", [4]int{401, 403, 403, 400}},
	"GET admin/queue-dump":              {"/v2/admin/queue-dump", admins},
	"GET admin/jmsinfo":                 {"/v2/admin/jmsinfo", notOffered},
	"GET admin/backup":                  {"/v2/admin/backup", [4]int{401, 403, 403, 400}},
	"PUT admin/purge":                   {"/v2/admin/purge?wf=1", admins},

	"POST tokens":      {"/v2/tokens?user=alice", [4]int{401, 403, 403, 201}},
	"GET tokens":       {"/v2/tokens?user=alice", owners},
	"DELETE tokens/ID": {"/v2/tokens/{token}", owners},

	"GET import":          {"/v2/import", signedIn},
	"POST import check":   {"/v2/import?action=check", [4]int{401, 400, 400, 400}},
	"POST import history": {"/v2/import?action=history", [4]int{401, 403, 403, 400}},
	"POST import pause":   {"/v2/import?action=pause", [4]int{401, 403, 403, 400}},
	"POST import take":    {"/v2/import?action=take", [4]int{401, 403, 403, 400}},

	"POST validate": {"/v2/validate?file={root}/wf/workflow.xml", signedIn},
	"GET sla":       {"/v2/sla?filter=id={wf} /v1/sla?gt-sequence-id=0", signedIn},

	"POST jobs": {"/v2/jobs", [4]int{401, 201, 201, 201}},
	"GET jobs": {"/v2/jobs /v1/jobs?jobtype=coord /v2/jobs?jobtype=bundle /v2/jobs?external-id=x " +
		"/v2/jobs?bulk=bundle={bundle};actionstatus=WAITING,KILLED", signedIn},
	"PUT jobs kill":    {"/v2/jobs?action=kill&filter=id={prep}", owners},
	"PUT jobs suspend": {"/v2/jobs?action=suspend&jobtype=coord&filter=id={coord}", owners},
	"PUT jobs resume":  {"/v2/jobs?action=resume&jobtype=coord&filter=id={suspended}", owners},

	"GET job/ID info":                 {"/v2/job/{wf} /v2/job/{wf}@move /v1/job/{coord} /v2/job/{coord}@2 /v2/job/{bundle}", signedIn},
	"GET job/ID status":               {"/v2/job/{wf}?show=status /v2/job/{coord}@1?show=status", signedIn},
	"GET job/ID retries":              {"/v2/job/{wf}@move?show=retries", signedIn},
	"GET job/ID allruns":              {"/v2/job/{coord}@1?show=allruns", signedIn},
	"GET job/ID jmstopic":             {"/v2/job/{wf}?show=jmstopic", notOffered},
	"GET job/ID definition":           {"/v2/job/{wf}?show=definition /v2/job/{coord}?show=definition /v2/job/{bundle}?show=definition", owners},
	"GET job/ID graph":                {"/v2/job/{wf}?show=graph /v2/job/{wf}?show=graph&format=svg /v2/job/{wf}?show=graph&format=dot", owners},
	"GET job/ID missing-dependencies": {"/v2/job/{coord}@2?show=missing-dependencies", owners},
	"GET job/ID wf-actions":           {"/v2/job/{coord}?show=wf-actions&action-name=fail", owners},
	"GET job/ID log":                  {"/v2/job/{wf}?show=log /v2/job/{coord}?show=log /v2/job/{bundle}?show=log", owners},
	"GET job/ID errorlog":             {"/v2/job/{wf}?show=errorlog", owners},
	"GET job/ID auditlog":             {"/v2/job/{wf}?show=auditlog", owners},
	"GET job/ID why":                  {"/v2/job/{wf}?show=why /v2/job/{wf}@move?show=why /v2/job/{coord}?show=why /v2/job/{coord}@1?show=why /v2/job/{bundle}?show=why", owners},

	"PUT job/ID start":        {"/v2/job/{prep}?action=start", owners},
	"PUT job/ID suspend":      {"/v2/job/{bundle}?action=suspend", owners},
	"PUT job/ID resume":       {"/v2/job/{suspended}?action=resume", owners},
	"PUT job/ID kill":         {"/v2/job/{prep}?action=kill /v2/job/{coord}?action=kill&type=action&scope=2", owners},
	"PUT job/ID rerun":        {"/v2/job/{wf}?action=rerun", owners},
	"PUT job/ID coord-rerun":  {"/v2/job/{coord}?action=coord-rerun&type=action&scope=1", owners},
	"PUT job/ID bundle-rerun": {"/v2/job/{bundle}?action=bundle-rerun&date-scope=2024-01-01T00:00Z", owners},
	"PUT job/ID change":       {"/v2/job/{coord}?action=change&value=concurrency=2 /v2/job/{bundle}?action=change&value=pausetime=2099-01-01T00:00Z", owners},
	"PUT job/ID ignore":       {"/v2/job/{coord}?action=ignore&type=action&scope=1", owners},
	"PUT job/ID update":       {"/v2/job/{coord}?action=update", owners},
	"PUT job/ID sla-enable":   {"/v2/job/{wf}?action=sla-enable", owners},
	"PUT job/ID sla-disable":  {"/v2/job/{bundle}?action=sla-disable&coordinators=one", owners},
	"PUT job/ID sla-change":   {"/v2/job/{coord}?action=sla-change&action-list=2&value=sla-should-end=45", owners},
}

func TestEveryRouteForEveryCaller(t *testing.T) {
	t.Parallel()
	if diff := cmp.Diff(slices.Sorted(slices.Values(rest.Routes())), slices.Sorted(maps.Keys(routeTable))); diff != "" {
		t.Fatalf("the table does not match the routes: %s", diff)
	}
	s := newSite(t, siteOptions{})
	more := []string{"broken", "true", "oozie.wf.external.id", topic}
	makers := map[string]func() string{
		"{root}":   func() string { return "file://" + s.root },
		"{wf}":     func() string { return s.run("alice", "wf", more...) },
		"{coord}":  func() string { return s.run("alice", "coord", more...) },
		"{bundle}": func() string { return s.run("alice", "bundle", more...) },
		"{prep}":   func() string { return s.submit("alice", "", s.conf("wf")) },
		"{token}":  func() string { return decode[wire.Token](t, s.must("root", "POST /v2/tokens?user=alice", "")).ID },
		"{suspended}": func() string {
			id := s.run("alice", "coord")
			s.must("alice", "PUT /v2/job/"+id+"?action=suspend", "")
			return id
		},
	}
	made := map[string]string{}
	for _, route := range rest.Routes() {
		method, _, _ := strings.Cut(route, " ")
		for pattern := range strings.FieldsSeq(routeTable[route].request) {
			for i, user := range []string{"", "bob", "alice", "root"} {
				path, body := pattern, ""
				for name, create := range makers {
					if !strings.Contains(path, name) {
						continue
					}
					if made[name] == "" {
						made[name] = create()
					}
					path = strings.ReplaceAll(path, name, made[name])
					if method != "GET" && routeTable[route].want[i] < 300 {
						delete(made, name)
					}
				}
				if route == "POST jobs" {
					body = s.conf("wf").XML()
				}
				a, what := s.ask(user, method+" "+path, body), method+" "+path+" as ["+user+"]"
				if a.status != routeTable[route].want[i] {
					t.Errorf("%s: got %d, want %d: %s", what, a.status, routeTable[route].want[i], a.body)
				}
				if a.status >= 400 && (a.code() == "" || !strings.HasPrefix(a.header.Get("oozie-error-message"), a.code()+": ")) {
					t.Errorf("%s: the headers are %v", what, a.header)
				}
				lacks(t, what, a.body, password)
				if i < 2 {
					lacks(t, what, a.body, topic, s.root+"/wf", s.root+"/coord", s.root+"/bundle")
				}
			}
			// The Java client's probe must change nothing, and needs no token.
			if a := s.ask("", "OPTIONS "+strings.NewReplacer("{", "", "}", "").Replace(pattern), ""); a.status != 200 || a.body != "" {
				t.Errorf("OPTIONS %s: %d %s", pattern, a.status, a.body)
			}
		}
	}
	for _, token := range s.tokens {
		if token != "" {
			lacks(t, "the server's log", s.log.String(), token, password)
		}
	}
}
