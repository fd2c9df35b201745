package holder

import (
	"context"
	"errors"
	"time"

	"termbridge/internal/backend/recorder"
	"termbridge/internal/backend/tap"
	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/signals"
	"termbridge/internal/core/terminal"
	"termbridge/internal/sys/tab"
	"termbridge/internal/sys/tty"
)

// This file shows the person what the agent is doing. The holder does it, and no server, so that it goes on between calls.
// A pty session's signals go to its viewers, each of which knows its own terminal. A pane's go to its tty.

const (
	// signalDelay lets a prompt be drawn first, which would clear a status, and spares the tab the quickest commands.
	signalDelay = 100 * time.Millisecond
	// The agent's command is checked for a password prompt this often, and less often once it has been silent for a while.
	passwordGap, silentPasswordGap = 100 * time.Millisecond, 500 * time.Millisecond
	silentSpell                    = 5 * time.Second
	// unseenPause is how long a pane must be silent before we write to it, where we do not see
	// its bytes. Otherwise ours could land in the middle of a program's escape sequence.
	unseenPause = 100 * time.Millisecond
)

// A signalState is what a session's tab shows, and is about to. It is guarded by the session's lock.
type signalState struct {
	tracker signals.Tracker
	unsent  *signals.Update // until signalDelay has passed
	shown   signals.Signal
	tab     *tab.Tab // a pane's

	watching bool // a goroutine is checking for a password prompt
	password bool
}

type signalRequest struct {
	signals.Notice
	// Tmux is set for a pane of tmux. Any other pane is iTerm2's.
	Tmux *tab.Tmux `json:"tmux,omitempty"`
}

// Signal implements terminal.Signalling.
func (c *Client) Signal(ctx context.Context, n signals.Notice) error {
	return c.SignalPane(ctx, n, nil)
}

// SignalPane has a pane's holder show a notice on the user's tab.
func (c *Client) SignalPane(ctx context.Context, n signals.Notice, tmux *tab.Tmux) error {
	return c.call(ctx, kindSignal, signalRequest{n, tmux}, new(bool))
}

func (s *session) takeNotice(r signalRequest) (bool, error) {
	if s.pane != nil && s.pane.spec.TTY == "" {
		return false, errors.New("the pane has no terminal on this machine")
	}
	s.Record(func(*recorder.Recorder, time.Time) {
		if s.pane != nil && s.signals.tab == nil {
			s.signals.tab = tab.New(tab.Options{Interject: s.pane.interject, Terminal: signals.Identify("iTerm2"), Tmux: r.Tmux})
		}
		s.signals.tracker.Note(r.Notice)
		s.updateSignal(false)
	})
	return true, nil
}

// updateSignal follows a change of the session's state. rings is set if the bell is ours to ring. It needs s.mu.
func (s *session) updateSignal(rings bool) {
	b, state := &s.signals, s.recorder.State()
	if b.tracker.Following(state) && !b.watching {
		b.watching = true
		go s.watchForPassword()
	}
	asked := b.tracker.Asking()
	u, changed := b.tracker.Step(state, b.password)
	if asked && !b.tracker.Asking() {
		_ = ledger.SetAsked(string(s.folder), "") // the server that asked removes it too
	}
	if !changed {
		return
	}
	u.Bell = u.Bell || rings
	if b.unsent == nil {
		time.AfterFunc(signalDelay, s.sendSignal)
	} else {
		u = b.unsent.Then(u)
	}
	b.unsent = &u
}

func (s *session) sendSignal() {
	s.mu.Lock()
	defer s.mu.Unlock()
	b := &s.signals
	u, before := *b.unsent, b.shown
	b.unsent, b.shown = nil, u.Signal
	switch {
	case s.hasEnded(), u == signals.Update{} && before == signals.Signal{}:
	case b.tab != nil:
		b.tab.Show(u)
	default:
		if u.Bell && !s.screen.InSequence() { // as output, it also reaches a viewer of an earlier release
			s.broadcast(kindPrinted, []byte("\a"))
			u.Bell = false
		}
		for _, v := range s.attachments {
			v.signal(u)
		}
	}
}

// signal queues an Update beside the viewer's frames, so that it is not dropped with them. It needs s.mu.
func (v *attachment) signal(u signals.Update) {
	if v.update != nil {
		u = v.update.Then(u)
	}
	v.update = &u
	v.wakeSender()
}

// interject writes to the pane between two of its program's sequences, or reports that this is not the moment.
func (p *pane) interject(text string) bool {
	p.mu.Lock()
	copier, tapped, streaming, between := p.tap, p.recorder.Tapped(), p.recorder.Streaming(), p.recorder.BetweenSequences()
	p.mu.Unlock()
	switch {
	case tapped:
		return copier.Interject(text)
	case streaming && !between, !streaming && !p.pauses():
		return false
	}
	return !tty.Full(tty.Print(p.spec.TTY, text))
}

// pauses reports whether the pane stays silent for unseenPause, with no command of the agent's begun meanwhile.
func (p *pane) pauses() bool {
	written := tap.WatchWrites(p.spec.TTY)
	written()
	time.Sleep(unseenPause)
	p.mu.Lock()
	defer p.mu.Unlock()
	return !p.recorder.Streaming() && !written() // while the tap is in use, our check would hide a write from its own
}

// A passwordCheck is one look for a password prompt.
type passwordCheck struct {
	printed time.Time
	modes   tty.Modes
	asking  bool
}

// watchForPassword runs for as long as the agent's command does.
func (s *session) watchForPassword() {
	var last passwordCheck
	for gap, began := passwordGap, time.Now(); ; {
		time.Sleep(gap)
		s.mu.Lock()
		state := s.recorder.State()
		if s.hasEnded() || !s.signals.tracker.Following(state) {
			s.signals.watching, s.signals.password = false, false
			s.mu.Unlock()
			return
		}
		unseen := s.pane != nil && (!s.recorder.Streaming() || s.recorder.Suspicious())
		s.mu.Unlock()

		check, rings := s.checkForPassword(last, unseen), false
		if check.asking != last.asking {
			rings = ledger.NotePassword(string(s.folder), state.Command.ID, check.asking)
		}
		// Where the prompt's text does not pass us, a server may have read it in the pane.
		password := check.asking || unseen && ledger.AtPassword(string(s.folder), state.Command.ID)
		s.Record(func(*recorder.Recorder, time.Time) {
			s.signals.password = password
			s.updateSignal(rings)
		})
		last, gap = check, passwordGap
		if min(time.Since(began), time.Since(check.printed)) > silentSpell && !password {
			gap = silentPasswordGap
		}
	}
}

// checkForPassword looks at the job only if the tty's modes allow for a password, and have held since the last check.
// unseen says that the job may have printed text that the recorder lacks.
func (s *session) checkForPassword(last passwordCheck, unseen bool) passwordCheck {
	s.mu.Lock()
	st := s.status().public()
	s.mu.Unlock()
	check := passwordCheck{printed: st.PrintedAt, asking: st.ProgramStatus.Password()}
	modes := s.modes()
	if modes == nil || check.asking {
		return check
	}
	check.modes = *modes
	steady := check.modes == last.modes && (last.asking || check.printed.Equal(last.printed))
	if modes.Echo || !steady {
		return check
	}
	o := s.observe(st)
	if unseen {
		check.asking = modes.Password() && o.Front.Input != tty.Working
		return check
	}
	var screen terminal.Screen
	s.Record(func(r *recorder.Recorder, _ time.Time) { screen = recorder.Grid(r.Screen()) })
	check.asking = decide.ActivityOf(o, screen).Need == decide.Password
	return check
}

func (s *session) modes() *tty.Modes {
	if s.pane != nil {
		return tty.ReadModes(s.pane.spec.TTY)
	}
	return s.console.Modes()
}
