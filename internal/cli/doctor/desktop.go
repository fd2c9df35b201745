package doctor

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"termbridge/internal/backend/tmux"
	"termbridge/internal/cli/install"
	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
	"termbridge/internal/sys/desktop"
)

// checkEnvironment compares this terminal's variables with those that a session gets under a client that passes on few.
func (cfg Config) checkEnvironment(ctx context.Context) []finding {
	const subject = "Environment of the agent's sessions"
	// The other XDG_ variables only describe the desktop, so their loss is not worth a warning.
	names := slices.DeleteFunc(desktop.Variables(), func(name string) bool {
		return strings.HasPrefix(name, "XDG_") && name != "XDG_RUNTIME_DIR"
	})
	if len(names) == 0 {
		return nil
	}
	session := desktop.Complete(ctx, clientEnv(cfg.User, install.Entry{}, barePath(cfg.User)))
	var found, lost, absent []string
	for _, name := range names {
		switch {
		case desktop.Get(session, name) != "":
			found = append(found, name)
		case cfg.User.Getenv(name) != "":
			lost = append(lost, name)
		default:
			absent = append(absent, name)
		}
	}
	if len(lost) > 0 {
		fix := "set them in your shell's startup file, or in the env of the client's entry"
		if cfg.User.OS == "linux" {
			fix += ", or run `systemctl --user import-environment " + strings.Join(lost, " ") + "` at login"
		}
		return []finding{{warned, subject, strings.Join(lost, ", ") + " will be missing under a client that strips them, as the system does not offer them", fix}}
	}
	detail := "the system offers " + cmp.Or(strings.Join(found, ", "), "no variables")
	if len(absent) > 0 {
		detail += "; missing there and in this terminal: " + strings.Join(absent, ", ")
	}
	return []finding{{verdict: passed, subject: subject, detail: detail}}
}

func (cfg Config) checkTmux(ctx context.Context) []finding {
	if cfg.Backend != "tmux" {
		return nil
	}
	return inScratch(func(dirs home.Dirs) []finding {
		panes := tmux.New(tmux.Config{Address: tmux.Default(os.Environ()), Dirs: dirs})
		return roundTrip(ctx, "Shell in tmux", panes, dirs, terminal.OpenOptions{})
	})
}
