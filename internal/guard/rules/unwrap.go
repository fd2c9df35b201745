package rules

import (
	"cmp"
	"slices"
	"strings"

	"termbridge/internal/shell"
)

var (
	// changesShell holds the commands that change what a later command does, since the shell lives on.
	// No allow rule covers them.
	changesShell = []string{
		"export", "declare", "typeset", "local", "readonly", "integer", "float", "let", "set", "unset", "setenv", "read", "readarray",
		"mapfile", "getopts", "vared", "shopt", "setopt", "unsetopt", "emulate", "enable", "disable", "autoload", "zmodload", "bind",
		"bindkey", "complete", "compgen", "function", "functions", "for", "switch", "path", "fish_add_path",
		"set-variable", "sv", "new-variable", "nv", "set-item", "si",
	}
	// renames holds the commands after which a name may stand for another program.
	renames = []string{"alias", "abbr", "hash", "doskey", "set-alias", "sal", "new-alias", "nal"}
	// evaluatesNames holds the built-in commands that may take an argument for a variable's name,
	// and then set it or run a substitution in its index.
	evaluatesNames = []string{"printf", "print", "test", "[", "wait"}
	// otherShells have a syntax that is not read here.
	otherShells = []string{"csh", "tcsh", "nu", "elvish", "xonsh"}
)

// unwrap returns what a command would run in turn.
func unwrap(c command, kind shell.Kind) *reading {
	r := &reading{}
	name, args := canonicalName(c.words[0].text, kind), c.words[1:]
	switch {
	case slices.Contains(changesShell, name):
		r.disallow(name + " changes what later commands do")
	case slices.Contains(renames, name):
		readAlias(r, name, args, kind)
	case slices.Contains(evaluatesNames, name):
		if slices.ContainsFunc(args, namesVariable) {
			r.disallow(name + " may set or evaluate a variable")
		}
	case name == "eval" || name == "iex":
		readEval(r, c, kind)
	case name == "trap":
		r.disallow("trap changes what later commands do")
		if i := slices.IndexFunc(args, func(w word) bool { return !strings.HasPrefix(w.text, "-") }); i >= 0 {
			r.scripts = append(r.scripts, script{text: args[i], shell: kind})
		}
	case name == "source" || name == ".":
		if isPiped := len(args) == 0 && c.input != nil; isPiped || len(args) > 0 && isStream(args[0]) {
			r.scripts = append(r.scripts, script{inputOf(c), kind, len(c.words)})
		}
	case name == "fc" || name == "r" && kind == shell.Zsh && c.words[0].text == "r" || name == "invoke-history":
		r.doubt("it may run a command from history")
	case name == "start" && ignoresCase(kind):
		r.doubt("it starts a program in a way that is not read")
	case name == "find" || name == "gfind" || name == "fd":
		readFind(r, c)
	case name == "git":
		if slices.ContainsFunc(args, func(w word) bool { return strings.HasPrefix(w.text, "alias.") && strings.Contains(w.text, "=") }) {
			r.doubt("it gives a git command another name")
		}
	case slices.Contains(otherShells, name):
		if len(args) > 0 || c.input != nil {
			r.doubt("the syntax of " + name + " is not read")
		}
	case shell.KindOf(name) != "":
		readShell(r, c, shell.KindOf(name), kind)
	default:
		if w, start, ok := findWrapper(name, c.words); ok {
			u := unwrapping{reading: r, wrapper: w, name: name, outer: c}
			u.from(start, w.operands)
		}
	}
	return r
}

func namesVariable(w word) bool {
	return !w.exact() || strings.HasPrefix(w.text, "-v") || w.text == "-p" || strings.Contains(w.text, "[") || strings.Contains(w.text, "%n")
}

// isStream reports whether a script's path is a pipe or the standard input.
func isStream(w word) bool { return w.text == "-" || strings.HasPrefix(w.text, "/dev/") }

func inputOf(c command) word { return *cmp.Or(c.input, &anything) }

func readEval(r *reading, c command, kind shell.Kind) {
	text := inputOf(c) // Invoke-Expression takes its text from a pipe too
	if args := c.words[1:]; len(args) > 0 {
		if args[0].text == "--" || kind.IsPowerShell() && len(args) > 1 && abbreviates(args[0].text, "-command") {
			args = args[1:]
		}
		text = join(args)
	}
	r.scripts = append(r.scripts, script{text, kind, 1})
}

func readAlias(r *reading, name string, args []word, kind shell.Kind) {
	defines := len(args) > 1
	for _, arg := range args {
		if _, body, ok := strings.Cut(arg.text, "="); ok {
			defines = true
			r.scripts = append(r.scripts, script{text: word{text: body}, shell: kind})
		}
		defines = defines || arg.hasHole()
	}
	if defines {
		r.doubt(name + " gives a command another name")
	}
}

// readFind finds the commands that find or fd runs for each file.
func readFind(r *reading, c command) {
	actions := []string{"-exec", "-execdir", "-ok", "-okdir"}
	if program(c.words[0].text) == "fd" {
		actions = append(actions, "-x", "-X", "--exec", "--exec-batch")
	}
	for i := 1; i < len(c.words); i++ {
		if c.words[i].hasHole() {
			r.disallow("an argument of find may turn out to be -exec")
		}
		if !slices.Contains(actions, c.words[i].text) {
			continue
		}
		start := i + 1
		endsAt := func(i int) bool { return c.words[i].text == ";" || c.words[i].text == "+" && c.words[i-1].text == "{}" }
		for i < len(c.words) && !endsAt(i) {
			i++
		}
		// What find puts in is a path, and never a flag.
		r.add(command{words: replaced(c.words[start:i], "{}", "./"+hole), at: start})
	}
}

// abbreviates reports whether word is a PowerShell option, or its start.
func abbreviates(word, option string) bool { return strings.HasPrefix(option, strings.ToLower(word)) }
