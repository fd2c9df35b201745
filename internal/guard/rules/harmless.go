package rules

import (
	"slices"
	"strings"

	"termbridge/internal/shell"
	"termbridge/internal/text/lazy"
)

// This file has the parts of a line that need no allow rule, since they can neither run nor change anything.

// harmlessGitFlags take no value. -c, --exec-path, --git-dir and --paginate can each run a program.
var harmlessGitFlags = []string{"--no-pager", "-P", "--no-optional-locks", "--literal-pathspecs", "--no-replace-objects"}

// withoutHarmlessFlags takes such flags from between a program and its subcommand.
func withoutHarmlessFlags(words []word, kind shell.Kind) []word {
	if words[0].text != "git" {
		return words
	}
	for rest := words[1:]; ; {
		switch {
		case len(rest) > 1 && slices.Contains(harmlessGitFlags, rest[0].text):
			rest = rest[1:]
		case len(rest) > 2 && rest[0].text == "-C" && isOneWord(rest[1], kind):
			rest = rest[2:]
		default:
			return append(words[:1:1], rest...)
		}
	}
}

// isOneWord reports whether a program gets just one argument for a word. On Windows a program splits its
// own command line, so there an empty word may be lost, and a quote may end one.
func isOneWord(w word, kind shell.Kind) bool {
	if ignoresCase(kind) {
		escapesQuote := strings.Contains(w.text, " ") && strings.HasSuffix(w.text, `\`)
		return w.exact() && w.text != "" && !strings.ContainsAny(w.text, `"%`) && !escapesQuote
	}
	return !w.splits && !w.pattern
}

// isControlFlow reports whether a command only decides which of the others run.
func isControlFlow(words []word, kind shell.Kind) bool {
	if ignoresCase(kind) {
		return false
	}
	switch args := words[1:]; words[0].text {
	case "true", "false", ":":
		return true
	case "test":
		return isPlainTest(args)
	case "[":
		return len(args) > 0 && args[len(args)-1].text == "]" && isPlainTest(args[:len(args)-1])
	case "for":
		return kind == shell.Fish && len(args) > 1 && args[1].text == "in" && isPlainLoop(args[0].text, args[2:])
	}
	return false
}

// These operators of test take their operands for files or text. -v, -t and others evaluate them.
var (
	unaryTests  = strings.Fields("-e -f -d -s -r -w -x -L -h -p -S -n -z")
	binaryTests = strings.Fields("= == != -nt -ot")
)

func isPlainTest(args []word) bool {
	if slices.ContainsFunc(args, func(w word) bool { return w.splits || w.pattern }) {
		return false
	}
	if len(args) > 0 && args[0].text == "!" {
		args = args[1:]
	}
	isUnary := len(args) == 2 && slices.Contains(unaryTests, args[0].text)
	return isUnary || len(args) == 3 && slices.Contains(binaryTests, args[1].text)
}

var (
	// loopVariable leaves out the names that programs read, as PATH and http_proxy are. A loop's variable outlasts it.
	loopVariable = lazy.MustCompile(`^(?:[a-z][a-z0-9]*|[A-Z])$`)
	// specialVariables are the names of that form that mean something to bash, zsh or fish.
	specialVariables = strings.Fields(`path cdpath fpath manpath mailpath fignore prompt psvar watch argv histchars umask
		options functions commands aliases galiases saliases nameddirs dirstack mapfile`)
	plainItem = lazy.MustCompile(`^[\pL\d_.,:+@/-]+$`)
)

// isPlainLoop reports whether a for loop gives an ordinary variable words or file names.
func isPlainLoop(variable string, items []word) bool {
	computed := func(w word) bool { return w.hasHole() || strings.ContainsAny(w.text, "=$`") }
	return loopVariable.MatchString(variable) && !slices.Contains(specialVariables, variable) && !slices.ContainsFunc(items, computed)
}
