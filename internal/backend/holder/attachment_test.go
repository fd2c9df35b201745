package holder

import (
	"testing"

	"termbridge/internal/sys/ptyproc"
)

// A listeningConsole keeps what is typed into it.
type listeningConsole struct {
	ptyproc.Console
	input string
}

func (c *listeningConsole) TryWrite(p []byte) int {
	c.input += string(p)
	return len(p)
}

func TestScreenAnswersWhatATerminalHasMissed(t *testing.T) {
	console := &listeningConsole{}
	s := newPTYSession(Spec{}, folder(t.TempDir()))
	s.console, s.keyboard = console, newKeyboard(console)
	v := &attachment{JoinOptions: JoinOptions{Answers: true}}
	s.attachments = []*attachment{v}
	want := func(when, input string) {
		t.Helper()
		if console.input != input {
			t.Fatalf("%s, the program has %q; want %q", when, console.input, input)
		}
	}

	s.render([]byte("\x1b[c"))
	s.nextBatch(v)
	s.render([]byte("\x1b[5n"))
	want("while the terminal keeps up", "")
	s.render(make([]byte, maxBacklog))
	want("once it has skipped the second query", "\x1b[0n")
	s.render([]byte("\x1b[m\x1b[6n"))
	want("until it has its snapshot", "\x1b[0n\x1b[1;1R")
}
