package shell

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// IsPowerShell reports whether k is either PowerShell.
func (k Kind) IsPowerShell() bool { return k == PowerShell || k == WindowsPS }

// powerShellString always quotes, since a bare word in an expression would be a command.
func powerShellString(text string) string {
	if barePowerShell(text) {
		return "'" + text + "'"
	}
	return quotePowerShell(text)
}

// loadPowerShell runs a file's text rather than the file, which an execution policy may forbid.
func loadPowerShell(path string) string {
	return "& ([scriptblock]::Create([IO.File]::ReadAllText(" + powerShellString(path) + ")))"
}

// powerShellArgs load the hook after the profiles.
func powerShellArgs(program, hook string) []string {
	args := []string{program}
	if runtime.GOOS != "windows" {
		args = append(args, "-Login") // which must come first
	}
	return append(args, "-NoLogo", "-NoExit", "-Command", loadPowerShell(hook))
}

// powerShellPrompts reports whether PowerShell shows a prompt with these arguments, which may be
// cut short (about_Pwsh). A word that belongs to no option is a script or a command.
func powerShellPrompts(args []string) bool {
	for i := 0; i < len(args); i++ {
		name := strings.ToLower(strings.TrimLeft(args[i], "-"))
		abbreviates := func(option string) bool { return strings.HasPrefix(option, name) }
		switch {
		case len(name) >= len("noe") && abbreviates("noexit"):
			return true
		case !strings.HasPrefix(args[i], "-"), slices.ContainsFunc([]string{"command", "file", "encodedcommand", "ec", "cwa", "commandwithargs"}, abbreviates):
			return false
		case slices.ContainsFunc([]string{"workingdirectory", "wd", "executionpolicy", "ep", "settingsfile"}, abbreviates):
			i++
		}
	}
	return true
}

// Complaint returns why the hook would not load the command with this token, if it said.
func (h Hook) Complaint(token string) string {
	text, _ := os.ReadFile(filepath.Join(h.Dir, "complaint")) // no file, nothing known
	if complaint, ours := strings.CutPrefix(string(text), token+" "); ours {
		return complaint
	}
	return ""
}
