// Package mail sends mail over SMTP.
package mail

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	gomail "github.com/wneessen/go-mail"
)

const (
	// timeout is how long the server may stay silent.
	timeout = 30 * time.Second
	// implicitPort is where servers speak TLS from the first byte.
	implicitPort = 465
)

// The mistakes that Send finds before it connects.
var (
	ErrSender    = errors.New("bad from address")
	ErrRecipient = errors.New("bad recipient")
)

// IsRefusal reports whether an error of Send is about the message, and not an outage of the server.
func IsRefusal(err error) bool {
	answer, answered := errors.AsType[*gomail.SendError](err)
	return errors.Is(err, ErrRecipient) || answered && answer.ErrorCode()/100 == 5
}

// Server is an SMTP server, and the account that mail is sent from.
type Server struct {
	Host     string `yaml:"host"`
	Port     int    `yaml:"port"`
	From     string `yaml:"from"`
	User     string `yaml:"user"`
	Password string `yaml:"password"`
	// TLS is starttls, implicit or none. Without it, STARTTLS is used where the
	// server offers it, and is required if there is a User.
	TLS string `yaml:"tls"`
}

// Message is one mail. An address is user@host or Name <user@host>.
type Message struct {
	To, Cc, Bcc   []string `secret:"-"`
	Subject, Body string
	// ContentType is the body's media type, text/plain if empty. The text is sent as UTF-8.
	ContentType string
	Attachments []Attachment
}

// Attachment is a file that goes with a Message.
type Attachment struct {
	Name    string
	Content []byte
}

// Send delivers a message to the server, for all its recipients or for none.
func Send(ctx context.Context, server Server, m Message) error {
	return send(ctx, server, m, nil)
}

// send trusts the given authorities, or the system's if they are nil.
func send(ctx context.Context, server Server, m Message, roots *x509.CertPool) error {
	message, err := compose(server.From, m)
	if err != nil {
		return err
	}
	// Ending the context closes the connection, which the library leaves open after some failures.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	client, err := gomail.NewClient(server.Host, options(ctx, server, roots)...)
	if err == nil {
		err = client.DialAndSendWithContext(ctx, message)
	}
	if err != nil && !message.IsDelivered() {
		return fmt.Errorf("SMTP server %s:%d: %w", server.Host, server.Port, cmp.Or(ctx.Err(), err))
	}
	return nil
}

func compose(from string, m Message) (*gomail.Msg, error) {
	message := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	if err := message.From(from); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrSender, err)
	}
	if err := errors.Join(message.To(m.To...), message.Cc(m.Cc...), message.Bcc(m.Bcc...)); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrRecipient, err)
	}
	message.Subject(oneLine(m.Subject))
	message.SetBodyString(gomail.ContentType(oneLine(cmp.Or(m.ContentType, "text/plain"))), m.Body)
	for _, file := range m.Attachments {
		message.AttachReadSeeker(file.Name, bytes.NewReader(file.Content))
	}
	return message, nil
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func options(ctx context.Context, server Server, roots *x509.CertPool) []gomail.Option {
	config := &tls.Config{ServerName: server.Host, RootCAs: roots}
	implicit := server.TLS == "implicit" || server.TLS == "" && server.Port == implicitPort
	policy, auth := gomail.TLSMandatory, gomail.SMTPAuthAutoDiscover
	switch {
	case implicit:
		policy, auth = gomail.NoTLS, gomail.SMTPAuthPlain // dial has done the encrypting
	case server.TLS == "none":
		policy = gomail.NoTLS
	case server.TLS == "" && server.User == "":
		// The alternative is plain text, so a relay's own certificate is good enough.
		policy, config.InsecureSkipVerify = gomail.TLSOpportunistic, true
	}
	dial := func(dialing context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(dialing, network, address)
		if err != nil {
			return nil, err
		}
		context.AfterFunc(ctx, func() { conn.Close() })
		conn = patientConn{conn}
		if implicit {
			conn = tls.Client(conn, config)
		}
		return conn, nil
	}
	all := []gomail.Option{gomail.WithPort(server.Port), gomail.WithTimeout(timeout), gomail.WithoutNoop(),
		gomail.WithTLSPolicy(policy), gomail.WithTLSConfig(config), gomail.WithDialContextFunc(dial)}
	if server.User != "" {
		all = append(all, gomail.WithSMTPAuth(auth), gomail.WithUsername(server.User), gomail.WithPassword(server.Password))
	}
	return all
}

// patientConn bounds each wait, and not the whole of a large message.
type patientConn struct{ net.Conn }

func (c patientConn) Read(p []byte) (int, error) {
	_ = c.SetReadDeadline(time.Now().Add(timeout)) // A closed connection fails the read too.
	return c.Conn.Read(p)
}

func (c patientConn) Write(p []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(timeout))
	return c.Conn.Write(p)
}
