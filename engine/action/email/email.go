// Package email runs the email action.
package email

import (
	"cmp"
	"context"
	"errors"
	"mime"
	"strings"

	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/connectors/mail"
	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/paths"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// MaxAttachments bounds the bytes of all of one mail's attachments.
const MaxAttachments = 25 << 20

// executor sends a mail at least once: a crash just after sending sends it again.
type executor struct{ settings *settings.Settings }

func (e executor) Start(ctx context.Context, a *action.Attempt) (action.Result, error) {
	a.Progress.NoExternalJob()
	message, err := read(ctx, a)
	if err != nil {
		return action.Result{}, err
	}
	err = mail.Send(ctx, e.settings.SMTP, message)
	switch {
	case err == nil:
		a.Logf("Email sent to [%s]", strings.Join(message.To, ", "))
		return action.Result{State: action.OK, ExternalStatus: "OK"}, nil
	case ctx.Err() != nil:
	case errors.Is(err, mail.ErrSender):
		err = action.Faultf(action.Error, "EM002", "Bad from address specified in smtp.from: %v", err)
	case errors.Is(err, mail.ErrRecipient):
		err = action.Faultf(action.Error, "EM004", "Bad address format in <to> or <cc> or <bcc>: %v", err)
	default:
		err = action.Faultf(action.Error, "EM007", "Encountered an error while sending the email message over SMTP: %v", err)
	}
	return action.Result{}, err
}

func read(ctx context.Context, a *action.Attempt) (mail.Message, error) {
	list := func(tag string) (items []string) {
		for item := range strings.SplitSeq(xmldoc.Text(a.Body, tag), ",") {
			item = xmldoc.Trim(item)
			if item != "" {
				items = append(items, item)
			}
		}
		return items
	}
	m := mail.Message{To: list("to"), Cc: list("cc"), Bcc: list("bcc"),
		Subject: xmldoc.Text(a.Body, "subject"), Body: xmldoc.Text(a.Body, "body")}
	if len(m.To) == 0 {
		return m, action.Faultf(action.Error, "EM001", "No recipients were specified in the to-address field.")
	}
	contentType := cmp.Or(xmldoc.Text(a.Body, "content_type"), "text/plain")
	m.ContentType, _, _ = mime.ParseMediaType(contentType)
	if !strings.Contains(m.ContentType, "/") {
		return m, action.Faultf(action.Error, "EM005", "content_type %s is not a media type, such as text/html", diag.Quote(contentType))
	}
	room := int64(MaxAttachments)
	for _, name := range list("attachment") {
		uri := paths.Resolve(a.Job.AppDir, name)
		content, err := filesystem.ReadFile(ctx, a.Files, uri, room)
		switch {
		case errors.Is(err, filesystem.ErrTooLarge):
			return m, action.Faultf(action.Error, "EM008", "With %s, the attachments are above the limit of %d MB", uri, MaxAttachments>>20)
		case filesystem.IsAnswer(err):
			return m, action.Faultf(action.Error, "EM008", "Encountered an error when attaching a file: %v", err)
		case err != nil:
			return m, err
		}
		room -= int64(len(content))
		m.Attachments = append(m.Attachments, mail.Attachment{Name: paths.Base(uri), Content: content})
	}
	return m, nil
}
