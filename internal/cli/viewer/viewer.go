// Package viewer shows pty sessions to a person, in the terminal they are at.
package viewer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"

	"termbridge/internal/backend/holder"
	"termbridge/internal/files/home"
	"termbridge/internal/sys/ptyproc"
)

// DefaultName is that of the first shared session. Later ones are numbered.
const DefaultName = "shell"

// Shell starts a shared session in this terminal, and returns its shell's exit status.
// The name and the shell may be empty.
func Shell(ctx context.Context, dirs home.Dirs, name, shell string) (status int, err error) {
	if !atTerminal() {
		return 0, errors.New("shell needs a terminal for its input and output; from a script, use termbridge run")
	}
	if name == "any" {
		return 0, errors.New(`"any" means all sessions to termbridge wait; choose another name`)
	}
	caller := holder.ThisCaller(os.Environ())
	for _, s := range caller.Above(ctx, dirs) {
		if caller.On(s) {
			return 0, fmt.Errorf("this terminal is already shared, as session %s; start another in a new window", s.Name)
		}
	}
	session, err := Start(ctx, holder.Spec{Dirs: dirs, Name: cmp.Or(name, DefaultName), Numbered: name == "", Shell: shell})
	if errors.Is(err, holder.ErrTaken) {
		return 0, fmt.Errorf("session %s is already open; join it with termbridge attach %[1]s, or choose another name", name)
	} else if err != nil {
		return 0, err
	}
	defer session.Release()
	return own(ctx, session, window{})
}

// Start starts a session with this terminal's size and settings, which is to be shown here.
func Start(ctx context.Context, spec holder.Spec) (*holder.Client, error) {
	spec.Size, spec.Settings, spec.Owned = terminalSize(), ptyproc.SettingsOf(os.Stdin), true
	return holder.Start(ctx, spec)
}

// Own shows a session that stands for this terminal's shell, until it ends.
func Own(ctx context.Context, session *holder.Client) (status int, err error) {
	return own(ctx, session, window{followsFolder: true})
}

// Become shows a session that has taken the place of this terminal's shell, until it ends.
func Become(ctx context.Context, dirs home.Dirs, name string) (status int, err error) {
	session, err := holder.Connect(ctx, dirs, name)
	if err != nil {
		return 0, err
	}
	defer session.Release()
	return Own(ctx, session)
}

// own shows a session that lasts only as long as this terminal.
func own(ctx context.Context, session *holder.Client, w window) (status int, err error) {
	w.viewer, err = session.Join(ctx, holder.JoinOptions{
		Size: terminalSize(), Owner: true, Device: holder.ThisCaller(nil).Device(),
		Answers: runtime.GOOS != "windows", // where the pseudoconsole, and no terminal, answers programs
	})
	if err != nil {
		return 0, err
	}
	end, err := w.show()
	return end.status, err
}

// AttachOptions say how a person joins a session.
type AttachOptions struct {
	ReadOnly bool
	Unasked  bool // termbridge opened this window, so the person may not be at it
}

// Attach shows a session until it ends or the person detaches. The name may be empty.
func Attach(ctx context.Context, dirs home.Dirs, name string, opts AttachOptions) (status int, err error) {
	caller := holder.ThisCaller(os.Environ())
	if name == "" {
		if name, err = holder.Pick(ctx, dirs, caller); err != nil {
			return 0, err
		}
	}
	session, err := holder.Connect(ctx, dirs, name)
	if err != nil {
		return 0, err
	}
	defer session.Release()
	switch {
	case caller.In(session.Session()):
		return 0, fmt.Errorf("this terminal is session %s, which cannot show itself; attach from another window", name)
	case !opts.ReadOnly && !atTerminal():
		return 0, errors.New("attach needs a terminal for its input and output; without one, add --read-only")
	}
	v, err := session.Join(ctx, holder.JoinOptions{Size: terminalSize(), ReadOnly: opts.ReadOnly, Unasked: opts.Unasked, Device: caller.Device()})
	if err != nil {
		return 0, err
	}
	w := window{viewer: v, detachable: true, notice: fmt.Sprintf("Attached to %s. Ctrl-] detaches.", name)}
	if opts.ReadOnly {
		w.notice = fmt.Sprintf("Watching %s, read-only. Ctrl-] detaches.", name)
	}
	end, err := w.show()
	switch {
	case err != nil:
	case end.why == detached:
		fmt.Fprintf(os.Stderr, "[detached from %s]\n", name)
	case end.why == exited:
		fmt.Fprintf(os.Stderr, "[session %s ended with status %d]\n", name, end.status)
	}
	return end.status, err
}
