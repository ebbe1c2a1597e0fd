// Package httpaction runs Howdah's own http action: one request, and a check of its status.
package httpaction

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/howdah/howdah/connectors/egress"
	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
)

const (
	// MaxBody bounds the body that is sent, and the one that is captured.
	MaxBody = 1 << 20

	// An unexpected status has the code HTTP and its number, such as HTTP404.
	codeDefinition = "HTTP001"
	codeForbidden  = "HTTP002"
	codeNoAnswer   = "HTTP003"
	codeTooLarge   = "HTTP004"
)

// executor makes a request at least once: a crash before its outcome is stored makes it again.
type executor struct{ settings *settings.Settings }

func (e executor) Start(ctx context.Context, a *action.Attempt) (action.Result, error) {
	c, err := readCall(a.Body)
	if err != nil {
		return action.Result{}, action.Faultf(action.Error, codeDefinition, "%v", err)
	}
	a.Progress.NoExternalJob()
	a.Progress.TrackerURI = c.request.URL.Host
	// A URL's user, path and query may each hold a secret.
	subject := c.request.Method + " " + c.request.URL.Scheme + "://" + c.request.URL.Host

	timed, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	result, err := c.do(timed, *egress.Client(e.settings.IsAdmin(a.Job.User)), subject)
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	switch {
	case err == nil:
		a.Logf("%s answered %s", subject, result.ExternalStatus)
	case ctx.Err() != nil:
		err = ctx.Err()
	case errors.Is(err, egress.ErrForbidden):
		err = action.Faultf(action.Error, codeForbidden, "%s: %v", subject, err)
	case timed.Err() != nil:
		err = action.Faultf(action.Error, codeNoAnswer, "%s: no answer within %v", subject, c.timeout)
	default:
		err = action.Faultf(action.Error, codeNoAnswer, "%s: %v", subject, err)
	}
	return result, err
}

func (c *call) do(ctx context.Context, client http.Client, subject string) (action.Result, error) {
	client.CheckRedirect = c.redirect
	response, err := client.Do(c.request.WithContext(ctx))
	if err != nil {
		return action.Result{}, err
	}
	defer response.Body.Close()
	result := action.Result{State: action.OK, ExternalStatus: strconv.Itoa(response.StatusCode)}
	expected := c.expects(response.StatusCode)
	if expected && !c.capture {
		return result, nil
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, MaxBody+1))
	text := decode(body, response.Header.Get("Content-Type"))
	switch {
	case !expected:
		result.State, result.ErrorCode = action.Failed, "HTTP"+result.ExternalStatus
		result.ErrorMessage = fmt.Sprintf("%s answered %d, not %s: %s", subject, response.StatusCode, strings.Join(c.expect, " or "), diag.Quote(text))
		if to, err := response.Location(); err == nil && response.StatusCode/100 == 3 {
			result.ErrorMessage += fmt.Sprintf("; it redirects to %s://%s, and a body is sent only to the server that <url> names", to.Scheme, to.Host)
		}
	case err != nil:
		return action.Result{}, err
	case len(body) > MaxBody:
		result.State, result.ErrorCode = action.Failed, codeTooLarge
		result.ErrorMessage = fmt.Sprintf("%s answered with a body above the %d MB that can be captured", subject, MaxBody>>20)
	}
	if c.capture && err == nil && len(body) <= MaxBody {
		result.Data = props.Map{"status": result.ExternalStatus, "body": text}
		for name, values := range response.Header {
			result.Data["header."+strings.ToLower(name)] = strings.ToValidUTF8(strings.Join(values, ", "), "\uFFFD")
		}
	}
	return result, nil
}

// redirect stops at a status that the author expects.
func (c *call) redirect(next *http.Request, earlier []*http.Request) error {
	if c.expects(next.Response.StatusCode) {
		return http.ErrUseLastResponse
	}
	return egress.CheckRedirect(next, earlier)
}

// decode reads a body in its declared charset, or else as UTF-8.
func decode(body []byte, contentType string) string {
	_, parameters, _ := mime.ParseMediaType(contentType)
	if charset, err := htmlindex.Get(cmp.Or(parameters["charset"], "utf-8")); err == nil {
		body, _ = charset.NewDecoder().Bytes(body) // Decoders replace what they cannot read.
	}
	return strings.ToValidUTF8(string(body), "\uFFFD")
}
