package doctor

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
	"termbridge/internal/shell"
	"termbridge/internal/sys/ptyproc"
	"termbridge/pty"
)

// checkSystem has PowerShell run a command in a folder whose path is too long for one report, which Windows 10 would drop.
func (cfg Config) checkSystem(ctx context.Context) []finding {
	const subject = "Shell in a long path"
	if shell.KindOf(cmp.Or(cfg.Shell, ptyproc.LoginShell())) == shell.Cmd {
		return nil
	}
	return inScratch(func(dirs home.Dirs) []finding {
		dir := filepath.Join(dirs.Config, strings.Repeat("я", 100))
		if err := os.Mkdir(dir, 0o700); err != nil {
			return []finding{{verdict: skipped, subject: subject, detail: err.Error()}}
		}
		return roundTrip(ctx, subject, pty.New(pty.Config{Dirs: dirs, Shell: cfg.Shell}), dirs, terminal.OpenOptions{Cwd: dir})
	})
}
