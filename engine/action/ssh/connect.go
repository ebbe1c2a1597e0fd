package ssh

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/howdah/howdah/connectors/egress"
	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/hpdl/diag"
)

const (
	// timeout bounds a connection, from the handshake to the end of its one call.
	timeout = 90 * time.Second
	// maxHandshakes stays below sshd's MaxStartups, above which it drops connections.
	maxHandshakes = 6
	// marker parts the script's answer from whatever the account's login files print.
	marker = "howdah-answer-1\n"
)

// target is an account at a host, which may end in a port.
type target struct{ account, host string }

var hostPattern = regexp.MustCompile(`^([\w.-]+|\[[0-9A-Fa-f:.]+\])(:\d{1,5})?$`)

func parseTarget(text, user string) (target, error) {
	to := target{user, text}
	if at := strings.LastIndex(text, "@"); at >= 0 {
		to = target{text[:at], text[at+1:]}
	}
	if to.account == "" || !hostPattern.MatchString(to.host) {
		return target{}, fmt.Errorf("<host> must be host, user@host or user@host:port, not %s", diag.Quote(text))
	}
	return to, nil
}

func (t target) String() string { return t.account + "@" + t.host }

func (t target) address() string {
	if _, _, err := net.SplitHostPort(t.host); err != nil {
		return t.host + ":22"
	}
	return t.host
}

// connection is a login, which ends with its context.
type connection struct {
	client *ssh.Client
	close  context.CancelFunc
}

// connect reports failures as Faults, with Oozie's codes where it has them.
func (e *executor) connect(ctx context.Context, to target, user string) (*connection, error) {
	config, err := clientConfig(e.settings.SSH, to)
	if err != nil {
		return nil, action.Faultf(action.Manual, "AUTH_FAILED", "%v", err)
	}
	turns, _ := e.handshakes.LoadOrStore(to.address(), make(chan struct{}, maxHandshakes))
	select {
	case turns.(chan struct{}) <- struct{}{}:
		defer func() { <-turns.(chan struct{}) }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	timed, cancel := context.WithTimeout(ctx, timeout)
	conn, err := egress.Dialer(e.settings.IsAdmin(user)).DialContext(timed, "tcp", to.address())
	if err == nil {
		context.AfterFunc(timed, func() { conn.Close() })
		login, channels, requests, loginErr := ssh.NewClientConn(conn, to.address(), config)
		err = loginErr
		if err == nil {
			return &connection{ssh.NewClient(login, channels, requests), cancel}, nil
		}
	}
	cancel()
	return nil, cmp.Or(ctx.Err(), connectFault(to, err))
}

func connectFault(to target, err error) error {
	_, unresolved := errors.AsType[*net.DNSError](err)
	hostKey, untrusted := errors.AsType[*knownhosts.KeyError](err)
	_, revoked := errors.AsType[*knownhosts.RevokedError](err)
	switch {
	case errors.Is(err, egress.ErrForbidden):
		return action.Faultf(action.Error, "NOT_GRANTED", "%s: %v", to, err)
	case unresolved:
		return action.Faultf(action.Transient, "COULD_NOT_RESOLVE_HOST", "%s: %v", to, err)
	case untrusted && len(hostKey.Want) == 0:
		return action.Faultf(action.Manual, "HOST_KEY_REFUSED", "%s is not a known host: add its key to the file that ssh.known_hosts names in howdah.yaml", to.host)
	case untrusted:
		return action.Faultf(action.Manual, "HOST_KEY_REFUSED", "the key of %s is not the one in %s:%d", to.host, hostKey.Want[0].Filename, hostKey.Want[0].Line)
	case revoked:
		return action.Faultf(action.Manual, "HOST_KEY_REFUSED", "the key of %s is revoked", to.host)
	case strings.Contains(err.Error(), "unable to authenticate"):
		return action.Faultf(action.Manual, "AUTH_FAILED", "%s does not accept Howdah's key: add it to that account's authorized_keys", to)
	}
	return action.Faultf(action.Transient, "COULD_NOT_CONNECT", "%s: %v", to, err)
}

// clientConfig reads the files each time, so that a mended one counts without a
// restart. Where the settings name none, they are OpenSSH's own.
func clientConfig(files settings.SSH, to target) (*ssh.ClientConfig, error) {
	home, _ := os.UserHomeDir()
	own := func(name string) string { return filepath.Join(cmp.Or(home, "/"), ".ssh", name) }
	keyFiles := []string{files.KeyFile}
	if files.KeyFile == "" {
		keyFiles = []string{own("id_ed25519"), own("id_ecdsa"), own("id_rsa")}
	}
	keys, err := readKeys(keyFiles)
	if err != nil {
		return nil, err
	}
	config := &ssh.ClientConfig{User: to.account, Auth: []ssh.AuthMethod{ssh.PublicKeys(keys...)}}
	if err := trustKnownHosts(config, cmp.Or(files.KnownHosts, own("known_hosts")), to); err != nil {
		return nil, fmt.Errorf("cannot read the known hosts; set ssh.known_hosts in howdah.yaml: %w", err)
	}
	return config, nil
}

func readKeys(files []string) (keys []ssh.Signer, failure error) {
	for _, file := range files {
		pem, err := os.ReadFile(file)
		var key ssh.Signer
		if err == nil {
			key, err = ssh.ParsePrivateKey(pem)
		}
		if err == nil {
			keys = append(keys, key)
		} else if failure == nil || !errors.Is(err, fs.ErrNotExist) {
			failure = fmt.Errorf("cannot use the key %s; set ssh.key_file in howdah.yaml to one without a passphrase: %w", file, err)
		}
	}
	if len(keys) == 0 {
		return nil, failure
	}
	return keys, nil
}

// trustKnownHosts also asks the host for a kind of key that the file has, since a host has several.
func trustKnownHosts(config *ssh.ClientConfig, file string, to target) error {
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	config.HostKeyCallback, err = knownhosts.New(file)
	if err != nil {
		return err
	}
	nobodys, err := ssh.NewPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize))
	if err != nil {
		return err
	}
	mismatch, ok := errors.AsType[*knownhosts.KeyError](config.HostKeyCallback(to.address(), &net.TCPAddr{}, nobodys))
	if !ok {
		return nil
	}
	lines := strings.Split(string(content), "\n")
	for _, known := range mismatch.Want {
		switch {
		case known.Line <= len(lines) && strings.Contains(lines[known.Line-1], "@cert-authority"):
			config.HostKeyAlgorithms = nil // The library's own order puts certificates first.
			return nil
		case known.Key.Type() == ssh.KeyAlgoRSA:
			config.HostKeyAlgorithms = append(config.HostKeyAlgorithms, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256)
		}
		config.HostKeyAlgorithms = append(config.HostKeyAlgorithms, known.Key.Type())
	}
	return nil
}

//go:embed host.sh
var hostScript string

// scriptError is the host's own complaint, as against a broken connection.
type scriptError struct{ stderr string }

func (e *scriptError) Error() string { return "the host's sh failed: " + e.stderr }

// call runs one function of host.sh and returns what it prints. The script goes
// to sh's input, so the account's login shell reads none of it, and its braces
// keep a script that is cut short from running at all.
func (c *connection) call(key, function string, args ...string) (string, error) {
	script := "{\nkey=" + quote(key) + "\n" + hostScript + "printf %s " + quote(marker) + "\n" + function
	for _, arg := range args {
		script += " " + quote(arg)
	}
	session, err := c.client.NewSession()
	if err != nil {
		return "", err
	}
	defer session.Close()
	stdout, stderr := &boundedBuffer{room: 3 * MaxOutput}, &boundedBuffer{room: 2 << 10}
	session.Stdin = strings.NewReader(script + "\n} </dev/null\n")
	session.Stdout = stdout
	session.Stderr = stderr
	err = session.Run("sh")
	_, answer, answered := strings.Cut(stdout.data.String(), marker)
	if _, exited := errors.AsType[*ssh.ExitError](err); exited || err == nil && !answered {
		return "", &scriptError{cmp.Or(strings.TrimSpace(stderr.data.String()), "it gave no answer")}
	}
	return answer, err
}

// quote makes one word of any text, for sh.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// boundedBuffer drops what it has no room for.
type boundedBuffer struct {
	data bytes.Buffer
	room int
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	b.data.Write(p[:min(len(p), b.room-b.data.Len())])
	return len(p), nil
}
