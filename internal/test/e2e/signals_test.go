//go:build unix

package e2e

import (
	"encoding/base64"
	"regexp"
	"strings"
	"testing"

	"termbridge/internal/test/testenv"
)

var ourSignal = regexp.MustCompile("\x1b\\](?:7501;state=(\\w+):id=termbridge[/0-9]*(?::kind=(\\w+))?(?::app=termbridge:msg=([^\a]*))?|9;termbridge: ([^\a]*))\a")

// A tabReader follows the signals in what the person's terminal is sent.
type tabReader struct {
	t    *testing.T
	raw  func() string
	read int
}

// startWithTab starts the rig in a terminal that calls itself iTerm2. For pty, that is a shared shell.
func (r *rig) startWithTab(flags ...string) *tabReader {
	if r.backend != "iterm" {
		r.home.Env = append(r.home.Env, "TERM_PROGRAM=iTerm.app")
	}
	if r.backend == "pty" {
		r.desk = r.sharedShell("shared")
	}
	if r.start(flags...); r.pane != nil {
		return &tabReader{t: r.t, raw: r.pane.Raw}
	}
	return &tabReader{t: r.t, raw: r.desk.Raw}
}

func (tab *tabReader) signals() (all []string) {
	for _, m := range ourSignal.FindAllStringSubmatch(tab.raw(), -1) {
		message, _ := base64.StdEncoding.DecodeString(m[3])
		if m[4] != "" {
			m[1], message = "notify", []byte(m[4])
		}
		all = append(all, strings.Join(strings.Fields(m[1]+" "+m[2]+" "+string(message)), " "))
	}
	return all
}

// gets waits for the next signals, each of which must start as given.
func (tab *tabReader) gets(want ...string) {
	tab.t.Helper()
	var got []string
	testenv.Eventually(tab.t, strings.Join(want, ", "), func() (string, bool) {
		got = tab.signals()[tab.read:]
		return strings.Join(got, "\n"), len(got) >= len(want)
	})
	for i := range want {
		if !strings.HasPrefix(got[i], want[i]) {
			tab.t.Fatalf("got the signals %q, want %q", got, want)
		}
	}
	tab.read += len(want)
}

func TestContractSignals(t *testing.T) {
	if realITerm {
		t.Skip("it needs the bytes that the terminal is sent")
	}
	each(t, bash, func(t *testing.T, r *rig) {
		tab := r.startWithTab()
		r.setRules(testRules)
		first, prompt := r.gate("first")
		second, end := r.gate("second")
		r.home.Write("job", "echo started\n"+first+"\nsleep 5 & read -rsp 'Password: ' p </dev/tty 2>/dev/tty; echo\n"+second+"\nwait; exit 3\n")

		t.Log("a password prompt and a long command's end, with no server running")
		r.leave("API_KEY=made-up-1 bash ~/job")
		tab.gets("working API_KEY=[masked] bash ~/job")
		r.Stop()
		prompt()
		tab.gets("blocked auth", "notify The agent's command asks for a password")
		r.userTypes("made-up-2\r")
		tab.gets("working")
		end()
		tab.gets("error Exit 3: API_KEY=[masked]")
		r.Client = r.serve()
		r.wait().Want(t, "state=finished exit=3")
		r.userTypes("\r")
		tab.gets("clear")

		t.Log("an approval")
		r.offer("touch asked").Want(t, "reason=approval")
		tab.gets("blocked permission", "notify Approve the agent's command: touch asked")
		r.userTypes("\x03")
		r.wait().Want(t, "state=rejected")
		tab.gets("clear")

		t.Log("a message that comes while a program is in the middle of a sequence")
		third, goOn := r.gate("third")
		fourth, finish := r.gate("fourth")
		r.leave("echo started; " + third + `; printf 'half\n\033]0;ti'; ` + fourth + `; printf 'tle\a'; read -r`)
		tab.gets("working")
		goOn()
		r.Call("wait_for_terminal", args{"until": "half"}).Want(t, "matched=true")
		for range 2 {
			r.Call("wait_for_terminal", args{"ask_user": "4;\x1b]0;x\a come", "timeout_seconds": 0.4})
		}
		finish()
		tab.gets("blocked question 4; ]0;x come", "notify 4; ]0;x come")
		if r.backend != "tmux" { // which keeps the title to itself
			has(t, tab.raw(), "\x1b]0;title\a")
		}
		r.userTypes("\r")
		r.wait().Want(t, "state=finished exit=0").WantText(t, "")
		testenv.Eventually(t, "the end", func() (string, bool) { all := tab.signals(); return strings.Join(all, "\n"), len(all) > tab.read })
		lacks(t, tab.signals()[tab.read], "blocked", "notify")
		lacks(t, tab.raw(), "7501;?", "made-up-2")
	})
}

func TestSignalsOff(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pty", "bash")
	tab := r.startWithTab("--signals", "off")
	r.Run("read -rsp 'Password: ' p").Want(t, "reason=password")
	r.Call("wait_for_terminal", args{"ask_user": "come", "timeout_seconds": 0.5})
	r.userTypes("\r")
	r.wait().Want(t, "state=finished")
	lacks(t, tab.raw(), "7501", "\x1b]9;")
}

func TestSignalsFromAnAttachInsideTmux(t *testing.T) {
	t.Parallel()
	r := newRig(t, "tmux", "bash")
	tab := r.startWithTab()
	agent := r.home.Serve("--backend", "pty", "--shell", testenv.Need(t, "bash"))
	name := agent.Call("run_command", args{"command": r.sleeper(), "until": "^started"}).Status["session"]
	r.desk.Press(testenv.Binary(t) + " attach " + name + "\r")
	tab.gets("working sh -c")
	r.desk.Press("\x1d")
	tab.gets("clear")
}

func TestContractProgramsOwnReports(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		spin := `while [ ! -e ~/$1 ]; do printf .; sleep 0.05; done; echo`
		r.home.Write("job", `report() { printf '\033]7501;state=%s\033\\' "$1"; }; spin() { `+spin+`; }
			report blocked:kind=question; spin one; report blocked:kind=auth; spin two; report working; spin three`)
		r.Run("sh ~/job").Want(t, "state=waiting reason=input")
		r.home.Write("one", "")
		r.wait().Want(t, "state=waiting reason=password")
		r.home.Write("two", "")
		testenv.WaitFor(t, func() string { return r.Call("read_screen", nil).Raw }, "state=running")
		r.home.Write("three", "")
		r.wait().Want(t, "state=finished exit=0")

		r.ok(`printf '\033]7501;state=blocked\a'`, "")
		r.Call("run_command", args{"command": r.sleeper(), "timeout_seconds": 0.5}).Want(t, "state=running")
	})
}

func TestSignalsWithoutAHook(t *testing.T) {
	t.Parallel()
	r := newRig(t, "iterm", "dash")
	tab := r.startWithTab("--confirm")
	r.offer("echo a").Want(t, "reason=approval")
	tab.gets("blocked permission", "notify")
	r.userTypes("\x03")
	r.wait().Want(t, "state=rejected")
	tab.gets("clear")
}
