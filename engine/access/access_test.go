package access_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/howdah/howdah/engine/access"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/localstack/embedded"
)

func TestTokenLife(t *testing.T) {
	runtime, err := embedded.Open(t.TempDir(), settings.Default())
	if err != nil {
		t.Fatal(err)
	}
	defer runtime.Close()
	ctx, now, tokens := t.Context(), time.Now(), access.Tokens{Records: runtime.Records}
	token := &access.Token{User: "alice", Created: now, Expires: now.Add(time.Hour)}
	secret, err := tokens.Create(ctx, token)
	if err != nil {
		t.Fatal(err)
	}
	if user, err := tokens.User(ctx, secret, now); user != "alice" || err != nil {
		t.Errorf("the token is %q's: %v", user, err)
	}
	items, err := runtime.Records.Table.Get(ctx, token.Key())
	if random := secret[strings.LastIndex(secret, "_")+1:]; err != nil || len(items[0].Data) == 0 || bytes.Contains(items[0].Data, []byte(random)) {
		t.Errorf("stored: %q, %v", items[0].Data, err)
	}
	refused := func(why, secret string, at time.Time) {
		t.Helper()
		if _, err := tokens.User(ctx, secret, at); !errors.Is(err, access.ErrUnknownToken) {
			t.Errorf("a token that is %s gives %v", why, err)
		}
	}
	refused("cut short", secret[:len(secret)-1], now)
	refused("only an id", token.ID, now)
	refused("expired", secret, token.Expires)
	for range 2 {
		if err := tokens.Revoke(ctx, token); err != nil {
			t.Fatal(err)
		}
	}
	refused("revoked", secret, now)
}

func TestMayUse(t *testing.T) {
	s := &settings.Settings{Admins: []string{"root"}, Groups: map[string][]string{"ops": {"carol"}, "dev": {"erin"}}}
	shared := &job.Header{User: "alice", Group: "bob, ops,"}
	for user, want := range map[string]bool{"alice": true, "bob": true, "carol": true, "root": true, "erin": false, "bo": false, "": false} {
		if got := access.MayUse(s, user, shared); got != want {
			t.Errorf("%q: got %v", user, got)
		}
	}
	// A user who happens to have a group's name is not its member.
	if access.MayUse(s, "ops", shared) {
		t.Error("the user ops passes for the group ops")
	}
}

func TestCheckName(t *testing.T) {
	for name, want := range map[string]bool{
		"alice": true, "etl_2.prod-eu@corp": true, "zoë": true,
		"": false, "..": false, "a/b": false, "a,b": false, "a b": false, "*": false, "-x": false, "${a}": false, strings.Repeat("a", 101): false,
	} {
		if err := access.CheckName(name); (err == nil) != want {
			t.Errorf("%q: %v", name, err)
		}
	}
}
