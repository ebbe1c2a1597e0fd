package ssh

import (
	"strings"
	"testing"

	"github.com/howdah/howdah/engine/settings"
)

func TestGrantsNameAnAccountAtAHost(t *testing.T) {
	parse := func(text string) (*settings.Settings, error) {
		return settings.Parse("howdah.yaml", []byte(text), []settings.ActionGrant{grant})
	}
	if _, err := parse("grants: {u: {ssh: [host]}}"); err == nil || !strings.Contains(err.Error(), "must be a target") {
		t.Errorf("a target without an account gave %v", err)
	}
	s, err := parse(`grants: {ann: {ssh: [etl@Edge, "etl@other:2222"]}}`)
	if err != nil {
		t.Fatal(err)
	}
	for target, want := range map[string]bool{"etl@edge:22": true, "root@edge": false, "etl@other": false, "etl@other:2222": true} {
		account, host, _ := strings.Cut(target, "@")
		if got := mayLogIn(s, "ann", account, host); got != want {
			t.Errorf("%s: got %t", target, got)
		}
	}
}
