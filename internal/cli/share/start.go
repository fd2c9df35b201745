package share

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"termbridge/internal/backend/holder"
	"termbridge/internal/cli/viewer"
	"termbridge/internal/files/home"
	"termbridge/internal/shell"
	"termbridge/internal/sys/ptyproc"
	"termbridge/internal/sys/tty"
)

// probeVariables are set by editors that start a shell only to read its environment.
var probeVariables = []string{"VSCODE_RESOLVING_ENVIRONMENT", "INTELLIJ_ENVIRONMENT_READER"}

// A Shell is the one that a terminal has just started.
type Shell struct {
	PID   int
	Level int // its SHLVL
	Login bool
}

// Start makes this process the holder of a session that can take the shell's place, and prints its
// name. It returns when that has ended, or at once and without a word if the shell is to stay as it is.
func Start(ctx context.Context, dirs home.Dirs, sh Shell) error {
	caller := holder.CallerOf(sh.PID, os.Environ())
	job := tty.Inspect(caller.Device(), sh.PID).Job
	at := slices.IndexFunc(job, func(p tty.Process) bool { return p.PID == sh.PID })
	shareable := at >= 0 && wanted(job[at].Args, os.Getenv)
	if !shareable || alreadyShared(ctx, dirs, caller) || suspended(dirs) {
		return nil
	}
	return holder.Become(holder.Spec{
		Dirs: dirs, Name: viewer.DefaultName, Numbered: true, Owned: true,
		Size: ptyproc.SizeOf(os.Stderr), Settings: ptyproc.SettingsOf(os.Stderr),
		Shell: executable(job[at]), Replaces: &shell.Start{Args: job[at].Args, Login: sh.Login},
		Env: append(os.Environ(), "SHLVL="+strconv.Itoa(max(sh.Level-1, 0))),
	})
}

// wanted reports whether a shell with these arguments and this environment is a person's terminal.
func wanted(args []string, getenv func(string) string) bool {
	set := func(name string) bool { return getenv(name) != "" }
	switch {
	case shell.Interactive(args) == "", set(holder.NoShareVariable), slices.ContainsFunc(probeVariables, set):
		return false
	case getenv("TERM") == "dumb": // Emacs and the like, which talk to the shell themselves
		return false
	case set("TMUX"): // its panes are served as they are, and it would name termbridge as each one's program
		return false
	}
	// nix-shell's file deletes itself, so a second shell could not read it.
	at := slices.IndexFunc(args[:len(args)-1], func(arg string) bool { return arg == "--rcfile" || arg == "--init-file" })
	if at < 0 {
		return true
	}
	info, err := os.Stat(args[at+1])
	return err == nil && info.Mode().IsRegular()
}

// alreadyShared reports whether the shell was started in a session, or by the program in front in one.
// The agent cannot work through screen or zellij, so a shell inside those is shared in its own right.
func alreadyShared(ctx context.Context, dirs home.Dirs, caller holder.Caller) bool {
	hidden := os.Getenv("STY") != "" || os.Getenv("ZELLIJ") != ""
	return slices.ContainsFunc(caller.Above(ctx, dirs), func(s holder.Info) bool {
		return caller.On(s) || !hidden && caller.Under(s)
	})
}

// executable finds a shell's program again. A login shell has only its name in argv[0].
func executable(p tty.Process) string {
	name := strings.TrimPrefix(p.Args[0], "-")
	if own := os.Getenv("SHELL"); filepath.Base(own) == name {
		return own
	}
	if path, err := exec.LookPath(name); err == nil {
		return path
	}
	return tty.Executable(p)
}
