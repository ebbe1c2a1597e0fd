package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const announcementFormat = 1

// announcement is what a running server leaves for its OS user's command line.
type announcement struct {
	Format int `json:"format"`
	// URL holds the one address to which the token may be sent.
	URL       string `json:"url"`
	TokenFile string `json:"tokenFile"`
}

// Announce lets this OS user's command line find the token of the server at
// serverURL, which the caller is listening on. That holds until withdraw is
// called or the process ends, so a program that takes the port later never gets the token.
func Announce(serverURL, tokenFile string) (withdraw func(), err error) {
	server, err := url.Parse(serverURL)
	if err != nil {
		return nil, err
	}
	if ip := net.ParseIP(server.Hostname()); ip.IsUnspecified() || server.Hostname() == "" {
		server.Host = net.JoinHostPort("127.0.0.1", port(server))
	}
	tokenFile, err = filepath.Abs(tokenFile)
	if err != nil {
		return nil, err
	}
	path, err := announcementPath(server.Hostname(), port(server))
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "new-")
	if err != nil {
		return nil, err
	}
	err = cmp.Or(
		json.NewEncoder(file).Encode(announcement{announcementFormat, server.String(), tokenFile}),
		syscall.Flock(int(file.Fd()), syscall.LOCK_EX),
	)
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		file.Close()
		os.Remove(file.Name())
		return nil, fmt.Errorf("record the server in %s: %w", path, err)
	}
	return func() {
		os.Remove(path)
		file.Close()
	}, nil
}

// localToken returns the token of a running server that announced this URL,
// and the address that it listens on. The token is "" if there is none.
func localToken(server *url.URL) (token, address string) {
	hosts := []string{server.Hostname()}
	if hosts[0] == "localhost" {
		hosts = append(hosts, "127.0.0.1", "::1")
	}
	for _, host := range hosts {
		found, ok := readAnnouncement(host, port(server))
		if !ok || !strings.HasPrefix(found.URL, server.Scheme+"://") {
			continue
		}
		if data, err := os.ReadFile(found.TokenFile); err == nil {
			return strings.TrimSpace(string(data)), net.JoinHostPort(host, port(server))
		}
	}
	return "", ""
}

func readAnnouncement(host, port string) (found announcement, live bool) {
	path, err := announcementPath(host, port)
	if err != nil {
		return found, false
	}
	file, err := os.Open(path)
	if err != nil {
		return found, false
	}
	defer file.Close()
	held := errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK)
	live = held && json.NewDecoder(file).Decode(&found) == nil && found.Format == announcementFormat
	return found, live
}

func announcementPath(host, port string) (string, error) {
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "howdah", "servers", url.QueryEscape(host)+"_"+port+".json"), err
}

func port(server *url.URL) string {
	if server.Port() == "" && server.Scheme == "https" {
		return "443"
	}
	return cmp.Or(server.Port(), "80")
}
