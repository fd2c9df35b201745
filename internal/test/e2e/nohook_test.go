//go:build unix

package e2e

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"termbridge/internal/shell"
	"termbridge/internal/test/testenv"
)

func TestNestedDash(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		testenv.Need(t, "dash")
		r.Run("PS1='d$ ' dash").Want(t, "state=waiting")
		runCases(t, r, "commands.json", "zsh", nil) // these are all plain sh
		runCases(t, r, "more-commands.json", "dash", nil)
		r.Run("echo 'open").Want(t, "state=rejected")

		r.leave("sh -c 'echo started; exec sleep 100'")
		r.Run("echo no").Want(t, "state=busy reason=running")
		r.interrupt()
		lacks(t, r.wait().Want(t, "state=finished exit=130").Text, "printf")

		r.userTypes("echo half")
		r.shows("echo half")
		r.Run("echo no").Want(t, "state=busy reason=typing")
		r.userTypes(" done\r")
		r.shows("\nhalf done\nd$")

		r.Run("exit 5").Want(t, "state=finished exit=5")
		r.ok("echo $0 | grep -c bash", "1")
	})
}

func TestExitOfAShellInsideOneWithoutTheKey(t *testing.T) {
	each(t, bash, func(t *testing.T, r *rig) {
		r.useApplesBash()
		r.start().Run("PS1='$ ' dash").Want(t, "state=waiting")
		r.Run("exit 5").Want(t, "state=finished exit=5")
		r.ok(`printf '100%%\r'`, "100%")
		r.ok("echo next", "next")
	})
}

func TestBuiltinReadInDashIsNotAPrompt(t *testing.T) {
	each(t, []string{"dash"}, func(t *testing.T, r *rig) {
		r.asOnLinux().Run(`printf 'Name: '; read n; echo "hi $n"`).Want(t, "state=waiting reason=input").WantText(t, "Name:")
		r.Run("echo no").Want(t, "state=busy")
		r.Call("write_to_terminal", args{"command": "Ann"})
		r.wait().Want(t, "state=finished exit=0").WantText(t, "Name: Ann\nhi Ann")
	})
}

func TestNestedAndReplacedShells(t *testing.T) {
	each(t, hookedShells, func(t *testing.T, r *rig) {
		r.start().Run(r.shell).Want(t, "state=waiting")
		works(t, r)
		r.Run("exit 3").Want(t, "state=finished exit=3")
		works(t, r)
		r.Run("exec "+r.shell).Want(t, "state=waiting")
		works(t, r)
	})
}

func TestScriptIsNotAPrompt(t *testing.T) {
	bothOnLinux(t, func(t *testing.T, r *rig) {
		r.home.Write("script", "printf '$ '; read -r line </dev/tty; echo \"$line\" >got\n")
		for _, command := range []string{"sh script", "bash -c '. ./script'", "sh <script", "cat script | sh"} {
			r.Run(command).Want(t, "state=waiting reason=input")
			r.Call("run_command", args{"command": "echo no", "remote": true}).Want(t, "state=busy reason=running")
			r.answer("mine")
			r.wait().Want(t, "state=finished")
			r.ok("cat got", "mine")
		}
	})
}

// sshCommand sets up an sshd that serves one connection on loopback, and returns the command that logs in and runs shell.
func sshCommand(t *testing.T, r *rig, shell string) string {
	sshd, dir := testenv.Need(t, "/usr/sbin/sshd"), r.home.Dir
	if os.Geteuid() == 0 {
		if err := os.MkdirAll("/run/sshd", 0o755); err != nil { // sshd insists on it when it is root
			t.Fatal(err)
		}
	}
	for _, key := range []string{"host", "user"} {
		if out, err := exec.Command("ssh-keygen", "-q", "-N", "", "-t", "ed25519", "-f", filepath.Join(dir, key)).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	config := r.home.Write("sshd_config", fmt.Sprintf(
		"HostKey %[1]s/host\nAuthorizedKeysFile %[1]s/user.pub\nStrictModes no\nPasswordAuthentication no\nPermitUserRC no\nSetEnv HOME=%[1]s\n", dir))
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		conn, err := listener.AcceptTCP()
		if err != nil {
			return
		}
		socket, _ := conn.File()
		cmd := exec.CommandContext(t.Context(), sshd, "-i", "-f", config)
		cmd.Stdin, cmd.Stdout = socket, socket
		_ = errors.Join(cmd.Run(), socket.Close(), conn.Close()) // a failure shows as ssh's
	}()
	return fmt.Sprintf("ssh -q -t -F none -i user -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -p %d 127.0.0.1 'cd %s; export LANG=%s; exec %s'",
		listener.Addr().(*net.TCPAddr).Port, dir, testenv.Locale(), testenv.Need(t, shell))
}

func TestBehindSSH(t *testing.T) {
	each(t, []string{"bash", "zsh", "fish", "dash"}, func(t *testing.T, r *rig) {
		far := r.shell
		r.shell = "bash"
		r.start().Call("run_command", args{"command": sshCommand(t, r, far), "until": `[$#%>] *$`}).Want(t, "state=running matched=true")
		has(t, r.Run("echo no").Want(t, "state=busy program=ssh").Status["hint"], "remote=true")
		remote := func(command string, more args) testenv.Result {
			call := args{"command": command, "remote": true}
			maps.Copy(call, more)
			return r.Call("run_command", call)
		}
		remote("echo $SSH_CONNECTION | cut -d' ' -f1; sh -c 'exit 3'", nil).Want(t, "state=finished exit=3").WantText(t, "127.0.0.1")
		remote("true", nil).Want(t, "exit=0")
		_, since, _ := strings.Cut(r.text(), "\n127.0.0.1\n")
		has(t, since, "true")
		lacks(t, since, shell.GreetingStart)
		runCases(t, r, "more-commands.json", map[bool]string{false: "dash", true: "far-fish"}[far == "fish"], args{"remote": true})
		remote("echo "+strings.Repeat("é", 3000)+" | wc -c | xargs", nil).Want(t, "exit=0").WantText(t, "6001")

		remote("sh -c 'echo started; exec sleep 100'", args{"until": "^started"}).Want(t, "state=running")
		remote("echo no", nil).Want(t, "state=busy reason=running")
		r.interrupt()
		r.wait().Want(t, "state=finished exit=130")

		// What reads the far terminal cannot be seen, so silence behind text is passed on, once.
		asked := remote(`sh -c 'printf "Name: "; read n; echo "hi $n"'`, nil).Want(t, "state=running").WantText(t, "Name:")
		has(t, asked.Status["hint"], "may be a prompt")
		r.answer("Ann")
		has(t, r.wait().Want(t, "state=finished exit=0").Text, "hi Ann")

		remote("exit 7", nil).Want(t, "state=finished exit=7")
		r.ok("echo \"local$SSH_CONNECTION\"", "local")
	})
}

func TestTmuxSaysWhyNot(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		testenv.Need(t, "tmux")
		r.Run("tmux -S socket -f /dev/null new 'sh -c \"read a\"'").Want(t, "state=waiting reason=fullscreen")
		has(t, r.Call("run_command", args{"command": "echo no", "remote": true}).Want(t, "state=busy").Status["hint"], "tmux", "exact")
		r.answer("bye")
		r.wait().Want(t, "state=finished")
	})
}
