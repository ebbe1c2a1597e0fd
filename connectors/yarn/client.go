// Package yarn speaks to YARN: to the ResourceManager, NodeManagers and the
// history server over REST, and to the scheduler as an ApplicationMaster.
package yarn

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/howdah/howdah/connectors/clusters"
	"github.com/howdah/howdah/hpdl/secret"
)

// ErrNotFound means that a server answered that it has no such application,
// job or log. A server that cannot be asked gives another error.
var ErrNotFound = errors.New("not found")

// standby is how a ResourceManager that is not active begins its answer, at times with the status 200.
var standby = regexp.MustCompile(`^(This is standby RM|Can not find any active RM|There is no active RM)`)

// maxAnswer bounds what is read of a server's answer.
const maxAnswer = 64 << 20

// Client calls one cluster, always as the user that a method names. It is safe
// for concurrent use; keep it, so that polls share their requests.
type Client struct {
	managers []string
	history  string
	http     *http.Client
	active   atomic.Int32 // the index of the manager that last answered
	polls    sync.Map     // user to *poller
}

// transport soon gives up on a machine that is gone, which refuses nothing, so
// that the next ResourceManager is tried while the caller still waits.
var transport = func() *http.Transport {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.DialContext = (&net.Dialer{Timeout: 5 * time.Second}).DialContext
	return t
}()

// CloseIdleConnections ends the idle connections of all clients.
func CloseIdleConnections() { transport.CloseIdleConnections() }

// NewClient takes the web addresses, such as http://host:8088, of a cluster's
// ResourceManagers and of its history server, which may be empty.
func NewClient(managers []string, history string) *Client {
	return &Client{managers: managers, history: history, http: &http.Client{
		Timeout:   30 * time.Second,
		Transport: transport,
		// A standby redirects to a name that may not resolve from here, and
		// only configured addresses are to be called.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Refusal is a server's answer with a status other than 2xx.
type Refusal struct {
	Status  int
	Message string
	// fromYARN tells YARN's own answer from that of a proxy or another server.
	fromYARN bool
}

func (r *Refusal) Error() string { return fmt.Sprintf("HTTP %d: %s", r.Status, r.Message) }

// Is makes YARN's own 404 match ErrNotFound.
func (r *Refusal) Is(target error) bool {
	return target == ErrNotFound && r.Status == http.StatusNotFound && r.fromYARN
}

// Final reports whether the request itself is at fault, so that neither another
// server nor a later try will do better.
func (r *Refusal) Final() bool {
	return r.Status == http.StatusUnauthorized || r.Status == http.StatusForbidden ||
		r.fromYARN && r.Status < http.StatusInternalServerError
}

type request struct {
	method string // GET if empty
	path   string
	user   string
	query  url.Values
	body   any
	// answer receives the JSON answer; a *[]byte receives it as it is.
	answer any
}

// manager sends a request to the active ResourceManager, trying each in turn.
// Every request of this package may be sent twice.
func (c *Client) manager(ctx context.Context, r request) error {
	if len(c.managers) == 0 {
		return errors.New("the cluster has no ResourceManager")
	}
	r.path = "/ws/v1/cluster" + r.path
	var failures []error
	first := int(c.active.Load())
	for i := range c.managers {
		index := (first + i) % len(c.managers)
		err := c.send(ctx, c.managers[index], r)
		if errors.Is(err, ErrNotFound) {
			err = c.askAgainIfActive(ctx, c.managers[index], r)
		}
		if refusal, ok := errors.AsType[*Refusal](err); err == nil || ok && refusal.Final() {
			c.active.Store(int32(index))
			return err
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

// askAgainIfActive allows for a ResourceManager that is starting: it answers
// "not found" for every application until it has recovered them.
func (c *Client) askAgainIfActive(ctx context.Context, server string, r request) error {
	var info struct{ ClusterInfo struct{ HAState string } }
	if err := c.send(ctx, server, request{path: "/ws/v1/cluster/info", user: r.user, answer: &info}); err != nil {
		return fmt.Errorf("ask whether %s is active: %s", server, err.Error())
	}
	if state := info.ClusterInfo.HAState; state != "ACTIVE" {
		return fmt.Errorf("the ResourceManager at %s is %s, and does not know its applications yet", server, state)
	}
	return c.send(ctx, server, r)
}

func (c *Client) send(ctx context.Context, server string, r request) error {
	var body []byte
	if r.body != nil {
		var err error
		body, err = json.Marshal(r.body)
		if err != nil {
			return err
		}
	}
	address := strings.TrimSuffix(server, "/") + r.path
	query := url.Values{"user.name": {r.user}}.Encode()
	if len(r.query) > 0 {
		query += "&" + r.query.Encode()
	}
	req, err := http.NewRequestWithContext(ctx, cmp.Or(r.method, http.MethodGet), address+"?"+query, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Accept", "application/json, text/plain;q=0.5")
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("X-XSRF-Header", "howdah") // for clusters with CSRF protection
	response, err := c.http.Do(req)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	raw, wantsRaw := r.answer.(*[]byte)
	switch {
	case err != nil:
	case response.StatusCode == http.StatusUnauthorized && strings.HasPrefix(response.Header.Get("WWW-Authenticate"), "Negotiate"):
		refusal := &Refusal{Status: response.StatusCode, Message: "the cluster uses Kerberos, which this version does not support"}
		err = clusters.KerberosError{Refusal: refusal}
	case response.StatusCode >= http.StatusMultipleChoices || standby.Match(data):
		err = refusal(response.StatusCode, data)
	case wantsRaw:
		*raw = data
	case r.answer != nil:
		err = json.Unmarshal(data, r.answer)
	}
	if err != nil {
		return fmt.Errorf("%s %s: %w", req.Method, address, err)
	}
	return nil
}

func refusal(status int, data []byte) *Refusal {
	var answer struct {
		RemoteException *struct{ Exception, Message string }
	}
	if json.Unmarshal(data, &answer) == nil && answer.RemoteException != nil {
		// YARN answers 404 for any IOException too, which says nothing of what exists.
		if name := answer.RemoteException.Exception; status == http.StatusNotFound && name != "" && !strings.HasSuffix(name, "NotFoundException") {
			status = http.StatusInternalServerError
		}
		return &Refusal{Status: status, Message: answer.RemoteException.Message, fromYARN: true}
	}
	text := strings.Join(strings.Fields(secret.Head(string(data), 500)), " ")
	return &Refusal{Status: status, Message: cmp.Or(text, http.StatusText(status))}
}

// Capacity is what a cluster has to run containers on.
type Capacity struct{ ActiveNodes, TotalMB int }

// Capacity asks the active ResourceManager.
func (c *Client) Capacity(ctx context.Context, user string) (Capacity, error) {
	var answer struct{ ClusterMetrics Capacity }
	err := c.manager(ctx, request{path: "/metrics", user: user, answer: &answer})
	return answer.ClusterMetrics, err
}
