package e2e

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"termbridge/applescript"
	"termbridge/internal/backend/holder"
	"termbridge/internal/sys/ptyproc"
	"termbridge/internal/test/standin"
	"termbridge/internal/test/testenv"
	"termbridge/internal/test/testenv/desk"
)

type args = testenv.Args

var (
	hookedShells = []string{"bash", "zsh", "fish"}
	bash         = []string{"bash"}
)

// macRoot has a space, as termbridge's folder does on a Mac.
const macRoot = ".library/Application Support"

// realITerm is set by "make test-iterm", which runs the contract suite against the app itself.
var realITerm = os.Getenv("TERMBRIDGE_TEST_ITERM") != ""

// A rig is a user with a terminal, and an agent with a server.
type rig struct {
	*testenv.Client
	t       *testing.T
	home    *testenv.Home
	backend string
	shell   string
	flags   []string
	mac     bool          // termbridge sees a job as macOS does
	app     *standin.App  // with the stand-in only
	pane    *standin.Pane // the user's first
	viewer  *holder.Viewer
	tmux    *desk.Tmux // with tmux only
	desk    *desk.Desk // the terminal that the user's tmux client is in
}

// backends returns those that a test runs on. tmux shares most of its code with iTerm2, so it gets the contract alone.
func backends(t *testing.T) []string {
	switch {
	case realITerm:
		return []string{"iterm"}
	case runtime.GOOS == "windows":
		return []string{"pty"}
	case strings.HasPrefix(t.Name(), "TestContract") || os.Getenv("TERMBRIDGE_TEST_TMUX") != "":
		return []string{"pty", "iterm", "tmux"}
	}
	return []string{"pty", "iterm"}
}

// each runs a test on every back end with each shell. The test starts the rig.
func each(t *testing.T, shells []string, test func(*testing.T, *rig)) {
	if runtime.GOOS == "windows" && len(shells) > 0 {
		t.Skip("its commands are written for Unix")
	}
	t.Parallel()
	for _, backend := range backends(t) {
		for _, shell := range shells {
			t.Run(backend+"/"+shell, func(t *testing.T) {
				t.Parallel()
				test(t, newRig(t, backend, shell))
			})
		}
	}
}

// everywhere runs a test as each does, and in PowerShell too. On Windows it runs it in cmd alone.
// The rig is already started.
func everywhere(t *testing.T, shells []string, test func(*testing.T, *rig)) {
	other := "pwsh"
	if runtime.GOOS == "windows" {
		shells, other = nil, "cmd"
	}
	each(t, shells, func(t *testing.T, r *rig) { test(t, r.start()) })
	if !realITerm {
		t.Run("pty/"+other, func(t *testing.T) {
			t.Parallel()
			test(t, newRig(t, "pty", other).start())
		})
	}
}

// orCmd picks a command for the rig's shell. Those that call sh do for PowerShell too.
func (r *rig) orCmd(unix, cmd string) string {
	if r.shell == "cmd" {
		return cmd
	}
	return unix
}

// sleeper returns a command that prints "started", and then runs until it is interrupted.
func (r *rig) sleeper() string {
	return r.orCmd("sh -c 'echo started; exec sleep 100'", "%helper% sleep")
}

// interrupted returns the status of a sleeper after Ctrl-C.
func (r *rig) interrupted() string {
	return "state=finished exit=" + r.orCmd("130", "-1073741510") // STATUS_CONTROL_C_EXIT
}

// both runs a test on every back end, with bash, already started.
func both(t *testing.T, test func(*testing.T, *rig)) {
	each(t, bash, func(t *testing.T, r *rig) { test(t, r.start()) })
}

func newRig(t *testing.T, backend, shell string) *rig {
	r := &rig{t: t, home: testenv.NewHome(t), backend: backend, shell: shell}
	r.home.Checked = shell == "bash" && strings.HasPrefix(t.Name(), "TestContract")
	r.mac = backend == "iterm" && os.Getenv("TERMBRIDGE_TEST_VIEW") != "linux" || backend == "tmux" && shell == "zsh"
	if r.mac {
		r.home.MoveRoot(macRoot)
	}
	if shell == "cmd" { // Windows has no sh, so this program stands in: helper_windows_test.go
		self, err := os.Executable()
		if err != nil {
			t.Fatal(err)
		}
		r.home.Env = append(r.home.Env, `helper="`+self+`" helper`)
	}
	return r
}

// start opens the user's terminal, if there is one to open, and a server with these flags.
func (r *rig) start(flags ...string) *rig {
	r.t.Helper()
	path := testenv.Shell(r.t, r.shell)
	r.flags = append([]string{"--backend", r.backend, "--shell", path}, flags...)
	if r.backend == "iterm" && !realITerm {
		r.app = standin.Start(r.t, r.home, path)
		r.pane = r.app.NewWindow()
	}
	r.home.MacView = r.mac
	if r.backend == "tmux" {
		r.tmux = desk.StartTmux(r.t, r.home, path)
		r.desk = desk.Open(r.t, r.home, ptyproc.Size{Cols: 80, Rows: 24}, "tmux", "-u", "attach")
		r.tmux.AwaitClients(1)
	}
	r.Client = r.serve()
	r.t.Cleanup(r.showIfFailed)
	if r.pane != nil || r.tmux != nil {
		r.awaitStartUp()
	}
	if realITerm && r.backend == "iterm" {
		id := r.openRealWindow()
		r.Call("read_screen", args{"session": "active"}).Want(r.t, "session="+id[:8])
		r.Run("cd '" + r.home.Dir + "' && exec env HOME='" + r.home.Dir + "' ZDOTDIR='" + r.home.Dir + "' " + path + " -l")
	}
	return r
}

// awaitStartUp waits, as the user would, for their terminal to show its first prompt. Until then a slow shell is rightly busy.
func (r *rig) awaitStartUp() {
	r.t.Helper()
	if r.shell == "pwsh" { // it prints a banner first
		r.atPrompt()
		return
	}
	testenv.Eventually(r.t, "the shell to start", func() (string, bool) {
		text := r.text()
		return text, strings.TrimSpace(text) != ""
	})
}

// openRealWindow opens a window of the real iTerm2 as its user would, so that it has the focus.
func (r *rig) openRealWindow() (id string) {
	bridge := applescript.New("")
	id, err := bridge.NewWindow(r.t.Context(), "")
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() {
		defer func() { _ = bridge.Close() }()
		panes, _ := bridge.Layout(context.Background()) // at worst the window stays open
		for _, p := range panes {
			if p.ID == id {
				_ = bridge.ClosePane(context.Background(), p.Address)
			}
		}
	})
	return id
}

// showIfFailed logs what the user saw, which is all there is to go on when a failure is rare.
func (r *rig) showIfFailed() {
	if !r.t.Failed() {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), testenv.Patience)
	defer cancel()
	seen, err := r.Try(ctx, "read_terminal_output", args{"linesOfOutput": 40})
	if err == nil {
		r.t.Logf("the terminal:\n%.4000s", seen.Raw)
	}
	// A pane goes with its shell, and a server may have been stopped, so these are asked too.
	var last string
	if r.pane != nil {
		last = r.pane.Text()
	} else if r.desk != nil {
		last = ansi.Strip(r.desk.Raw()) // tmux's screen is gone once it has exited
	}
	if last != "" && (err != nil || seen.IsError || seen.Status["state"] == "closed") {
		r.t.Logf("the pane's last text:\n%s", last[max(len(last)-4000, 0):])
	}
}

// serve starts one more server.
func (r *rig) serve() *testenv.Client { return r.home.Serve(r.flags...) }

// ok runs a command that must succeed and print exactly text.
func (r *rig) ok(command, text string) testenv.Result {
	r.t.Helper()
	return r.Run(command).Want(r.t, "state=finished exit=0").WantText(r.t, text)
}

// leave starts a command that goes on once it has printed "started".
func (r *rig) leave(command string) testenv.Result {
	r.t.Helper()
	return r.Call("run_command", args{"command": command, "until": "^started"}).Want(r.t, "state=running matched=true")
}

// offer runs a command under --confirm, without waiting for the user's Enter.
func (r *rig) offer(command string) testenv.Result {
	return r.Call("run_command", args{"command": command, "timeout_seconds": 0.7})
}

func (r *rig) wait() testenv.Result { return r.Call("wait_for_terminal", nil) }

func (r *rig) interrupt() {
	r.t.Helper()
	if res := r.Call("send_control_character", args{"letter": "c"}); res.IsError {
		r.t.Fatal(res.Raw)
	}
}

func (r *rig) answer(text string) testenv.Result {
	return r.Call("send_keys", args{"text": text, "keys": []string{"enter"}})
}

// text returns what the user sees.
func (r *rig) text() string {
	if r.pane != nil {
		return r.pane.Text()
	}
	if r.tmux != nil {
		return r.tmux.Text("%0")
	}
	return r.Call("read_terminal_output", args{"linesOfOutput": 200}).Raw
}

func (r *rig) shows(want string) {
	r.t.Helper()
	testenv.WaitFor(r.t, r.text, want)
}

// atPrompt waits until the last line is an empty prompt of the test home's.
func (r *rig) atPrompt() {
	r.t.Helper()
	testenv.Eventually(r.t, "a prompt", func() (string, bool) {
		text := r.text()
		last := text[strings.LastIndexAny(text, "\n ")+1:]
		return text, last == "$" || last == "%" || last == "~>" || last == "PS>" || strings.HasSuffix(text, r.home.Dir+">")
	})
}

// userTypes presses keys as the person at the keyboard.
func (r *rig) userTypes(keys string) {
	r.t.Helper()
	if r.pane != nil {
		r.pane.Type(keys)
		return
	}
	if r.desk != nil {
		r.desk.Press(keys)
		return
	}
	if r.viewer == nil {
		name := r.Call("read_screen", nil).Status["session"]
		viewer, err := holder.Join(r.t.Context(), r.home.Dirs, name, holder.JoinOptions{})
		if err != nil {
			r.t.Fatal(err)
		}
		r.viewer = viewer
		r.t.Cleanup(viewer.Close)
		go func() {
			for viewer.Next().Kind != holder.Ended {
			}
		}()
	}
	r.viewer.Type([]byte(keys))
}

// gate returns a command that blocks, silent and not reading the terminal, until open is called or the test ends.
func (r *rig) gate(name string) (command string, open func()) {
	return r.orCmd("sh -c 'while [ -d ~ ] && [ ! -e ~/"+name+" ]; do sleep 0.04; done'", "%helper% await "+name), func() { r.home.Write(name, "") }
}

func (r *rig) exists(name string) bool {
	_, err := os.Stat(filepath.Join(r.home.Dir, name))
	return err == nil
}

func (r *rig) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(r.home.Dir, name))
	return string(text)
}

// cli runs a termbridge command that must succeed, and returns its output.
func (r *rig) cli(args ...string) string {
	r.t.Helper()
	out, err := r.home.Command(args...).CombinedOutput()
	if err != nil {
		r.t.Fatalf("termbridge %v: %v\n%s", args, err, out)
	}
	return string(out)
}

type execution struct {
	Stdout, Stderr, ResolvedCommand, ErrorCode, Message, Suggestion, State, Reason, Session, Hint string
	ExitCode                                                                                      *int
	Omitted                                                                                       int

	raw string
}

// execute stores a command and runs it.
func (r *rig) execute(command string, call args) (e execution) {
	r.t.Helper()
	if res := r.Call("setProjectCommand", args{"projectName": "app", "key": "it", "value": command}); res.IsError {
		r.t.Fatal(res.Raw)
	}
	call["projectName"], call["commandKey"] = "app", "it"
	e.raw = r.Call("executeCommand", call).Raw
	if err := json.Unmarshal([]byte(e.raw), &e); err != nil || utf8.RuneCountInString(e.raw) > 20_000 {
		r.t.Fatalf("%v in %d bytes: %.500s", err, len(e.raw), e.raw)
	}
	return e
}

func (e execution) want(t *testing.T, exit int, stdout string) execution {
	t.Helper()
	if e.State != "finished" || e.ExitCode == nil || *e.ExitCode != exit || e.Stdout != stdout || (e.ErrorCode == "COMMAND_FAILED") != (exit != 0) {
		t.Fatalf("want exit %d and %q, got %.2000s", exit, stdout, e.raw)
	}
	return e
}

// keepsOff checks that no tool touches the line.
func keepsOff(t *testing.T, r *rig) {
	t.Helper()
	r.Run("touch agent").Want(t, "state=busy reason=typing").WantError(t, "")
	r.Call("write_to_terminal", args{"command": ""}).Want(t, "state=busy reason=typing")
	r.Call("send_control_character", args{"letter": "C"}).Want(t, "state=busy reason=typing")
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("want %q in:\n%.3000s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("want no %q in:\n%.3000s", part, text)
		}
	}
}
