package httpaction

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/beevik/etree"
	"golang.org/x/net/http/httpguts"

	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// maxTimeout, in seconds, leaves a Lambda function time to store the outcome.
const maxTimeout = 600

// call is what an <http> element asks for.
type call struct {
	request *http.Request
	// expect lists statuses, such as 200, and classes, such as 3xx.
	expect  []string
	timeout time.Duration
	capture bool
}

var statusPattern = regexp.MustCompile(`^[1-5](\d\d|xx)$`)

func readCall(element *etree.Element) (*call, error) {
	request, err := readRequest(element)
	if err != nil {
		return nil, err
	}
	c := &call{request: request, capture: element.SelectElement("capture-output") != nil}
	for status := range strings.SplitSeq(cmp.Or(xmldoc.Text(element, "expect"), "2xx"), ",") {
		status = strings.ToLower(xmldoc.Trim(status))
		if !statusPattern.MatchString(status) {
			return nil, fmt.Errorf("<expect> lists statuses such as 200 or 3xx, not %s", diag.Quote(status))
		}
		c.expect = append(c.expect, status)
	}
	timeout := cmp.Or(xmldoc.Text(element, "timeout"), "60")
	seconds, err := strconv.Atoi(timeout)
	if err != nil || seconds < 1 || seconds > maxTimeout {
		return nil, fmt.Errorf("<timeout> must be from 1 to %d seconds, not %s", maxTimeout, diag.Quote(timeout))
	}
	c.timeout = time.Duration(seconds) * time.Second
	return c, nil
}

// methodOf returns the method that an action names, or else POST if it has a <body>, or else GET.
func methodOf(element *etree.Element) string {
	method := http.MethodGet
	if element.SelectElement("body") != nil {
		method = http.MethodPost
	}
	return strings.ToUpper(cmp.Or(xmldoc.Text(element, "method"), method))
}

func readRequest(element *etree.Element) (*http.Request, error) {
	body := xmldoc.Text(element, "body")
	if len(body) > MaxBody {
		return nil, fmt.Errorf("<body> is above the limit of %d MB", MaxBody>>20)
	}
	method := methodOf(element)
	request, err := http.NewRequest(method, xmldoc.Text(element, "url"), strings.NewReader(body))
	if parsing, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("<url> is not a URL: %w", parsing.Err)
	} else if err != nil {
		return nil, fmt.Errorf("%s is not an HTTP method", diag.Quote(method))
	}
	if request.URL.Scheme != "http" && request.URL.Scheme != "https" || request.URL.Hostname() == "" {
		return nil, errors.New("<url> must start with http:// or https:// and a host")
	}
	request.URL.RawQuery = strings.ReplaceAll(request.URL.RawQuery, " ", "%20")
	for header := range element.SelectElementsSeq("header") {
		name, value := xmldoc.Trim(header.SelectAttrValue("name", "")), xmldoc.Trim(header.Text())
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			return nil, fmt.Errorf("%s is not a header's name", diag.Quote(name))
		case !httpguts.ValidHeaderFieldValue(value):
			return nil, fmt.Errorf("header %s has a line break or a control character", diag.Quote(name))
		case strings.EqualFold(name, "Host"):
			request.Host = value
		default:
			request.Header.Add(name, value)
		}
	}
	if request.UserAgent() == "" {
		request.Header.Set("User-Agent", "howdah")
	}
	return request, nil
}

func (c *call) expects(status int) bool {
	return slices.Contains(c.expect, strconv.Itoa(status)) || slices.Contains(c.expect, strconv.Itoa(status/100)+"xx")
}
