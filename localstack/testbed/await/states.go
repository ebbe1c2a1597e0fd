package await

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"
)

// maxDetailed is how many unfinished jobs of each kind are described with their actions.
const maxDetailed = 20

var finished = []string{"OK", "ERROR", "SUCCEEDED", "KILLED", "FAILED", "DONEWITHERROR", "TIMEDOUT", "SKIPPED", "IGNORED"}

// job is what a workflow, a coordinator and a bundle have in common in the REST API.
type job struct {
	ID, CoordJobID, BundleJobID, Status string
	Actions                             []struct{ ID, Status, ExternalID, ExternalChildIDs, ErrorMessage string }
}

// Jobs is the state of the server at an OOZIE_URL, which may be Oozie itself: its
// jobs, their unfinished actions, and the logs of the workflows that run one.
func Jobs(url, token string) string {
	var logs, state strings.Builder
	for _, kind := range []string{"bundle", "coordinator", "wf"} {
		var list struct{ Workflows, CoordinatorJobs, BundleJobs []job }
		if err := getJSON(url+"/v2/jobs?len=1000&jobtype="+kind, token, &list); err != nil {
			return err.Error()
		}
		counts := map[string]int{}
		unfinished := 0
		for _, j := range slices.Concat(list.Workflows, list.CoordinatorJobs, list.BundleJobs) {
			counts[j.Status]++
			if slices.Contains(finished, j.Status) || unfinished == maxDetailed {
				continue
			}
			unfinished++
			id := cmp.Or(j.ID, j.CoordJobID, j.BundleJobID)
			running := describeJob(&state, url, token, id)
			if running && kind == "wf" {
				log, _ := get(url+"/v2/job/"+id+"?show=log", token) // Without it the statuses still count.
				logs.Write(log)
			}
		}
		fmt.Fprintf(&state, "jobs of type %s: %v\n", kind, counts)
	}
	return logs.String() + "\n" + state.String()
}

// describeJob reports whether one of the job's actions is running.
func describeJob(state io.Writer, url, token, id string) (running bool) {
	var j job
	if err := getJSON(url+"/v2/job/"+id+"?len=100000", token, &j); err != nil {
		fmt.Fprintln(state, err)
		return false
	}
	ended := 0
	for _, a := range j.Actions {
		if slices.Contains(finished, a.Status) {
			ended++
			continue
		}
		running = running || a.Status == "RUNNING"
		fmt.Fprintln(state, a.ID, "is", a.Status, a.ExternalID, a.ExternalChildIDs, a.ErrorMessage)
	}
	fmt.Fprintf(state, "%s is %s, and %d of its actions have ended\n", id, j.Status, ended)
	return running
}

// YARN is the state of the cluster that has a ResourceManager at a web URL. Tests
// share that cluster, so while anything waits for room in it, every application's
// progress counts. Otherwise none does, and other tests cannot prolong a stuck wait.
func YARN(url string) string {
	var metrics struct {
		ClusterMetrics struct{ AppsPending, ContainersPending int }
	}
	var list struct {
		Apps struct {
			App []struct {
				ID, State string
				Progress  float64
			}
		}
	}
	if err := getJSON(url+"/ws/v1/cluster/metrics", "", &metrics); err != nil {
		return fmt.Sprintln(err)
	}
	if metrics.ClusterMetrics.AppsPending+metrics.ClusterMetrics.ContainersPending == 0 {
		return ""
	}
	if err := getJSON(url+"/ws/v1/cluster/apps?states=ACCEPTED,RUNNING", "", &list); err != nil {
		return fmt.Sprintln(err)
	}
	return fmt.Sprintln("YARN is short of room:", list.Apps.App)
}

func getJSON(url, token string, into any) error {
	body, err := get(url, token)
	if err != nil {
		return err
	}
	return json.Unmarshal(body, into)
}

// get leaves out an error's details, such as a local port, which would differ each time and pass for progress.
func get(url, token string) ([]byte, error) {
	request, err := http.NewRequest(http.MethodGet, url, nil) //nolint:noctx // The client has a timeout.
	if err != nil {
		return nil, err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := (&http.Client{Timeout: 30 * time.Second}).Do(request)
	if err != nil {
		return nil, fmt.Errorf("no answer from %s", url)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s from %s", response.Status, url)
	}
	return io.ReadAll(response.Body)
}
