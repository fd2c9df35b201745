//go:build linux || darwin

package tap

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"termbridge/internal/shell"
	"termbridge/internal/sys/daemon"
	"termbridge/internal/sys/tty"
)

const (
	// lifeCheck is how often the helper looks whether its pane has ended.
	lifeCheck = 200 * time.Millisecond
	// maxOuter is how many shells within shells are followed.
	maxOuter = 8
)

// A helper serves one pane.
type helper struct {
	files    Client
	listener net.Listener
	copier   *copier
	quit     chan struct{}
	// pipeWanted lets the pipe be opened again.
	pipeWanted chan struct{}

	mu    sync.Mutex // never held while the terminal is written to, which can block
	info  Info
	rec   *recording // never nil
	outer []string
	used  time.Time // when a command was last announced or piped
}

// Main is the helper process. It reads a Spec from standard input and answers on standard
// output. With "detach" it is the go-between that starts one.
func Main(args []string) error {
	if len(args) > 0 {
		self, err := os.Executable()
		if err != nil {
			return err
		}
		cmd := exec.Command(self, Command)
		cmd.Stdin, cmd.Stdout = os.Stdin, os.Stdout
		return daemon.Detach(cmd)
	}
	// There is a helper for each pane, and one thread does nearly all of its work.
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(50)
	var spec Spec
	if err := json.NewDecoder(os.Stdin).Decode(&spec); err != nil {
		return err
	}
	h, err := newHelper(spec)
	if err != nil {
		return json.NewEncoder(os.Stdout).Encode(reply{Error: err.Error()})
	}
	_ = json.NewEncoder(os.Stdout).Encode(reply{Info: h.info}) // if the starter gave up, the next server finds us
	_ = os.Stdout.Close()                                      // which is what the starter waits for
	h.run()
	os.Exit(0) // its goroutines wait in system calls that nothing else ends
	return nil
}

func newHelper(spec Spec) (h *helper, err error) {
	h = &helper{files: Client(spec.Dir), quit: make(chan struct{}, 1), pipeWanted: make(chan struct{}, 1)}
	h.rec = &recording{complete: true}
	// A helper that was killed has left its files. Whoever still has one open must not be heard.
	for _, name := range []string{socketFile, pipeFile, requestsFile, repliesFile} {
		_ = os.Remove(h.files.file(name))
	}
	for _, name := range []string{pipeFile, requestsFile, repliesFile} {
		if err := unix.Mkfifo(h.files.file(name), 0o600); err != nil {
			return nil, fmt.Errorf("making %s: %w", h.files.file(name), err)
		}
	}
	h.copier, err = newCopier(h, spec)
	if err != nil {
		return nil, err
	}
	h.info = Info{Spec: spec, Helper: os.Getpid(), Understudy: h.copier.understudyPID, Device: h.copier.slave.Name()}
	h.listener, err = daemon.Listen(h.files.file(socketFile))
	return h, err
}

// run returns when the pane has ended.
func (h *helper) run() {
	go h.accept()
	go h.readPipe()
	go h.copier.run()
	check := time.NewTicker(lifeCheck)
	for alive := true; alive; {
		select {
		case <-check.C:
			_, err := os.Stat(h.files.file(requestsFile))
			alive = err == nil
			if !h.paneLives() {
				shell.Hook{Dir: h.info.Dir}.ForgetHistory()
				alive = false
			}
		case <-h.quit:
			alive = false
		}
	}
	h.mu.Lock() // for good, so that nothing more is written
	h.rec.finish(nil)
	h.copier.dismissUnderstudy()
	_ = os.Remove(h.files.file(requestsFile)) // the folder may have gone
}

func (h *helper) paneLives() bool {
	return !errors.Is(unix.Kill(h.info.PID, 0), unix.ESRCH) && tty.ModesOf(uintptr(h.copier.real)) != nil
}

// record runs f on the recording under way, or the last one.
func (h *helper) record(f func(*recording)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	f(h.rec)
}

func (h *helper) accept() {
	for {
		conn, err := h.listener.Accept()
		if err != nil {
			return
		}
		go h.serve(conn)
	}
}

func (h *helper) serve(conn net.Conn) {
	var req request
	err := json.NewDecoder(conn).Decode(&req)
	if req.Op == opQuit {
		h.quit <- struct{}{}
		defer runtime.KeepAlive(conn)
		select {} // the exit closes the connection
	}
	if err == nil {
		_ = json.NewEncoder(conn).Encode(h.answer(req)) // its sender has given up
	}
	_ = conn.Close()
}

func (h *helper) answer(req request) reply {
	h.mu.Lock()
	defer h.mu.Unlock()
	var err error
	switch {
	case req.Op == opInfo:
		h.used = time.Now()
		return reply{Info: h.info}
	case req.Op == opExpect && req.Plan != nil:
		err = h.expect(*req.Plan)
	case req.Op == opDoubt:
		h.rec.noteBypass()
		h.rec.doubted = true
	case req.Token != h.rec.Token:
		return reply{}
	case req.Op == opFinish && req.AtPrompt:
		h.finishUnended(withoutOpenLine)
	case req.Op == opFinish:
		h.finishUnended(nil)
	case req.Op == opAmend && req.Sighting != nil:
		err = h.rec.amend(*req.Sighting)
	}
	if err != nil {
		return reply{Error: err.Error()}
	}
	return reply{Output: h.rec.output()}
}

// finishUnended ends a recording whose end mark may still come. It needs h.mu.
func (h *helper) finishUnended(edit func(string) string) {
	if h.rec.running() {
		h.outer = append(h.outer[max(0, len(h.outer)+1-maxOuter):], h.rec.Token)
	}
	h.rec.finish(edit)
}

// expect needs h.mu.
func (h *helper) expect(plan Plan) error {
	h.finishUnended(nil)
	cols, rows, _ := tty.Size(h.info.TTY) // a screen has a default for no size
	h.rec = &recording{Command: plan.Command, dir: h.info.Dir, cols: cols, rows: rows, byLine: plan.ByLine, doubted: plan.Doubted, piped: plan.Piped}
	h.rec.marks = markFinder{token: plan.Token, outer: slices.Clone(h.outer)}
	if plan.Piped && !h.info.Piped {
		h.wantPipe()
	}
	if !plan.Redirect {
		return nil
	}
	return shell.Hook{Dir: h.info.Dir}.OfferTap(shell.TapOffer{
		Token: plan.Token, Helper: h.info.Helper, Tap: h.info.Device, TTY: h.info.TTY, Names: plan.Names,
	})
}
