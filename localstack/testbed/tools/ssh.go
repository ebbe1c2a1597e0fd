package tools

import (
	"bytes"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/howdah/howdah/engine/settings"
)

// SSHServer serves commands on loopback until the test ends, to whoever has the
// key that it returns. They run as this process's user, in a home of their own.
func SSHServer(t testing.TB) (address string, client settings.SSH) {
	t.Helper()
	_, key, err := ed25519.GenerateKey(nil)
	must(t, err)
	signer, err := ssh.NewSignerFromKey(key)
	must(t, err)
	config := &ssh.ServerConfig{PublicKeyCallback: func(_ ssh.ConnMetadata, offered ssh.PublicKey) (*ssh.Permissions, error) {
		if !bytes.Equal(offered.Marshal(), signer.PublicKey().Marshal()) {
			return nil, errors.New("unknown key")
		}
		return &ssh.Permissions{}, nil
	}}
	config.AddHostKey(signer)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })

	home, address := t.TempDir(), listener.Addr().String()
	client = settings.SSH{KeyFile: filepath.Join(home, "key"), KnownHosts: filepath.Join(home, "known_hosts")}
	block, err := ssh.MarshalPrivateKey(key, "")
	must(t, err)
	must(t, os.WriteFile(client.KeyFile, pem.EncodeToMemory(block), 0o600))
	must(t, os.WriteFile(client.KnownHosts, []byte(knownhosts.Line([]string{address}, signer.PublicKey())+"\n"), 0o600))
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go serveSSH(conn, config, home)
		}
	}()
	return address, client
}

func serveSSH(conn net.Conn, config *ssh.ServerConfig, home string) {
	defer conn.Close()
	_, sessions, requests, err := ssh.NewServerConn(conn, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for session := range sessions {
		if channel, requests, err := session.Accept(); err == nil {
			go serveSession(channel, requests, home)
		}
	}
}

// serveSession ignores errors: the client sees the channel close without a status.
func serveSession(channel ssh.Channel, requests <-chan *ssh.Request, home string) {
	defer channel.Close()
	for request := range requests {
		var payload struct{ Command string }
		ok := request.Type == "exec" && ssh.Unmarshal(request.Payload, &payload) == nil
		_ = request.Reply(ok, nil)
		if !ok {
			continue
		}
		cmd := exec.Command("sh", "-c", payload.Command)
		cmd.Dir = home
		cmd.Env = append(os.Environ(), "HOME="+home)
		cmd.Stdout = channel
		cmd.Stderr = channel.Stderr()
		stdin, _ := cmd.StdinPipe()
		go func() {
			_, _ = io.Copy(stdin, channel)
			stdin.Close()
		}()
		_ = cmd.Run()
		_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(struct{ Status uint32 }{uint32(cmd.ProcessState.ExitCode())}))
		return
	}
}
