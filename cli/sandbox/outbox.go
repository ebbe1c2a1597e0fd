package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	netmail "net/mail"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/emersion/go-smtp"

	"github.com/howdah/howdah/connectors/mail"
	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/secret"
)

// outbox takes the place of the mail server and of the notifications' receivers.
type outbox struct {
	// dir keeps each mail as a file.
	dir    string
	smtp   mail.Server
	server *smtp.Server

	mu     sync.Mutex
	masker secret.Masker
	lines  []string
}

func openOutbox(dir string, conf props.Map) (*outbox, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	o := &outbox{dir: dir, smtp: mail.Server{Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, From: "howdah@sandbox.invalid", TLS: "none"}}
	o.masker.Props(conf)
	o.server = smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &delivery{outbox: o}, nil }))
	go func() {
		_ = o.server.Serve(listener) // It only ends when the server is closed.
	}()
	return o, nil
}

func (o *outbox) record(format string, args ...any) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.lines = append(o.lines, o.masker.Text(fmt.Sprintf(format, args...)))
}

func (o *outbox) print(out io.Writer) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, line := range o.lines {
		fmt.Fprintln(out, "not sent:", line)
	}
}

// RoundTrip implements http.RoundTripper.
func (o *outbox) RoundTrip(request *http.Request) (*http.Response, error) {
	o.record("%s %s", request.Method, request.URL.Redacted())
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody, Request: request}, nil
}

// delivery implements smtp.Session.
type delivery struct {
	*outbox
	to []string
}

func (d *delivery) Reset()                             { d.to = nil }
func (*delivery) Logout() error                        { return nil }
func (*delivery) Mail(string, *smtp.MailOptions) error { return nil }

func (d *delivery) Rcpt(to string, _ *smtp.RcptOptions) error {
	d.to = append(d.to, to)
	return nil
}

func (d *delivery) Data(r io.Reader) error {
	data, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	message, err := netmail.ReadMessage(bytes.NewReader(data))
	err = errors.Join(err, os.MkdirAll(d.dir, 0o755))
	if err != nil {
		return err
	}
	saved, err := os.CreateTemp(d.dir, time.Now().Format("20060102-150405-*.eml"))
	if err != nil {
		return err
	}
	subject, _ := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject")) // The file has it, whatever this says.
	d.record("mail to %s: %s (%s)", strings.Join(d.to, ", "), subject, saved.Name())
	_, err = saved.Write(data)
	return errors.Join(err, saved.Close())
}
