package yarn

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
)

var (
	masterLogs = regexp.MustCompile(`^(https?://[^/]+)/node/containerlogs/(container_\w+)`)
	logFooter  = regexp.MustCompile(`End of LogType:[^\n]*\n\*+\s*\z`)
)

// MasterLog returns the last limit bytes of a log file, such as "stdout", of an
// application's master, for as long as its NodeManager has the file.
func (c *Client) MasterLog(ctx context.Context, user string, app Application, file string, limit int) ([]byte, error) {
	place := masterLogs.FindStringSubmatch(app.MasterLogs)
	if place == nil {
		return nil, fmt.Errorf("the container of %s: %w", app.ID, ErrNotFound)
	}
	var text []byte
	err := c.send(ctx, place[1], request{
		path: "/ws/v1/node/containerlogs/" + place[2] + "/" + url.PathEscape(file), user: user,
		query: url.Values{"size": {strconv.Itoa(-limit)}}, answer: &text,
	})
	// Hadoop 2.9 and later frame the content.
	if _, content, framed := bytes.Cut(text, []byte("\nLogContents:\n")); framed && bytes.HasPrefix(text, []byte("Container: ")) {
		text = content
		if footer := logFooter.FindIndex(content); footer != nil {
			text = content[:footer[0]]
		}
	}
	return text[max(0, len(text)-limit):], err
}
