//go:build unix

// Package farhost gives tests another machine: a real sshd on loopback, with a home of its own,
// behind a relay that can delay and drop its connections.
package farhost

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"termbridge/internal/test/testenv"
)

// A Host is a machine that uname calls Name.
type Host struct {
	Name string
	// Home has plain startup files.
	Home *testenv.Home

	t     testing.TB
	port  int
	sshd  []string
	delay atomic.Int64
	// budget is how many more bytes may go to the host before the connection drops, or 0 for any number.
	budget atomic.Int64
	held   atomic.Pointer[hold]

	mu    sync.Mutex
	conns []net.Conn
}

// Start starts a host. Where this user may make a mount namespace, the folder hidden does not exist for it.
func Start(t testing.TB, name, hidden string) *Host {
	t.Helper()
	h := &Host{Name: name, Home: testenv.NewHome(t), t: t}
	dir := h.Home.Dir
	h.sshd = []string{testenv.Need(t, "/usr/sbin/sshd"), "-i", "-f", h.Home.Write(".sshd/config", fmt.Sprintf(
		"HostKey %[1]s/.sshd/key\nAuthorizedKeysFile %[1]s/.sshd/key.pub\nStrictModes no\nPasswordAuthentication no\n"+
			"PermitUserRC no\nKexAlgorithms curve25519-sha256\nSetEnv HOME=%[1]s\n", dir))}
	if os.Geteuid() == 0 {
		h.check(os.MkdirAll("/run/sshd", 0o755)) // sshd insists on it when it is root
	}
	h.check(exec.Command("ssh-keygen", "-q", "-N", "", "-t", "ed25519", "-f", filepath.Join(dir, ".sshd/key")).Run())
	hide := []string{"unshare", "--mount", "sh", "-c", `mount -t tmpfs none "$0" && exec "$@"`, hidden}
	if exec.Command(hide[0], append(hide[1:], "true")...).Run() == nil {
		h.sshd = append(hide, h.sshd...)
	}
	h.Home.Write(".bin/uname", "#!/bin/sh\necho "+name+"\n")
	h.Home.Write(".zshrc", "PS1='%% '\n")
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	h.check(err)
	h.port = listener.Addr().(*net.TCPAddr).Port
	t.Cleanup(func() {
		_ = listener.Close()
		h.Drop()
	})
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go h.serve(conn)
		}
	}()
	return h
}

func (h *Host) check(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

// Login returns the command that logs in and runs program, in the host's home.
func (h *Host) Login(program string) string {
	dir := h.Home.Dir
	return fmt.Sprintf("ssh -t -F none -i %[1]s/.sshd/key -o LogLevel=ERROR -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -p %[2]d 127.0.0.1 "+
		`'cd; export LANG=%[3]s PATH=~/.bin:$PATH; exec %[4]s'`, dir, h.port, testenv.Locale(), program)
}

// Delay adds this much to each round trip from now on.
func (h *Host) Delay(roundTrip time.Duration) { h.delay.Store(int64(roundTrip / 2)) }

// DropAfter drops the connections once so many more bytes have been sent to the host. The last of them do not arrive.
func (h *Host) DropAfter(bytes int) { h.budget.Store(int64(bytes)) }

// Hold keeps all that is sent to the host from arriving until release is called. sent tells of each piece.
func (h *Host) Hold() (sent <-chan struct{}, release func()) {
	held := &hold{sent: make(chan struct{}, 1024), released: make(chan struct{})}
	h.held.Store(held)
	return held.sent, func() {
		h.held.Store(nil)
		close(held.released)
	}
}

type hold struct{ sent, released chan struct{} }

// Drop ends every connection, as a lost link does.
func (h *Host) Drop() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, conn := range h.conns {
		_ = conn.Close()
	}
	h.conns = nil
}

// serve runs an sshd for one connection. Any failure shows as ssh's.
func (h *Host) serve(conn net.Conn) {
	defer func() { _ = conn.Close() }()
	h.mu.Lock()
	h.conns = append(h.conns, conn)
	h.mu.Unlock()
	cmd := exec.CommandContext(h.t.Context(), h.sshd[0], h.sshd[1:]...)
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if cmd.Start() != nil {
		return
	}
	go h.relay(in, conn, true)
	h.relay(conn, out, false)
	_ = cmd.Wait()
}

// relay copies with the delay, and without making one piece wait for the delay of another.
func (h *Host) relay(to io.WriteCloser, from io.Reader, toHost bool) {
	type piece struct {
		bytes []byte
		due   time.Time
		held  *hold
	}
	pieces := make(chan piece, 1024)
	go func() {
		defer close(pieces)
		for {
			buf := make([]byte, 32<<10)
			n, err := from.Read(buf)
			if toHost && h.budget.Load() > 0 && h.budget.Add(-int64(n)) <= 0 {
				h.Drop()
				return
			} else if err != nil {
				return
			}
			p := piece{bytes: buf[:n], due: time.Now().Add(time.Duration(h.delay.Load()))}
			if held := h.held.Load(); toHost && held != nil {
				p.held = held
				held.sent <- struct{}{}
			}
			pieces <- p
		}
	}()
	for p := range pieces {
		if p.held != nil {
			<-p.held.released
		}
		time.Sleep(time.Until(p.due))
		_, _ = to.Write(p.bytes) // the other end is closing too
	}
	_ = to.Close()
}
