package yarn_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/howdah/howdah/connectors/yarn"
)

func TestAKillIsNotTakenAsDoneByAnAnswerThatOnlyLooksLikeIt(t *testing.T) {
	for body, status := range map[string]int{
		`{"RemoteException":{"exception":"IOException","message":"the store is away"}}`: http.StatusNotFound,
		"There is no active RM right now.":                                              http.StatusOK,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/info") {
				fmt.Fprint(w, `{"clusterInfo":{"haState":"ACTIVE"}}`)
				return
			}
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		}))
		err := yarn.NewClient([]string{server.URL}, "").Kill(t.Context(), "ann", "application_1_0001")
		if refusal, ok := errors.AsType[*yarn.Refusal](err); !ok || refusal.Final() {
			t.Errorf("%s gave %v, want an error that may pass", body, err)
		}
		server.Close()
	}
}
