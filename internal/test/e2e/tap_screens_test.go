//go:build unix

package e2e

import (
	"regexp"
	"strings"
	"testing"

	"termbridge/internal/test/standin"
	"termbridge/internal/test/testenv"
)

// A step is keys that the person presses, and a text that the screen then shows.
type step struct{ keys, shows string }

// resize stands for keys in a step, and makes the pane's tty smaller.
const resize = "resize"

// programs use the terminal in as many ways as could be found. Each ends at its last step.
var programs = []struct {
	needs, command string
	steps          []step
	everyShell     bool
}{
	{"ls", `ls -d /usr /dev; printf 'a\tb\n50%%\rdone\n'; stty size; tput cols`, []step{{"", "done\n25 80\n80"}}, true},
	{"sh", "sh ~/login", []step{{"", "Name:"}, {"Ada\r", "Password:"}, {"secret\r", "Ada has 6"}}, true},
	{"sh", "sh ~/sleeper", []step{{"", "asleep"}, {"\x03", "interrupted"}}, true},
	{"vim", "vim -u NONE -i NONE -n ~/lines", []step{{"", "line 24"}, {"Gotyped\x1b", "typed"}, {":q!\r", ""}}, true},
	{"vim", "sh ~/edits", []step{{"", "piped\n~"}, {"Amore\x1b", "pipedmore"}, {":q!\r", ""}}, false},
	{"nvim", "nvim -u NONE -i NONE -n ~/lines", []step{{"", "line 23"}, {"jjccthird\x1b", "third"}, {"jjccfifth\x1bjccsixth\x1b", "sixth"}, {"\x05", "line 24"}, {":q!\r", ""}}, false},
	{"python3", "python3 ~/draws.py", []step{{"", "one\n   two"}, {"q", "bye"}}, false},
	{"python3", "python3 ~/asks.py", []step{{"", "0 c"}, {"y", "1 c"}, {"y", "2 c"}, {"y", ""}}, false},
	{"less", "less ~/lines", []step{{"", "line 24"}, {"G", "(END)"}, {"q", ""}}, false},
	{"less", "sh ~/pages", []step{{"", "line 24"}, {"/line 50\r", "line 73"}, {"q", "after the pager"}}, true},
	{"python3", "python3 -q", []step{{"", ">>>"}, {"6*7\r", "42\n>>>"}, {"\x1b[A", "42\n>>> 6*7"}, {"\x15\x04", ""}}, false},
	{"python3", "python3 ~/menu.py", []step{{"", "25x80"}, {"ab", "keys ab"}, {resize, "20x60"}, {"q", "bye"}}, true},
	{"python3", "python3 ~/relay.py", []step{{"", "far$"}, {"echo a; echo b\r", "a\nb\nfar$"}, {"exit\r", "left"}}, false},
}

var programFiles = map[string]string{
	"login":   `printf 'Name: '; read -r name; stty -echo; printf 'Password: ' >/dev/tty; read -r p; stty echo; echo; echo "$name has ${#p}"`,
	"sleeper": `trap 'echo interrupted; exit' INT; echo asleep; while :; do sleep 0.05; done`,
	"edits":   `echo piped | vim -u NONE -i NONE -n --not-a-term -`,
	"pages":   `less ~/lines; echo after the pager`,
	// It is slow to read, so that its keys lie on the tty as a pager's do.
	"menu.py": `import curses, time
def menu(w):
    keys = ""
    w.timeout(0)
    while "q" not in keys:
        w.erase(); w.addstr(2, 4, "%dx%d" % w.getmaxyx()); w.addstr(4, 0, "keys " + keys); w.refresh()
        time.sleep(0.2)
        key = w.getch()
        keys += chr(key) if 0 <= key < 256 else ""
curses.wrapper(menu)
print("bye")`,
	// It makes the terminal raw through stdout, as Neovim does, and moves down with a line feed.
	"draws.py": `import os, termios, tty
before = termios.tcgetattr(1)
tty.setraw(1)
os.write(1, b"\033[?1049h\033[2;1Hone\ntwo")
os.read(0, 1)
os.write(1, b"\033[?1049l")
termios.tcsetattr(1, termios.TCSADRAIN, before)
print("bye")`,
	// It prints coloured lines, and at once makes the terminal raw to read a key. Echo stays off, as the key may come first.
	"asks.py": `import os, termios, tty
before, quiet = termios.tcgetattr(0), termios.tcgetattr(0)
quiet[3] &= ~termios.ECHO
termios.tcsetattr(0, termios.TCSANOW, quiet)
for n in range(3):
    os.write(1, b"".join(b"\033[32m%d %c\033[m\n" % (n, c) for c in b"abc"))
    tty.setraw(0, termios.TCSANOW)
    os.read(0, 1)
    termios.tcsetattr(0, termios.TCSANOW, quiet if n < 2 else before)`,
	// It passes all bytes through, as ssh does.
	"relay.py": `import os, pty
os.environ["PS1"] = "far$ "
pty.spawn(["dash", "-i"])
print("left")`,
}

var (
	startMarks = regexp.MustCompile(`(?m)^▸ \w+(\n|\z)`)
	endMarks   = regexp.MustCompile(`\n[✓✗] .*\n`)
)

// The person runs each program, and then the agent does. They must see the same at every step.
func TestTapChangesNothingOnTheScreen(t *testing.T) {
	eachPane(t, hookedShells, func(t *testing.T, r *rig) {
		for name, text := range programFiles {
			r.home.Write(name, text+"\n")
		}
		r.start("--history").ok("seq -f 'line %g' 100 >~/lines", "")
		for _, p := range programs {
			if !p.everyShell && r.shell != "zsh" {
				continue
			}
			testenv.Need(t, p.needs)
			plain := r.watch(p.steps, func() { r.userTypes(p.command + "\r") })
			tapped := r.watch(p.steps, func() { r.Call("run_command", args{"command": p.command, "timeout_seconds": 0}) }, plain...)
			if strings.Join(tapped, "\f") != strings.Join(plain, "\f") {
				t.Fatalf("%s showed %q, and tapped %q", p.command, plain, tapped)
			}
		}
		r.ok("stty -a | grep -cE -- '-(icanon|echo|onlcr|icrnl)( |$)' || true", "0")
		// The command is in the history as it was written.
		r.ok("echo remembered", "remembered")
		r.atPrompt()
		r.userTypes("\x1b[A")
		r.showsLast(" echo remembered")
	})
}

// watch starts a program on a cleared screen, and returns the screen after each step, without our marks.
// It waits for the screens that are expected, if it is given any, and otherwise for one that stays.
func (r *rig) watch(steps []step, start func(), expected ...string) (screens []string) {
	r.t.Helper()
	r.pane.Resize(standin.Columns, standin.Rows)
	r.atPrompt()
	r.userTypes("clear\r")
	var prompt string
	testenv.Eventually(r.t, "a cleared screen", func() (string, bool) {
		prompt = r.pane.Screen()
		return prompt, prompt != "" && !strings.ContainsAny(prompt, " \n")
	})
	start()
	for i, s := range steps {
		if s.keys == resize {
			r.pane.Resize(60, 20)
		} else {
			r.userTypes(s.keys)
		}
		var screen string
		unchanged := 0
		testenv.Eventually(r.t, s.shows+strings.Join(expected[min(i, len(expected)):min(i+1, len(expected))], " in:\n"), func() (string, bool) {
			now := endMarks.ReplaceAllString(startMarks.ReplaceAllString(r.pane.Screen(), ""), "")
			if unchanged++; now != screen {
				screen, unchanged = now, 0
			}
			if len(expected) > 0 {
				return screen, screen == expected[i]
			}
			ended := i < len(steps)-1 || strings.HasSuffix(screen, "\n"+prompt)
			return screen, strings.Contains(screen, s.shows) && ended && unchanged >= 10
		})
		screens = append(screens, screen)
	}
	return screens
}
