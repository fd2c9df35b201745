//go:build unix

package e2e

import (
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"

	"termbridge/internal/test/testenv"
)

func TestQuestionsAreWaiting(t *testing.T) {
	bothOnLinux(t, func(t *testing.T, r *rig) {
		testenv.Need(t, "node")
		for _, command := range []string{
			`read -p 'Name: ' n; echo "hi $n"`,
			`read -e -p 'Name: ' n; echo "hi $n"`,
			`sh -c 'printf "Name: "; read n; echo "hi $n"'`,
			`node -e 'const l = require("readline").createInterface(process.stdin, process.stdout); l.question("Name: ", n => { console.log("hi " + n); l.close() })'`,
		} {
			r.Run(command).Want(t, "state=waiting reason=input").WantText(t, "Name:")
			r.Run("echo no").Want(t, "state=busy reason=running")
			r.Call("read_screen", nil).Want(t, "state=waiting reason=input")
			has(t, r.answer("Ann").Text, "hi Ann")
			r.wait().Want(t, "state=finished exit=0").WantText(t, "Name: Ann\nhi Ann")
		}
	})
}

func TestReportedQuestionDoesNotEndAWait(t *testing.T) {
	bothOnLinux(t, func(t *testing.T, r *rig) {
		r.Run(`read -p 'One? ' a; read -p 'Two? ' b; echo $a$b`).Want(t, "state=waiting")
		r.Call("wait_for_terminal", args{"timeout_seconds": 0}).Want(t, "state=waiting")
		r.userTypes("")
		done := make(chan testenv.Result)
		go func() { res, _ := r.Try(t.Context(), "wait_for_terminal", nil); done <- res }()
		r.Call("wait_for_terminal", args{"timeout_seconds": 1}).Want(t, "state=waiting")
		r.userTypes("1\r")
		(<-done).Want(t, "state=waiting reason=input").WantText(t, "One? 1\nTwo?")
	})
}

func TestSilenceIsNotWaiting(t *testing.T) {
	bothOnLinux(t, func(t *testing.T, r *rig) {
		r.ok("printf 'Continue? '; stty -echo; sleep 2.6 | cat; stty echo; echo done", "Continue? done")
		server := `node -e 'process.stdin.on("data", () => {}); console.log("listening"); setTimeout(() => process.exit(), 1000)'`
		r.ok(server, "listening")
	})
}

func TestFullScreenPrograms(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		has(t, r.Run("seq 500 | less").Want(t, "state=waiting reason=fullscreen").Text, "1\n2\n3\n")
		lacks(t, r.Call("send_keys", args{"keys": []string{"pagedown"}}).Text, "1\n2\n3\n")
		r.Call("send_keys", args{"text": "q"})
		r.wait().Want(t, "state=finished exit=0")
		if r.backend == "pty" && runtime.GOOS == "linux" { // this top does without the alternate screen
			r.Run("top -d 0.1").Want(t, "state=waiting reason=fullscreen")
		}
	})
}

func TestWriteCountsNoHistoryAsNew(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.home.Write("editor", `printf '\033[?1049h\033[H'; seq 9; printf 'Quit? '; read -r line; printf '\033[?1049l'; echo left`)
		r.toEnd(r.Run("seq 900"))
		r.Call("run_command", args{"command": "sh ~/editor", "timeout_seconds": 0})
		r.shows("Quit?")
		var lines int
		wrote := r.Call("write_to_terminal", args{"command": "y"})
		if _, err := fmt.Sscanf(wrote.Raw, "%d lines", &lines); err != nil || lines > 100 {
			t.Fatal(wrote.Raw)
		}
	})
}

func TestMenuShowsItsSelection(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pty", "bash").asOnLinux()
	r.home.Write("menu", `i=1
while printf '\033[H\033[2J'; do
  for n in 1 2 3; do [ $n = $i ] && printf '\033[7m'; printf 'item %s\033[m\n' $n; done
  read -rsn1 k; [ -z "$k" ] && break; read -rsn2 k; i=$((i+1))
done; echo chose $i`)
	r.Run("bash menu").Want(t, "state=waiting")
	r.Call("send_keys", args{"keys": []string{"down"}}).Want(t, "highlighted=2 cursor=4,1")
	r.Call("send_keys", args{"keys": []string{"enter"}})
	has(t, r.wait().Want(t, "state=finished").Text, "chose 2")
}

func TestREPLGetsNoShellSyntax(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		testenv.Need(t, "node")
		r.Call("run_command", args{"command": "node", "until": "^>"})
		r.Call("run_command", args{"command": "echo no", "remote": true}).Want(t, "state=busy program=node")
		r.Call("write_to_terminal", args{"command": "6 * 7"})
		r.shows("\n42\n")
		lacks(t, r.text(), "printf", "echo no")
	})
}

func TestKeysAtAPromptAreFollowed(t *testing.T) {
	each(t, hookedShells, func(t *testing.T, r *rig) {
		r.start().ok("true", "")
		r.Call("send_keys", args{"text": "echo by"})
		r.answer(" hand; false")
		r.wait().Want(t, "state=finished exit=1").WantText(t, "by hand")
		r.Call("send_keys", args{"text": "echo dropped"})
		r.Run("echo no").Want(t, "state=busy reason=typing")
		r.Call("send_keys", args{"keys": []string{"ctrl+c"}}).Want(t, "state=idle")
		r.ok("echo next", "next")
	})
}

func TestUntilSeesOnlyNewOutput(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		gate, open := r.gate("go")
		command := "echo ready 1; " + gate + "; echo ready 2; sleep 100"
		r.Call("run_command", args{"command": command, "until": `ready \d`}).Want(t, "state=running matched=true").WantText(t, "ready 1")
		r.Call("wait_for_terminal", args{"until": "ready", "timeout_seconds": 0.3}).Want(t, "state=running matched=")
		open()
		r.Call("wait_for_terminal", args{"until": "ready"}).Want(t, "matched=true").WantText(t, "ready 2")
	})
}

func TestLongWaitSendsProgress(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pty", "bash").start()
	gate, open := r.gate("go")
	var token atomic.Value
	r.OnNotification(func(n mcp.JSONRPCNotification) {
		if n.Method == "notifications/progress" && token.Swap(n.Params.AdditionalFields["progressToken"]) == nil {
			open()
		}
	})
	var req mcp.CallToolRequest
	req.Params.Name, req.Params.Arguments, req.Params.Meta = "run_command", args{"command": gate}, &mcp.Meta{ProgressToken: "p1"}
	if _, err := r.CallTool(t.Context(), req); err != nil || token.Load() != "p1" {
		t.Fatalf("token %v, error %v", token.Load(), err)
	}
}

func TestOutputPastTheScrollback(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		long := r.Run("seq 3000").Want(t, "state=finished exit=0")
		has(t, long.Text, "2999\n3000")
		if !strings.HasPrefix(long.Text, "1\n2\n") {
			t.Fatal(long.Raw)
		}
		lacks(t, r.ok("seq 3", "1\n2\n3").Raw, "dropped")
	})
}

func TestSecretsAreMasked(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		secret := "AKIA" + "Q7RZ3M5XW2LK9TPB"
		lacks(t, r.Run("echo "+secret).Want(t, "masked=1").Raw, secret)
		for _, tool := range []string{"read_terminal_output", "read_screen", "read_command_output"} {
			lacks(t, r.Call(tool, nil).Raw, secret)
		}
		r.Call("read_command_output", args{"search": "Q7RZ"}).WantText(t, "")
		r.Run(`printf "%$((COLUMNS - 9))s%s\n" "" ` + secret) // wraps inside the secret
		lacks(t, r.Call("read_screen", nil).Raw, secret[:9], secret[9:])
		log := r.cli("log")
		has(t, log, "echo", r.home.Dir)
		lacks(t, log, secret)
		r.flags = append(r.flags, "--no-mask")
		r.serve().Run("echo "+secret).WantText(t, secret)
	})
}
