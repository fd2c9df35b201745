package shell

import (
	"context"
	"strings"
)

// A Kind names a family of shells with one syntax. It is what reports and stored files hold.
type Kind string

// The kinds. POSIX covers every Bourne shell that has no hook.
const (
	Bash       Kind = "bash"
	Zsh        Kind = "zsh"
	Fish       Kind = "fish"
	POSIX      Kind = "sh"
	PowerShell Kind = "pwsh"       // 7 and later
	WindowsPS  Kind = "powershell" // Windows PowerShell 5.1
	Cmd        Kind = "cmd"
)

// KindOf names the shell that a program's path or argv[0] stands for, or returns "".
func KindOf(program string) Kind {
	name := strings.ToLower(program[strings.LastIndexAny(program, `/\`)+1:])
	name = strings.TrimSuffix(strings.TrimPrefix(name, "-"), ".exe")
	switch strings.TrimRight(name, "0123456789.-") {
	case "bash":
		return Bash
	case "zsh":
		return Zsh
	case "fish":
		return Fish
	case "sh", "dash", "ash", "ksh", "mksh", "oksh", "yash":
		return POSIX
	case "pwsh":
		return PowerShell
	case "powershell":
		return WindowsPS
	case "cmd":
		return Cmd
	}
	return ""
}

// A dialect is all that differs between shells. Each has a file of its own, and code
// outside this package reaches it through a Kind, without asking which one that is.
type dialect interface {
	wrapper
	traits() Traits
	// quote returns word, which holds no NUL, as one argument that is taken literally.
	quote(word string) string
	// prompts reports whether the shell shows a prompt when started with these arguments.
	prompts(args []string) bool
	// continues reports whether a prompt is one that is shown inside an unfinished command.
	continues(prompt string) bool
	// launch returns the arguments (from argv[0]) and the environment that start the shell at path
	// with its user's startup files, and then the hook at the path hook, if it has one.
	launch(h Hook, path, hook string, env []string) (args, newEnv []string, err error)
	// contact returns the keys that load the file at path in a running shell. See Hook.Contact.
	contact(path string, editing bool) string
	// loadKey returns the keys that make the hook take an offer.
	loadKey() string
	// check returns why a command cannot run as it stands. See Check.
	check(ctx context.Context, program func() string, command string) error
	// fit returns what goes on the line for a command. See Hook.Fit.
	fit(h Hook, command string, where Fitting) (Fitted, error)
	// cd returns a command that changes to a folder, and is no function or alias of the user's.
	cd(dir string) string
	// marked returns the keys that type a command between marks, without the final Enter.
	marked(h Hook, c Typed) string
	// endLine returns a command that prints the end mark, with the last command's status.
	endLine(h Hook, token string) string
}

// A launchedByEnv dialect is led to its hook by an entry in the environment, and not by an argument.
type launchedByEnv interface {
	launchEntry(h Hook) string
}

// A shippedByApple dialect needs its own sign of an exec, since macOS hides the environment of Apple's shells.
type shippedByApple interface {
	// replaced reports whether the shell that s describes has become another of its kind.
	replaced(h Hook, s State) bool
}

func (k Kind) dialect() dialect {
	switch k {
	case Bash:
		return bash{}
	case Zsh:
		return zsh{}
	case Fish:
		return fish{}
	case POSIX:
		return posix{}
	case PowerShell, WindowsPS:
		return powerShell{}
	case Cmd:
		return cmd{}
	}
	return unknown{}
}

// Traits are how a shell behaves at a terminal.
type Traits struct {
	// Suffix ends the names of its hook's files. It is empty for a shell that has no hook.
	Suffix string
	// HookOnly is set when a command cannot be typed between marks instead.
	HookOnly bool
	// PutsAside is set when Hook.Contact gives back any text that was on the line.
	PutsAside bool
	// NoEditor is set when it may leave the editing of lines to the tty.
	NoEditor bool
	// AlwaysEditing is set when the tty has a line editor's modes even while a command runs.
	AlwaysEditing bool
	// StacksLines is set when a new prompt can come with text that was typed at an earlier one.
	StacksLines bool
	// SeesSearch is set when its hook refuses a command during a history search, and leaves the search as it is.
	SeesSearch bool
	// AwaitsKey is set when, in a pane, its hook holds back a line of the user's until a pending offer is withdrawn.
	AwaitsKey bool
	// TapsByLine is set when it cannot redirect itself, so that its hook runs a line that redirects
	// the command. The shell's own messages then go round the tap.
	TapsByLine bool
	// EchoesPrompts is set when it also shows its prompt, and reports it, within a script.
	EchoesPrompts bool
}

// Traits describes shells of this kind.
func (k Kind) Traits() Traits { return k.dialect().traits() }

// Hookable reports whether we have a hook for this kind of shell.
func (k Kind) Hookable() bool { return k.Traits().Suffix != "" }

// Quote returns word as one argument that a shell of this kind takes literally. A plain word
// stays bare, so that the watcher can read the line.
//
// No shell can pass a NUL, and cmd cannot pass a line break or another control character:
// those become spaces. Callers for whom that matters refuse such words first.
func Quote(kind Kind, word string) string {
	return kind.dialect().quote(strings.ReplaceAll(word, "\x00", " "))
}

// Cd returns a command that changes to a folder. Many users have a cd of their own, which lists or jumps; this is not it.
func Cd(kind Kind, dir string) string { return kind.dialect().cd(dir) }

// unknown is a shell that we cannot drive. It is started plainly, and nothing is typed at it.
type unknown struct{ posix }

func (unknown) traits() Traits { return Traits{} }

func (unknown) launch(_ Hook, path, _ string, env []string) (args, newEnv []string, err error) {
	return []string{path}, env, nil
}

func (unknown) check(context.Context, func() string, string) error { return nil }
