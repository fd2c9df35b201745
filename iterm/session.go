package iterm

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"time"

	"termbridge/applescript"
	"termbridge/internal/backend/pane"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/sys/daemon"
)

const (
	// ttyTimeout is how long a new pane gets to be given its tty.
	ttyTimeout = time.Second
	// relocations is how often one request follows a pane whose tab keeps changing position.
	relocations = 3
)

// A session is iTerm2's word for a pane. It is a pane.Handle.
type session struct {
	*driver
	// A tmux -CC or browser pane has no tty and no first process.
	info pane.Info
	role string // its tmuxRole, asked only where there is no tty

	mu         sync.Mutex
	where      applescript.Address
	cols, rows int // where there is no tty to ask
	sized      time.Time
}

func (d *driver) Attach(ctx context.Context, id string) (pane.Handle, error) {
	return d.attach(ctx, id)
}

func (d *driver) attach(ctx context.Context, id string) (*session, error) {
	s := &session{driver: d, info: pane.Info{ID: id, Caller: id == d.callerID}}
	err := s.Exists(ctx)
	if errors.Is(err, terminal.ErrClosed) && d.hadFocus(id) {
		s.where = applescript.Address{ID: id, Floating: true} // a floating window is in no listing
	} else if err != nil {
		return nil, err
	}
	if err := s.findTTY(ctx); err != nil {
		return nil, err
	}
	if s.info.TTY != "" {
		pid, err := s.Variable(ctx, "pid")
		if err != nil {
			return nil, err
		}
		s.info.PID, _ = strconv.Atoi(pid) // 0 if unset
	}
	return s, nil
}

func (s *session) findTTY(ctx context.Context) error {
	for deadline := time.Now().Add(ttyTimeout); ; {
		err := s.at(ctx, func(at applescript.Address) (err error) {
			s.info.TTY, err = s.bridge.TTY(ctx, at)
			return err
		})
		if err != nil || s.info.TTY != "" {
			return err
		}
		s.role, err = s.Variable(ctx, "tmuxRole")
		if err != nil || s.role != "" || time.Now().After(deadline) {
			return err
		}
		if err := monitor.Sleep(ctx, poll); err != nil {
			return err
		}
	}
}

func (s *session) Info() pane.Info { return s.info }

func (s *session) address() applescript.Address {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.where
}

// Exists looks the pane up by its id, and so also learns where it is now.
func (s *session) Exists(ctx context.Context) error {
	listed, err := s.bridge.Layout(ctx)
	if errors.Is(err, applescript.ErrStopped) {
		return terminal.ErrClosed
	} else if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if at, ok := addressOf(listed, s.info.ID); ok {
		s.where = at
		return nil
	}
	if s.where.Floating && daemon.Alive(s.info.PID) {
		return errors.New("this pane is in a floating hotkey window, which can be reached only while it has the focus; ask the user to show it")
	}
	return terminal.ErrClosed
}

// at makes a request of the pane, and again if it had moved, which means that nothing was done.
func (s *session) at(ctx context.Context, request func(applescript.Address) error) error {
	for attempt := 0; ; attempt++ {
		err := request(s.address())
		if errors.Is(err, applescript.ErrStopped) {
			return terminal.ErrClosed
		}
		if !errors.Is(err, applescript.ErrMoved) || attempt == relocations {
			return err
		}
		if err := s.Exists(ctx); err != nil {
			return err
		}
	}
}

// Variable implements terminal.VariableReader.
func (s *session) Variable(ctx context.Context, name string) (value string, err error) {
	err = s.at(ctx, func(at applescript.Address) (err error) {
		value, err = s.bridge.Variable(ctx, at, name)
		return err
	})
	if errors.Is(err, applescript.ErrMoved) { // if the pane is there, it is the variable that is missing
		err = s.Exists(ctx)
	}
	return value, err
}

func (s *session) Type(ctx context.Context, keys string) error {
	err := s.at(ctx, func(at applescript.Address) error { return s.bridge.Write(ctx, at, keys) })
	if errors.Is(err, applescript.ErrUncertain) {
		return pane.UncertainError{Err: err}
	}
	return err
}

func (s *session) Kill(ctx context.Context) error {
	return s.at(ctx, func(at applescript.Address) error { return s.bridge.ClosePane(ctx, at) })
}
