package session_test

import (
	"context"
	"testing"
	"time"

	"termbridge/internal/session"
	"termbridge/internal/terminal"
	"termbridge/internal/testenv"
	"termbridge/internal/tty"
)

// A stallingTerminal holds up each look at the foreground job, as a loaded machine does.
type stallingTerminal struct {
	terminal.Terminal
	stall func(terminal.Terminal)
}

func (s stallingTerminal) Front(ctx context.Context) (tty.Front, error) {
	s.stall(s.Terminal)
	return s.Terminal.Front(ctx)
}

func TestPromptThatComesDuringASlowLookIsNoQuestion(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	h.Write(".bashrc", "until [ -e ~/go ]; do sleep 0.02; done")
	looks := 0
	stall := func(term terminal.Terminal) {
		if looks++; looks != 2 {
			return
		}
		h.Write("go", "")
		testenv.Eventually(t, "the prompt", func() (string, bool) {
			front, _ := term.Front(t.Context())
			return string(front.Input), front.Editing() && front.Input != tty.Working
		})
		time.Sleep(3500 * time.Millisecond) // past every limit on a shell that is settling
	}
	backend := ptyBackend(t, h, testenv.Need(t, "bash"))
	r := newBlindRig(t, h, maskedBackend{backend, func(term terminal.Terminal) terminal.Terminal { return stallingTerminal{term, stall} }})
	r.want(r.run("echo hi", session.Wait{}), "state=finished exit=0", false, "hi")
}
