package rules

import (
	"slices"
	"strings"
	"unicode"

	"termbridge/internal/shell"
)

// arguments are a command's flags and operands, as far as they can be told apart without knowing the program.
type arguments struct {
	program  string
	kind     shell.Kind
	flags    []string // without their values
	operands []operand
	// moreFlags is set if a word may turn out to be a flag.
	moreFlags bool
}

type operand struct {
	word
	isValue answer // whether it belongs to a flag
	// isFolder is set for the value of git's -C, which can be no subcommand.
	isFolder bool
}

// gitValueFlags are all of git's own flags that take the next word. With them known,
// git --no-pager stash push is not taken for git push.
var gitValueFlags = []string{"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source"}

// sameFlags lists the spellings of flags that people write rules for. The first is the short one.
var sameFlags = map[string][][]string{
	"":        {{"-f", "--force"}, {"-r", "--recursive"}, {"-y", "--yes"}},
	"rm":      {{"-r", "-R", "--recursive", "-Recurse"}, {"-f", "--force", "-Force"}},
	"cp":      {{"-r", "-R", "--recursive", "-Recurse"}, {"-f", "--force", "-Force"}},
	"chmod":   {{"-R", "--recursive"}},
	"chown":   {{"-R", "--recursive"}},
	"chgrp":   {{"-R", "--recursive"}},
	"git":     {{"-f", "--force"}, {"-d", "--delete"}},
	"npm":     {{"-g", "--global"}, {"-f", "--force"}},
	"curl":    {{"-X", "--request"}, {"-d", "--data"}},
	"sed":     {{"-i", "--in-place"}},
	"kubectl": {{"-n", "--namespace"}, {"-f", "--filename"}, {"-A", "--all-namespaces"}},
	"docker":  {{"-f", "--force"}, {"-a", "--all"}, {"-v", "--volumes"}},
}

// wordFlagPrograms spell whole words after one dash, so -delete is not -d -e -l -t.
var wordFlagPrograms = []string{"find", "go", "terraform", "tofu", "java", "openssl", "xcodebuild"}

func isFlag(text string, kind shell.Kind) bool {
	return len(text) > 1 && (text[0] == '-' || kind == shell.Cmd && text[0] == '/')
}

func parseArgs(name string, words []word, kind shell.Kind) arguments {
	args := arguments{program: name, kind: kind}
	ended := false // by --
	isValue := no
	for i, w := range words {
		switch {
		case w.text == "--" && !ended:
			ended, isValue = true, no
		case ended || !isFlag(w.text, kind):
			followsC := len(args.operands) == 0 && i > 0 && words[i-1].text == "-C"
			isFolder := name == "git" && followsC && isOneWord(w, kind)
			if !ended && !isFolder && (w.splits || strings.HasPrefix(w.text, hole)) {
				args.moreFlags = true
				isValue = max(isValue, maybe)
			}
			if strings.HasPrefix(w.text, "+") { // as in cargo +nightly publish
				isValue = yes
			}
			args.operands = append(args.operands, operand{word: w, isValue: isValue, isFolder: isFolder})
			isValue = no
		default:
			isValue = args.addFlag(w)
		}
	}
	return args
}

// addFlag says whether the next word may be the flag's value.
func (a *arguments) addFlag(w word) answer {
	if w.text[0] == '/' { // cmd takes /s/q
		for flag := range strings.SplitSeq(w.text[1:], "/") {
			a.flags = append(a.flags, "/"+flag)
		}
		return yes
	}
	flag, value, hasValue := strings.Cut(w.text, "=")
	if a.kind.IsPowerShell() && !hasValue {
		flag, value, hasValue = strings.Cut(w.text, ":")
	}
	a.flags = append(a.flags, flag)
	a.moreFlags = a.moreFlags || w.splits || strings.ContainsAny(flag, hole+"*?[")
	if !hasValue && len(flag) > 2 && flag[1] != '-' {
		value = flag[2:] // as in -XDELETE
	}
	if value != "" {
		a.operands = append(a.operands, operand{word: word{text: value, pattern: w.pattern, splits: w.splits}, isValue: yes})
	}
	if hasValue || a.program == "git" && !slices.Contains(gitValueFlags, flag) {
		return no
	}
	return yes
}

// hasFlag looks for a rule's flag. One such as -rf stands for each of its letters.
func (a arguments) hasFlag(want string) answer {
	want, _, _ = strings.Cut(want, "=")
	lacksLetter := func(letter rune) bool { return !a.hasAnySpelling("-" + string(letter)) }
	switch {
	case a.hasAnySpelling(want), a.isCluster(want) && !strings.ContainsFunc(want[1:], lacksLetter):
		return yes
	case a.moreFlags:
		return maybe
	}
	return no
}

func (a arguments) hasAnySpelling(want string) bool {
	groups, known := sameFlags[a.program]
	if !known {
		groups = sameFlags[""]
	}
	spellings := []string{want}
	for _, group := range groups {
		if slices.Contains(group, want) {
			spellings = group
		}
	}
	return slices.ContainsFunc(a.flags, func(got string) bool {
		return slices.ContainsFunc(spellings, func(spelling string) bool { return a.spells(got, spelling) })
	})
}

// spells reports whether a command's flag is, holds or abbreviates the wanted one.
func (a arguments) spells(got, want string) bool {
	wantsLong := strings.HasPrefix(want, "--")
	switch {
	case got == want, got[0] == '/' && strings.EqualFold(got, want):
		return true
	case len(want) == 2:
		return want[0] == '-' && a.isCluster(got) && strings.Contains(got[1:], want[1:])
	case a.kind.IsPowerShell() && !wantsLong && !a.isCluster(want):
		return len(got) > 1 && strings.HasPrefix(strings.ToLower(want), strings.ToLower(got))
	case strings.HasPrefix(got, "--") && wantsLong:
		// getopt takes any start of a long flag, but --force is a flag of its own beside --force-with-lease.
		rest, abbreviates := strings.CutPrefix(want, got)
		return abbreviates && len(got) > 2 && rest[0] != '-'
	}
	return "-"+got == want || got == "-"+want // Go's programs take one dash or two
}

// isCluster reports whether a flag can be several short ones.
func (a arguments) isCluster(flag string) bool {
	if len(flag) < 3 || flag[0] != '-' || !unicode.IsLetter(rune(flag[1])) || slices.Contains(wordFlagPrograms, a.program) {
		return false
	}
	const longestInPowerShell = len("-rfv") // past that it is a parameter's name, as -Force is
	return !a.kind.IsPowerShell() || len(flag) <= longestInPowerShell || flag == strings.ToUpper(flag)
}
