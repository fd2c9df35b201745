package shell

import "strings"

// A Kind is a family of shells with one syntax.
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
