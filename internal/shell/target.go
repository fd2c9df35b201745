package shell

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
)

// A Target is the shell that a line will be typed into.
type Target struct {
	Kind Kind
	Cwd  string // empty if it is not known
	// FullPaths is set where a line must lead to its folder wherever the shell really is.
	FullPaths bool
	// Remote is set for a shell on another machine, whose files cannot be seen, and FarHook if that has the hook.
	Remote, FarHook bool
	GOOS            string // empty for this machine's; tests set it, to write for another system
}

// OnWindows reports whether the shell runs on Windows.
func (t Target) OnWindows() bool { return cmp.Or(t.GOOS, runtime.GOOS) == "windows" }

// WindowsNative reports whether the shell writes paths with backslashes, and runs batch files. Git Bash does not.
func (t Target) WindowsNative() bool {
	return t.OnWindows() && t.Commands() != GitBashCommands
}

// A CommandSet names the everyday commands that a shell has, such as ls or dir.
// The names are the keys of command-map.json.
type CommandSet string

// The sets. Other Unixes count as Linux.
const (
	LinuxCommands      CommandSet = "linux"
	MacCommands        CommandSet = "darwin"
	CmdCommands        CommandSet = "windows"
	PowerShellCommands CommandSet = "powershell" // on Windows
	GitBashCommands    CommandSet = ""           // Unix's, with no python3, so nothing is translated for it
)

// Commands returns the set that the target has.
func (t Target) Commands() CommandSet {
	switch cmp.Or(t.GOOS, runtime.GOOS) {
	case "windows":
		return t.Kind.dialect().onWindows()
	case "darwin":
		return MacCommands
	}
	return LinuxCommands
}

// Write returns an edited line, without the Bourne syntax that the target lacks.
func (t Target) Write(s Source, edits ...Word) string {
	return s.Replace(append(edits, t.Kind.dialect().respell(t.Kind, s)...))
}

// Program writes a program's path as the first word of a command.
func (t Target) Program(path string) string {
	quoted := Quote(t.Kind, path)
	if quoted != path && t.Kind.IsPowerShell() {
		return "& " + quoted // alone, it would be a string
	}
	return quoted
}

// BatchFile names a program that on Windows is both NAME.cmd and NAME.ps1. PowerShell would
// choose the second, which its default execution policy blocks.
func (t Target) BatchFile(name string) string {
	if t.Commands() == PowerShellCommands {
		return name + ".cmd"
	}
	return name
}

// LocalProgram writes the path of a program in or above dir, as the target's shell runs it from there.
func (t Target) LocalProgram(dir, path string) string {
	if rel, err := filepath.Rel(dir, path); err == nil {
		path = filepath.ToSlash(rel)
	}
	if filepath.IsLocal(path) {
		path = "./" + path
	}
	if t.WindowsNative() {
		return strings.ReplaceAll(path, "/", `\`)
	}
	return path
}

// Runner returns the kind of shell that is to run a command. option is auto or "", bash, powershell or cmd.
func (t Target) Runner(option string, src Source) (Kind, error) {
	switch option {
	case "", "auto":
		if t.Kind == Fish && src.needsBourne() {
			return Bash, nil
		}
		return t.Kind, nil
	case "bash":
		return Bash, nil
	case "powershell":
		switch {
		case t.Kind.IsPowerShell():
			return t.Kind, nil
		case t.OnWindows():
			return WindowsPS, nil // the one that every Windows has
		}
		return PowerShell, nil
	case "cmd":
		if !t.WindowsNative() {
			return "", errors.New("shell cmd needs a cmd or PowerShell session on Windows; use auto")
		}
		return Cmd, nil
	}
	return "", fmt.Errorf("unknown shell %.50q; use auto, bash, powershell or cmd", option)
}
