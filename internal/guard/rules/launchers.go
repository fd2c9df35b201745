package rules

import (
	"fmt"
	"slices"
	"strings"

	"termbridge/internal/shell"
	"termbridge/internal/text/lazy"
)

// neverLaunch holds the programs that take their arguments for text, files or targets, and never run them.
var neverLaunch = strings.Fields(`
	echo printf print cat bat head tail less more grep egrep fgrep rg ag ack wc sort uniq cut tr diff cmp jq yq tee
	man info tldr help apropos whatis which whereis where type command hash whence history pgrep pidof
	ls tree stat file du cd pushd mkdir rmdir touch cp mv rm ln chmod chown find gfind fd basename dirname realpath
	vi vim nvim nano code make test [ [[ true false : for case export set unset
	write-host write-output select-string findstr get-command get-help test-path dir rem`)

// scriptFlags give a launcher a whole command in one word, as in nix-shell --run 'make clean'.
var scriptFlags = []string{"--run", "--command", "--cmd", "--exec"}

func neverLaunches(name string, args []word) bool {
	if name == "git" {
		takeCommand := []string{"bisect", "submodule", "rebase", "filter-branch"}
		return !slices.ContainsFunc(args, func(w word) bool { return slices.Contains(takeCommand, w.text) })
	}
	return slices.Contains(neverLaunch, name)
}

// applyToArguments asks about a command whose later words match a rule, since its program may be a launcher, as
// pnpm, dotenv and mise are. No table of those could be complete.
func (j *judge) applyToArguments(c command, kind shell.Kind, depth int) {
	if len(j.strict) == 0 || neverLaunches(canonicalName(c.words[0].text, kind), c.words[1:]) {
		return
	}
	for i := 1; i < len(c.words) && j.possible.Action == Allow; i++ {
		later := command{words: c.words[i:], input: c.input}
		isScript := slices.Contains(scriptFlags, c.words[i-1].text) && later.words[0].exact()
		if isScript {
			later.words = []word{{text: "eval"}, later.words[0]}
		}
		if !isScript && !j.mayStartCommand(later.words, kind) || !j.spend(len(later.words), depth) {
			continue
		}
		guess := judge{Set: j.Set, cwd: j.cwd, work: j.work}
		guess.applyStrict(later, kind)
		guess.reading(unwrap(later, kind), kind, 0, depth+1)
		j.work = guess.work
		for _, v := range []Verdict{guess.possible, guess.matched} {
			if v.Action != Allow {
				j.possible = Verdict{Ask, v.Rule, fmt.Sprintf("%s may run %q", display(c.words[:1]), display(c.words[i:]))}
			}
		}
	}
}

// mayStartCommand reports whether the first word is the name of a shell, or of a program that a rule is about.
func (j *judge) mayStartCommand(words []word, kind shell.Kind) bool {
	first := words[0]
	isFile := strings.ContainsAny(first.text, `/\`) && len(words) == 1 // as in vim infra/terraform
	if first.quoted || !first.exact() || isFile {
		return false
	}
	name, inner := canonicalName(first.text, kind), canonicalName(sameProgram(words, kind)[0].text, kind)
	return shell.KindOf(name) != "" || slices.ContainsFunc(j.strict, func(r rule) bool {
		wanted := canonicalName(r.words[0].text, kind)
		return wanted == name || wanted == inner || canonicalName(sameProgram(r.words, kind)[0].text, kind) == inner
	})
}

// release is what may follow a program's name to choose one version of it: prisma@latest, ruff==0.4, pip3.12.
var release = lazy.MustCompile(`^(?:(pip|python)[\d.]*|([^@=]+)(?:@|==).*)$`)

func withoutRelease(name string) string {
	if name == "py" { // Windows' launcher
		return "python"
	}
	return release.ReplaceAllString(strings.TrimPrefix(name, "npm:"), "$1$2")
}

// sameProgram returns a command as it is more plainly written: python -m pip as pip, and docker-compose as docker compose.
func sameProgram(words []word, kind shell.Kind) []word {
	switch canonicalName(words[0].text, kind) {
	case "docker-compose":
		return append([]word{{text: "docker"}, {text: "compose"}}, words[1:]...)
	case "python":
		isOption := func(i int) bool {
			return strings.HasPrefix(words[i].text, "-") || words[i-1].text == "-W" || words[i-1].text == "-X"
		}
		for i := 1; i < len(words) && isOption(i); i++ {
			module, isModule := strings.CutPrefix(strings.TrimLeft(words[i].text, "-BEIOSsu"), "m")
			isModule = isModule && words[i].text[0] == '-'
			if isModule && module != "" {
				return append([]word{{text: module}}, words[i+1:]...)
			} else if isModule && i+1 < len(words) {
				return words[i+1:]
			}
		}
	}
	return words
}
