// Package mailtest runs an SMTP server for tests.
package mailtest

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"github.com/howdah/howdah/connectors/mail"
)

// Server keeps what it is sent. It refuses recipients at the domain invalid.
type Server struct {
	// Settings lead to the server.
	Settings mail.Server
	// Roots has the authority of the server's certificate.
	Roots *x509.CertPool

	mu    sync.Mutex
	mails []Mail
}

// Mail is a message as it arrived.
type Mail struct {
	From       string
	Recipients []string
	Data       string
	Encrypted  bool
}

// Start runs a server until the test ends. It offers the kind of TLS that the
// settings name, if any, and insists on their user and password, if any.
func Start(t testing.TB, with mail.Server) *Server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	with.Host = "127.0.0.1"
	with.Port = listener.Addr().(*net.TCPAddr).Port
	with.From = "howdah@example.com"
	s := &Server{Settings: with, Roots: x509.NewCertPool()}
	server := smtp.NewServer(smtp.BackendFunc(func(conn *smtp.Conn) (smtp.Session, error) {
		return &session{server: s, conn: conn, account: with, admitted: with.User == ""}, nil
	}))
	if with.TLS == "starttls" || with.TLS == "implicit" {
		lender := httptest.NewTLSServer(nil) // for its certificate, which names 127.0.0.1
		lender.Close()
		s.Roots.AddCert(lender.Certificate())
		server.TLSConfig = &tls.Config{Certificates: lender.TLS.Certificates}
	}
	if with.TLS == "implicit" {
		listener = tls.NewListener(listener, server.TLSConfig)
	}
	go func() { _ = server.Serve(listener) }() // until Close
	t.Cleanup(func() { server.Close() })
	return s
}

// Mails returns all that has arrived.
func (s *Server) Mails() []Mail {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.mails)
}

type session struct {
	server   *Server
	conn     *smtp.Conn
	account  mail.Server
	admitted bool
	mail     Mail
}

func (s *session) AuthMechanisms() []string { return []string{sasl.Plain} }

func (s *session) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, password string) error {
		s.admitted = user == s.account.User && password == s.account.Password
		if !s.admitted {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

func (s *session) Mail(from string, _ *smtp.MailOptions) error {
	if !s.admitted {
		return smtp.ErrAuthRequired
	}
	_, encrypted := s.conn.TLSConnectionState()
	s.mail = Mail{From: from, Encrypted: encrypted}
	return nil
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	if strings.HasSuffix(to, "@invalid") {
		return errors.New("no such mailbox")
	}
	s.mail.Recipients = append(s.mail.Recipients, to)
	return nil
}

func (s *session) Data(r io.Reader) error {
	data, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	s.mail.Data = string(data)
	s.server.mu.Lock()
	defer s.server.mu.Unlock()
	s.server.mails = append(s.server.mails, s.mail)
	return nil
}

func (s *session) Reset() {}

func (s *session) Logout() error { return nil }
