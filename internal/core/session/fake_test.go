package session_test

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/session"
	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
)

// A fake is a terminal with a hooked shell in it, for tests on a virtual clock. It is its own back end and System.
// Its commands are "NAME VERB DURATION", in either case: work (without reading), ask or secret (read a line,
// for at most that long), or quiz (ask, twice).
type fake struct {
	fakeSetup
	dir string

	mu      sync.Mutex
	state   shell.State
	changed chan struct{}
	typed   uint64
	lines   []string // of the screen
	pending []key    // on the line, or in the tty's queue
	job     *fakeJob
	ran     []entered
	answers []entered
	offered string // the last token that the hook took
	born    time.Time
	looks   int
}

type fakeSetup struct {
	latency time.Duration // of each read and write, in a pane
	blind   bool          // as on macOS
	deaf    bool          // the hook ignores its key
	atWork  bool          // and the shell is seen to be busy
	kind    shell.Kind    // bash if empty
	lossy   bool          // a pane's writes seem to fail, though they arrive
	// slowStart holds up the second look at a shell that is starting, whose first prompt comes meanwhile.
	slowStart time.Duration
	// slowLook comes between finding the job and reading the tty's modes.
	slowLook time.Duration
}

func (s fakeSetup) pane() bool { return s.latency > 0 }

type key struct {
	char   byte
	byUser bool
}

// entered is a line, and who pressed its Enter.
type entered struct {
	text   string
	byUser bool
}

type fakeJob struct {
	verb  string
	row   int // where its output starts
	timer *time.Timer
}

const shellPID, jobPID = 1 << 30, 1<<30 + 1

func startFake(t *testing.T, setup fakeSetup) (*fake, *session.Manager) {
	f := &fake{fakeSetup: setup, dir: t.TempDir(), changed: make(chan struct{}), lines: []string{""}, born: time.Now()}
	if setup.slowStart == 0 {
		f.prompt(0)
	}
	t.Cleanup(func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.job != nil {
			f.job.timer.Stop()
		}
	})
	return f, session.New(fakeBackend{fake: f}, session.Options{Dirs: home.Under(f.dir), Hold: time.Hour, System: f})
}

type fakeBackend struct {
	terminal.Backend
	fake *fake
}

func (b fakeBackend) Active(context.Context, bool) (terminal.Terminal, error) {
	if b.fake.pane() {
		return b.fake, nil
	}
	return countingFake{b.fake}, nil
}

type countingFake struct{ *fake }

func (f countingFake) TypeIf(_ context.Context, typed uint64, cmd *shell.Command, keys string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if typed != f.typed {
		return terminal.ErrTyped
	}
	f.write(cmd, keys)
	return nil
}

func (f *fake) Info() terminal.Info {
	return terminal.Info{
		ID: "fake", Dir: f.dir, Born: f.born, Hook: shell.Hook{Dir: f.dir}, OwnsPTY: !f.pane(), Poll: max(4*f.latency, 5*time.Millisecond),
	}
}

func (f *fake) Status(ctx context.Context, seen uint64, wait time.Duration) (terminal.Status, error) {
	f.mu.Lock()
	if changed := f.changed; f.state.Seq == seen {
		f.mu.Unlock()
		select {
		case <-changed:
		case <-time.After(wait):
		case <-ctx.Done():
		}
		f.mu.Lock()
	}
	defer f.mu.Unlock()
	return terminal.Status{Shell: f.state, UserKeys: f.typed}, ctx.Err()
}

func (f *fake) Front(context.Context) (tty.Front, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.looks++; f.slowStart > 0 && f.looks == 2 {
		f.prompt(0)
		time.Sleep(f.slowStart)
	}
	front := tty.Front{Device: "fake", Job: []tty.Process{{PID: shellPID, Args: []string{"bash"}}}, Modes: &tty.Modes{Signals: true}, Input: tty.Reading}
	if f.job != nil {
		front.Job = []tty.Process{{PID: jobPID, Args: []string{f.job.verb}}}
		front.Modes = &tty.Modes{Canonical: true, Echo: f.job.verb != "secret", Signals: true}
	}
	if f.slowLook > 0 {
		f.mu.Unlock()
		time.Sleep(f.slowLook)
		f.mu.Lock()
		front.Modes.Canonical = f.job != nil
	}
	if f.atWork || f.job != nil && f.job.verb == "work" {
		front.Input = tty.Working
	}
	if f.blind {
		front.Input = tty.Unknown
	}
	return front, nil
}

func (f *fake) Tail(_ context.Context, n int) ([]string, error) {
	time.Sleep(f.latency)
	f.mu.Lock()
	defer f.mu.Unlock()
	lines := slices.Clone(f.lines[max(len(f.lines)-n, 0):])
	if last := len(lines) - 1; lines[last] == "" {
		lines = lines[:last]
	}
	return lines, nil
}

func (f *fake) Screen(ctx context.Context) (terminal.Screen, error) {
	rows, _ := f.Tail(ctx, 20)
	return terminal.Screen{Rows: rows, LastLine: rows[len(rows)-1]}, nil
}

func (f *fake) Output(context.Context) (terminal.Live, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.job == nil {
		return terminal.Live{}, nil
	}
	return terminal.Live{Text: strings.Join(f.lines[f.job.row:], "\n")}, nil
}

func (f *fake) Write(_ context.Context, keys string) error { return f.send(nil, keys) }

func (f *fake) Submit(_ context.Context, cmd shell.Command, keys string) error {
	return f.send(&cmd, keys)
}

func (f *fake) Kill(context.Context) error { return nil }

func (f *fake) Describe(_ shell.Hook, state shell.State, _ tty.Process) decide.Process {
	return decide.Process{Launched: true, Reporter: state.Hook != ""}
}

func (f *fake) Jobs(string, int) []tty.Job { return nil }

func (f *fake) Unread(string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return strings.LastIndexByte(textOf(f.pending), '\r') + 1
}

func (f *fake) TakeUnread(string) string { return "" }

func (f *fake) Withdraw(string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.job != nil {
		f.pending = nil
	}
	return nil
}

func (f *fake) send(cmd *shell.Command, keys string) error {
	time.Sleep(f.latency)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.write(cmd, keys)
	if f.lossy {
		return errors.New("the reply was lost")
	}
	return nil
}

func (f *fake) write(cmd *shell.Command, keys string) {
	if cmd != nil {
		f.state.Submit(*cmd)
	}
	if keys == f.state.LoadKeys() && f.job == nil {
		f.load()
		return
	}
	for _, char := range []byte(keys) {
		f.press(key{char, false})
	}
}

// userPresses is one key of the person's.
func (f *fake) userPresses(char byte) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.pane() {
		f.typed++
	}
	f.press(key{char, true})
}

func (f *fake) userTypes(text string) {
	for _, char := range []byte(text) {
		f.userPresses(char)
	}
}

// doing returns the verb of the running job, or "".
func (f *fake) doing() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.job == nil {
		return ""
	}
	return f.job.verb
}

func textOf(keys []key) string {
	var text []byte
	for _, k := range keys {
		text = append(text, k.char)
	}
	return string(text)
}

func (f *fake) print(text string) {
	for i, part := range strings.Split(text, "\r") {
		if i > 0 {
			f.lines = append(f.lines, "")
		}
		f.lines[len(f.lines)-1] += part
	}
}

func (f *fake) press(k key) {
	echoes := f.job == nil || f.job.verb != "secret"
	if k.char == 0x7f {
		if n := len(f.pending); n > 0 && f.pending[n-1].char != '\r' {
			f.pending = f.pending[:n-1]
			if last := &f.lines[len(f.lines)-1]; echoes && *last != "" {
				*last = (*last)[:len(*last)-1]
			}
		}
		return
	}
	if f.pending = append(f.pending, k); echoes {
		f.print(string(k.char))
	}
	f.read()
}

// read gives a whole line to whoever is reading.
func (f *fake) read() {
	end := strings.IndexByte(textOf(f.pending), '\r')
	if end < 0 || f.job != nil && f.job.verb == "work" {
		return
	}
	line := entered{textOf(f.pending[:end]), f.pending[end].byUser}
	f.pending = f.pending[end+1:]
	if f.job == nil {
		f.run(line)
		return
	}
	f.answers = append(f.answers, line)
	if f.job.verb == "quiz" {
		f.job.verb = "ask"
		f.print("And? ")
		return
	}
	f.job.timer.Stop()
	f.prompt(0)
}

func (f *fake) load() {
	offer, _ := os.ReadFile(filepath.Join(f.dir, "command"))
	text, _, _ := strings.Cut(string(offer), "\x00")
	head, text, _ := strings.Cut(text, "\n")
	token, mode, _ := strings.Cut(head, " ")
	switch {
	case f.deaf || token == "" || token == f.offered:
		return
	case len(f.pending) > 0:
		f.report(shell.Report{Event: shell.EventTyping, Token: token})
	case mode == "run":
		f.report(shell.Report{Event: shell.EventLoad, Token: token})
		f.print(text + "\r")
		f.run(entered{text: text})
	default:
		f.report(shell.Report{Event: shell.EventLoad, Token: token})
	}
	f.offered = token
}

func (f *fake) run(line entered) {
	f.ran = append(f.ran, line)
	f.report(shell.Report{Event: shell.EventStart})
	words := append(strings.Fields(strings.ToLower(line.text)), "", "", "")
	limit, err := time.ParseDuration(words[2])
	if err != nil {
		f.prompt(127)
		return
	}
	job := &fakeJob{verb: words[1], row: len(f.lines) - 1}
	if f.job = job; job.verb != "work" {
		f.print("Well? ")
	}
	job.timer = time.AfterFunc(limit, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.job == job {
			f.prompt(map[bool]int{false: 142}[job.verb == "work"])
		}
	})
	f.read()
}

func (f *fake) prompt(exit int) {
	f.job = nil
	if f.lines[len(f.lines)-1] != "" {
		f.print("\r")
	}
	f.print("$ " + textOf(f.pending))
	f.report(shell.Report{Event: shell.EventPrompt, Hook: "1073741824.1.e", Kind: cmp.Or(f.kind, shell.Bash), Keys: true, Exit: &exit, Cwd: "/"})
	f.read()
}

func (f *fake) report(r shell.Report) {
	f.state.Apply(r, time.Now())
	close(f.changed)
	f.changed = make(chan struct{})
}
