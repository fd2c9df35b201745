package share

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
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
	path := cmp.Or(os.Getenv("SHELL"), ptyproc.LoginShell())
	return 0, syscall.Exec(path, []string{"-" + filepath.Base(path)}, append(os.Environ(), holder.NoShareVariable+"=1"))
}
