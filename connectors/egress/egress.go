// Package egress makes the connections whose addresses users choose, and keeps
// them from what only the engine should reach.
package egress

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// ErrForbidden is in the error of a connection that the rule refuses.
var ErrForbidden = errors.New("forbidden address")

var (
	// metadata lists the clouds' instance services that are not link-local.
	metadata = []netip.Prefix{
		netip.MustParsePrefix("fd00:ec2::/32"),      // AWS
		netip.MustParsePrefix("fd20:ce::254/128"),   // Google
		netip.MustParsePrefix("168.63.129.16/32"),   // Azure
		netip.MustParsePrefix("100.100.100.200/32"), // Alibaba
		netip.MustParsePrefix("192.0.0.192/32"),     // Oracle
	}
	thisNetwork = netip.MustParsePrefix("0.0.0.0/8")
	nat64       = netip.MustParsePrefix("64:ff9b::/96")
)

// Check is the rule. Link-local and metadata addresses and Lambda's runtime API
// are closed to everyone, and the engine's own machine to all but administrators.
func Check(address netip.AddrPort, admin bool) error {
	ip := address.Addr().WithZone("").Unmap()
	if nat64.Contains(ip) {
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	own := ip.IsLoopback() || ip.IsUnspecified() || thisNetwork.Contains(ip)
	runtimeHost, runtimePort, _ := net.SplitHostPort(os.Getenv("AWS_LAMBDA_RUNTIME_API"))

	var why string
	switch {
	case !ip.IsValid():
		why = "is not an address"
	case ip.IsLinkLocalUnicast() || ip.IsLinkLocalMulticast():
		why = "is link-local"
	case slices.ContainsFunc(metadata, func(p netip.Prefix) bool { return p.Contains(ip) }):
		why = "is a cloud's metadata service"
	case runtimePort == strconv.Itoa(int(address.Port())) && (own || runtimeHost == ip.String()):
		why = "is Lambda's runtime API"
	case own && !admin:
		why = "is the engine's own machine, which only administrators may reach"
	default:
		return nil
	}
	return fmt.Errorf("%w: %s %s", ErrForbidden, address, why)
}

// Dialer returns a dialer that checks each address as it connects, so that
// neither a DNS record nor a redirect gets round the rule.
func Dialer(admin bool) *net.Dialer {
	return &net.Dialer{Timeout: 20 * time.Second, Control: func(_, address string, _ syscall.RawConn) error {
		parsed, err := netip.ParseAddrPort(address)
		if err != nil {
			return fmt.Errorf("%w: %s is not an IP address", ErrForbidden, address)
		}
		return Check(parsed, admin)
	}}
}

// Each has its own connections, so that none of an administrator's is reused for a user.
var userClient, adminClient = newClient(false), newClient(true)

// Client returns a shared client that dials under the rule. It has no overall
// timeout, so give each request a context. It uses no proxy, which would hide the address.
func Client(admin bool) *http.Client {
	if admin {
		return adminClient
	}
	return userClient
}

func newClient(admin bool) *http.Client {
	return &http.Client{CheckRedirect: CheckRedirect, Transport: &http.Transport{
		DialContext:            Dialer(admin).DialContext,
		ForceAttemptHTTP2:      true,
		MaxIdleConns:           100,
		MaxIdleConnsPerHost:    8,
		IdleConnTimeout:        30 * time.Second,
		TLSHandshakeTimeout:    10 * time.Second,
		MaxResponseHeaderBytes: 256 << 10,
	}}
}
