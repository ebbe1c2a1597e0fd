package egress

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
)

func TestTheRule(t *testing.T) {
	t.Setenv("AWS_LAMBDA_RUNTIME_API", "127.0.0.1:9001")
	for who, addresses := range map[string][]string{
		"nobody": {"169.254.169.254:80", "169.254.170.2:80", "[::ffff:169.254.169.254]:80", "[64:ff9b::a9fe:a9fe]:80", "[fe80::1%eth0]:80",
			"[fd00:ec2::254]:80", "[fd00:ec2::23%eth0]:80", "100.100.100.200:80", "168.63.129.16:80", "127.0.0.1:9001", "0.0.0.0:9001", "[::1]:9001"},
		"administrators": {"127.0.0.1:80", "127.9.9.9:11000", "[::1]:80", "[::ffff:127.0.0.1]:80", "0.0.0.0:80", "0.1.2.3:80", "[::]:80"},
		"everyone":       {"10.0.0.1:9001", "192.168.1.1:80", "203.0.113.7:443", "[2001:db8::1]:443", "[fd12::1]:80"},
	} {
		for _, text := range addresses {
			address := netip.MustParseAddrPort(text)
			if user, admin := Check(address, false) == nil, Check(address, true) == nil; user != (who == "everyone") || admin != (who != "nobody") {
				t.Errorf("%s is for %s: users %t, administrators %t", text, who, user, admin)
			}
		}
	}
}

func TestClientsCheckWhatTheyDial(t *testing.T) {
	closed := httptest.NewServer(http.NotFoundHandler())
	defer closed.Close()
	t.Setenv("AWS_LAMBDA_RUNTIME_API", closed.Listener.Addr().String())
	mux := http.NewServeMux()
	mux.Handle("/away", http.RedirectHandler(closed.URL, http.StatusFound))
	server := httptest.NewServer(mux)
	defer server.Close()

	for _, c := range []struct {
		url   string
		admin bool
		want  error
	}{
		{server.URL, true, nil},
		{server.URL, false, ErrForbidden}, // The administrator's connection is still open.
		{strings.Replace(server.URL, "127.0.0.1", "localhost", 1), false, ErrForbidden},
		{server.URL + "/away", true, ErrForbidden},
	} {
		response, err := Client(c.admin).Get(c.url)
		if err == nil {
			response.Body.Close()
		}
		if !errors.Is(err, c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
