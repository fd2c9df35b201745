package shell

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"termbridge/internal/text/lazy"
)

// powerShell is Windows PowerShell 5.1 and PowerShell 7.
type powerShell struct{}

func (powerShell) traits() Traits { return Traits{Suffix: "ps1", HookOnly: true, AlwaysEditing: true} }

// IsPowerShell reports whether k is either PowerShell.
func (k Kind) IsPowerShell() bool { return k == PowerShell || k == WindowsPS }

// quote minds that curly quotes close a string too (about_Quoting_Rules).
func (powerShell) quote(word string) string {
	if barePowerShell(word) {
		return word
	}
	var b strings.Builder
	if !strings.ContainsFunc(word, isControl) {
		for _, r := range word {
			if strings.ContainsRune("'‘’‚‛", r) {
				b.WriteRune(r)
			}
			b.WriteRune(r)
		}
		return "'" + b.String() + "'"
	}
	for _, r := range word {
		switch {
		case isControl(r):
			fmt.Fprintf(&b, "$([char]%d)", r) // 5.1 lacks `u{...}
		case strings.ContainsRune("`$\"“”„", r):
			b.WriteString("`" + string(r))
		default:
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}

// barePowerShell leaves out what PowerShell rewrites on the way to a script or a program: it
// drops --, splits -a.b and -a:b, and reads 1kb, 0x10 and 007 as numbers (about_Parsing).
func barePowerShell(word string) bool {
	switch {
	case !madeOf(word, `_-=:./\`):
		return false
	case strings.Trim(word, "0123456789") == "":
		return len(word) < 10 && (word == "0" || word[0] != '0')
	}
	name := strings.TrimLeft(word, `-./\`)
	if name == "" || !unicode.IsLetter(rune(name[0])) {
		return word == "."
	}
	return word[0] != '-' || !strings.ContainsAny(word, ".:")
}

// powerShellString always quotes, since a bare word in an expression would be a command.
func powerShellString(text string) string {
	if barePowerShell(text) {
		return "'" + text + "'"
	}
	return powerShell{}.quote(text)
}

// loadPowerShell runs a file's text rather than the file, which an execution policy may forbid.
func loadPowerShell(path string) string {
	return "& ([scriptblock]::Create([IO.File]::ReadAllText(" + powerShellString(path) + ")))"
}

// launch loads the hook after the profiles.
func (powerShell) launch(_ Hook, path, hook string, env []string) (args, newEnv []string, err error) {
	args = []string{path}
	if runtime.GOOS != "windows" {
		args = append(args, "-Login") // which must come first
	}
	return append(args, "-NoLogo", "-NoExit", "-Command", loadPowerShell(hook)), env, nil
}

// prompts reports whether PowerShell shows a prompt with these arguments, which may be
// cut short (about_Pwsh). A word that belongs to no option is a script or a command.
func (powerShell) prompts(args []string) bool {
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

func (powerShell) continues(prompt string) bool { return prompt == ">>" }

// contact makes a comment of any key of the user's that lands just ahead of it, so that we never run that.
// PSReadLine keeps a line with the word "secret" out of its history file.
func (powerShell) contact(path string, _ bool) string {
	return homeKey + " " + loadPowerShell(path) + " #no secret\r"
}

// loadKey is F20 on Unix, where .NET takes a key with a semicolon in it for the cursor position that
// it has just asked for. PSReadLine binds at most two keys together, so it cannot erase itself.
func (powerShell) loadKey() string {
	if runtime.GOOS != "windows" {
		return "\x1b[34~"
	}
	return LoadKey
}

// check leaves the syntax to the hook, which asks PowerShell's own parser.
func (powerShell) check(_ context.Context, _ func() string, command string) error {
	switch {
	case onlyComments(command):
		return ErrNoCommand
	case bracketsTooDeep(command):
		return ErrTooDeep
	}
	return nil
}

var powerShellExit = lazy.MustCompile(`(?i)(?:^|[;{\n]|&&|\|\|)\s*exit(?:[\s;}(]|$)`)

// fit runs a command that holds an exit as a script, which is all that the exit then ends.
// A long command needs no file, since the hook keeps it off the line.
func (powerShell) fit(h Hook, command string, where Fitting) (Fitted, error) {
	if where.Reviewed || isBareExit(command) || !powerShellExit.MatchString(unquoted(command, '`')) {
		return Fitted{Text: command}, nil
	}
	const byteOrderMark = "\uFEFF" // without one, 5.1 reads a script by the code page
	path, err := h.stow(".ps1", byteOrderMark+command)
	return Fitted{Text: ". " + powerShellString(path) + describe(command)}, err
}

func (p powerShell) cd(dir string) string {
	return "Set-Location -LiteralPath " + p.quote(dir) + " -ea Stop"
}

// PowerShell is HookOnly, so nothing is ever typed between marks.
func (powerShell) marked(Hook, Typed) string   { return "" }
func (powerShell) endLine(Hook, string) string { return "" }

// Complaint returns why the hook would not load the command with this token, if it said.
func (h Hook) Complaint(token string) string {
	text, _ := os.ReadFile(filepath.Join(h.Dir, "complaint")) // no file, nothing known
	if complaint, ours := strings.CutPrefix(string(text), token+" "); ours {
		return complaint
	}
	return ""
}
