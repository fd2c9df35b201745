//go:build unix

package e2e

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"

	"termbridge/internal/backend/holder"
	"termbridge/internal/test/testenv"
)

// checked starts a rig whose server, and the holders that it starts, fail the test by leaking a goroutine.
func (r *rig) checked() *rig {
	r.t.Helper()
	r.home.Checked = true
	return r.start()
}

// underLoad runs a test on every back end, checked for leaks.
func underLoad(t *testing.T, test func(*testing.T, *rig)) {
	each(t, bash, func(t *testing.T, r *rig) { test(t, r.checked()) })
}

func onPty(t *testing.T) *rig {
	t.Parallel()
	return newRig(t, "pty", "bash").checked()
}

func (r *rig) holderPID(session string) int {
	r.t.Helper()
	c, err := holder.Connect(r.t.Context(), r.home.Dirs, session)
	if err != nil {
		r.t.Fatal(err)
	}
	defer c.Release()
	return c.Session().Holder
}

// residentMiB returns the memory of the server and a session's holder together.
func (r *rig) residentMiB(session string) (total int) {
	r.t.Helper()
	out, err := exec.Command("ps", "-o", "rss=", "-p", fmt.Sprintf("%d,%d", r.Cmd.Process.Pid, r.holderPID(session))).Output()
	if err != nil {
		r.t.Fatal(err)
	}
	for field := range strings.FieldsSeq(string(out)) {
		kib, _ := strconv.Atoi(field)
		total += kib >> 10
	}
	return total
}

func (r *rig) storedMiB() int64 {
	var total int64
	_ = filepath.WalkDir(r.home.Dirs.State, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			total += info.Size()
		}
		return nil
	})
	return total >> 20
}

func withinLimit(t *testing.T, res testenv.Result) testenv.Result {
	t.Helper()
	if n := len(utf16.Encode([]rune(res.Raw))); n > 20_000 {
		t.Fatalf("the result has %d characters", n)
	}
	return res
}

// toEnd waits out a command that may take longer than one call.
func (r *rig) toEnd(res testenv.Result) testenv.Result {
	for withinLimit(r.t, res).Status["state"] == "running" {
		res = r.wait()
	}
	return res
}

// later makes a call in the background, and returns a way to get its result.
func later(ctx context.Context, c *testenv.Client, tool string, a args) func() (testenv.Result, error) {
	get := sync.OnceValues(func() (testenv.Result, error) { return c.Try(ctx, tool, a) })
	go func() { _, _ = get() }()
	return get
}

func (r *rig) runLater(command string) func() testenv.Result { return r.runLaterOn(r.Client, command) }

func (r *rig) runLaterOn(c *testenv.Client, command string) func() testenv.Result {
	get := later(r.t.Context(), c, "run_command", args{"command": command, "timeout_seconds": 50})
	return func() testenv.Result {
		r.t.Helper()
		res, err := get()
		if err != nil {
			r.t.Fatal(err)
		}
		return res
	}
}

// queue is runLaterOn for a command behind many others. On a slow machine they may use up its time, and it is then
// told to try again. It does so, since how many commands fit in one wait is a matter for the benchmark.
func (r *rig) queue(c *testenv.Client, command string) func() testenv.Result {
	get := r.runLaterOn(c, command)
	return func() testenv.Result {
		r.t.Helper()
		res := get()
		if res.Status["state"] == "busy" && strings.HasPrefix(res.Status["hint"], "Another call has this session") {
			return r.runLaterOn(c, command)()
		}
		return res
	}
}

func (r *rig) awaitFile(name string) {
	r.t.Helper()
	testenv.Eventually(r.t, name, func() (string, bool) { return "", r.read(name) != "" })
}

func TestYesLeftRunning(t *testing.T) {
	underLoad(t, func(t *testing.T, r *rig) {
		withinLimit(t, r.Call("run_command", args{"command": "yes", "until": "^y$"})).Want(t, "state=running")
		withinLimit(t, r.Call("wait_for_terminal", args{"timeout_seconds": 0.5})).Want(t, "state=running")
		withinLimit(t, r.Call("read_command_output", args{"search": "y"}))
		withinLimit(t, r.Call("read_terminal_output", args{"linesOfOutput": 1_000_000}))
		r.interrupt()
		withinLimit(t, r.wait()).Want(t, "state=finished exit=130")
		r.ok("echo next", "next")
	})
}

func TestOneHugeLine(t *testing.T) {
	r := onPty(t)
	line := func(megabytes int) testenv.Result {
		return r.toEnd(r.Run(fmt.Sprintf("printf start; head -c %d000000 /dev/zero | tr '\\0' x; echo end", megabytes))).Want(t, "state=finished exit=0")
	}
	session := line(5).Status["session"]
	memory, disk := r.residentMiB(session), r.storedMiB()
	has(t, line(50).Text, "xxxend")
	if grown := r.residentMiB(session) - memory; grown > 25 {
		t.Errorf("ten times the output took %d MiB more memory", grown)
	}
	if kept := r.storedMiB() - disk; kept > 32 {
		t.Errorf("%d MiB were kept of one command", kept)
	}
	page := withinLimit(t, r.Call("read_command_output", nil))
	has(t, page.Raw, "\nstartxxx", "32 MiB")
	r.ok("echo next", "next")
}

func TestRandomBytes(t *testing.T) {
	underLoad(t, func(t *testing.T, r *rig) {
		noise := make([]byte, 2<<20)
		_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
		r.home.Write("noise", string(noise))
		r.toEnd(r.Run("cat noise")).Want(t, "state=finished exit=0")
		r.ok("echo next", "next")
	})
}

func TestTerminalsAnswersAreNotTheUsersTyping(t *testing.T) {
	each(t, hookedShells, func(t *testing.T, r *rig) {
		r.start().Run(`printf '\033[c\033[6n'`).Want(t, "state=finished exit=0")
		r.ok("echo next", "next")
	})
}

func TestManyCallsFromTwoServers(t *testing.T) {
	r := onPty(t)
	servers := []*testenv.Client{r.Client, r.serve()}
	var results []func() testenv.Result
	for i := range 200 {
		results = append(results, r.queue(servers[i%2], fmt.Sprintf("echo %d >>ran; echo call-%d; (exit %d)", i, i, i)))
	}
	for i, get := range results {
		get().Want(t, fmt.Sprint("state=finished exit=", i)).WantText(t, fmt.Sprint("call-", i))
	}
	ran := strings.Fields(r.read("ran"))
	if slices.Sort(ran); len(ran) != 200 || len(slices.Compact(ran)) != 200 {
		t.Fatalf("not each ran once: %v", ran)
	}
}

func TestTwoServersShareAPane(t *testing.T) {
	t.Parallel()
	r := newRig(t, "iterm", "zsh").checked()
	servers := []*testenv.Client{r.Client, r.serve()}
	var results []func() testenv.Result
	for i := range 20 {
		results = append(results, r.queue(servers[i%2], fmt.Sprint("echo call-", i)))
	}
	for i, get := range results {
		get().Want(t, "state=finished exit=0").WantText(t, fmt.Sprint("call-", i))
	}
}

func TestInterruptGetsPastWaitingCalls(t *testing.T) {
	underLoad(t, func(t *testing.T, r *rig) {
		stuck := r.runLater("sh -c 'echo 1 >started; exec sleep 100'")
		r.awaitFile("started")
		var waiting []func() testenv.Result
		for i := range 12 {
			waiting = append(waiting, r.queue(r.Client, fmt.Sprint("echo ", i)))
		}
		r.Call("read_screen", nil).Want(t, "state=running")
		r.interrupt()
		stuck().Want(t, "state=finished exit=130")
		for i, get := range waiting {
			get().Want(t, "state=finished exit=0").WantText(t, fmt.Sprint(i))
		}
	})
}

// It runs alone, since fifty shells that start together leave no processor to any other test's.
func TestFiftySessions(t *testing.T) {
	r := newRig(t, "pty", "bash").checked()
	all := func(tool string, a func(name string) args, want string) {
		var results []func() (testenv.Result, error)
		for i := range 50 {
			results = append(results, later(t.Context(), r.Client, tool, a(fmt.Sprint("s", i))))
		}
		for i, get := range results {
			res, err := get()
			if err != nil {
				t.Fatal(err)
			}
			if res.Want(t, fmt.Sprint(want, " session=s", i)); tool == "run_command" {
				res.WantText(t, fmt.Sprint("s", i))
			}
		}
	}
	all("open_session", func(name string) args { return args{"name": name} }, "state=idle")
	all("run_command", func(name string) args { return args{"session": name, "command": "echo " + name} }, "state=finished exit=0")
	if listed := strings.Count(r.Call("list_sessions", nil).Raw, "session="); listed != 50 {
		t.Fatalf("%d sessions are listed", listed)
	}
	all("close_session", func(name string) args { return args{"session": name} }, "state=closed")
}
