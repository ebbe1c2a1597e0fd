package mail_test

import (
	"context"
	"errors"
	"net"
	"strings"
	"testing"

	"github.com/howdah/howdah/connectors/mail"
	"github.com/howdah/howdah/connectors/mail/mailtest"
)

var hello = mail.Message{To: []string{"ann@example.com"}, Subject: "hello", Body: "hello"}

func TestEncryptionAndPasswords(t *testing.T) {
	const password = "s3cret"
	for name, c := range map[string]struct {
		server, client string // the kinds of TLS
		user, password string
		trusted        bool
		want           string
	}{
		"plain":                            {want: "plain"},
		"a relay's own certificate":        {server: "starttls", want: "encrypted"},
		"TLS turned off":                   {server: "starttls", client: "none", want: "plain"},
		"STARTTLS with a password":         {server: "starttls", user: "u", password: password, trusted: true, want: "encrypted"},
		"implicit TLS with a password":     {server: "implicit", client: "implicit", user: "u", password: password, trusted: true, want: "encrypted"},
		"a wrong password":                 {server: "starttls", user: "u", password: "wrong", trusted: true},
		"a password needs TLS":             {user: "u", password: password},
		"a password needs a trusted peer":  {server: "starttls", user: "u", password: password},
		"asking for STARTTLS requires it":  {client: "starttls"},
		"implicit TLS checks certificates": {server: "implicit", client: "implicit"},
	} {
		t.Run(name, func(t *testing.T) {
			server := mailtest.Start(t, mail.Server{TLS: c.server, User: c.user, Password: password})
			conf, roots := server.Settings, server.Roots
			if conf.TLS, conf.Password = c.client, c.password; !c.trusted {
				roots = nil
			}
			err := mail.SendTrusting(t.Context(), conf, hello, roots)
			var got string
			for _, m := range server.Mails() {
				got += map[bool]string{true: "encrypted", false: "plain"}[m.Encrypted]
			}
			if got != c.want || (err == nil) != (c.want != "") || err != nil && strings.Contains(err.Error(), password) {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
}

func TestCancellingEndsAWaitForTheServer(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		if conn, err := listener.Accept(); err == nil {
			defer conn.Close()
			cancel()
			<-t.Context().Done()
		}
	}()
	silent := mail.Server{Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, From: "a@example.com"}
	if err := mail.Send(ctx, silent, hello); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
