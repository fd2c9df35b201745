package decide

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
)

// drawn makes a screen of text, with the cursor at any ▮. A leading ! stands for the alternate screen.
func drawn(text string) (s terminal.Screen) {
	text, s.Alternate = strings.CutPrefix(text, "!")
	for i, row := range strings.Split(text, "\n") {
		if before, _, found := strings.Cut(row, "▮"); found {
			s.Cursor, row = &terminal.Cursor{Row: i, Column: ansi.StringWidth(before)}, strings.Replace(row, "▮", " ", 1)
		}
		s.Rows, s.LastLine = append(s.Rows, strings.TrimRight(row, " ")), row
	}
	return s
}

// behindSSH is a look at an ssh in which the user has been typing.
func behindSSH(change func(*Observation)) Observation {
	o := Observation{Occupant: Remote, At: time.Now(), Front: tty.Front{Job: []tty.Process{{PID: 9, Args: []string{"ssh", "web"}}}, Modes: &tty.Modes{}}}
	if change != nil {
		change(&o)
	}
	return o
}

func greeted(o *Observation) {
	o.Ledger.Far = ledger.FarShell{Far: shell.Far{ID: "a3f1", Keys: true}, PID: 9}
	o.Ledger.Last = ledger.Record{Shell: 9, Progress: shell.Progress{Command: shell.Command{ID: 1, Token: "b2c4", Remote: true}, Phase: shell.Ended}}
}

func reporting(far shell.Far) func(*Observation) {
	return func(o *Observation) {
		greeted(o)
		far.ID, far.Keys = "a3f1", true
		o.Ledger.Far.Streamed, o.Shell.Far = true, far
	}
}

func TestJudgeFar(t *testing.T) {
	const status = "\n\n[0] 0:bash*"
	atPrompt, inShell, inProgram := reporting(shell.Far{AtPrompt: true}), reporting(shell.Far{}), reporting(shell.Far{InProgram: true})
	for _, c := range []struct {
		screen string
		state  func(*Observation)
		want   FarLine
	}{
		{"me@web:~$ ▮", nil, FarReady},
		{"me@web:~$ git st▮", nil, FarTyped},
		{"$ ssh web\nweb> ▮", nil, FarReady},
		{"$ ./console\nweb> ▮", nil, FarProgram},
		{"sqlite> ▮", nil, FarProgram},
		{"app=# ▮", nil, FarProgram},
		{"Copying 50% ▮", nil, FarProgram},
		{"[sudo] password for me: ▮", nil, FarProgram},
		{"web ~ main ▮", atPrompt, FarReady},
		{"$ git st▮", atPrompt, FarTyped},
		{"$ ▮", inShell, FarReady},
		{">>> ▮", inShell, FarProgram},
		{"$ ▮", inProgram, FarProgram},
		{"$ exit\nlogout\n$ ▮", inProgram, FarReady},
		{"Connection to db closed.\n\n~/app on main\n❯ ▮", inProgram, FarReady},
		{"error: connection closed\ndb> ▮", inProgram, FarProgram},
		{"me@db:~$ ▮", inProgram, FarReady},
		{"!$ ▮" + status, nil, FarReady},
		{"!$" + status, nil, FarReady},
		{"!$ make                  [0/120]\n$ ▮" + status, nil, FarTyped},
		{"!$ ls▮" + status, nil, FarTyped},
		{"!$ ls" + status, nil, FarTyped},
		{"!log   │$ ▮\nmore  │\nagain │" + status, nil, FarReady},
		{"!$ ▮\n\n──────\nlog\nlog" + status, nil, FarReady},
		{"!$     │$\n      │" + status, nil, FarFullScreen},
		{"!cost$ ▮\n~\n~\n~\n-- INSERT --", nil, FarFullScreen},
		{"!some text\n:▮", nil, FarFullScreen},
	} {
		if got := behindSSH(c.state).JudgeFar(drawn(c.screen)); got != c.want {
			t.Errorf("%q: got %d, want %d", c.screen, got, c.want)
		}
	}
}

func TestPromptAfterDisconnect(t *testing.T) {
	for output, prompt := range map[string]string{
		"Connection to web closed.\nme@mac ~ % ": "me@mac ~ % ", "exit\n$\n": "$\n",
		"Connection to web closed.\n": "", "costs 5 $": "", "connection reset\nretrying": "", "": "",
	} {
		if got := output[len(output)-PromptAfterDisconnect(output):]; got != prompt {
			t.Errorf("%q: got %q", output, got)
		}
	}
}

func TestBoxedFinderAsksWithoutACursor(t *testing.T) {
	for text, want := range map[string]bool{
		"╭───────╮\n│ > one │\n│   2/2 │\n│ >     │\n╰───────╯": true,
		"╭───────╮\n│ done  │\n│   2/2 │\n╰───────╯":            false,
	} {
		if got := plainlyAsks(drawn(text)); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestStillThere(t *testing.T) {
	atPrompt := reporting(shell.Far{AtPrompt: true})
	for _, c := range []struct {
		screen string
		state  func(*Observation)
		want   bool
	}{
		{"[b2c4 exit 0 in /]\n$ ", greeted, true},
		{"[b2c4 exit 0 in /]\n$ ssh db\n$ ", greeted, false},
		{"[b2c4 exit 0 in /]\n$ ", func(o *Observation) { greeted(o); o.Ledger.Far.PID++ }, false},
		{"[b2c4 exit 0 in /]\n$ ", func(o *Observation) { greeted(o); o.Ledger.Far.After++ }, false},
		{"$ ls\n$ ▮", atPrompt, true},
		{"$ ssh db\n$ ▮", reporting(shell.Far{}), false},
		{"$ logout\nConnection to db closed.\n$ ▮", atPrompt, false},
	} {
		if got := behindSSH(c.state).StillThere(drawn(c.screen)); got != c.want {
			t.Errorf("%q: got %v", c.screen, got)
		}
	}
}

func TestDrawingOf(t *testing.T) {
	for screen, want := range map[string][]string{
		"!$ ls\n[b2c4]\none\ntw▮\n\n[0] 0:ls*":                                       {"one", "tw"},
		"!$ ▮ │[b2c4]\n    │one\n    │\n    │[b2c4 exit 0\n    │ in /]\n[0] 0:bash*": {"one", ""},
		"!log\n──────\n99\n\n[b2c4 exit 0 in /]\n$ ▮\n[0] 0:bash*":                   {"99", ""},
	} {
		if got := CommandOnScreen(drawn(screen), "b2c4"); !slices.Equal(got.Lines, want) || got.MayLack != (want[0] == "99") {
			t.Errorf("%q: got %+v", screen, got)
		}
	}
}

func TestPasswordThatTheTTYDoesNotShow(t *testing.T) {
	const box = "!┌────────────────────────────┐\n│ Passphrase: ▮_____________ │\n│                            │\n│    <OK>        <Cancel>    │\n└────────────────────────────┘"
	gpg := Observation{Front: tty.Front{Job: []tty.Process{{PID: 9, Args: []string{"gpg"}}}, Modes: &tty.Modes{Signals: true}, Input: tty.Working}}
	for _, c := range []struct {
		o      Observation
		screen string
		want   Need
	}{
		{gpg, box, Password},
		{behindSSH(nil), box, Password},
		{behindSSH(nil), "[sudo] password for me: ▮", Password},
		{behindSSH(nil), "!password: ▮\n~\n~\n~\n-- INSERT --", Fullscreen},
	} {
		if got := ActivityOf(c.o, drawn(c.screen)).Need; got != c.want {
			t.Errorf("%q: got %q", c.screen, got)
		}
	}
}
