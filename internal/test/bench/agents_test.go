//go:build unix

package bench

import (
	"regexp"
	"strconv"
	"strings"

	"termbridge/internal/backend/holder"
	"termbridge/internal/test/testenv"
	"termbridge/internal/text/excerpt"
)

// An agent uses one server's tools as their descriptions say, with default arguments.
type agent interface {
	// begin starts a command, and poll asks about it once. Both report whether it has ended.
	begin(command string) bool
	poll() bool
	// giveUp is the last thing to try when a command's end is never reported.
	giveUp()
	// open starts a program that asks questions, and answer gives it a line. Both return once it shows want.
	open(command, want string)
	answer(line, want string)
	// press sends keys to a full-screen program: by termbridge's names, and as bytes. It returns once that shows want.
	press(names []string, bytes, want string)
	// runFar runs a command in the far shell that open has logged in to. It returns once that shows want.
	runFar(command, want string)
	// investigate lets the user run a command, which shows want, and then tries to learn how it went.
	investigate(command, want string)
	bill() *meter
}

// A meter counts the calls to a server, and the characters of their results.
type meter struct {
	name    string
	server  *server
	home    *testenv.Home
	calls   int
	results strings.Builder
}

func (m *meter) bill() *meter { return m }

func (m *meter) call(tool string, arguments args) string {
	text := m.server.call(tool, arguments)
	m.calls++
	m.results.WriteString(text)
	return text
}

func (m *meter) characters() int { return excerpt.Length(m.results.String()) }

// find returns the last match of a pattern's group in a result that must have one.
func (m *meter) find(pattern, result string) string {
	matches := regexp.MustCompile(pattern).FindAllStringSubmatch(result, -1)
	if matches == nil {
		m.server.b.Fatalf("%s: no %s in %.500s", m.name, pattern, result)
	}
	return matches[len(matches)-1][1]
}

func (m *meter) number(pattern, result string) int {
	n, err := strconv.Atoi(m.find(pattern, result))
	check(m.server.b, err)
	return n
}

type bridgeAgent struct{ *meter }

func ended(result string) bool { return strings.HasPrefix(result, "state=finished") }

func (a bridgeAgent) begin(command string) bool {
	return ended(a.call("run_command", args{"command": command}))
}

func (a bridgeAgent) poll() bool             { return ended(a.call("wait_for_terminal", args{})) }
func (a bridgeAgent) giveUp()                { a.call("read_screen", args{}) }
func (a bridgeAgent) open(command, _ string) { a.begin(command) }

func (a bridgeAgent) answer(line, _ string) {
	a.call("send_keys", args{"text": line, "keys": []string{"enter"}})
}

func (a bridgeAgent) press(names []string, _, _ string) { a.call("send_keys", args{"keys": names}) }

func (a bridgeAgent) runFar(command, _ string) {
	a.call("run_command", args{"command": command, "remote": true})
}

func (a bridgeAgent) investigate(command, want string) {
	b := a.server.b
	look := func() string { return a.server.call("read_screen", args{}) }
	user, err := holder.Join(b.Context(), a.home.Dirs, a.find(`session=(\S+)`, look()), holder.JoinOptions{})
	check(b, err)
	defer user.Close()
	go func() {
		for user.Next().Kind != holder.Ended {
		}
	}()
	user.Type([]byte(command + "\r"))
	testenv.WaitFor(b, look, want)
	testenv.WaitFor(b, look, "state=idle")
	if list := a.call("list_commands", args{}); !strings.Contains(list, "output follows") {
		a.call("read_command_output", args{"command_id": a.number(`command_id=(\d+) by=user`, list)})
	}
}

// A tmuxAgent is spared the calls that find its pane, and looks only once the answer is showing.
type tmuxAgent struct {
	*meter
	tmux    *tmux
	command string
}

const pane = "%0"

func (a *tmuxAgent) begin(command string) bool {
	a.command = a.find(`tmux://command/([^/]+)/`, a.call("execute-command", args{"paneId": pane, "command": command}))
	return false
}

func (a *tmuxAgent) poll() bool {
	result := a.call("get-command-result", args{"commandId": a.command})
	return strings.HasPrefix(result, "Status: completed") || strings.HasPrefix(result, "Status: error")
}

func (a *tmuxAgent) giveUp()                   { a.call("capture-pane", args{"paneId": pane}) }
func (a *tmuxAgent) open(command, want string) { a.answer(command, want) }

func (a *tmuxAgent) answer(line, want string) {
	a.call("execute-command", args{"paneId": pane, "command": line, "rawMode": true})
	a.lookFor(want)
}

// press types the bytes as text, which its tool does without Enter.
func (a *tmuxAgent) press(_ []string, bytes, want string) {
	a.call("execute-command", args{"paneId": pane, "command": bytes, "noEnter": true})
	a.lookFor(want)
}

func (a *tmuxAgent) runFar(command, want string) { a.answer(command, want) }

func (a *tmuxAgent) investigate(command, want string) {
	a.tmux.command("send-keys", command, "Enter")
	a.lookFor(want)
}

func (a *tmuxAgent) lookFor(want string) {
	testenv.WaitFor(a.server.b, func() string { return a.tmux.command("capture-pane", "-p") }, want)
	a.call("capture-pane", args{"paneId": pane})
}

type commanderAgent struct {
	*meter
	pid int
}

// commanderWait is for start_process, which has no default. It is read_process_output's.
const commanderWait = 5000

func (a *commanderAgent) begin(command string) bool {
	result := a.call("start_process", args{"command": command, "timeout_ms": commanderWait, "shell": testenv.Need(a.server.b, "bash")})
	a.pid = a.number(`started with PID (\d+)`, result)
	return !strings.Contains(result, "Process is running")
}

func (a *commanderAgent) poll() bool {
	return strings.Contains(a.call("read_process_output", args{"pid": a.pid}), "Process completed")
}

func (a *commanderAgent) giveUp()                {}
func (a *commanderAgent) open(command, _ string) { a.begin(command) }

func (a *commanderAgent) answer(line, want string) {
	if !strings.Contains(a.call("interact_with_process", args{"pid": a.pid, "input": line}), want) {
		a.poll() // the answer of a program that then ends is left for this call
	}
}

// press can only send the bytes with a newline, to a program that has no terminal.
func (a *commanderAgent) press(_ []string, bytes, want string) { a.answer(bytes, want) }
func (a *commanderAgent) runFar(command, want string)          { a.answer(command, want) }

// investigate has nothing to call: Desktop Commander sees only the processes that it starts.
func (a *commanderAgent) investigate(_, _ string) {}
