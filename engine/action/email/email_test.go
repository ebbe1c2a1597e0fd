package email

import (
	"encoding/base64"
	"errors"
	"mime"
	netmail "net/mail"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/connectors/mail"
	"github.com/howdah/howdah/connectors/mail/mailtest"
	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// send runs an action in an application that has the files report.csv and huge.
func send(t *testing.T, user, elements string) ([]mailtest.Mail, error) {
	t.Helper()
	server, dir := mailtest.Start(t, mail.Server{}), t.TempDir()
	doc, problems := xmldoc.Parse("email", []byte("<email>"+elements+"</email>"))
	if err := errors.Join(problems.Err(), os.WriteFile(dir+"/report.csv", []byte("a,b\n"), 0o644),
		os.WriteFile(dir+"/huge", nil, 0o644), os.Truncate(dir+"/huge", MaxAttachments)); err != nil {
		t.Fatal(err)
	}
	conf := &settings.Settings{SMTP: server.Settings, LocalDir: dir, Admins: []string{"root"}}
	result, err := Type.New(&action.Host{Settings: conf}).Start(t.Context(), &action.Attempt{Job: action.Job{User: user, AppDir: "file://" + dir},
		Body: doc.Root, Files: filesystem.New(conf).As(user), Logf: t.Logf})
	if (result.State == action.OK) != (err == nil) {
		t.Errorf("got %+v, %v", result, err)
	}
	return server.Mails(), err
}

func TestMailArrivesWhole(t *testing.T) {
	mails, err := send(t, "root", `<to>a@example.com, Bo &lt;b@example.com>,</to><cc>c@example.com</cc><bcc>hidden@example.com</bcc>
		<subject>Größe
Bcc: x@example.com</subject><body>&lt;b>done&lt;/b></body><content_type>text/html; charset=latin1</content_type><attachment>report.csv</attachment>`)
	if err != nil || len(mails) != 1 {
		t.Fatalf("got %d mails, %v", len(mails), err)
	}
	got := mails[0]
	if want := []string{"a@example.com", "b@example.com", "c@example.com", "hidden@example.com"}; !slices.Equal(got.Recipients, want) {
		t.Errorf("went to %q", got.Recipients)
	}
	message, err := netmail.ReadMessage(strings.NewReader(got.Data))
	if err != nil {
		t.Fatal(err)
	}
	subject, _ := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	if subject != "Größe Bcc: x@example.com" || strings.Contains(got.Data, "hidden") {
		t.Errorf("subject %q in\n%s", subject, got.Data)
	}
	for _, want := range []string{"text/html; charset=UTF-8", "<b>done</b>", `filename="report.csv"`, base64.StdEncoding.EncodeToString([]byte("a,b\n"))} {
		if !strings.Contains(got.Data, want) {
			t.Errorf("no %q in\n%s", want, got.Data)
		}
	}
}

func TestFailuresHaveOoziesCodesAndSendNothing(t *testing.T) {
	const to = "<to>a@example.com</to>"
	for _, c := range []struct{ user, elements, code string }{
		{"root", "<to> </to>", "EM001"},
		{"root", "<to>a@example.com; b@example.com</to>", "EM004"},
		{"root", to + "<cc>c@example.com\nRCPT TO:x@example.com</cc>", "EM004"},
		{"root", to + "<content_type>html</content_type>", "EM005"},
		{"root", to + "<bcc>nobody@invalid</bcc>", "EM007"},
		{"root", to + "<attachment>absent</attachment>", "EM008"},
		{"root", to + "<attachment>report.csv,huge</attachment>", "EM008"},
		{"ann", to + "<attachment>report.csv</attachment>", "EM008"},
	} {
		mails, err := send(t, c.user, c.elements)
		if fault, ok := errors.AsType[*action.Fault](err); !ok || fault.Code != c.code || fault.Severity != action.Error || len(mails) > 0 {
			t.Errorf("%+v: got %d mails, %v", c, len(mails), err)
		}
	}
}
