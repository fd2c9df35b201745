//go:build linux || darwin

package tty

import (
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"termbridge/internal/test/testenv"
)

// A session is an interactive bash on a pty.
type session struct {
	path    string
	pid     int
	master  *os.File
	t       testing.TB
	printed *testenv.Recording
}

func startSession(t testing.TB) *session {
	t.Helper()
	master, slave, err := OpenPTY()
	if err != nil {
		t.Fatal(err)
	}
	if err := unix.IoctlSetWinsize(int(master.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Col: 100, Row: 30}); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(testenv.Need(t, "bash"), "--norc", "--noprofile")
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + cmd.Dir, "TERM=xterm", "PS1=prompt> ", "HISTFILE="}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = slave, slave, slave
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	s := &session{path: slave.Name(), pid: cmd.Process.Pid, master: master, t: t, printed: testenv.Record(master)}
	t.Cleanup(func() {
		device, _ := deviceAt(s.path)
		for _, p := range kinfoOnTerminal(device) {
			_ = syscall.Kill(p.pid, syscall.SIGKILL)
		}
		_, _, _, _ = cmd.Process.Kill(), slave.Close(), master.Close(), cmd.Wait()
	})
	testenv.WaitFor(t, s.printed.Text, "prompt> ")
	return s
}

// run types a line and waits for 42, which each command here prints when it is ready.
func (s *session) run(line string) {
	s.t.Helper()
	if _, err := s.master.WriteString(line + "\n"); err != nil {
		s.t.Fatal(err)
	}
	testenv.WaitFor(s.t, s.printed.Text, "=42")
}

func (s *session) await(what string, ok func(Front) bool) (front Front) {
	s.t.Helper()
	testenv.Eventually(s.t, what, func() (string, bool) {
		front = Inspect(s.path, s.pid)
		return fmt.Sprintf("%+v %+v\n%s", front, front.Modes, s.printed.Text()), ok(front)
	})
	return front
}

func names(job []Process) string {
	var all []string
	for _, p := range job {
		all = append(all, p.Name())
	}
	return strings.Join(all, " ")
}

const ready = "echo =$((6*7)); "

func TestInput(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells")
	}
	const python, node = "python3 -c 'import select, socket, sys, threading, time\nprint(\"=%d\" % (6*7))\n", `node -e 'console.log("=" + 6*7);`
	const listen = `s = socket.create_server(("127.0.0.1", 0)); `
	for _, c := range []struct {
		name, program, line string
		want                Input
	}{
		{"cat", "cat", ready + "cat", Reading},
		{"/dev/tty", "cat", ready + "cat /dev/tty </dev/null", Reading},
		{"start of a pipeline", "cat", ready + "cat | sort", Reading},
		{"end of a pipeline", "sleep", ready + "sleep 100 | cat /dev/tty", Reading},
		{"sh read", "sh", ready + "sh -c 'read x'", Reading},
		{"bash read", "bash", ready + "read x", Reading},
		{"bash read with a timeout", "bash", ready + "read -t 100 x", Polling},
		{"zsh read", "zsh", ready + "zsh -fc 'read x'", Reading},
		{"python input", "python3", python + "input()'", Reading},
		{"python thread", "python3", python + "threading.Thread(target=sys.stdin.read).start(); time.sleep(100)'", Reading},
		{"select", "python3", python + "select.select([0], [], [])'", Polling},
		{"poll", "python3", python + "p = select.poll(); p.register(0, select.POLLIN); p.poll()'", Polling},
		{"epoll in a select", "python3", python + "e = select.epoll(); e.register(0, select.EPOLLIN); select.select([e], [], [])'", Polling},
		{"node readline", "node", node + `readline.createInterface(process.stdin, process.stdout).question("?", () => {})'`, Polling},
		{"less", "less", ready + "seq 100 | less", Reading},
		{"vim", "vim", ready + "vim -u NONE -i NONE", Polling},
		{"sleep", "sleep", ready + "sleep 100", Working},
		{"busy loop", "sh", ready + "sh -c 'while :; do :; done'", Working},
		{"pipe reader", "sleep", ready + "sleep 100 | cat", Working},
		{"select on a socket", "python3", python + listen + "select.select([s], [], [0])'", Working},
		{"poll on a socket", "python3", python + listen + "p = select.poll(); p.register(s); p.register(0, 0); p.poll()'", Working},
		{"select as a sleep", "python3", python + "select.select([], [], [], 100)'", Working},
		{"node server", "node", node + `http.createServer().listen(0, "127.0.0.1")'`, Working},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			testenv.Need(t, c.program)
			s := startSession(t)
			s.run(c.line)
			// Anything is Working on its way to a read, so the answer has to last.
			streak := 0
			s.await(string(c.want), func(f Front) bool {
				if streak++; f.Input != c.want || !strings.Contains(names(f.Job), c.program) {
					streak = 0
				}
				return streak == 15
			})
		})
	}
}

func TestJob(t *testing.T) {
	for name, c := range map[string]struct{ line, want string }{
		"shell":          {ready, "bash"},
		"background job": {"sleep 100 & " + ready, "bash"},
		"pipeline":       {ready + "sleep 100 | cat | sort", "sleep cat sort"},
		"dead leader":    {ready + "true | sleep 100", "sleep"},
		"script":         {ready + "sh -c 'sleep 100; true'", "sh sleep"},
		"substitution":   {ready + "x=$(exec sleep 100)", "bash sleep"},
		"zombie":         {ready + "sh -c 'true & exec sleep 100'", "sleep"},
		"nested shell":   {ready + "bash --norc -ic 'true | sleep 100 | cat; true'", "sleep cat"},
		"odd name":       {`ln -s "$(command -v cat)" 'a) R (b'; ` + ready + "'./a) R (b'", "a) R (b"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := startSession(t)
			s.run(c.line)
			s.await(c.want, func(f Front) bool {
				searched := reflect.DeepEqual(Inspect(s.path, 0).Job, f.Job)
				misled := reflect.DeepEqual(Inspect(s.path, os.Getpid()).Job, f.Job)
				return names(f.Job) == c.want && searched && misled && reflect.DeepEqual(sysctlJob(s.path), f.Job)
			})
		})
	}
}

func TestModesAndSize(t *testing.T) {
	t.Parallel()
	s := startSession(t)
	s.await("a line editor", func(f Front) bool { return f.Modes != nil && f.Modes.Editing() })
	s.run(ready + "read -s x")
	s.await("a password prompt", func(f Front) bool { return f.Modes.Password() })
	s.run("\nstty raw; sleep 100")
	s.await("raw mode", func(f Front) bool { return f.Modes.Relaying() })
	if cols, rows, ok := Size(s.path); cols != 100 || rows != 30 || !ok {
		t.Errorf("size %dx%d, %v", cols, rows, ok)
	}
}

func TestWhatIsNoTerminal(t *testing.T) {
	for _, path := range []string{"", "/dev/null", "/dev/no-such-tty", t.TempDir()} {
		if front := Inspect(path, os.Getpid()); !reflect.DeepEqual(front, Front{}) || sysctlJob(path) != nil {
			t.Errorf("%q: %+v", path, front)
		}
		if _, err := Unread(path); err == nil || Withdraw(path) == nil {
			t.Errorf("%q has input", path)
		}
		if _, _, ok := Size(path); ok {
			t.Errorf("%q has a size", path)
		}
	}
}

func self(t *testing.T) string {
	t.Helper()
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestInherited(t *testing.T) {
	if os.Getenv("READ_A_LINE") != "" {
		_, _ = fmt.Scanln()
		return
	}
	t.Parallel()
	s := startSession(t)
	has := func(entry string) bool { return Inherited(s.pid, entry) }
	s.run("export MARK=abc; " + ready)
	if has("MARK=abc") {
		t.Error("an export counts as inherited")
	}
	// macOS hides the environment of its own programs, so the shell becomes this one.
	s.run("exec env READ_A_LINE=1 '" + self(t) + "' -test.run='^TestInherited$'")
	s.await("the new environment", func(Front) bool { return has("READ_A_LINE=1") })
	if !slices.Contains(sysctlEnviron(s.pid), "MARK=abc") {
		t.Error("sysctl does not show the variable")
	}
	if !has("MARK=abc") || has("MARK=ab") || has("ARK=abc") {
		t.Error("only the whole entry should match")
	}
}

func TestAncestry(t *testing.T) {
	t.Parallel()
	line := Ancestry(os.Getpid())
	if len(line) < 2 || line[0].PID != os.Getpid() || line[1].PID != os.Getppid() {
		t.Fatalf("got %v", line)
	}
	if onAMac := sysctlAncestry(os.Getpid()); !reflect.DeepEqual(onAMac, line) {
		t.Errorf("sysctl says %v, not %v", onAMac, line)
	}
	if os.Getenv("PRINT_ANCESTRY") != "" {
		fmt.Println(line, "=42")
		return
	}
	s := startSession(t)
	s.run("PRINT_ANCESTRY=1 '" + self(t) + "' -test.run='^TestAncestry$'")
	testenv.WaitFor(t, s.printed.Text, "PASS")
	if want := fmt.Sprint(Ancestor{s.pid, s.path}, line[0]); !strings.Contains(s.printed.Text(), want) {
		t.Errorf("want %s in:\n%s", want, s.printed.Text())
	}
}

func TestUnreadInputIsCountedAndWithdrawn(t *testing.T) {
	t.Parallel()
	s := startSession(t)
	s.run(ready + "sleep 100")
	s.await("sleep", func(f Front) bool { return f.Program() == "sleep" && f.Modes.Canonical })
	unread := func(typed string, want int) {
		t.Helper()
		if _, err := s.master.WriteString(typed); err != nil {
			t.Fatal(err)
		}
		if got, err := Unread(s.path); got != want || err != nil {
			t.Fatalf("after %q: %d bytes are unread, want %d: %v", typed, got, want, err)
		}
	}
	unread("one", 0)
	unread("\ntwo", len("one\n"))
	if err := Withdraw(s.path); err != nil {
		t.Fatal(err)
	}
	unread("", 0)
	unread("\n", 1) // "two" has gone as well
}

func TestExecutableOfAShellThatWasStartedUnderAnotherName(t *testing.T) {
	t.Parallel()
	s := startSession(t)
	s.run(ready + "exec -a -other bash --norc --noprofile")
	shell := s.await("the new shell", func(f Front) bool { return f.Program() == "other" }).Job[0]
	for _, path := range []string{Executable(shell), sysctlExecutable(shell)} {
		if !strings.HasSuffix(path, "/bash") {
			t.Errorf("got %q", path)
		}
	}
}

// It is not parallel, so that this process has only one child on a terminal.
func TestTerminalOfAChild(t *testing.T) {
	s := startSession(t)
	for _, find := range []func(int) string{childTerminal, sysctlChildTerminal} {
		if own, shells := find(os.Getpid()), find(s.pid); own != s.path || shells != "" {
			t.Errorf("got %q and %q, want %q and none", own, shells, s.path)
		}
	}
}

func BenchmarkInspectAtAPrompt(b *testing.B) {
	s := startSession(b)
	for b.Loop() {
		Inspect(s.path, s.pid)
	}
}
