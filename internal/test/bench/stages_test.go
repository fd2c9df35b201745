//go:build unix

package bench

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"termbridge/internal/sys/ptyproc"
	"termbridge/internal/test/standin"
	"termbridge/internal/test/testenv"
	"termbridge/internal/test/testenv/desk"
	"termbridge/internal/test/testenv/farhost"
)

// A stage is termbridge with bash at its prompt, in one kind of terminal.
type stage struct {
	bridge
	flags []string
	env   []string
	app   *standin.App // in iTerm2 only
	// userTypes is nil where the benchmark has no person at the keyboard.
	userTypes func(keys string)
	// farHost is set where commands go through ssh.
	farHost *farhost.Host

	commands, sessions int // so far
}

var stages = []struct {
	name string
	open func(*testing.B, *stage)
}{
	{"pty", func(b *testing.B, s *stage) {
		s.flags = []string{"--backend", "pty", "--shell", testenv.Need(b, "bash")}
	}},
	{"iTerm2", func(b *testing.B, s *stage) {
		s.app = standin.Start(b, s.home, testenv.Need(b, "bash"))
		b.Setenv("TERMBRIDGE_TEST_BINARY", "") // the release build sees more of a job than macOS shows
		s.home.MacView = true
		pane := s.app.NewWindow()
		testenv.WaitFor(b, pane.Text, "$")
		s.userTypes = pane.Type
	}},
	{"tmux", func(b *testing.B, s *stage) {
		x := newTmux(b)
		s.home, s.flags, s.env = x.home, []string{"--backend", "tmux"}, []string{"TMUX=" + x.socket + ",0,0"}
		s.userTypes = func(keys string) { x.command("send-keys", "-t", pane, "-l", keys) }
	}},
	{"Shared shell", func(b *testing.B, s *stage) {
		s.flags = []string{"--backend", "pty", "--shell", testenv.Need(b, "bash")}
		window := desk.Open(b, s.home, ptyproc.Size{Cols: 120, Rows: 40}, s.home.Binary(b), "shell")
		window.AtPrompt()
		s.userTypes = window.Press
	}},
	{"Behind ssh", func(b *testing.B, s *stage) {
		s.flags = []string{"--backend", "pty", "--shell", testenv.Need(b, "bash")}
		s.farHost = farhost.Start(b, "far", s.home.Dir)
	}},
}

func newStage(b *testing.B, open func(*testing.B, *stage)) *stage {
	s := &stage{bridge: bridge{home: testenv.NewHome(b)}, sessions: 1}
	open(b, s)
	s.server = serve(b, inHome(s.home, s.home.Command(s.flags...), s.env...))
	s.echo()
	if s.farHost != nil {
		s.want("run_command", args{"command": s.farHost.Login("bash"), "until": `\$ *$`}, "matched=true")
	}
	return s
}

// want makes a call whose result must hold some text.
func (s *stage) want(tool string, arguments args, text string) string {
	if tool == "run_command" && s.farHost != nil && arguments["until"] != `\$ *$` {
		arguments["remote"] = true
	}
	result := s.call(tool, arguments)
	if !strings.Contains(result, text) {
		s.b.Fatalf("%s %v: no %q in %.600s", tool, arguments, text, result)
	}
	return result
}

func (s *stage) do(command, text string) { s.want("run_command", args{"command": command}, text) }

func (s *stage) cli(arguments ...string) {
	cmd := inHome(s.home, s.home.Command(arguments...), s.env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		s.b.Fatalf("termbridge %v: %v\n%.600s", arguments, err, out)
	}
}

func (s *stage) events() events {
	if s.app == nil {
		return 0
	}
	return events(s.app.Events())
}

// The usual size of each thing that a call's time may grow with.
const usualCommands, usualSessions, usualLines, usualScripts = 100, 2, 1000, 20

// grow brings everything to so many times its usual size.
func (s *stage) grow(times int) {
	if s.app != nil {
		s.app.SetLatency(0)
		defer s.app.SetLatency(standin.Latency)
	}
	for ; s.commands < times*usualCommands; s.commands++ {
		s.do(fmt.Sprintf("test -e module_%d.c", s.commands), "exit=1")
	}
	for ; s.sessions < times*usualSessions; s.sessions++ {
		s.want("open_session", args{}, "state=idle")
	}
	var log, makefile strings.Builder
	for i := range times * usualLines {
		fmt.Fprintf(&log, "2031-03-04T10:%02d:%02d INFO GET /cart/%x took %d ms\n", i/60%60, i%60, i*7919, i%97)
	}
	scripts := map[string]string{}
	for i := range times * usualScripts {
		scripts[fmt.Sprint("build:", i)] = fmt.Sprint("tsc -p packages/", i)
		fmt.Fprintf(&makefile, "task%d:\n\t@echo made\n", i)
	}
	manifest, err := json.Marshal(args{"scripts": scripts})
	check(s.b, err)
	s.home.Write("package.json", string(manifest))
	s.home.Write("Makefile", makefile.String())
	if s.home.Write("app.log", log.String()); s.farHost != nil {
		s.farHost.Home.Write("app.log", log.String())
	}
	time.Sleep(100 * time.Millisecond) // the new sessions' start is no part of the first call
}
