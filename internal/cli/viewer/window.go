package viewer

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/term"

	"termbridge/internal/backend/holder"
	"termbridge/internal/sys/ptyproc"
	"termbridge/internal/sys/tab"
)

const (
	// secondPress is how long a detach key waits to see whether it is doubled.
	secondPress = 350 * time.Millisecond
	// stalledTerminal is how long we wait, on the way out, for a terminal that takes no output.
	stalledTerminal = 2 * time.Second
	// hungUp is the status of a process that SIGHUP ended.
	hungUp = 129
)

// A window is this process's terminal, showing one session.
type window struct {
	tab        *tab.Tab // nil without a terminal
	viewer     *holder.Viewer
	detachable bool
	notice     string
	// followsFolder has the terminal learn the session's folder as it would its own shell's.
	followsFolder bool
}

// A reason is why a window stopped showing its session.
type reason int

const (
	exited reason = iota
	detached
	interrupted // by a signal, or the loss of the terminal
	orphaned    // the session's holder died
)

type outcome struct {
	why    reason
	status int
}

func atTerminal() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))
}

// terminalSize is zero if there is no terminal, or it does not know.
func terminalSize() ptyproc.Size { return ptyproc.SizeOf(os.Stdout) }

// show joins the terminal to the session until either is done, and leaves the terminal as it was.
func (w window) show() (outcome, error) {
	defer w.viewer.Close()
	stopped, resized := watchTerminal()
	if w.notice != "" {
		fmt.Fprintln(os.Stderr, w.notice)
	}
	ends := make(chan outcome, 2)
	d := newDisplay(os.Stdout, terminalSize().Cells(), w.notice)
	d.nonce, d.followsFolder, d.answer = w.viewer.Session().Hook.Nonce, w.followsFolder, w.viewer.Type
	if atTerminal() {
		restore, err := makeRaw()
		if err != nil {
			return outcome{}, fmt.Errorf("setting up the terminal: %w", err)
		}
		defer restore()
		w.tab = newTab(d)
		go func() { ends <- w.relayInput() }()
	} else {
		d.notice = ""
	}
	drawn := make(chan struct{})
	go func() {
		defer close(drawn)
		ends <- w.relayOutput(d)
		d.restore()
		if w.tab != nil {
			w.tab.Close()
		}
	}()
	done := make(chan struct{})
	defer close(done)
	go w.relaySize(d, resized, done)

	var end outcome
	select {
	case end = <-ends:
	case status := <-stopped:
		end = outcome{interrupted, status}
	}
	w.viewer.Close()
	select {
	case <-drawn:
	case <-time.After(stalledTerminal):
	}
	if end.why == orphaned {
		return end, fmt.Errorf("session %s ended without a status: its holder process was killed", w.viewer.Session().Name)
	}
	return end, nil
}

func (w window) relayOutput(d *display) outcome {
	for {
		switch e := w.viewer.Next(); {
		case e.Kind == holder.Ended && e.Exit == nil:
			return outcome{why: orphaned}
		case e.Kind == holder.Ended:
			return outcome{exited, *e.Exit}
		case e.Kind == holder.Signalled && w.tab != nil:
			w.tab.Show(e.Update)
		case e.Kind == holder.Signalled:
		case d.draw(e) != nil:
			return outcome{interrupted, hungUp}
		}
	}
}

func (w window) relaySize(d *display, resized <-chan struct{}, done <-chan struct{}) {
	for {
		// The first time, this catches a change from before we were watching.
		size := terminalSize()
		w.viewer.Resize(size)
		d.resize(size.Cells())
		select {
		case <-resized:
		case <-done:
			return
		}
	}
}

func (w window) relayInput() outcome {
	input := make(chan []byte)
	go func() { // a read of the terminal cannot be woken, so this ends with the process
		defer close(input)
		for buffer := make([]byte, 4096); ; {
			n, err := readKeys(buffer)
			if err != nil {
				return
			}
			input <- append([]byte(nil), buffer[:n]...)
		}
	}()
	var (
		key     detachKey
		expired <-chan time.Time
	)
	for {
		select {
		case <-expired:
			return outcome{why: detached}
		case keys, open := <-input:
			if !open {
				return outcome{interrupted, hungUp}
			}
			leave := false
			if w.detachable {
				keys, leave = key.scan(keys)
			}
			w.viewer.Type(keys)
			if leave {
				return outcome{why: detached}
			}
			expired = nil
			if key.pressed {
				expired = time.After(secondPress)
			}
		}
	}
}
