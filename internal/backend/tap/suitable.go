package tap

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"termbridge/internal/shell"
	"termbridge/internal/text/lazy"
)

var (
	// unsuited programs need stdout or stderr to be the controlling terminal, or print
	// behind the tap's back. Each entry is the first words of a command.
	unsuited = []string{
		"exec", "omz reload", // the shell would never point itself back
		"fg",                         // the job prints where it always did
		"less", "more", "most", "pg", // they read keys from stderr
		"reset", "tset", // they mend the terminal through stderr
		"scp", "sftp", "pv", // they show progress only if tcgetpgrp says that they are in front
		"tmux", "screen", "zellij",
	}
	// editors read keys from stderr too, when their input is not the terminal.
	editors = []string{"vi", "vim", "view"}
	// shellStarters give an interactive shell unless they are told what to run. bash does
	// its job control through stderr, and zsh's prompt could overtake its output.
	shellStarters = []string{"su", "newgrp", "login", "nix-shell", "nix develop", "nix shell", "pipenv shell", "devbox shell"}
	runFlags      = []string{"-c", "--command", "--run"}
	// launchers run the rest of their line, after options of their own.
	launchers = []string{"sudo", "doas", "env", "arch", "nice", "caffeinate", "sshpass", "unshare", "nsenter", "chroot"}
	// prefixes do so too, and have no options that take a value. The last row is fish's keywords.
	prefixes = []string{
		"command", "builtin", "time", "noglob", "nocorrect",
		"and", "or", "not", "if", "else", "while", "begin",
	}

	plainName  = lazy.MustCompile(`^[\w.+:-]+$`)
	assignment = lazy.MustCompile(`^\w+=`)
	separators = lazy.MustCompile("[;&|(){}\n`]")
	// These of fish's builtins behave differently inside the line that redirects them.
	seesRedirection = lazy.MustCompile(`(^|[;&|\n(]|\b(if|and|or|not))\s*((test|\[) (! )?-t|jobs|history)\b`)
	bareExit        = lazy.MustCompile(`^\s*(exit|logout)( \d+)?\s*$`)
	toTTY           = lazy.MustCompile(`>[>|]?\s*["']?/dev/tty\b`)
)

// maxNames bounds the hook's look at its aliases and functions.
const maxNames = 32

// Suitable reports whether a command can be tapped without the person noticing,
// and returns the names that it calls.
func Suitable(kind shell.Kind, text string) (names []string, ok bool) {
	if toTTY.MatchString(text) { // its text would overtake the rest
		return nil, false
	}
	if kind.Traits().TapsByLine && seesRedirection.MatchString(text) {
		return nil, false
	}
	if bareExit.MatchString(text) { // the shell around this one would not wait for the tap to be copied
		return nil, false
	}
	for _, c := range calls(kind, text) {
		if c.needsTerminal() {
			return nil, false
		}
		if plainName.MatchString(c.words[0]) && !slices.Contains(names, c.words[0]) && len(names) < maxNames {
			names = append(names, c.words[0])
		}
	}
	return names, true
}

// A call is one simple command.
type call struct {
	words []string
	// redirected is set if its input is a pipe or a file, and forked if it runs in a subshell.
	redirected, forked bool
}

func (c call) has(word string) bool { return slices.Contains(c.words, word) }

func (c call) needsTerminal() bool {
	name := path.Base(c.words[0])
	startsWith := func(entry string) bool {
		return strings.HasPrefix(strings.Join(append([]string{name}, c.words[1:]...), " ")+" ", entry+" ")
	}
	rest := call{words: c.words[1:], redirected: c.redirected, forked: true}
	switch {
	case name == "exec" && c.forked:
		return len(rest.words) > 0 && rest.needsTerminal()
	case strings.HasPrefix(name, "%"), slices.ContainsFunc(unsuited, startsWith):
		return true
	case c.redirected && slices.Contains(editors, name), name == "xargs" && slices.ContainsFunc(editors, c.has):
		return true
	case slices.Contains(launchers, name):
		return c.launchesShell()
	case slices.ContainsFunc(shellStarters, startsWith):
		return !slices.ContainsFunc(runFlags, c.has)
	case name == "$SHELL", name == "${SHELL}", name == "$0":
		return !c.redirected && !c.has("-c")
	}
	return !c.redirected && shell.Interactive(c.words) != ""
}

// launchesShell looks at the launcher's own options, and then at the command after them.
func (c call) launchesShell() bool {
	elevates := c.words[0] == "sudo" || c.words[0] == "doas"
	for i := 1; i < len(c.words); i++ {
		word, previous := c.words[i], c.words[i-1]
		switch {
		case elevates && slices.Contains([]string{"-i", "-s", "--login", "--shell"}, word):
			return true
		case strings.HasPrefix(word, "-"), assignment.MatchString(word):
		case (call{words: c.words[i:], redirected: c.redirected, forked: true}).needsTerminal():
			return true
		case !strings.HasPrefix(previous, "-") && previous != "chroot": // else it may be an option's value
			return false
		}
	}
	return false
}

// calls returns the simple commands of a text, without their prefixes.
func calls(kind shell.Kind, text string) []call {
	file, err := shell.Parse(text, syntax.LangBash)
	var found []call
	if err == nil && !kind.Traits().TapsByLine {
		found = parsedCalls(file, text, call{})
	} else {
		// This also finds commands inside quotes, which at worst leaves a command untapped.
		fed := false
		for part := range strings.Lines(strings.ReplaceAll(text, "|", "|\n")) {
			for i, words := range separators.Split(part, -1) {
				found = append(found, call{words: strings.Fields(words), redirected: fed && i == 0 || strings.Contains(words, "<")})
			}
			fed = strings.HasSuffix(part, "|\n")
		}
	}
	for i := range found {
		words := found[i].words
		for len(words) > 0 && (slices.Contains(prefixes, words[0]) || assignment.MatchString(words[0])) {
			words = words[1:]
		}
		found[i].words = words
	}
	return slices.DeleteFunc(found, func(c call) bool { return len(c.words) == 0 })
}

// parsedCalls returns the calls under a node, which inherit fed and forked from around.
func parsedCalls(root syntax.Node, text string, around call) (found []call) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Subshell, *syntax.CmdSubst:
			if node != root {
				found = append(found, parsedCalls(node, text, call{redirected: around.redirected, forked: true})...)
				return false
			}
		case *syntax.BinaryCmd:
			if n.Op == syntax.Pipe || n.Op == syntax.PipeAll {
				found = append(found, parsedCalls(n.X, text, call{redirected: around.redirected, forked: true})...)
				found = append(found, parsedCalls(n.Y, text, call{redirected: true, forked: true})...)
				return false
			}
		case *syntax.Stmt:
			if expr, ok := n.Cmd.(*syntax.CallExpr); ok {
				c := call{redirected: around.redirected || slices.ContainsFunc(n.Redirs, redirectsInput), forked: around.forked}
				for _, word := range expr.Args {
					c.words = append(c.words, strings.Trim(text[word.Pos().Offset():word.End().Offset()], `"'\`))
				}
				found = append(found, c)
			}
		}
		return true
	})
	return found
}

func redirectsInput(r *syntax.Redirect) bool { return strings.HasPrefix(r.Op.String(), "<") }
