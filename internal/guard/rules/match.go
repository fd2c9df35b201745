package rules

import (
	"cmp"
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
		sameName := i == 0 && ignoresCase(kind) && strings.EqualFold(got.text, want.text)
		if !got.exact() || !sameText(got.text, want.text) && !sameName {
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
func (j *judge) matches(rule, words []word, kind shell.Kind) answer {
	name := canonicalName(words[0].text, kind)
	if name != canonicalName(rule[0].text, kind) {
		return no
	}
	args := parseArgs(name, words[1:], kind)
	result := yes
	var subcommands []string
	afterFlag := false
	for _, w := range rule[1:] {
		switch want := w.text; {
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

func (j *judge) hasOperand(args arguments, want string) (result answer) {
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
	case sameText(strings.TrimPrefix(got.text, "./"), strings.TrimPrefix(want, "./")), ignoresCase(kind) && strings.EqualFold(got.text, want):
		return yes
	case isPath && !got.hasHole() && j.resolve(want) != "" && j.resolve(want) == j.resolve(got.text):
		return yes
	case got.mayBe(want):
		return maybe
	}
	return no
}

// These are the other names of the built-in commands that people write rules for (about_Aliases, and cmd's help).
var (
	powerShellAliases = aliases("rm remove-item ri del erase rd rmdir", "mv move-item mi move", "cp copy-item cpi copy", "ren rename-item rni",
		"cd set-location sl chdir", "cat get-content gc type", "ls get-childitem gci dir", "kill stop-process spps", "iwr invoke-webrequest",
		"irm invoke-restmethod", "iex invoke-expression", "icm invoke-command", "start start-process saps")
	cmdAliases = aliases("rd rmdir", "del erase", "cd chdir", "ren rename", "md mkdir")
)

// aliases maps each name in a group to the group's first.
func aliases(groups ...string) map[string]string {
	first := map[string]string{}
	for _, group := range groups {
		for name := range strings.FieldsSeq(group) {
			first[name], _, _ = strings.Cut(group, " ")
		}
	}
	return first
}

// canonicalName is the same for all the names of one command.
func canonicalName(text string, kind shell.Kind) string {
	name := withoutRelease(program(text))
	if kind.IsPowerShell() {
		return cmp.Or(powerShellAliases[name], name)
	} else if kind == shell.Cmd {
		return cmp.Or(cmdAliases[name], name)
	}
	return name
}
