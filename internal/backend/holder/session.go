package holder

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/sys/ptyproc"
	"termbridge/internal/text/screen"
	"termbridge/internal/text/transcript"
)

const (
	defaultIdle = 24 * time.Hour
	// idleCheck is how often a holder asks itself whether anyone still needs it.
	idleCheck = time.Minute
)

var defaultSize = ptyproc.Size{Cols: 120, Rows: 40}

// A session is the holder's side of one shell.
type session struct {
	info     Info
	spec     Spec
	folder   folder
	lock     *flock.Flock
	listener net.Listener
	console  ptyproc.Console
	keyboard *keyboard

	killing sync.Mutex     // held while jobs are being ended, which the holder must outlive
	serving sync.WaitGroup // the goroutines that write to connections
	ended   chan struct{}  // closed once final is set
	final   status

	shown     chan struct{} // closed once a viewer has its first snapshot
	noteShown func()

	mu          sync.Mutex
	screen      *screen.Screen
	size        ptyproc.Size
	state       shell.State
	changed     chan struct{}      // closed and replaced when state.Seq changes
	output      *transcript.Writer // set while the submitted command's output is being kept
	settled     int64              // the size of that output, afterwards
	user        *userLine          // set while the output of a command of the user's is being kept
	cmd         cmdRun
	conns       map[net.Conn]time.Duration // how long each may stall, once the session has ended
	killed      bool
	attachments []*attachment
	typed       uint64
	used        time.Time // when anyone last typed
	needed      time.Time // when it last had a client or a job

	submitted time.Time // when state.Command was
}

// openSession claims a folder, listens, and starts the shell.
func openSession(spec Spec) (_ *session, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	queue, err := lockSessions(ctx, spec.Dirs)
	if err != nil {
		return nil, err
	}
	defer func() { _ = queue.Close() }() // nothing was written
	f, err := chooseFolder(spec)
	if err != nil {
		return nil, err
	}
	f.retire(spec.Dirs)
	s := newSession(spec, f)
	defer func() {
		if err != nil {
			_ = os.RemoveAll(string(f)) // what is left is pruned later
		}
	}()
	if s.lock, err = f.claim(); err != nil {
		return nil, err
	}
	if s.listener, err = listen(f); err != nil {
		return nil, err
	}
	args, env, err := s.shellCommand()
	if err != nil {
		return nil, err
	}
	c, err := ptyproc.Start(ptyproc.Program{Path: spec.Shell, Args: args, Env: env, Dir: spec.Cwd, Settings: spec.Settings}, s.size)
	if err != nil {
		return nil, fmt.Errorf("%w; name another shell with --shell", err)
	}
	s.console, s.keyboard = c, newKeyboard(c)
	s.info.Shell, s.info.Device = c.PID(), c.Device()
	return s, nil
}

func (s *session) shellCommand() (args, env []string, err error) {
	env = environment(s.spec.Env).forShell(s.info.Name, s.spec)
	if s.spec.Bare {
		return s.info.Hook.LaunchBare(s.spec.Shell, env)
	}
	if s.spec.Replaces != nil {
		return s.info.Hook.Relaunch(s.spec.Shell, *s.spec.Replaces, env)
	}
	return s.info.Hook.Launch(s.spec.Shell, env)
}

func newSession(spec Spec, f folder) *session {
	now := time.Now()
	spec.Size, spec.Idle = cmp.Or(usable(spec.Size), defaultSize), cmp.Or(spec.Idle, defaultIdle)
	s := &session{
		info: Info{
			Name: f.name(), Hook: shell.Hook{Dir: string(f), Nonce: rand.Text()},
			Born: now, Agents: spec.Agents, Holder: os.Getpid(), Notice: spec.Notice,
		},
		spec: spec, folder: f, size: spec.Size, used: now, needed: now,
		ended: make(chan struct{}), changed: make(chan struct{}), conns: map[net.Conn]time.Duration{},
	}
	s.shown = make(chan struct{})
	s.noteShown = sync.OnceFunc(func() { close(s.shown) })
	s.screen = screen.New(s.size.Cols, s.size.Rows, screen.Hooks{Reply: s.answerQuery, OSC: s.report})
	return s
}

// run serves the session until its shell has exited and every client has been told.
func (s *session) run(stop <-chan os.Signal) {
	s.serving.Go(s.accept)
	go s.hangUpWhenUnwanted(stop)
	if s.spec.Owned {
		s.awaitOwner()
	}
	pump(s.console, s.render)
	exit := s.console.Wait()
	s.killing.Lock()
	defer s.killing.Unlock()

	s.mu.Lock()
	s.finishOutput()
	s.finishUserOutput()
	s.final = s.status()
	s.final.Closed, s.final.Exit = true, &exit
	s.vacate()
	close(s.ended)
	for conn := range s.conns {
		s.dismiss(conn)
	}
	s.mu.Unlock()

	_ = s.console.Close() // the session is over whatever this says
	s.serving.Wait()
}

// awaitOwner leaves the shell's first output unread until the terminal that started it can show it.
// A snapshot would lack what the screen does not keep, such as the folder that the shell announces.
func (s *session) awaitOwner() {
	select {
	case <-s.shown:
	case <-time.After(startTimeout):
		go s.console.HangUp()
	}
}

// vacate frees the session's name before anyone hears of the end, so that they can use it at once.
// From then on the folder may be another holder's.
func (s *session) vacate() {
	s.info.Hook.ForgetHistory()
	s.folder.recordEnding(ending{Version: protocolVersion, Born: s.info.Born, Status: s.final})
	// Whatever fails here, the system or the next holder cleans up.
	_ = errors.Join(os.Remove(s.folder.file(socketFile)), os.Remove(s.folder.file(attendedFile)), s.listener.Close(), s.lock.Close())
}

func (s *session) hasEnded() bool {
	select {
	case <-s.ended:
		return true
	default:
		return false
	}
}

func (s *session) hangUpWhenUnwanted(stop <-chan os.Signal) {
	tick := time.NewTicker(min(idleCheck, s.spec.Idle))
	defer tick.Stop()
	for wanted := true; wanted; {
		select {
		case <-s.ended:
			return
		case <-stop:
			wanted = false
		case <-tick.C:
			wanted = s.wanted()
		}
	}
	s.console.HangUp()
}

func (s *session) wanted() bool {
	// A program that replaced the shell, or a loop of builtins, is a job with no child.
	busy := s.console.HasJobs() || !s.atPrompt()
	s.mu.Lock()
	defer s.mu.Unlock()
	if busy || len(s.conns) > 0 {
		s.needed = time.Now()
		return true
	}
	return time.Since(s.needed) < s.spec.Idle && s.folder.held() // with its folder deleted, nobody can come back
}

func (s *session) atPrompt() bool {
	o := decide.Observation{Terminal: terminal.Info{Born: s.info.Born, Streams: true}, At: time.Now(), Front: s.console.Front()}
	s.mu.Lock()
	o.Status = s.status().public()
	s.mu.Unlock()
	if job := o.Front.Job; len(job) > 0 {
		o.Process = monitor.OS{}.Describe(s.info.Hook, o.Shell, job[0])
	}
	o.Occupant, o.Kind = decide.Classify(o)
	return o.Free()
}

func (s *session) kill() {
	s.killing.Lock()
	defer s.killing.Unlock()
	if !s.hasEnded() {
		s.mu.Lock()
		s.killed = true
		s.mu.Unlock()
		s.console.Kill()
	}
}

// render takes the shell's output.
func (s *session) render(p []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	seq := s.state.Seq
	_, _ = s.screen.Write(p) // a screen takes anything
	s.broadcast(kindPrinted, p)
	if s.state.Seq != seq {
		s.announce()
	}
}

// announce wakes those who wait for the state to change. It needs s.mu.
func (s *session) announce() {
	close(s.changed)
	s.changed = make(chan struct{})
}

// report takes an OSC sequence from the screen, at its place in the output.
func (s *session) report(payload []byte) {
	if r, ok := shell.ParseOSC(string(payload), s.info.Hook.Nonce); ok {
		s.apply(r)
	} else if mark, ok := s.info.Hook.ParseCmdMark(string(payload)); ok {
		s.followCmd(mark)
	}
}

func (s *session) apply(r shell.Report) {
	switch r.Event {
	case shell.EventUser:
		s.keepUserOutput(cmp.Or(r.Hook, s.state.Hook), r.Line)
		return
	case shell.EventHistory, shell.EventRan:
		s.info.Hook.KeepFar(r, time.Now())
	case shell.EventPrompt, shell.EventReady:
		s.finishUserOutput()
	}
	seq := s.state.Seq
	if s.state.Apply(r, time.Now()); s.state.Seq == seq {
		return // another command's mark
	}
	s.screen.ResetRepainted()
	switch command := s.state.Command; {
	case command.Phase.Done():
		s.finishOutput()
	case command.Phase == shell.Running && s.output == nil:
		s.finishUserOutput() // the agent has taken over in a shell that the user started
		s.output = transcript.Create(string(s.folder), command.ID)
		s.screen.StartCapture(s.output)
	}
}

func (s *session) finishOutput() {
	if s.output == nil {
		return
	}
	s.screen.StopCapture()
	s.settled = s.output.Flush()
	_ = s.output.Close() // the transcript itself records a loss
	s.output = nil
}

// status needs s.mu.
func (s *session) status() status {
	modes := s.console.Modes()
	return status{Shell: s.state, Editing: modes == nil || modes.Editing(), Unwatched: s.viewers() == 0, Typed: s.typed}
}
