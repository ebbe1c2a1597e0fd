//go:build integration && shared

package rest_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// TestAnswersHaveOoziesShape asks what was asked of a real Oozie, about jobs like its own.
func TestAnswersHaveOoziesShape(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile("../../../shared/protocol/rest.json")
	if err != nil {
		t.Fatal(err)
	}
	s := newSite(t, siteOptions{})
	const recorded = "-270102133943398-oozie-root-"
	ids := strings.NewReplacer("/oozie", "",
		"0000000"+recorded+"W", s.run("root", "wf"), "0000001"+recorded+"W", s.run("root", "wf", "broken", "true"),
		"0000004"+recorded+"C", s.run("root", "coord"), "0000008"+recorded+"B", s.run("root", "bundle"))
	for request, want := range decode[map[string]any](t, string(data)) {
		a := s.ask("root", ids.Replace(request), "")
		if refusal, ok := want.(map[string]any); ok && refusal["(status)"] != nil {
			message := refusal["(headers)"].(map[string]any)["oozie-error-message"]
			if float64(a.status) != refusal["(status)"] || a.header.Get("oozie-error-message") != message || strings.TrimSpace(a.body) != refusal["(body)"] {
				t.Errorf("%s: got %+v, want %v", request, a, refusal)
			}
			continue
		}
		compareShapes(t, request, want, decode[any](t, a.body))
	}
}

// compareShapes wants the same members with the same types. Null stands for any plain value.
func compareShapes(t *testing.T, path string, want, got any) {
	switch want := want.(type) {
	case map[string]any:
		got, _ := got.(map[string]any)
		for name, member := range want {
			if _, ok := got[name]; !ok {
				t.Errorf("%s lacks %s", path, name)
			}
			compareShapes(t, path+" "+name, member, got[name])
		}
		if len(got) != len(want) {
			t.Errorf("%s has %d members, not %d", path, len(got), len(want))
		}
	case []any:
		got, ok := got.([]any)
		if !ok || len(got) < len(want) {
			t.Errorf("%s is %v, not a list of %d", path, got, len(want))
			return
		}
		for i := range want {
			compareShapes(t, fmt.Sprint(path, " ", i), want[i], got[i])
		}
	default:
		if want != nil && want != "" && fmt.Sprintf("%T", want) != fmt.Sprintf("%T", got) {
			t.Errorf("%s is %#v, where Oozie has %#v", path, got, want)
		}
	}
}
