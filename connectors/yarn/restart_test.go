package yarn

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestOnlyAnActiveResourceManagerCanSayThatAnApplicationIsUnknown(t *testing.T) {
	for state, unknown := range map[string]bool{"INITIALIZING": false, "STANDBY": false, "ACTIVE": true} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/ws/v1/cluster/info" {
				fmt.Fprintf(w, `{"clusterInfo": {"haState": %q}}`, state)
				return
			}
			http.Error(w, `{"RemoteException": {"exception": "NotFoundException", "message": "app not found"}}`, http.StatusNotFound)
		}))
		defer server.Close()
		client := NewClient([]string{server.URL}, "")
		if _, err := client.Application(t.Context(), "alice", "application_1_0001"); err == nil || errors.Is(err, ErrNotFound) != unknown {
			t.Errorf("while %s, a look gave %v", state, err)
		}
		if err := client.Kill(t.Context(), "alice", "application_1_0001"); (err == nil) != unknown {
			t.Errorf("while %s, a kill gave %v", state, err)
		}
	}
}
