package tmux

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"termbridge/internal/backend/holder"
	"termbridge/internal/shell"
)

// LaunchCommand is the hidden command that a pane of ours starts with. It must call Launch with its arguments.
const LaunchCommand = "tmux-shell"

// paneCommand returns the arguments with which a new pane starts its shell, or none where tmux's own choice must
// stand. The notice says so if that is not the user's shell.
func (d *driver) paneCommand(ctx context.Context, target string) (args []string, notice string) {
	expansion, err := d.expand(ctx, target, serverFormat+"\t#{default-shell}\t#{default-command}")
	fields := strings.SplitN(expansion, "\t", 3)
	if err != nil || len(fields) < 3 {
		return nil, "" // the caller's next request reports the same failure
	}
	// Without a default-command, tmux starts a login shell.
	server, words, login := fields[0], strings.Fields(fields[2]), false
	if len(words) == 0 {
		words, login = fields[1:2], true
	}
	for _, word := range words {
		if !shell.Foreign(filepath.Base(word)) {
			continue
		}
		if path, why := holder.StandIn(word); why != "" {
			words, login, notice, args = []string{path}, true, why, []string{"-e", "SHELL=" + path}
		}
		break
	}
	if login {
		words = append(words, "-l")
	}
	// Any more of a default-command is for a shell to interpret.
	plainShell := shell.KindOf(words[0]).Relaunches() && !strings.ContainsAny(words[0], "$~") &&
		(len(words) == 1 || len(words) == 2 && words[1] == "-l")
	switch {
	case plainShell && d.executable != "":
		return append(append(args, "--", d.executable, LaunchCommand, d.root, server), words...), notice
	case notice != "":
		return append(append(args, "--"), words...), notice
	}
	return nil, ""
}

// Launch runs in a new pane, and becomes its shell with the hook loaded, so that no line need be typed for that.
// Only here is the pane's number known, which names its folder. The shell's arguments are as from paneCommand.
func Launch(root, server string, shellArgs []string) error {
	path, err := exec.LookPath(shellArgs[0])
	if err != nil {
		return err
	}
	hook := shell.Hook{Dir: filepath.Join(root, paneID(os.Getenv("TMUX_PANE"), server))}
	if os.MkdirAll(hook.Dir, 0o700) == nil {
		start := shell.Start{Args: shellArgs, Login: len(shellArgs) > 1}
		if args, env, err := hook.Relaunch(path, start, os.Environ()); err == nil {
			return syscall.Exec(path, args, env)
		}
	}
	return syscall.Exec(path, shellArgs, os.Environ()) // the first command then says what is wrong with the folder
}
