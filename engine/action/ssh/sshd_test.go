//go:build integration

package ssh

import (
	"bufio"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/localstack/testbed/toolcache"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(program string, args ...string) error {
	if out, err := exec.Command(program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, out)
	}
	return nil
}

func installOpenSSH(t *testing.T) string {
	const pin = "openssh=10.5p1"
	prefix, err := toolcache.Install("openssh", []string{pin}, func(dir string) error {
		if err := os.Remove(dir); err != nil { // micromamba makes the prefix itself.
			return err
		}
		return run("micromamba", "create", "--yes", "--quiet", "--prefix", dir, "--override-channels", "--channel", "conda-forge", pin)
	})
	must(t, err)
	// Run by root, as in a container, sshd insists on the account and the folder that its package would make.
	if os.Getuid() == 0 {
		must(t, os.MkdirAll("/var/empty", 0o755))
		if _, err := user.Lookup("sshd"); err != nil {
			must(t, run("useradd", "--system", "--no-create-home", "--home-dir", "/var/empty", "--shell", "/usr/sbin/nologin", "sshd"))
		}
	}
	return filepath.Join(prefix, "bin", "sshd")
}

// writeKey writes a private key, a new one if key is nil, and returns its public half.
func writeKey(t *testing.T, file string, key any) ssh.PublicKey {
	if key == nil {
		_, key, _ = ed25519.GenerateKey(nil)
	}
	block, err := ssh.MarshalPrivateKey(key, "")
	must(t, err)
	must(t, os.WriteFile(file, pem.EncodeToMemory(block), 0o600))
	signer, err := ssh.NewSignerFromKey(key)
	must(t, err)
	return signer.PublicKey()
}

// sshd is OpenSSH's server on loopback. It lets this account in, with a home of its own.
type sshd struct {
	address, target, home string
	files                 settings.SSH
}

func startSSHD(t *testing.T) sshd {
	program, dir := installOpenSSH(t), t.TempDir()
	account, err := user.Current()
	must(t, err)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, free.Close())
	s := sshd{address: free.Addr().String(), target: account.Username + "@" + free.Addr().String(), home: t.TempDir(),
		files: settings.SSH{KeyFile: dir + "/client", KnownHosts: dir + "/known_hosts"}}

	// Of the host's two keys, the one that is known is not the client library's first choice.
	preferred, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	writeKey(t, dir+"/host_ecdsa", preferred)
	known := knownhosts.Line([]string{s.address}, writeKey(t, dir+"/host_ed25519", nil))
	must(t, os.WriteFile(s.files.KnownHosts, []byte(known+"\n"), 0o600))
	must(t, os.WriteFile(dir+"/authorized_keys", ssh.MarshalAuthorizedKey(writeKey(t, s.files.KeyFile, nil)), 0o600))
	must(t, os.WriteFile(s.home+"/.bashrc", []byte("echo Welcome\n"), 0o600))
	must(t, os.WriteFile(dir+"/sshd_config", fmt.Appendf(nil, `ListenAddress %s
HostKey %[2]s/host_ecdsa
HostKey %[2]s/host_ed25519
AuthorizedKeysFile %[2]s/authorized_keys
AuthenticationMethods publickey
PidFile none
StrictModes no
PermitUserRC no
PerSourcePenalties no
SetEnv HOME=%s
`, s.address, dir, s.home), 0o600))

	cmd := exec.Command(program, "-D", "-e", "-f", dir+"/sshd_config")
	log, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	for lines := bufio.NewScanner(log); lines.Scan(); t.Log(lines.Text()) {
		if strings.HasPrefix(lines.Text(), "Server listening") {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return s
		}
	}
	t.Fatal("sshd did not start")
	return s
}
