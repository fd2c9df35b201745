//go:build unix

package web

import (
	"context"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"termbridge/internal/backend/holder"
	"termbridge/internal/test/testenv"
)

// A flaky listener's connections can be cut, or stay open and deliver only the start of each reply.
type flaky struct {
	net.Listener
	isCut, isSilent atomic.Bool
}

type flakyConn struct {
	net.Conn
	listener *flaky
}

func (l *flaky) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return flakyConn{conn, l}, nil
}

func (c flakyConn) Write(p []byte) (int, error) {
	switch {
	case c.listener.isCut.Load():
		_ = c.Close()
		return 0, net.ErrClosed
	case c.listener.isSilent.Load():
		_, err := c.Conn.Write(p[:len(p)-min(len(p), 10)])
		return len(p), err
	}
	return c.Conn.Write(p)
}

func TestPageSurvivesACutAndAStalledConnection(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	h.Checked = true
	p := startSession(t, h)
	p.enter("echo before-$((6*7))")
	server, err := Listen(t.Context(), Config{Dirs: h.Dirs}, 0)
	if err != nil {
		t.Fatal(err)
	}
	listener := &flaky{Listener: server.listener}
	server.listener = listener
	serving, stop := context.WithCancel(t.Context())
	var served sync.WaitGroup
	served.Go(func() { _ = server.Serve(serving) })
	defer served.Wait()
	defer stop()
	b := openBrowser(t, server.URL())
	b.await("#screen", "before-42")

	for name, fault := range map[string]*atomic.Bool{"cut": &listener.isCut, "stalled": &listener.isSilent} {
		p.enter("sleep 100")
		b.awaitState("Running sleep")
		fault.Store(true)
		b.await("#state", "Disconnected")
		b.await("title", "Disconnected")
		b.lacks("body", "Running")
		b.shoot(name)
		p.Type([]byte("\x03"))
		p.enter("seq 200000; echo " + name + "-$((6*7))")
		p.await(name + "-42")
		fault.Store(false)
		b.await("#screen", name+"-42")
		b.awaitState("Idle")
		if text := b.text("#screen"); strings.Count(text, name+"-42") != 1 {
			t.Errorf("after a %s connection, the screen is:\n%s", name, text)
		}
	}
}

func TestPageSaysWhenWatchOrAHolderStops(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	h.Checked = true
	startSession(t, h).enter("sleep 100")
	sum, err := holder.Describe(t.Context(), h.Dirs, "demo")
	if err != nil {
		t.Fatal(err)
	}
	signal := func(pid int, signal syscall.Signal) {
		if err := syscall.Kill(pid, signal); err != nil {
			t.Fatal(err)
		}
	}
	first := startWatch(t, h)
	b := openBrowser(t, first.String())
	b.awaitState("Running sleep")

	signal(first.process.Pid, syscall.SIGSTOP)
	suspended := time.Now()
	b.await("#state", "Disconnected")
	t.Log("a suspended watch was noticed in", time.Since(suspended))
	signal(first.process.Pid, syscall.SIGCONT)
	b.awaitState("Running sleep")

	signal(sum.Holder, syscall.SIGSTOP)
	b.awaitState("Not responding")
	signal(sum.Holder, syscall.SIGCONT)
	b.awaitState("Running sleep")

	servePty(t, h).Call("open_session", args{"name": "other"})
	b.await("#sessions", "other")
	b.choose("#sessions", "demo")
	b.choose("#commands", "sleep 100")
	b.await("#outcome", "Running")
	first.stop()
	b.await("#notice", "open the new address")
	b.lacks("body", "Running")
	b.choose("#commands", "sleep 100")
	b.awaitTrue(`$("#output").dataset.empty.includes("not answering")`)
	startWatch(t, h, "--port", first.Port())
	b.await("#notice", "has expired")
	b.await("#screen", "sleep 100")

	t.Log("another session is chosen, whose screen and commands were never loaded")
	b.choose("#sessions", "other")
	b.await("#name", "other")
	b.lacks("#live", "sleep 100")
	b.lacks("aside", "sleep 100")
	b.lacks("aside", "None yet")
	b.await("#state", "Disconnected")
	b.shoot("disconnected")
}
