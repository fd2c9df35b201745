// Package doctor checks a user's set-up, and says how to mend it.
package doctor

import (
	"context"
	"io"
	"runtime"

	"termbridge/internal/cli/install"
	"termbridge/internal/cli/share"
	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
	"termbridge/internal/version"
	"termbridge/iterm"
	"termbridge/pty"
)

// Config is the set-up to check.
type Config struct {
	User            install.User
	Dirs            home.Dirs
	Backend, Reason string // "iterm", "tmux" or "pty", and why
	Shell           string
	Osascript       string
	Executable      string // termbridge
	Project         string // a folder
}

// Run prints its findings in a form that is safe to paste in public, and says whether every check passed.
// It changes no config, and types only into terminals that it opens and then closes.
func Run(ctx context.Context, cfg Config, out io.Writer) (ok bool) {
	r := newReport(out, cfg.User.Home)
	r.println("termbridge %s, %s/%s, %s", version.Number, runtime.GOOS, runtime.GOARCH, runtime.Version())
	for _, check := range []func() []finding{
		func() []finding { return cfg.checkClients(ctx) },
		func() []finding { return checkState(cfg.Dirs) },
		func() []finding { return checkProject(cfg.Project, cfg.Dirs) },
		func() []finding {
			return []finding{{verdict: passed, subject: "Back end", detail: cfg.Backend + ", because " + cfg.Reason}}
		},
		func() []finding { return checkPTY(ctx, "Shell in a pty", cfg.Shell) },
		func() []finding { return cfg.checkSystem(ctx) },
		func() []finding { return cfg.checkEnvironment(ctx) },
		func() []finding { return cfg.checkTmux(ctx) },
		func() []finding { return cfg.checkITerm(ctx, r) },
	} {
		findings := check()
		if ctx.Err() != nil {
			r.println("Interrupted.")
			return false
		}
		r.add(findings...)
	}
	if r.failures > 0 {
		r.println("Checks that failed: %d.", r.failures)
		return false
	}
	r.println("No check failed.")
	return true
}

func checkPTY(ctx context.Context, subject, shell string) []finding {
	return inScratch(func(dirs home.Dirs) []finding {
		return roundTrip(ctx, subject, pty.New(pty.Config{Dirs: dirs, Shell: shell}), dirs, terminal.OpenOptions{})
	})
}

func (cfg Config) checkITerm(ctx context.Context, r *report) []finding {
	if cfg.Backend != "iterm" {
		return []finding{{verdict: skipped, subject: "iTerm2", detail: "not in use, so not checked"}}
	}
	r.println("Opening an iTerm2 window. Leave it in front, and allow any request from macOS to control iTerm.")
	resume := share.Suspend(cfg.Dirs) // or install --share would turn that window into a shared session
	defer resume()
	return inScratch(func(dirs home.Dirs) (findings []finding) {
		config, usable := iterm.Config{Osascript: cfg.Osascript, Dirs: dirs, Executable: cfg.Executable, PlainPanes: true}, true
		for _, check := range iterm.Probe(ctx, config) {
			f := finding{verdict: passed, subject: check.Name, detail: check.Detail}
			if check.Minor {
				f.verdict, f.detail = warned, check.Err.Error()
			} else if check.Err != nil {
				f.verdict, f.detail, usable = failed, check.Err.Error(), false // which names the fix
			}
			findings = append(findings, f)
		}
		if !usable {
			return findings
		}
		window := terminal.OpenOptions{Placement: "window"}
		findings = append(findings, roundTrip(ctx, "Shell in iTerm2", iterm.New(config), dirs, window, checkTap)...)
		config.PlainPanes = false
		return append(findings, roundTrip(ctx, "Shell in a pane of the agent's", iterm.New(config), dirs, window, checkShared)...)
	})
}
