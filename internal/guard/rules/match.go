package rules

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"termbridge/internal/shell"
)

// An answer allows for words that are only known once the shell has expanded them.
type answer int

const (
	no answer = iota
	maybe
	yes
)

// startsWith is the test for an allow rule, which must be the command's first words to the letter.
// So "ls" does not allow ./ls, nor "git status" git -c core.fsmonitor=x status.
func startsWith(words []word, r rule, kind shell.Kind) bool {
	if len(words) < len(r.words) {
		return false
	}
	for i, want := range r.words {
		got := words[i]
		sameName := i == 0 && ignoresCase(kind) && strings.EqualFold(got.text, want)
		if !got.exact() || !sameText(got.text, want) && !sameName {
			return false
		}
	}
	return true
}

// sameText ignores how an accent is encoded, since macOS gives file names decomposed.
func sameText(a, b string) bool { return a == b || norm.NFC.String(a) == norm.NFC.String(b) }

func ignoresCase(kind shell.Kind) bool { return kind == shell.Cmd || kind.IsPowerShell() }

// matches is the test for an ask or a deny rule, which holds however the command is spelt. The rule's
// flags may stand anywhere. Its words before any flag are subcommands, and must be the first operands.
func (j *judge) matches(r rule, words []word, kind shell.Kind) answer {
	name := canonicalName(words[0].text, kind)
	if name != canonicalName(r.words[0], kind) {
		return no
	}
	args := parseArgs(name, words[1:], kind)
	result := yes
	var subcommands []string
	afterFlag := false
	for _, want := range r.words[1:] {
		switch {
		case want == "--":
			afterFlag = true
		case isFlag(want, kind):
			afterFlag = true
			result = min(result, args.hasFlag(want))
			if _, value, ok := strings.Cut(want, "="); ok {
				result = min(result, j.hasOperand(args, value))
			}
		case afterFlag:
			result = min(result, j.hasOperand(args, want))
		default:
			subcommands = append(subcommands, want)
		}
	}
	return min(result, j.startsWithOperands(args, subcommands))
}

func (j *judge) hasOperand(args arguments, want string) answer {
	result := no
	for _, got := range args.operands {
		result = max(result, j.same(got.word, want, args.kind))
	}
	return result
}

// startsWithOperands lets an operand be passed over if it may be the value of the flag before it.
func (j *judge) startsWithOperands(args arguments, want []string) answer {
	// found[n] says whether the operands so far can be read as the first n wanted ones.
	found := make([]answer, len(want)+1)
	found[0] = yes
	for _, got := range args.operands {
		if got.isFolder {
			continue
		}
		for n := len(want) - 1; n >= 0; n-- {
			if found[n] == no {
				continue
			}
			if got.splits {
				found[len(want)] = max(found[len(want)], maybe)
			}
			found[n+1] = max(found[n+1], min(found[n], j.same(got.word, want[n], args.kind)))
			found[n] = min(found[n], got.isValue)
		}
	}
	return found[len(want)]
}

func (j *judge) same(got word, want string, kind shell.Kind) answer {
	isPath := strings.ContainsAny(want, `/\`+homeMark)
	switch {
	case sameText(got.text, want), ignoresCase(kind) && strings.EqualFold(got.text, want):
		return yes
	case isPath && !got.hasHole() && j.resolve(want) != "" && j.resolve(want) == j.resolve(got.text):
		return yes
	case got.mayBe(want):
		return maybe
	}
	return no
}

// powerShellAliases are the built-in other names of cmdlets that people write rules for (about_Aliases).
var powerShellAliases = [][]string{
	{"rm", "remove-item", "ri", "del", "erase", "rd", "rmdir"},
	{"mv", "move-item", "mi", "move"},
	{"cp", "copy-item", "cpi", "copy"},
	{"ren", "rename-item", "rni"},
	{"cd", "set-location", "sl", "chdir"},
	{"cat", "get-content", "gc", "type"},
	{"ls", "get-childitem", "gci", "dir"},
	{"kill", "stop-process", "spps"},
	{"iwr", "invoke-webrequest"},
	{"irm", "invoke-restmethod"},
	{"iex", "invoke-expression"},
	{"icm", "invoke-command"},
	{"start", "start-process", "saps"},
}

var cmdAliases = [][]string{{"rd", "rmdir"}, {"del", "erase"}, {"cd", "chdir"}, {"ren", "rename"}, {"md", "mkdir"}}

// canonicalName is the same for all the names of one command.
func canonicalName(text string, kind shell.Kind) string {
	name := withoutRelease(program(text))
	var aliases [][]string
	if kind.IsPowerShell() {
		aliases = powerShellAliases
	} else if kind == shell.Cmd {
		aliases = cmdAliases
	}
	for _, names := range aliases {
		if slices.Contains(names, name) {
			return names[0]
		}
	}
	return name
}
