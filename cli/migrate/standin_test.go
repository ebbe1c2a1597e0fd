package migrate_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/howdah/howdah/api/wire"
	"github.com/howdah/howdah/engine/coordinator"
	"github.com/howdah/howdah/hpdl/props"
)

// standIn answers reads as Oozie does, about jobs that no real server could be brought to have in a moment.
type standIn struct {
	sync.Mutex
	s    *site
	zone string
	jobs []*oldJob
	// page, if set, is the most that one answer lists.
	page int
	// pausable allows the one change that an import makes.
	pausable bool
}

type oldJob struct {
	wire.Coordinator
	definition string
}

func gmt(t time.Time) wire.Time { return wire.Time{Time: t.In(wire.GMT)} }

func (s *site) standIn() *standIn {
	o := &standIn{s: s, zone: "UTC", page: 1000}
	server := httptest.NewServer(o)
	s.t.Cleanup(server.Close)
	s.old = server.URL + "/oozie"
	return o
}

// add makes an hourly coordinator from 2001 on, which an import has paused, and
// of which Oozie has run so many times and left some more.
func (o *standIn) add(name string, ran, left int, more ...string) *oldJob {
	start := date("2001-01-01T00:00Z")
	next, end := start.Add(time.Duration(ran)*time.Hour), start.Add(time.Duration(ran+left)*time.Hour)
	conf := props.Map{
		"oozie.coord.application.path": "file://" + o.s.dir + "/free/coordinator.xml", "root": "file://" + o.s.dir, "user.name": "ann",
		"job": name, "every": "60", "zone": "UTC", "start": "2001-01-01T00:00Z", "end": "2030-01-01T00:00Z",
	}
	for pair := range slices.Chunk(more, 2) {
		conf[pair[0]] = pair[1]
	}
	j := &oldJob{definition: coordinatorXML(false), Coordinator: wire.Coordinator{
		ID: fmt.Sprintf("%07d-010101000000000-oozie-oozi-C", len(o.jobs)), Name: name, Status: "PAUSED", Owner: wire.Owner{User: "ann"},
		Frequency: conf["every"], Concurrency: 1, Throttle: 12, Timeout: 120, Conf: wire.Text(conf.XML()),
		Created: gmt(start), Start: gmt(start), End: gmt(end), Pause: gmt(next.Add(-59 * time.Minute)), NextMaterialized: gmt(next),
	}}
	for n := 1; n <= ran; n++ {
		at := gmt(start.Add(time.Duration(n-1) * time.Hour))
		j.Actions = append(j.Actions, wire.CoordinatorAction{
			Number: n, Status: "SUCCEEDED", Nominal: at, Created: at, Modified: at, ExternalID: wire.Text(fmt.Sprintf("%07d-010101000000000-oozie-oozi-W", n)),
		})
	}
	o.jobs = append(o.jobs, j)
	o.s.recordPause(coordinator.PauseIntent{ID: j.ID, At: j.Pause.Time})
	return j
}

// recordPause tells Howdah of a pause as an earlier import would have.
func (s *site) recordPause(intent coordinator.PauseIntent) {
	body, err := json.Marshal(intent)
	s.must(err)
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.url+"/v2/import?action=pause", bytes.NewReader(body))
	s.must(err)
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := http.DefaultClient.Do(request)
	s.must(err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		s.t.Fatalf("recording a pause: %s", response.Status)
	}
}

// pause changes a job's pause time, and at once its status.
func (o *standIn) pause(r *http.Request) {
	for _, j := range o.jobs {
		if strings.HasSuffix(r.URL.Path, j.ID) {
			j.Pause = gmt(date(strings.TrimPrefix(r.URL.Query().Get("value"), "pausetime=")))
			j.Status = "PAUSED"
		}
	}
}

func (o *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	o.Lock()
	defer o.Unlock()
	if r.Method != http.MethodGet && !o.pausable || strings.Contains(fmt.Sprint(r.Header, r.URL), o.s.token) || r.Header.Get("Authorization") != "" {
		o.s.t.Errorf("Oozie got %s %s with %v", r.Method, r.URL, slices.Collect(maps.Values(r.Header)))
	}
	if r.Method == http.MethodPut {
		o.pause(r)
		return
	}
	query, path := r.URL.Query(), strings.TrimPrefix(r.URL.Path, "/oozie/v2/")
	offset, _ := strconv.Atoi(query.Get("offset"))
	length, _ := strconv.Atoi(query.Get("len"))
	offset, length = max(offset-1, 0), min(length, o.page)
	var answer any
	switch i := slices.IndexFunc(o.jobs, func(j *oldJob) bool { return path == "job/"+j.ID }); {
	case path == "admin/configuration":
		answer = map[string]string{"oozie.processing.timezone": o.zone}
	case path == "jobs":
		var list wire.Jobs
		for _, j := range o.jobs {
			if query.Get("jobtype") == "coordinator" {
				if list.Total++; list.Total > offset && len(list.Coordinators) < length {
					list.Coordinators = append(list.Coordinators, wire.Coordinator{ID: j.ID, Name: j.Name, Status: j.Status})
				}
			}
		}
		answer = list
	case i < 0:
		http.NotFound(w, r)
		return
	case query.Get("show") == "definition":
		fmt.Fprint(w, o.jobs[i].definition)
		return
	default:
		c := o.jobs[i].Coordinator
		c.Actions = nil
		for _, a := range slices.Backward(o.jobs[i].Actions) {
			if filter := query.Get("filter"); filter == "" || strings.Contains(filter, a.Status) {
				if c.Total++; c.Total > offset && len(c.Actions) < length {
					c.Actions = append(c.Actions, a)
				}
			}
		}
		answer = c
	}
	_ = json.NewEncoder(w).Encode(answer)
}

// change edits the jobs while an import may be reading them.
func (o *standIn) change(edit func()) {
	o.Lock()
	defer o.Unlock()
	edit()
}
