package holder

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"time"

	"termbridge/internal/backend/recorder"
	"termbridge/internal/core/decide"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/sys/ptyproc"
	"termbridge/internal/sys/tty"
)

// This file is the holder of a session whose pty it owns.

// openSession claims a folder, listens, and starts the shell.
func openSession(spec Spec) (_ *session, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	f := folder(spec.PaneDir)
	if f == "" {
		queue, err := lockSessions(ctx, spec.Dirs)
		if err != nil {
			return nil, err
		}
		defer func() { _ = queue.Close() }() // nothing was written
		if f, err = chooseFolder(spec); err != nil {
			return nil, err
		}
		f.retire(spec.Dirs)
		if err := os.RemoveAll(string(f)); err != nil {
			return nil, err
		}
	}
	s := newPTYSession(spec, f)
	if err := s.claim(); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			s.unclaim()
		}
		if err != nil && spec.PaneDir == "" {
			_ = os.RemoveAll(string(f)) // what is left is pruned later
		}
	}()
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

func newPTYSession(spec Spec, f folder) *session {
	s := newSession(spec, f)
	s.info.Hook.Nonce = rand.Text()
	s.startRecorder(recorder.Options{Nonce: s.info.Hook.Nonce, Reply: s.answerQuery, OSC: s.takeCmdMark})
	return s
}

func (s *session) shellCommand() (args, env []string, err error) {
	env = environment(s.spec.Env).forShell(s.info.Name, s.spec)
	if s.spec.NoStartupFiles {
		return s.info.Hook.LaunchBare(s.spec.Shell, env)
	}
	if s.spec.Replaces != nil {
		return s.info.Hook.Relaunch(s.spec.Shell, *s.spec.Replaces, env)
	}
	return s.info.Hook.Launch(s.spec.Shell, env)
}

// run serves the session until its shell has exited and every client has been told.
func (s *session) run(stop <-chan os.Signal) {
	s.startAccepting()
	go s.hangUpWhenUnwanted(stop)
	if s.spec.Owned {
		s.awaitOwner()
	}
	pump(s.console, s.render)
	exit := s.console.Wait()
	s.killing.Lock()
	defer s.killing.Unlock()
	s.end(&exit)
	_ = s.console.Close() // the session is over whatever this says
	s.serving.Wait()
}

// awaitOwner leaves the shell's first output unread until the terminal that started it can show it.
// A snapshot would lack what the screen does not keep, such as the folder that the shell announces.
func (s *session) awaitOwner() {
	select {
	case <-s.snapshotSent:
	case <-time.After(startTimeout):
		go s.console.HangUp()
	}
}

func (s *session) hangUpWhenUnwanted(stop <-chan os.Signal) {
	tick, folderTick := time.NewTicker(min(idleCheck, s.spec.Idle)), time.NewTicker(lifeCheck)
	defer tick.Stop()
	defer folderTick.Stop()
	for wanted := true; wanted; {
		select {
		case <-s.ended:
			return
		case <-stop:
			wanted = false
		case <-folderTick.C:
			s.maintain()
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
		s.neededAt = time.Now()
		return true
	}
	return time.Since(s.neededAt) < s.spec.Idle && s.folder.held() // with its folder deleted, nobody can come back
}

func (s *session) atPrompt() bool {
	s.mu.Lock()
	st := s.status().public()
	s.mu.Unlock()
	return s.observe(st).Free()
}

// observe finds out who has the keyboard, as a server's Monitor would but for the ledger.
func (s *session) observe(st terminal.Status) decide.Observation {
	o := decide.Observation{Status: st, Terminal: terminal.Info{Born: s.info.Born, OwnsPTY: s.pane == nil}, At: time.Now()}
	if s.pane != nil {
		o.Front = tty.Inspect(s.pane.spec.TTY, s.pane.spec.PID)
	} else {
		o.Front = s.console.Front()
	}
	if job := o.Front.Job; len(job) > 0 {
		o.Process = monitor.OS{}.Describe(s.info.Hook, o.Shell, job[0])
	}
	o.Occupant, o.Kind = decide.Classify(o)
	return o
}

func (s *session) kill() {
	if s.pane != nil {
		s.pane.quit()
		return
	}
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
	s.Record(func(r *recorder.Recorder, now time.Time) {
		r.Write(p, now)
		s.broadcast(kindPrinted, p)
	})
}

// readSize bounds how long rendering keeps the session locked.
const readSize = 16 << 10

// pump hands all that r yields to render. Rendering takes less time than waking another
// goroutine to do it, and what piles up meanwhile is read in one go.
func pump(r io.Reader, render func([]byte)) {
	chunk := make([]byte, readSize)
	for {
		n, err := r.Read(chunk)
		if n > 0 {
			render(chunk[:n])
		}
		if err != nil {
			return
		}
	}
}
