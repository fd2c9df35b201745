//go:build unix

package viewer

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"termbridge/internal/backend/holder"
	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/monitor"
	"termbridge/internal/sys/ptyproc"
	"termbridge/internal/test/testenv"
	"termbridge/internal/test/testenv/desk"
	"termbridge/internal/text/screen"
	"termbridge/pty"
)

// fullScreen leaves a terminal as an editor would: alternate screen, mouse, hidden cursor.
const fullScreen = `printf '\033[?1049h\033[?1002h\033[?25l\033[?1h%s' EDIT ING; sleep 100`

func TestShellFeelsLikeTheShell(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	d := openScripted(t, h, 90, 20, "shell")
	d.Runs(`echo "$TERM $COLORTERM $TERMBRIDGE_SESSION $(stty size) $PWD"`)
	d.Sees("screen-256color truecolor shell 20 90 " + h.Dir)

	d.Look(func(s *screen.Screen) string { s.Resize(70, 15); return "" })
	d.Console.Resize(ptyproc.Size{Cols: 70, Rows: 15})
	d.Runs(`until [ "$(stty size)" = "15 70" ]; do sleep 0.05; done; echo "re"sized`)
	d.Sees("resized")

	d.Runs(`stty raw opost -echo; echo "re"ady; head -c 5 | od -An -tx1 | xargs; stty sane`)
	d.Sees("ready")
	d.Press("\x1d\x03\x1a\x1c\x13")
	d.Sees("1d 03 1a 1c 13")

	d.Runs("exit 42")
	d.restored("42")
}

func TestQueryGetsOneAnswer(t *testing.T) {
	t.Parallel()
	d := openScripted(t, testenv.NewHome(t), 80, 24, "shell")
	d.Runs(`stty raw opost -echo; printf '\033[5n'; echo "as"ked; head -c 5 | od -An -tx1 | xargs; stty sane`)
	d.Sees("asked")
	d.Press("!")
	d.Sees("1b 5b 30 6e 21")
}

func TestShellsOwnTerminalAnswers(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	// A line ends the reading, so a second answer would show.
	h.Write("ask", `stty -echo; printf "$2"; echo "asked $1"; read -r answer; stty echo; printf '%s got <%s>\n' "$1" "$answer" | tr -d '\033'`)
	d := openScripted(t, h, 80, 24, "shell")
	// The desk knows none of these, so the test answers for it.
	for name, c := range map[string]struct{ query, answer string }{
		"keyboard": {`\033[?u`, "\x1b[?1u"},
		"graphics": {`\033_Gi=1,a=q;\007\033[m`, "\x1b_Gi=1;OK\x1b\\"},
		"cell":     {`\033[16t`, "\x1b[6;20;10t"},
		"sixel":    {`\033[?2;1;0S`, "\x1b[?2;0;800;480S"},
		"status":   {`\033]7501;?\007`, "\x1b]7501;?\x1b\\"},
	} {
		d.Runs("sh ask " + name + " '" + c.query + "'")
		d.Sees("asked " + name)
		d.Press(c.answer + "\r")
		d.Sees(name + " got <" + strings.ReplaceAll(c.answer, "\x1b", "") + ">")
	}

	// At a guest's size, the first terminal would give wrong answers.
	guest := openScripted(t, h, 60, 10, "attach")
	guest.Runs(`sh ask size '\033[18t'`)
	d.Sees("asked size")
	guest.Sees("asked size")
	guest.Press("\r")
	guest.Sees("size got <[8;10;60t>")
}

func TestShellHasItsTerminalsSettingsAndPixels(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	size := ptyproc.Size{Cols: 80, Rows: 24, Width: 800, Height: 480}
	d := desk.Open(t, h, size, "sh", "-c", `stty -ixon erase ^H intr ^G; stty -g >before; exec "$0" shell`, testenv.Binary(t))
	d.Runs(`stty -g | cmp - before && echo "sa"me`)
	d.Sees("same")

	sum, err := holder.Describe(t.Context(), h.Dirs, "shell")
	check(t, err)
	inner, err := os.OpenFile(sum.Device, os.O_RDONLY|syscall.O_NOCTTY, 0)
	check(t, err)
	defer func() { check(t, inner.Close()) }()
	innerSize := func() string { return fmt.Sprint(ptyproc.SizeOf(inner)) }
	testenv.WaitFor(t, innerSize, "{80 24 800 480}")
	size.Width, size.Height = 960, 600 // a larger font
	d.Console.Resize(size)
	testenv.WaitFor(t, innerSize, "{80 24 960 600}")
}

func TestShellKeepsAFloodInScrollback(t *testing.T) {
	t.Parallel()
	d := openScripted(t, testenv.NewHome(t), 80, 24, "shell")
	d.Runs("seq 1 200000; exit")
	d.restored("0")
	var want strings.Builder
	for n := 1; n <= 200_000; n++ {
		fmt.Fprintf(&want, "%d\r\n", n)
	}
	if !strings.Contains(d.Raw(), want.String()) {
		t.Error("lines are missing")
	}
}

func TestShellRestoresTheTerminal(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			h := testenv.NewHome(t)
			d := openScripted(t, h, 80, 24, "shell", "mine")
			d.Runs(fullScreen)
			d.Sees("EDITING")
			if signal == syscall.SIGKILL { // which no viewer could survive, so it goes to the holder
				sum, err := holder.Describe(t.Context(), h.Dirs, "mine")
				check(t, err)
				check(t, syscall.Kill(sum.Holder, signal))
				d.Sees("holder process was killed")
				d.restored("1")
			} else {
				d.signal(signal)
				d.restored(fmt.Sprint(128 + int(signal)))
			}
			testenv.WaitFor(t, listOf(t, h), "No session")
		})
	}
}

func TestHangUpEndsTheSessionUnlessAnotherCanType(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	for _, name := range []string{"watched", "shared"} {
		owner := openScripted(t, h, 80, 24, "shell", name)
		owner.Runs(`echo "he"re`)
		guest := openScripted(t, h, 80, 24, "attach", name, fmt.Sprint("--read-only=", name == "watched"))
		guest.Sees("here")
		check(t, owner.Console.Close())
		if name == "watched" {
			guest.restored("129")
			continue
		}
		testenv.WaitFor(t, listOf(t, h), "shared idle 1 viewer")
		guest.Runs(`echo "st"ill`)
		guest.Sees("still")
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	refuses := func(want string, args ...string) {
		t.Helper()
		if out, err := h.Command(args...).CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
			t.Errorf("%v gave %v: %s", args, err, out)
		}
	}
	refuses("needs a terminal", "shell")
	refuses("termbridge shell", "attach")
	refuses("termbridge list", "attach", "nope")
	refuses("termbridge list", "kill", "nope")
	refuses("not a session name", "kill", "../x")
	refuses("--all", "kill")

	d := openScripted(t, h, 120, 24, "shell", "mine")
	d.Runs(testenv.Binary(t) + " shell")
	d.Sees("already shared, as session mine")
	d.Runs("env -u TERMBRIDGE_SESSION " + testenv.Binary(t) + " attach")
	d.Sees("cannot show itself")
	refuses("needs a terminal", "attach")
	openScripted(t, h, 120, 24, "shell", "mine").Sees("termbridge attach mine")

	names, err := h.Command("__complete", "attach", "").Output()
	if err != nil || !strings.HasPrefix(string(names), "mine\n") {
		t.Errorf("completion gave %q, %v", names, err)
	}
	d.Runs(testenv.Binary(t) + " kill --all")
	d.restored("129")
}

func TestAttachAndDetach(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	c := agent(t, h)
	check(t, c.Write(t.Context(), "seq 1000 1100\r"))
	testenv.WaitFor(t, tailOf(t, c), "1100\n$")
	d := openScripted(t, h, 80, 24, "attach")
	testenv.WaitFor(t, d.Rows, "Ctrl-] detaches")
	d.Sees("1000\n1001\n")

	d.Runs(`stty raw opost -echo; echo "re"ady; head -c 1 | od -An -tx1 | xargs echo byte; stty sane`)
	d.Sees("ready")
	d.Press("\x1d\x1d")
	d.Sees("byte 1d\n")
	d.Runs(fullScreen)
	d.Sees("ING")
	d.Press("\x1d")
	d.restored("0")
	if text := d.Text(); strings.Count(text, "Ctrl-]") != 1 || !strings.Contains(text, "1077\n1078\n1079\n1080\n") {
		t.Errorf("the notice did not give back the row it covered:\n%s", text)
	}
	testenv.WaitFor(t, listOf(t, h), "main running sleep unwatched "+h.Dir)

	again := openScripted(t, h, 80, 24, "attach", "main")
	again.Sees("EDITING")
	check(t, h.Command("kill", "main").Run())
	again.restored("129")
}

func TestReadOnlyAttach(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	c := agent(t, h)
	d := openScripted(t, h, 60, 10, "attach", "--read-only")
	testenv.WaitFor(t, d.Rows, "$") // though the session is taller
	d.Press("typed\r\x03")
	check(t, c.Write(t.Context(), "stty size\r"))
	testenv.WaitFor(t, d.Rows, "$ stty size\n40 120\n$")
	d.Press("\x1d")
	d.restored("0")
	if text := tailOf(t, c)(); strings.Contains(text, "typed") {
		t.Errorf("it typed:\n%s", text)
	}
}

func TestHiddenInputIsInNoFile(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	d := openScripted(t, h, 80, 24, "shell")
	d.Runs(`read -rsp "Pass""word: " word; echo "got ${#word}"`)
	d.Sees("Password:")
	testenv.WaitFor(t, listOf(t, h), "shell waiting")
	d.Press("hunter2\r")
	d.Sees("got 7")
	check(t, filepath.WalkDir(h.Dir, func(path string, _ fs.DirEntry, err error) error {
		if text, _ := os.ReadFile(path); strings.Contains(string(text), "hunter2") {
			t.Errorf("it is in %s", path)
		}
		return err
	}))
}

func TestListKeepsTextAsText(t *testing.T) {
	idle := monitor.Inspection{Activity: decide.Activity{State: ledger.Idle}}
	running := monitor.Inspection{Activity: decide.Activity{State: ledger.Running}, Program: "vim"}
	var out strings.Builder
	check(t, WriteList(&out, []pty.Session{
		{Summary: holder.Summary{Info: holder.Info{Name: "a"}, Cwd: "/x\n\x1b[2J", Paused: true}, Inspection: idle},
		{Summary: holder.Summary{Info: holder.Info{Name: "long"}, Cwd: "/", Viewers: 2}, Inspection: running},
	}))
	if want := "a     idle, paused  unwatched  /x??[2J\nlong  running vim   2 viewers  /\n"; out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}
