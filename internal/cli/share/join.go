package share

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"termbridge/internal/backend/holder"
	"termbridge/internal/cli/viewer"
	"termbridge/internal/files/home"
	"termbridge/internal/sys/ptyproc"
)

// Join shows the session that Start made, and returns its shell's exit status. This process has taken
// the place of the terminal's own shell, so if the session fails it hands the terminal to a plain one.
func Join(ctx context.Context, dirs home.Dirs, name string) (status int, err error) {
	status, err = viewer.Become(ctx, dirs, name)
	if err == nil {
		return status, nil
	}
	fmt.Fprintf(os.Stderr, "termbridge: %v; this terminal is no longer shared\n", err)
	return 0, becomePlainShell()
}

// InPane runs in an iTerm2 pane that a server has opened. It shows a shared shell whose folder is the
// pane's own, and returns its exit status. If there can be none, it hands the pane to a plain shell.
func InPane(ctx context.Context, dirs home.Dirs) (status int, err error) {
	_, id, _ := strings.Cut(os.Getenv("ITERM_SESSION_ID"), ":")
	if holder.CheckName(id) != nil {
		return 0, becomePlainShell()
	}
	session, err := viewer.Start(ctx, holder.Spec{Dirs: dirs, Name: id, PaneDir: filepath.Join(dirs.Panes(), id)})
	if err != nil {
		return 0, becomePlainShell()
	}
	defer session.Release()
	return viewer.Own(ctx, session)
}

func becomePlainShell() error {
	path := cmp.Or(os.Getenv("SHELL"), ptyproc.LoginShell())
	return syscall.Exec(path, []string{"-" + filepath.Base(path)}, append(os.Environ(), holder.NoShareVariable+"=1"))
}
