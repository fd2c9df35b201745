//go:build unix

package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"termbridge/internal/test/testenv"
	"termbridge/internal/test/testenv/desk"
)

// A remedy is one thing that a hint can advise, and how it is done. It returns the session to run in afterwards.
type remedy struct {
	advice string // a regex
	follow func(r *rig, match []string) (session string)
}

var remedies = []remedy{
	{`open_session`, func(r *rig, _ []string) string {
		return r.Call("open_session", nil).Want(r.t, "state=idle").Status["session"]
	}},
	{`pass session=(\S+)\.$`, func(_ *rig, match []string) string { return match[1] }},
	{`Call again`, func(*rig, []string) string { return "" }},
	{`run: termbridge (\w+)`, func(r *rig, match []string) string {
		r.cli(match[1])
		return ""
	}},
	{`send_control_character C`, func(r *rig, _ []string) string {
		r.interrupt()
		r.wait()
		return ""
	}},
}

// inside is the remedy for a multiplexer. It takes the place of passing the session alone.
var inside = remedy{"run `termbridge (shell)` inside it, then pass session=(\\w+)", func(r *rig, match []string) string {
	r.desk.Press(testenv.Binary(r.t) + " " + match[1] + " inside\r")
	r.awaitViewer("inside")
	return match[2]
}}

// runsInFront has the user start a program in their shared shell, and waits for a sign of it.
func runsInFront(program, line, sign string) func(*rig) {
	return func(r *rig) {
		testenv.Need(r.t, program)
		r.desk.Runs(line)
		r.desk.Sees(sign)
	}
}

// multiplexed gives a home a prompt that shows it is inside a multiplexer, and sockets that no other can reach.
// The keys in quit end it.
func multiplexed(program, line, quit string) func(*rig) {
	return func(r *rig) {
		dir, err := os.MkdirTemp("/tmp", "mux")
		if err != nil {
			r.t.Fatal(err)
		}
		r.t.Cleanup(func() {
			r.desk.Press(quit)
			testenv.Eventually(r.t, program+" to end", func() (string, bool) {
				return r.desk.Text(), r.exists("left")
			})
			_ = os.RemoveAll(dir)
		})
		r.home.Write(".config/zellij/config.kdl", "show_startup_tips false\nshow_release_notes false\nsession_serialization false\ndefault_layout \"plain\"\n")
		r.home.Write(".config/zellij/layouts/plain.kdl", "layout {\n pane\n}\n") // its bars are plugins, which each new home would compile
		r.home.Write("inner", "#!/bin/sh\nprintf 'insi''de'; read -r line; SHELL=bash exec $line\n")
		env := "SHELL=~/inner SCREENDIR=" + dir + " ZELLIJ_SOCKET_DIR=" + dir + " TMUX_TMPDIR=" + dir + " TMPDIR=" + dir + " "
		runsInFront(program, env+line+"; touch ~/left", "inside")(r)
	}
}

// Each case leaves the user's shared shell unable to take a command. Every remedy that the hint names must then work.
func TestEveryHintLeadsSomewhere(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		backend  string
		block    func(*rig)
		remedies int
	}{
		"a pause":          {"auto", func(r *rig) { r.cli("pause") }, 1},
		"half a line":      {"auto", func(r *rig) { r.desk.Press("echo ha"); r.desk.Sees("echo ha") }, 1},
		"the user's job":   {"auto", runsInFront("sleep", `echo sta""rted; sleep 100`, "started"), 1},
		"the agent's job":  {"auto", func(r *rig) { r.leave(r.sleeper()) }, 2},
		"a raw program":    {"auto", runsInFront("sh", `sh -c 'stty raw; echo sta""rted; exec cat'`, "started"), 1},
		"a local ssh":      {"auto", runsInFront("bash", `bash -c 'echo sta""rted; exec -a ssh sleep 100'`, "started"), 1},
		"nushell":          {"auto", runsInFront("nu", "nu -n --no-history", "Welcome"), 1},
		"screen":           {"auto", multiplexed("screen", "screen -q", "exit\r"), 2},
		"zellij":           {"auto", multiplexed("zellij", "zellij", "\x11"), 2}, // Ctrl-Q: under load it can miss that its last pane has exited
		"tmux, under pty":  {"pty", multiplexed("tmux", "tmux", "exit\r"), 2},
		"a move elsewhere": {"auto", movesIntoTmux, 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, c.backend, "bash")
			desk.OwnSockets(t, r.home)
			r.desk = r.sharedShell("mine")
			r.start().ok("true", "")
			c.block(r)
			hint := r.Run("echo blocked").Want(t, "state=busy").Status["hint"]
			lacks(t, hint, "remote")

			choices := remedies
			if strings.Contains(hint, "inside it") {
				choices = []remedy{remedies[0], inside}
			}
			followed := 0
			for _, choice := range choices {
				if match := regexp.MustCompile(choice.advice).FindStringSubmatch(hint); match != nil {
					session := choice.follow(r, match)
					r.Call("run_command", args{"command": "echo works", "session": session}).Want(t, "state=finished").WantText(t, "works")
					followed++
				}
			}
			if followed != c.remedies {
				t.Errorf("followed %d remedies of: %s", followed, hint)
			}
		})
	}
}

func movesIntoTmux(r *rig) {
	x := desk.StartTmux(r.t, r.home, "bash")
	x.Do("new-window", "-c", "/")
	r.desk.Runs("tmux attach")
	x.AwaitClients(1)
}

func TestTmuxWhoseShellCannotBeDriven(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	x := desk.StartTmux(t, h, "nu")
	x.Sees("%0", "Welcome")
	c := h.Serve("--backend", "tmux")
	testenv.WaitFor(t, func() string { return c.Run("echo 1").Status["hint"] }, "Use open_session")
	opened := c.Call("open_session", nil).Want(t, "state=idle")
	has(t, opened.Status["hint"], "cannot drive the user's shell, nu")
	c.Call("run_command", args{"session": opened.Status["session"], "command": "echo $((1 + 2))"}).WantText(t, "3")
}

func TestLoginShellThatCannotBeDriven(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pty", "bash")
	r.home.Env = append(r.home.Env, "SHELL="+testenv.Need(t, "nu"))
	r.Client = r.serve()
	has(t, r.ok("echo $((1 + 2))", "3").Status["hint"], "cannot drive the user's shell, nu")
}

func TestStartupFilesThatStartTmux(t *testing.T) {
	t.Parallel()
	for shell, file := range map[string]string{"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, "pty", shell)
			desk.StartTmux(t, r.home, "sh")
			r.home.Write(file, r.read(file)+"export KEPT=yes\ntest -n \"$TMUX\" || exec tmux attach\n")
			r.start()
			has(t, r.ok("echo $KEPT", "yes").Status["hint"], "startup files start tmux")
		})
	}
}
