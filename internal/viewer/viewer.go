// Package viewer shows pty sessions to a person, in the terminal they are at.
package viewer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"

	"termbridge/internal/holder"
	"termbridge/internal/home"
)

// Shell starts a shared session in this terminal, and returns its shell's exit status.
// The name and the shell may be empty.
func Shell(ctx context.Context, dirs home.Dirs, name, shell string) (status int, err error) {
	if !atTerminal() {
		return 0, errors.New("shell needs a terminal for its input and output; from a script, use termbridge run")
	}
	caller := holder.ThisCaller(os.Environ())
	for _, s := range holder.List(ctx, dirs) {
		if caller.In(s.Info) {
			return 0, fmt.Errorf("this terminal is already shared, as session %s; start another in a new window", s.Name)
		}
	}
	size := terminalSize()
	session, err := holder.Start(ctx, holder.Spec{Dirs: dirs, Name: cmp.Or(name, "shell"), Numbered: name == "", Shell: shell, Size: size})
	if errors.Is(err, holder.ErrTaken) {
		return 0, fmt.Errorf("session %s is already open; join it with termbridge attach %[1]s, or choose another name", name)
	} else if err != nil {
		return 0, err
	}
	defer session.Release()
	v, err := session.Join(ctx, holder.JoinOptions{Size: size, Owner: true})
	if err != nil {
		return 0, err
	}
	w := window{viewer: v}
	if runtime.GOOS == "darwin" {
		w.notice = "The agent works here if its server has --backend pty."
	}
	end, err := w.show()
	return end.status, err
}

// Attach shows a session until it ends or the person detaches. The name may be empty.
func Attach(ctx context.Context, dirs home.Dirs, name string, readOnly bool) (status int, err error) {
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
	case !readOnly && !atTerminal():
		return 0, errors.New("attach needs a terminal for its input and output; without one, add --read-only")
	}
	v, err := session.Join(ctx, holder.JoinOptions{Size: terminalSize(), ReadOnly: readOnly})
	if err != nil {
		return 0, err
	}
	w := window{viewer: v, detachable: true, notice: fmt.Sprintf("Attached to %s. Ctrl-] detaches.", name)}
	if readOnly {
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
