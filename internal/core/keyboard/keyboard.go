// Package keyboard is the only code that can type. A Keyboard holds the session's terminal.Terminal, and
// everything else has its View. To type, a call acquires a Turn, which checks the pause and who has the
// keyboard; to press Enter at a prompt, it also needs an EmptyLine.
package keyboard

import (
	"context"
	"errors"
	"sync"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/guard/mask"
	"termbridge/internal/guard/rules"
	"termbridge/internal/shell"
)

const (
	enter     = "\r"
	escape    = "\x1b"
	interrupt = "\x03"

	// turnRetry is how often keys that are waiting for the turn look whether a program has come to the front.
	turnRetry = 10 * time.Millisecond
)

// Options are a server's settings.
type Options struct {
	// Server tells this server's commands from those of another.
	Server   string
	Confirm  bool
	ReadOnly bool
	// History lets the agent's commands into the shell's own history.
	History bool
	// NoSignals leaves the tab's status and notifications alone.
	NoSignals bool
	// Rules is the path of the user's rules.
	Rules string
	Masks *mask.Store
}

// A Keyboard is one server's means to type in one session.
type Keyboard struct {
	term    terminal.Terminal
	monitor *monitor.Monitor
	book    *ledger.Book
	info    terminal.Info
	opts    Options

	mu    sync.Mutex
	shown ledger.PromptID // the job whose screen this server has been given
	spare spareKey        // kept in memory alone, as it may be part of a password
	draft draft
	own   ownCommand
	// shownFarPrompt is as in Shown, until the agent types. keyedFar is set once it has, since its last far command or Ctrl-C.
	shownFarPrompt, keyedFar bool
	// expected is where the agent believes that its keys go, behind ssh or the like.
	expected destination
	moved    move
}

// New returns the Keyboard of a terminal, which m looks at.
func New(term terminal.Terminal, m *monitor.Monitor, opts Options) *Keyboard {
	return &Keyboard{term: term, monitor: m, book: m.Book, info: term.Info(), opts: opts}
}

// A Turn is one call's right to type. Only Acquire and Reach make one. It is not for concurrent use.
type Turn struct {
	*Keyboard
	// Seen is the latest look at who has the keyboard.
	Seen decide.Observation
	// Began is when the turn came, after any wait for other calls.
	Began time.Time
	// Typed is set once the call's own command or keys may have reached the terminal.
	Typed bool
	// Held is set when Press has left the Enter to the user.
	Held *rules.Verdict
	// Echo is the screen after the last key, if Press has read it and found the text there.
	Echo *terminal.Screen

	before        *terminal.Screen // see ScreenBefore
	asked         time.Time        // when the call began to wait for the turn
	release       func()
	inMultiplexer bool // the far shell is
	greeted       bool // a far shell, which may not be that of the last command
	atLine        bool // our keys are meant for a line that was found empty, or ours
}

// Release lets the next call have its turn.
func (t *Turn) Release() {
	if t != nil && t.release != nil {
		t.release()
	}
}

// Acquire waits until the deadline for the turn, and then for any shell that is on its way to a prompt.
// onlyCommand is set by a call that will type a command or nothing.
func (k *Keyboard) Acquire(ctx context.Context, deadline time.Time, onlyCommand bool) (*Turn, error) {
	asked := time.Now()
	if err := k.guard(ctx, onlyCommand); err != nil {
		return nil, err
	}
	return k.queue(ctx, asked, deadline, deadline)
}

// Reach gets the right to send single keys. A running program needs no turn, and must not wait
// for one: the call that holds the turn may be waiting for that very program.
func (k *Keyboard) Reach(ctx context.Context, deadline time.Time) (*Turn, error) {
	asked := time.Now()
	if err := k.guard(ctx, false); err != nil {
		return nil, err
	}
	for {
		o, err := k.monitor.Look(ctx)
		if err != nil {
			return nil, err
		}
		if o.InMarked() || !o.AtPrompt() && o.Occupant != decide.Settling {
			return &Turn{Keyboard: k, Seen: o, asked: asked}, nil
		}
		t, err := k.queue(ctx, asked, time.Now().Add(turnRetry), time.Time{})
		if !refusedFor(err, TurnTaken) || !time.Now().Before(deadline) {
			return t, err
		}
	}
}

func (k *Keyboard) queue(ctx context.Context, asked, turnDeadline, startDeadline time.Time) (*Turn, error) {
	limited, cancel := context.WithDeadline(ctx, turnDeadline)
	defer cancel()
	release, err := k.book.TakeTurn(limited)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		front, _ := k.monitor.Front(ctx) // the refusal stands without the program's name
		return nil, &Refusal{Cause: TurnTaken, Seen: decide.Observation{Front: front}}
	} else if err != nil {
		return nil, err
	}
	t := &Turn{Keyboard: k, Began: time.Now(), asked: asked, release: release}
	if t.Seen, err = k.monitor.Settle(ctx, startDeadline); err != nil {
		release()
		return nil, err
	}
	return t, nil
}

// guard is asked once by each call that types.
func (k *Keyboard) guard(ctx context.Context, onlyCommand bool) error {
	if err := k.MayAct(ctx); err != nil {
		return err
	}
	g, ok := k.term.(terminal.Guarded)
	if !ok {
		return nil
	}
	return refusalForMode(g.Typeable(ctx, onlyCommand))
}

// refusalForMode turns a terminal's word that it is in a mode of its own into a Refusal.
func refusalForMode(err error) error {
	if mode, inUse := errors.AsType[terminal.BusyError](err); inUse {
		return &Refusal{Cause: InMode, Mode: mode}
	}
	return err
}

// MayAct is asked just before every write, so that a pause or a cancellation takes hold at once.
func (k *Keyboard) MayAct(ctx context.Context) error {
	switch {
	case k.opts.ReadOnly:
		return errors.New("this server is read-only")
	case k.book.Paused():
		st, _ := k.monitor.Now(ctx) // only for the refusal's cwd
		return &Refusal{Cause: Paused, Seen: decide.Observation{Status: st}}
	}
	return ctx.Err()
}

// write is the one place where keys leave. With cmd, they submit that command. At a prompt, a terminal
// that counts the user's keys types ours only if none has come since the look that found the line empty.
func (t *Turn) write(ctx context.Context, cmd *shell.Command, keys string) error {
	if err := t.MayAct(ctx); err != nil {
		return err
	}
	ctx, cancel := uncancelled(ctx)
	defer cancel()
	counter, counts := t.term.(terminal.KeyCounter)
	switch {
	case counts && t.atLine:
		err := counter.TypeIf(ctx, t.Seen.UserKeys, cmd, keys)
		if errors.Is(err, terminal.ErrTyped) {
			return t.refusal(Typing)
		}
		return err
	case cmd != nil:
		return refusalForMode(t.term.Submit(ctx, *cmd, keys))
	}
	return refusalForMode(t.term.Write(ctx, keys))
}

// send is write for the call's own command or keys, as opposed to our plumbing.
func (t *Turn) send(ctx context.Context, cmd *shell.Command, keys string) error {
	err := t.write(ctx, cmd, keys)
	t.Typed = t.Typed || err == nil
	return err
}

// uncancelled keeps only ctx's deadline. Once keys are on their way, we must learn what came of them.
func uncancelled(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, ok := ctx.Deadline()
	if !ok {
		return context.WithCancel(context.WithoutCancel(ctx))
	}
	return context.WithDeadline(context.WithoutCancel(ctx), deadline)
}

// look refreshes Seen.
func (t *Turn) look(ctx context.Context) error {
	o, err := t.monitor.Look(ctx)
	if err == nil {
		t.Seen = o
	}
	return err
}

// note changes the ledger, and Seen's copy of it.
func (t *Turn) note(change func(*ledger.Ledger)) error {
	l, err := t.book.Update(t.Seen.Shell, change)
	if err == nil {
		t.Seen.Ledger = l
	}
	return err
}
