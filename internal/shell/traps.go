package shell

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termbridge/internal/text/lazy"
)

// A script's traps end with it, and so must a command's. One that plainly sets a trap runs in a subshell, and
// the hooks take back those that it sets out of sight. This file searches the files that a command sources
// for what a hook cannot handle: some traps, and exec.

// How many of a command's sourced files are searched, and how much of each.
const (
	maxSourced   = 16
	sourcedLimit = 256 << 10
)

var (
	errTrap  = lazy.MustCompile(`\btrap\s+(?:--\s+)?(?:'[^']*'|"(?:[^"\\]|\\.)*"|[^\s'"])+[ \t][\w \t]*\bERR\b`)
	exitTrap = lazy.MustCompile(`\btrap\s.*\bEXIT\b`)
	// A startup file's traps are the user's, and are meant for the end of their shell.
	startupFile = lazy.MustCompile(`^\.(?:z|bash|profile)`)
	homePrefix  = lazy.MustCompile(`^(?:~|\$HOME)/`)
)

// setsTrap reports whether these arguments of the trap builtin set or remove a trap, and do not list them.
func setsTrap(args []string) bool { return len(args) > 1 && args[0] != "-p" && args[0] != "-l" }

// trapsExit reports whether these arguments of the trap builtin name the shell's end.
func trapsExit(args []string) bool {
	return setsTrap(args) && (slices.Contains(args[1:], "EXIT") || slices.Contains(args[1:], "0"))
}

// sourcedTexts returns the files that a command sources, as far as they can be found from the folder cwd.
func (e effects) sourcedTexts(cwd string) (texts []string) {
	if cwd == "" {
		return nil
	}
	for _, steps := range e.sourced {
		path := cwd
		for _, step := range steps {
			if prefix := homePrefix.FindString(step); prefix != "" {
				step = filepath.Join(os.Getenv("HOME"), step[len(prefix):])
			}
			if filepath.IsAbs(step) {
				path = ""
			}
			path = filepath.Join(path, step)
		}
		if !startupFile.MatchString(filepath.Base(path)) {
			texts = append(texts, readStart(path))
		}
	}
	return texts
}

// readStart returns the start of a regular file. Opening a FIFO could block, and reading it would take its text.
func readStart(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = f.Close() }()                       // only read
	text, _ := io.ReadAll(io.LimitReader(f, sourcedLimit)) // the shell will report a fault
	return string(text)
}

// sourcesExitTrap reports whether a file that the command sources sets an EXIT trap. The command may write that file itself.
func (e effects) sourcesExitTrap(command, cwd string) bool {
	if e.sources && exitTrap.MatchString(command) {
		return true
	}
	return slices.ContainsFunc(e.sourcedTexts(cwd), func(text string) bool {
		return strings.Contains(text, "trap") && effectsOf(text).trapsExit
	})
}

// sourcesExec reports whether a file that the command sources may exec a program or leave the shell
// redirected, itself or in a function that the command calls.
func (e effects) sourcesExec(command, cwd string) bool {
	return slices.ContainsFunc(e.sourcedTexts(cwd), func(text string) bool {
		if !strings.Contains(text, "exec") {
			return false
		}
		both := effectsOf(text + "\n" + command)
		return both.execs || both.staysRedirected
	})
}

// mayTrapErrors reports whether a command, or a file that it sources, may set bash's ERR trap.
func mayTrapErrors(command, cwd string) bool {
	return errTrap.MatchString(command) || slices.ContainsFunc(effectsOf(command).sourcedTexts(cwd), errTrap.MatchString)
}
