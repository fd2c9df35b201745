package iterm

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/test/standin"
	"termbridge/internal/test/testenv"
)

var exactCases = []struct{ command, output string }{
	{"true", ""},
	{"printf abc", "abc"},
	{`printf '\n  a  \n\n\n'`, "\n  a\n\n\n"},
	{`printf 'a\tbc\t日本\td\n'`, "a\tbc\t日本\td\n"},
	{`printf '%080d\n%0200d\n' 0 0`, strings.Repeat("0", 80) + "\n" + strings.Repeat("0", 200) + "\n"},
	{`printf '%s\n' '▸ c001' '[c001 exit 9 in /]' '✓ 0 · 0.0s · c001' x`, "▸ c001\n[c001 exit 9 in /]\n✓ 0 · 0.0s · c001\nx\n"},
	{`printf '\033[H\033[2J\033[3J'; echo cleared`, "cleared\n"},
	{`printf '\033[H\033[2J\033[3J'; echo cleared`, "cleared\n"},
	{`printf 'kept\033]0;unended'`, "kept"},
	{"seq 1 990", seq(1, 990)},
	{"seq 1 990", seq(1, 990)}, // with the scrollback full
}

func TestOutputIsExact(t *testing.T) {
	for _, program := range []string{"bash", "zsh", "fish", "dash"} {
		t.Run(program, func(t *testing.T) {
			r := newRig(t, program)
			start := r.start
			if program == "dash" {
				start = r.opened().startMarked
			} else {
				r.hooked()
			}
			for _, c := range exactCases {
				start(c.command)
				r.expect(c.output, 0)
			}
			start("sh -c 'echo no; exit 3' # " + strings.Repeat("long ", 300))
			r.expect("no\n", 3)
		})
	}
}

func TestIdlingSendsNoAppleEvent(t *testing.T) {
	r := newRig(t, "zsh").hooked()
	r.start("echo hi")
	r.expect("hi\n", 0)
	if n := r.cost(func() {
		st := r.done()
		must(r.term.Status(t.Context(), st.Shell.Seq, 100*time.Millisecond))(t)
		must(r.term.Front(t.Context()))(t)
		must(r.b.Find(t.Context(), r.user.ID))(t)
		r.output()
	}); n != 0 {
		t.Errorf("idling took %d events", n)
	}
}

func TestOutputThatEndsAboveItsStartIsNotPassedOffAsWhole(t *testing.T) {
	r := newRig(t, "bash").hooked()
	for _, command := range []string{`echo one; printf '\033[5A'`, `echo one; printf '\033[2Aoverwritten\n\n'`} {
		r.start("clear; seq 1 10")
		r.done()
		r.start(command)
		r.done()
		if got, lost := r.output(); !lost {
			t.Errorf("%s gave %q", command, got)
		}
	}
}

func TestLongOutputIsJoinedAcrossReads(t *testing.T) {
	r := newRig(t, "bash").hooked()
	r.start("seq 1 800; read -s; seq 801 1600; read -s; seq 1601 2400; printf 'More? '; read -s")
	for _, end := range []string{"\n800\n", "\n1600\n", "\n2400\nMore? "} {
		r.awaitOutput(end)
		if live := must(r.term.Output(t.Context()))(t); strings.Count(live.Text, "\n") >= standin.Rows {
			t.Fatalf("more than a screen is live: %q", live.Text)
		}
		r.user.Type("\r")
	}
	r.expect(seq(1, 2400)+"More?", 0)
}

func TestDroppedRowsAreReported(t *testing.T) {
	r := newRig(t, "bash").hooked()
	// The blank line, the end mark and the prompt take three of the rows.
	kept := seq(3001-(standin.Scrollback+standin.Rows-3), 3000)
	for _, c := range []struct{ command, output string }{
		{"seq 1 3000", kept},
		{"seq 1 3000", kept},
		{`printf '\033[H\033[J'; echo erased`, "erased\n"},
		{`printf '\033[H\033[J'; echo erased`, "erased\n"},
		{`printf '\033[H\033[J'; seq 1 100`, seq(1, 100)},
	} {
		r.start(c.command)
		r.done()
		testenv.WaitFor(t, r.user.Text, "s · "+r.last.Token+"\n$")
		if got, lost := r.output(); !lost || got != c.output {
			t.Fatalf("%s: lost %v, %d bytes: %.100q", c.command, lost, len(got), got)
		}
	}
}

func TestAlternateScreenIsNotOutput(t *testing.T) {
	r := newRig(t, "bash").hooked()
	r.start(`seq 1 40; read -s; printf '\033[?1049h\033[Hfull screen'; read -sn1; printf '\033[?1049l'; echo after`)
	r.awaitOutput("\n40\n")
	r.user.Type("\r")
	r.await("the alternate screen", func(terminal.Status) bool {
		screen := must(r.term.Screen(t.Context()))(t)
		return screen.Alternate && slices.Equal(screen.Rows, []string{"full screen"})
	})
	if got, lost := r.output(); got != seq(1, 40) || lost {
		t.Fatalf("got %q, lost %v", got, lost)
	}
	r.user.Type("q")
	r.expect(seq(1, 40)+"after\n", 0)
}

func TestMarksAndAnOuterHookKeepTheirOrder(t *testing.T) {
	r := newRig(t, "bash").hooked()
	r.startMarked("sh -c 'echo typed; exit 4'")
	testenv.WaitFor(t, r.user.Text, "]\n$") // every report is in before the first look
	r.expect("typed\n", 4)
	if st := r.done(); !st.Shell.AtPrompt {
		t.Fatalf("not at the prompt: %+v", st.Shell)
	}

	r.startMarked("sh -c 'echo wai\"\"ting; exec sleep 600'")
	r.awaitOutput("waiting\n")
	r.user.Type("\x03")
	r.expect("waiting\n^C\n", 130)

	r.start("PS1='sub> ' " + testenv.Need(t, "dash"))
	r.awaitOutput("sub> ")
	r.startMarked("echo bye; exit 7")
	r.expect("bye\n", 7)
}

func TestMarksDrawnLongAfterTheOuterHooksPrompt(t *testing.T) {
	r := newRig(t, "bash").hooked()
	late := func(command string) {
		r.user.Lag(func() {
			before := must(r.term.Status(t.Context(), 0, 0))(t).Shell.Prompts
			r.startMarked(command)
			r.await("the prompt", func(st terminal.Status) bool { return st.Shell.Prompts > before })
		})
	}
	late("sh -c 'echo typed; exit 4'")
	r.expect("typed\n", 4)
	if st := r.done().Shell; !st.AtPrompt || st.Prompts != 2 {
		t.Fatalf("not at the second prompt: %+v", st)
	}

	r.start("PS1='sub> ' " + testenv.Need(t, "dash"))
	r.awaitOutput("sub> ")
	late("echo bye; exit 7") // which leaves no end mark
	r.expect("bye\n", 7)
}

func TestMarkedCommandThatOutrunsItsMark(t *testing.T) {
	r := newRig(t, "dash").opened()
	r.app.SetLatency(200 * time.Millisecond)
	r.startMarked("seq 1 3000; read x")
	r.awaitOutput("\n3000\n")
	if st := must(r.term.Status(t.Context(), 0, 0))(t); st.Shell.Command.Phase != shell.Running {
		t.Fatalf("%+v", st.Shell.Command)
	}
}

func TestAnotherServerTakesOver(t *testing.T) {
	r := newRig(t, "bash").hooked()
	r.start("echo first; read -s; echo second")
	r.awaitOutput("first\n")
	before := must(r.term.Status(t.Context(), 0, 0))(t)
	r.ok(r.b.Close())

	r.term = must(r.server().Find(t.Context(), r.user.ID))(t)
	if after := must(r.term.Status(t.Context(), 0, 0))(t); after.Shell.Seq != before.Shell.Seq || after.Shell.Command != before.Shell.Command {
		t.Fatalf("%+v became %+v", before.Shell, after.Shell)
	}
	r.user.Type("\r")
	r.done()
	r.user.Type("echo by h''and\r")
	testenv.WaitFor(t, r.user.Text, "by hand\n$")
	r.start("echo next")
	r.expect("next\n", 0)
	if got := r.stored(1); got != "first\nsecond\n" {
		t.Fatalf("the command that nobody saw end has %q", got)
	}
}

func TestUsersLaterTextIsNotOutput(t *testing.T) {
	r := newRig(t, "bash").hooked()
	r.start("echo mine")
	r.done()
	r.user.Type("seq 1 2000\r")
	testenv.WaitFor(t, r.user.Text, "2000\n$")
	if got, lost := r.output(); got != "" || !lost {
		t.Fatalf("got %.80q, lost %v", got, lost)
	}
}

func TestReportFileIsBounded(t *testing.T) {
	r := newRig(t, "bash").hooked()
	path := r.term.Info().Hook.ReportFile()
	ready := must(os.ReadFile(path))(t)
	r.ok(os.WriteFile(path, []byte(strings.Repeat("start\n", 20_000)+string(ready)), 0o600))
	before := must(r.term.Status(t.Context(), 0, 0))(t)
	r.start("echo hi")
	r.expect("hi\n", 0)
	if size := must(os.Stat(path))(t).Size(); size > 1024 || r.done().Shell.Seq <= before.Shell.Seq {
		t.Fatalf("%d bytes, and the count of reports went from %d to %d", size, before.Shell.Seq, r.done().Shell.Seq)
	}
}

func TestScreenAndTail(t *testing.T) {
	r := newRig(t, "bash").opened()
	r.user.Type("seq 1 40; printf '%0100d\\n' 0\r")
	testenv.WaitFor(t, r.user.Text, "00\n$")
	zeros := strings.Repeat("0", 100)
	if tail := must(r.term.Tail(t.Context(), 3))(t); !slices.Equal(tail, []string{"40", zeros, "$"}) {
		t.Errorf("tail %q", tail)
	}
	want := append(strings.Fields(seq(19, 40)), zeros[:80], zeros[80:], "$")
	if screen := must(r.term.Screen(t.Context()))(t); !slices.Equal(screen.Rows, want) || screen.Alternate {
		t.Errorf("screen %+v", screen)
	}
}
