package rules

import (
	"slices"
	"strings"

	"termbridge/internal/shell"
)

// readShell finds the script that a command gives to a shell. A script in a file is not read:
// that is a program like any other.
func readShell(r *reading, c command, kind, caller shell.Kind) {
	var hasScript bool
	switch {
	case kind == shell.Cmd:
		hasScript = readCmdArgs(r, c, caller)
	case kind.IsPowerShell():
		hasScript = readPowerShellArgs(r, c, kind)
	default:
		hasScript = readUnixShellArgs(r, c, kind)
	}
	if !hasScript && c.input != nil {
		r.scripts = append(r.scripts, script{*c.input, kind, len(c.words)})
	}
}

// readUnixShellArgs reports whether the shell has something to run other than its input.
func readUnixShellArgs(r *reading, c command, kind shell.Kind) bool {
	var isCommand, fromInput bool
	for i := 1; i < len(c.words); i++ {
		w := c.words[i]
		long, value, hasValue := strings.Cut(w.text, "=")
		switch {
		case w.text == "-" || w.text == "--":
		case long == "--command" || long == "--init-command":
			isCommand = !hasValue
			if hasValue {
				r.scripts = append(r.scripts, script{word{text: value}, kind, i})
			}
		case w.text == "--rcfile" || w.text == "--init-file":
			r.disallow(unusual)
			i++
		case strings.HasPrefix(w.text, "--"):
		case w.exact() && (strings.HasPrefix(w.text, "-") || strings.HasPrefix(w.text, "+")):
			if kind == shell.Fish && len(w.text) > 2 && strings.ContainsAny(w.text[:len(w.text)-1], "cC") {
				r.doubt("fish is given a command in a way that is not read")
			}
			isCommand = isCommand || strings.Contains(w.text, "c") || kind == shell.Fish && strings.Contains(w.text, "C")
			fromInput = fromInput || strings.Contains(w.text, "s")
			if strings.ContainsAny(w.text, "oO") {
				r.disallow(unusual) // an option may change the syntax
				i++
			}
		case isCommand:
			r.scripts = append(r.scripts, script{w, kind, i})
			if kind != shell.Fish { // which takes -c more than once
				return true
			}
			isCommand = false
		case w.splits || strings.HasPrefix(w.text, "-") || w.text == hole && i+1 < len(c.words):
			r.doubt(unknownArguments("the shell"))
			return true
		case isStream(w) && len(r.scripts) == 0:
			r.scripts = append(r.scripts, script{inputOf(c), kind, len(c.words)})
			return true
		default:
			return !fromInput
		}
	}
	return len(r.scripts) > 0
}

// powerShellValueFlags take the next word (about_Pwsh).
var powerShellValueFlags = []string{"-executionpolicy", "-ep", "-ex", "-workingdirectory", "-wd", "-windowstyle", "-inputformat", "-outputformat", "-version"}

func readPowerShellArgs(r *reading, c command, kind shell.Kind) bool {
	for i := 1; i < len(c.words); i++ {
		flag := strings.ToLower(c.words[i].text)
		if strings.HasPrefix(flag, "--") || strings.HasPrefix(flag, "/") && strings.Count(flag, "/") == 1 {
			flag = "-" + strings.TrimLeft(flag, "-/")
		}
		means := func(full string) bool { return len(flag) > 1 && abbreviates(flag, full) }
		switch {
		case c.words[i].hasHole():
			r.doubt(unknownArguments("the shell"))
			return true
		case flag == "-":
			return false
		case means("-command") || flag == "-cwa" || flag == "-commandwithargs":
			if i+1 < len(c.words) && c.words[i+1].text == "-" {
				return false
			}
			r.scripts = append(r.scripts, script{join(c.words[i+1:]), kind, i + 1})
			return true
		case means("-encodedcommand") || flag == "-ec":
			r.doubt("it runs an encoded command")
			return true
		case slices.Contains(powerShellValueFlags, flag):
			i++
		case strings.HasPrefix(flag, "-"):
		case kind == shell.WindowsPS: // 5.1 takes a command here, where 7 takes a file
			r.scripts = append(r.scripts, script{join(c.words[i:]), kind, i})
			return true
		default:
			return true
		}
	}
	return false
}

func readCmdArgs(r *reading, c command, caller shell.Kind) bool {
	for i, w := range c.words {
		flag := strings.ToLower(strings.TrimPrefix(w.text, "/"))
		flag = strings.TrimPrefix(flag, "/") // Git Bash needs //c
		runsCommand := strings.HasPrefix(flag, "c") || strings.HasPrefix(flag, "k")
		if i == 0 || !strings.HasPrefix(w.text, "/") || !runsCommand {
			continue
		}
		text := join(c.words[i:])
		text.text = text.text[len(w.text)-len(flag)+1:]
		// cmd's reader takes ? and * for patterns, but leaves them to the program.
		text.pattern = text.pattern && caller != shell.Cmd
		r.disallow(unusual) // which of the quotes the second cmd gets is not followed
		r.scripts = append(r.scripts, script{text, shell.Cmd, i + 1})
		return true
	}
	return false
}
