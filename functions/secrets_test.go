package functions

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/howdah/howdah/engine/settings"
)

func TestAWarmInstanceFollowsItsSecrets(t *testing.T) {
	const oldToken, newToken = "old-token-0123456789", "new-token-0123456789"
	var vault sync.Map
	for name, value := range map[string]string{"token": oldToken, "callback": "0123456789abcdef", "smtp": "pw\n", "ssh": "key 1"} {
		vault.Store(name, value)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var in struct{ SecretID string }
		_ = json.NewDecoder(r.Body).Decode(&in)
		if value, ok := vault.Load(in.SecretID); ok {
			_ = json.NewEncoder(w).Encode(map[string]any{"SecretString": value})
		} else {
			http.Error(w, `{"__type": "ResourceNotFoundException"}`, http.StatusBadRequest)
		}
	}))
	defer server.Close()
	cfg := aws.Config{Region: "us-east-1", BaseEndpoint: &server.URL, Credentials: credentials.NewStaticCredentialsProvider("test", "test", "")}
	env := Environment{MachinePrefix: "p", MachineRole: "arn:aws:iam::1:role/r", CallbackSecret: "callback", AdminTokenSecret: "token", SMTPPasswordSecret: "smtp", SSHKeySecret: "ssh"}
	s := settings.Default()
	s.Admins = []string{"ann"}
	h := &renewing{config: cfg, env: env, settings: s, function: apiFunction}
	if err := h.renew(t.Context()); err != nil {
		t.Fatal(err)
	}
	defer func() { h.runtime.Close() }()
	expect := func(after time.Duration, token, want string) {
		t.Helper()
		h.read, h.tried = h.read.Add(-after), h.tried.Add(-after)
		got, err := h.Invoke(t.Context(), []byte(`{"httpMethod": "GET", "path": "/v2/admin/build-version", "headers": {"Authorization": "Bearer `+token+`"}}`))
		if err != nil {
			got = []byte(err.Error())
		}
		if !strings.Contains(string(got), want) {
			t.Errorf("%s gave %s, want %s", token, got, want)
		}
	}

	firstKey := h.runtime.Settings.SSH.KeyFile
	vault.Store("token", newToken)
	vault.Store("ssh", "key 2")
	expect(0, oldToken, `"statusCode":200`)
	expect(secretLife, oldToken, `"statusCode":401`)
	expect(0, newToken, `"statusCode":200`)
	key, _ := os.ReadFile(h.runtime.Settings.SSH.KeyFile)
	if _, err := os.Stat(firstKey); err == nil || string(key) != "key 2\n" || h.runtime.Settings.SMTP.Password != "pw" {
		t.Errorf("the key is %q, the password %q, and the old key's file gives %v", key, h.runtime.Settings.SMTP.Password, err)
	}

	vault.Delete("token")
	expect(secretLife, newToken, `"statusCode":200`)
	expect(secretGrace, newToken, "read secret token")
}
