package main

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// process is a server that the benchmark has started, with its children.
type process struct {
	cmd    *exec.Cmd
	log    string
	exited chan struct{}
}

// command prepares a program whose environment holds none of the user's settings.
func (b *bench) command(env []string, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.ctx, program, args...)
	cmd.Dir = b.scratch
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.scratch, "LANG=C.UTF-8", "AWS_EC2_METADATA_DISABLED=true"}, env...)
	return cmd
}

// output runs a program that must succeed.
func output(cmd *exec.Cmd) string {
	text, err := cmd.CombinedOutput()
	expect(err == nil, "%s: %v\n%s", cmd, err, tail(text))
	return string(text)
}

func tail(text []byte) []byte { return text[max(0, len(text)-2000):] }

func (b *bench) spawn(cmd *exec.Cmd) *process {
	log := must(os.Create(filepath.Join(b.folder(), "log")))
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, &syscall.SysProcAttr{})
	cmd.SysProcAttr.Setpgid, cmd.SysProcAttr.Pdeathsig = true, syscall.SIGKILL
	check(cmd.Start())
	p := &process{cmd: cmd, log: log.Name(), exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		close(p.exited)
	}()
	return p
}

// awaitReady waits until ready says yes. If it never does, the process is stopped.
func (b *bench) awaitReady(p *process, pause time.Duration, ready func() bool) {
	err := attempt(func() {
		b.await("its first answer", time.Now(), pause, func() bool {
			select {
			case <-p.exited:
				expect(false, "it exited")
			default:
			}
			return ready()
		})
	})
	if err != nil {
		p.stop()
		check(fmt.Errorf("%s: %w\n%s", p.cmd, err, tail(must(os.ReadFile(p.log)))))
	}
}

// stop is kill -9.
func (p *process) stop() {
	_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL)
	<-p.exited
}

// memory is a figure of the process's /proc status, such as VmRSS, in MB.
func (p *process) memory(field string) float64 {
	return inMB(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid)))), field)
}

func inMB(status, field string) float64 {
	_, rest, _ := strings.Cut(status, field+":")
	var kibibytes float64
	_, err := fmt.Sscan(rest, &kibibytes)
	expect(err == nil, "no %s in %q", field, status)
	return kibibytes * 1024 / 1e6
}

func megabytes(n float64) string { return digits(n) + " MB" }

// cpu is the processor time that the process has used.
func (p *process) cpu() time.Duration {
	// This is the clock that clock_getcpuclockid gives.
	var used unix.Timespec
	check(unix.ClockGettime(int32(^p.cmd.Process.Pid<<3|2), &used))
	return time.Duration(used.Nano())
}

// busy reports whether a thread of the process is running, or waiting for a processor or the disk.
func (p *process) busy() bool {
	for _, thread := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/stat", p.cmd.Process.Pid))) {
		stat, _ := os.ReadFile(thread) // It may have ended.
		if _, state, _ := strings.Cut(string(stat), ") "); strings.HasPrefix(state, "R") || strings.HasPrefix(state, "D") {
			return true
		}
	}
	return false
}

// awaitIdle waits until the process has used under a twentieth of a core for a while, and returns when that while began.
func (b *bench) awaitIdle(p *process, while time.Duration) (since time.Time) {
	for began := time.Now(); ; {
		expect(time.Since(began) < timeLimit, "the server does not come to rest")
		before := p.cpu()
		since = time.Now()
		b.sleep(while)
		if p.cpu()-before < while/20 && !p.busy() {
			return since
		}
	}
}

func freePort() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}
