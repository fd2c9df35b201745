//go:build unix

package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"termbridge/internal/test/standin"
	"termbridge/internal/test/testenv"
)

// overheadLimit is the most that a call may take beyond its Apple Events. Its command is one that takes next to no time.
const overheadLimit = span(150 * time.Millisecond)

// A timedCall is one row of the table. before and after run around all of its samples.
type timedCall struct {
	name                string
	before, work, after func(*stage)
	// local is set if it refuses behind ssh, and byUser if it needs a person at the keyboard.
	local, byUser bool
}

func tool(name string, arguments args, text string) func(*stage) {
	return func(s *stage) { s.want(name, arguments, text) }
}

func command(line, text string) func(*stage) { return func(s *stage) { s.do(line, text) } }

func cli(arguments ...string) func(*stage) {
	return func(s *stage) { s.cli(arguments...) }
}

// program starts one that shows some text when it is ready.
func program(line, ready string) func(*stage) {
	return func(s *stage) {
		s.want("run_command", args{"command": line, "until": ready}, "matched=true")
		s.call("read_screen", args{})
	}
}

func leave(keys ...string) func(*stage) {
	return func(s *stage) {
		s.call("send_keys", args{"keys": keys})
		s.want("wait_for_terminal", args{}, "state=finished")
	}
}

// pickerIs waits until the user's fzf is open, or is not.
func (s *stage) pickerIs(open bool) {
	testenv.Eventually(s.b, "fzf", func() (string, bool) {
		screen := s.call("read_screen", args{})
		return screen, strings.Contains(screen, "> apples") == open && strings.HasPrefix(screen, "state=idle") != open
	})
}

var timedCalls = []timedCall{
	{name: "`run_command`: `echo hi`", work: command("echo hi", "\nhi")},
	{name: "`run_command`: `cat` of a log", work: command("cat app.log", "exit=0")},
	{name: "`read_command_output`: a page", work: tool("read_command_output", args{"offset": -300}, "GET /cart")},
	{name: "`read_command_output`: a search", work: tool("read_command_output", args{"search": `took 9\d ms`}, "took 96 ms")},
	{name: "`read_terminal_output`", work: tool("read_terminal_output", args{}, "GET /cart")},
	{name: "`read_screen`", work: tool("read_screen", args{}, "GET /cart")},
	{name: "`wait_for_terminal`", work: tool("wait_for_terminal", args{"timeout_seconds": 0}, "state=")},
	{name: "`list_commands`", work: tool("list_commands", args{}, "cat app.log")},
	{name: "`list_sessions`", work: tool("list_sessions", args{}, "session=")},
	{name: "`write_to_terminal`", work: tool("write_to_terminal", args{"command": "echo hi"}, " lines ")},
	{
		name: "`send_keys`: a step in Python", before: program("python3 -q", ">>>"), after: leave("ctrl+d"),
		work: tool("send_keys", args{"text": "6 * 7", "keys": []string{"enter"}}, "42"),
	},
	{
		name: "`send_keys`: a key in vim", before: program("vim -n -u NONE -N app.log", "INFO"),
		work: tool("send_keys", args{"keys": []string{"x"}}, "changed=1"),
	},
	{name: "`send_control_character`", work: tool("send_control_character", args{"letter": "L"}, "Sent"), after: leave(":q!", "enter")},
	{
		name: "`busy` under fzf's Ctrl-R", byUser: true, work: command("echo no", "state=busy"),
		before: func(s *stage) {
			s.do(`bind -x '"\C-t": x=$(echo apples | fzf --height 8)'`, "exit=0")
			s.userTypes("\x14")
			s.pickerIs(true)
		},
		after: func(s *stage) {
			s.userTypes("\r")
			s.pickerIs(false)
		},
	},
	{name: "`open_session` and `close_session`", work: func(s *stage) {
		s.want("open_session", args{"name": "spare"}, "state=idle")
		s.want("close_session", args{"session": "spare"}, "state=closed")
	}},
	{name: "`list_scripts`", local: true, work: tool("list_scripts", args{}, "build:7")},
	{name: "`run_script`", local: true, work: tool("run_script", args{"name": "task7"}, "made")},
	{name: "`setProjectCommand`", work: tool("setProjectCommand", args{"projectName": "shop", "key": "it", "value": "echo stored"}, "it")},
	{name: "`getProjectCommands`", local: true, work: tool("getProjectCommands", args{"projectName": "shop"}, "echo stored")},
	{name: "`executeCommand`", local: true, work: tool("executeCommand", args{"projectName": "shop", "commandKey": "it"}, `"finished"`)},
	{name: "`removeProjectCommand`", work: tool("removeProjectCommand", args{"projectName": "shop", "key": "it"}, "it")},
	{name: "`translateCommand`", local: true, work: tool("translateCommand", args{"rawCommand": "rm -rf dist && ls", "os": "windows"}, "dir")},
	{name: "`termbridge run`", local: true, work: func(s *stage) { s.cli(slices.Concat([]string{"run"}, s.flags, []string{"echo hi"})...) }},
	{name: "`termbridge wait`", local: true, work: func(s *stage) { s.cli(append([]string{"wait"}, s.flags...)...) }},
	{name: "`termbridge list`", work: cli("list")},
	{name: "`termbridge log`", work: cli("log")},
	{name: "`termbridge pause` and `resume`", work: func(s *stage) { s.cli("pause"); s.cli("resume") }},
	{name: "`termbridge rules check`", work: cli("rules", "check", "ls -l")},
	{name: "`termbridge init`", work: cli("init", "bash")},
}

// measure returns the median of what a call takes beyond its Apple Events, and of those.
func (c timedCall) measure(s *stage) (span, events) {
	const samples = 3
	if c.before != nil {
		c.before(s)
	}
	var overheads []span
	var counts []events
	for range samples {
		before := s.events()
		took := timed(func() { c.work(s) })
		n := s.events() - before
		overheads, counts = append(overheads, max(took-span(n)*span(standin.Latency), 0)), append(counts, n)
	}
	if c.after != nil {
		c.after(s)
	}
	return median(overheads), median(counts)
}

// BenchmarkCalls times every tool and command in each kind of terminal, at a usual size and at ten times that.
func BenchmarkCalls(b *testing.B) {
	for _, program := range []string{"python3", "vim", "fzf", "make"} {
		testenv.Need(b, program)
	}
	for _, c := range timedCalls {
		calls.add(c.name)
	}
	for _, kind := range stages {
		b.Run(strings.Fields(kind.name)[0], func(b *testing.B) {
			s := newStage(b, kind.open)
			cells := make([][]string, len(timedCalls))
			for _, times := range []int{1, 10} {
				s.grow(times)
				for i, c := range timedCalls {
					if c.local && s.farHost != nil || c.byUser && s.userTypes == nil {
						continue
					}
					cells[i] = append(cells[i], overheadCell(c.measure(s)))
				}
			}
			calls.heads = append(calls.heads, kind.name)
			for i, cell := range cells {
				calls.rows[i] = append(calls.rows[i], strings.Join(cell, " / "))
			}
		})
	}
}

func overheadCell(overhead span, n events) string {
	text := fmt.Sprintf("%.0f", time.Duration(overhead).Seconds()*1000)
	if overhead > overheadLimit {
		text = "**" + text + "**"
	}
	if n > 0 {
		text += fmt.Sprintf(" (%d)", n)
	}
	return text
}
