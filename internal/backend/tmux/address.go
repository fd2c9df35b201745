package tmux

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"termbridge/internal/sys/desktop"
	"termbridge/internal/sys/tty"
)

// An Address is how to reach one tmux server.
type Address struct {
	Program string // a client and its server must be of the same release
	Socket  string
}

// managerFolders are where package managers put tmux. A desktop client's PATH has none of them.
var managerFolders = []string{"/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin", "/home/linuxbrew/.linuxbrew/bin", "/run/current-system/sw/bin"}

// Default returns the server that a plain tmux command would reach with this environment.
func Default(env []string) Address {
	return Address{Program: findProgram("tmux"), Socket: socketOf(nil, env, "")}
}

func findProgram(name string) string {
	if path, err := exec.LookPath(name); err == nil {
		return path
	}
	for _, folder := range managerFolders {
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
			return path
		}
	}
	return name
}

// InFront returns the server of the tmux client that is part of a foreground job, if there is one.
func InFront(front tty.Front) (Address, bool) {
	at := slices.IndexFunc(front.Job, func(p tty.Process) bool { return p.Name() == "tmux" })
	if at < 0 {
		return Address{}, false
	}
	client := front.Job[at]
	env := tty.Environ(client.PID)
	if len(env) == 0 { // it cannot be seen, and ours is the best guess
		env = []string{"TMUX_TMPDIR=" + os.Getenv("TMUX_TMPDIR")}
	}
	program := tty.Executable(client)
	if _, err := exec.LookPath(program); err != nil { // it has been upgraded since, or is not on our PATH
		program = findProgram("tmux")
	}
	return Address{Program: program, Socket: socketOf(client.Args[1:], env, cmp.Or(front.Cwd, desktop.Get(env, "PWD")))}, true
}

// socketOf returns the socket that tmux uses, given these arguments and this environment in this folder.
func socketOf(args, env []string, cwd string) string {
	options := globalOptions(args)
	inside, _, _ := strings.Cut(desktop.Get(env, "TMUX"), ",")
	socket := options['S']
	if socket == "" && options['L'] == "" {
		socket = inside
	}
	if socket == "" {
		root := cmp.Or(desktop.Get(env, "TMUX_TMPDIR"), "/tmp")
		socket = filepath.Join(root, "tmux-"+strconv.Itoa(os.Getuid()), cmp.Or(options['L'], "default"))
	}
	if !filepath.IsAbs(socket) {
		socket = filepath.Join(cwd, socket)
	}
	// One server must have one address, and a Mac's /tmp is a link.
	if resolved, err := filepath.EvalSymlinks(socket); err == nil {
		return resolved
	}
	return socket
}

// globalOptions returns the options before tmux's command that take a value.
func globalOptions(args []string) map[byte]string {
	options := map[byte]string{}
	for len(args) > 0 && strings.HasPrefix(args[0], "-") && args[0] != "--" {
		word := args[0]
		args = args[1:]
		at := strings.IndexAny(word, "cfLST")
		if at < 0 {
			continue
		}
		value := word[at+1:]
		if value == "" && len(args) > 0 {
			value, args = args[0], args[1:]
		}
		options[word[at]] = value
	}
	return options
}
