package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
	"termbridge/internal/guard/audit"
	"termbridge/internal/shell"
)

// Open starts a session for the agent. Calls that name no session go on where they were.
func (m *Manager) Open(ctx context.Context, opts terminal.OpenOptions) (Result, error) {
	switch opts.Name {
	case active:
		return Result{}, errors.New(`"active" always means the focused session; choose another name`)
	case anySession:
		return Result{}, errors.New(`"any" means all sessions to wait_for_terminal; choose another name`)
	}
	deadline := time.Now().Add(min(DefaultWait, m.opts.MaxWait))
	limited, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	var err error
	if opts.Cwd, err = m.folder(limited, opts.Cwd); err != nil {
		return Result{}, err
	}
	t, err := m.start(limited, opts)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return Result{State: Running, Session: opts.Name, Hint: stillStarting + " Do not open it again; list_sessions will show it."}, nil
	} else if err != nil {
		return Result{}, err
	}
	ctx, cancel = context.WithDeadline(ctx, deadline.Add(reportTime))
	defer cancel()
	return m.do(ctx, m.adopt(t).ID, toRead, Wait{Timeout: new(time.Until(deadline))}, func(ctx context.Context, c *call) (Result, error) {
		o, err := c.monitor.Settle(limited, deadline)
		r := Result{State: Idle, Cwd: o.Cwd()}
		late := errors.Is(err, context.DeadlineExceeded)
		switch {
		case err != nil && !late:
			return Result{}, err
		case late:
			r, err = Result{State: Running, Hint: stillStarting}, nil
		case !o.AtPrompt():
			r, _, err = c.snapshot(ctx)
		case opts.Cwd != "" && !sameFolder(r.Cwd, opts.Cwd):
			r, err = c.changeFolder(ctx, opts.Cwd)
		}
		if !o.AtPrompt() && opts.Cwd != "" && !sameFolder(o.Cwd(), opts.Cwd) {
			r.hint("It may not be in cwd yet.")
		}
		r.hint("Pass session=%s to use it.", c.label())
		c.hintWatching(&r, o.Status)
		return r, err
	})
}

const stillStarting = "The session is still starting."

// start has the back end open a terminal. If ctx ends first, that goes on, so that no half-made session is left.
func (m *Manager) start(ctx context.Context, opts terminal.OpenOptions) (terminal.Terminal, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var t terminal.Terminal
	done := make(chan error, 1)
	go func() {
		var err error
		t, err = m.backend.Open(context.WithoutCancel(ctx), opts)
		done <- err
	}()
	select {
	case err := <-done:
		return t, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// changeFolder is for a new session that could not be started in its folder.
func (c *call) changeFolder(ctx context.Context, dir string) (Result, error) {
	if err := c.acquire(ctx, false); err != nil {
		return Result{}, err
	}
	cd := func(p Place) (shell.Wrapped, error) { return shell.Wrapped{Plain: shell.Cd(p.Kind, dir)}, nil }
	r, err := c.run(ctx, Run{Compose: cd, Tool: "open_session", plumbing: true})
	if r.State == Finished && r.Exit != nil && *r.Exit == 0 {
		r = Result{State: Idle, Cwd: r.Cwd}
	}
	return r, err
}

// folder resolves open_session's cwd, which may be relative to the current session's.
func (m *Manager) folder(ctx context.Context, dir string) (string, error) {
	if dir == "" {
		return "", nil
	}
	var base string
	if !filepath.IsAbs(dir) {
		place, _ := m.Locate(ctx, "") // it has a folder even when it fails
		base = place.Cwd
	}
	return home.Folder(base, dir)
}

func sameFolder(a, b string) bool {
	x, errA := os.Stat(a)
	y, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(x, y)
}

// CloseSession ends a session that was opened for the agent.
func (m *Manager) CloseSession(ctx context.Context, name string) (Result, error) {
	if name == "" {
		return Result{}, errors.New("name the session to close; list_sessions shows them")
	}
	return m.do(ctx, name, toFollow, Wait{}, func(ctx context.Context, c *call) (Result, error) {
		if !c.ForAgent {
			return Result{}, fmt.Errorf("session %s is the user's own, so only they can close it", c.ID)
		}
		if err := c.keyboard.MayAct(ctx); err != nil {
			return Result{}, err
		}
		c.book.Log(audit.Entry{Tool: "close_session", Text: "(closed the session)", State: string(Closed)})
		return Result{State: Closed}, c.monitor.Kill(ctx)
	})
}
