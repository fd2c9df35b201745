package rules

import (
	"fmt"
	"slices"
	"strings"

	"termbridge/internal/shell"
	"termbridge/internal/text/lazy"
)

// onlyRead holds the programs that take their arguments for text, files or targets, and never run them.
var onlyRead = strings.Fields(`
	echo printf print cat bat head tail less more grep egrep fgrep rg ag ack wc sort uniq cut tr diff cmp jq yq tee
	man info tldr help apropos whatis which whereis where type command hash whence history pgrep pidof
	ls tree stat file du cd pushd mkdir rmdir touch cp mv rm ln chmod chown find gfind fd basename dirname realpath
	vi vim nvim nano code make test [ [[ true false : for case export set unset
	write-host write-output select-string findstr get-command get-help test-path dir rem`)

// gitRuns holds the subcommands of git that take a command. The others only read their arguments.
var gitRuns = []string{"bisect", "submodule", "rebase", "filter-branch"}

func onlyReads(name string, args []word) bool {
	if name == "git" {
		return !slices.ContainsFunc(args, func(w word) bool { return slices.Contains(gitRuns, w.text) })
	}
	return slices.Contains(onlyRead, name)
}

// applyToArguments asks about a command whose later words match a rule, since its program may be a launcher, as
// pnpm, dotenv and mise are. No table of those could be complete.
func (j *judge) applyToArguments(c command, kind shell.Kind, depth int) {
	if len(j.strict) == 0 || onlyReads(canonicalName(c.words[0].text, kind), c.words[1:]) {
		return
	}
	for i := 1; i < len(c.words) && j.possible.Action == Allow; i++ {
		later := command{words: c.words[i:], input: c.input}
		if !j.mayStartCommand(later.words, kind) || !j.spend(len(later.words), depth) {
			continue
		}
		guess := judge{Set: j.Set, cwd: j.cwd, work: j.work}
		guess.applyStrict(later, kind)
		guess.reading(unwrap(later, kind), kind, 0, depth+1)
		j.work = guess.work
		for _, v := range []Verdict{guess.possible, guess.matched} {
			if v.Action != Allow {
				j.possible = Verdict{Ask, v.Rule, fmt.Sprintf("%s may run %q", display(c.words[:1]), display(later.words))}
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
		wanted := canonicalName(r.words[0], kind)
		return wanted == name || wanted == inner
	})
}

// release is what may follow a program's name to choose one version of it: prisma@latest, ruff==0.4, pip3.12.
var release = lazy.MustCompile(`^(?:npm:)?(?:(pip|python)[\d.]*|([^@=]+)(?:@|==).*)$`)

func withoutRelease(name string) string {
	if !strings.ContainsAny(name, "@=") && !strings.HasPrefix(name, "p") {
		return strings.TrimPrefix(name, "npm:")
	} else if name == "py" {
		return "python"
	}
	return release.ReplaceAllString(name, "$1$2")
}

// sameProgram returns a command as it is more plainly written: python -m pip as pip, and docker-compose as docker compose.
func sameProgram(words []word, kind shell.Kind) []word {
	switch canonicalName(words[0].text, kind) {
	case "docker-compose":
		return append([]word{{text: "docker"}, {text: "compose"}}, words[1:]...)
	case "python":
		for i := 1; i < len(words) && strings.HasPrefix(words[i].text, "-"); i++ {
			module, isModule := strings.CutPrefix(strings.TrimLeft(words[i].text, "-BEIOSsu"), "m")
			if isModule && module != "" {
				return append([]word{{text: module}}, words[i+1:]...)
			} else if isModule && i+1 < len(words) {
				return words[i+1:]
			}
		}
	}
	return words
}
