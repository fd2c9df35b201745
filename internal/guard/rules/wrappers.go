package rules

import (
	"cmp"
	"slices"
	"strings"

	"termbridge/internal/shell"
)

// A wrapper is a program that runs the command in its arguments.
type wrapper struct {
	// short lists its one-letter flags as getopt does: a colon follows each that takes a value.
	short string
	// long lists its long flags that take the next word. Any flag that is not listed may or may not.
	long string
	// operands is how many words of its own come before the command, such as a host.
	operands int
	// inert lists the letters of flags with which it runs nothing.
	inert string
	// script lists the flags whose value a shell reads.
	script string
	// joins is set if it hands a shell the command's words, joined by spaces.
	joins bool
}

var containerFlags = wrapper{short: "ditTe:u:w:v:p:", long: "--env --user --workdir --volume --name --publish --network --env-file", operands: 1}

// wrappers are keyed by a program's name, or by that and its subcommand.
var wrappers = map[string]wrapper{
	"sudo":         {short: "AbBEHiknPSsC:D:g:h:p:R:r:T:t:U:u:", long: "--user --group --chdir --prompt", inert: "elvK"},
	"doas":         {short: "nsa:C:u:"},
	"pkexec":       {long: "--user"},
	"run0":         {short: "u:g:D:", long: "--user"},
	"gosu":         {operands: 1},
	"su":           {short: "lmps:g:G:", script: "-c --command", operands: 1},
	"runuser":      {short: "lmps:g:G:u:", script: "-c --command"},
	"env":          {short: "i0vu:C:P:a:", long: "--unset --chdir", script: "-S --split-string"},
	"command":      {short: "p", inert: "vVqs"},
	"exec":         {short: "cla:"},
	"repeat":       {operands: 1},
	"time":         {short: "plavf:o:"},
	"setsid":       {short: "cfw"},
	"nice":         {short: "n:", long: "--adjustment"},
	"ionice":       {short: "tc:n:"},
	"chrt":         {short: "bfior", operands: 1},
	"taskset":      {short: "ac", operands: 1},
	"stdbuf":       {short: "i:o:e:"},
	"unbuffer":     {short: "p"},
	"timeout":      {short: "vk:s:", long: "--signal --kill-after", operands: 1},
	"caffeinate":   {short: "dimsut:w:"},
	"xcrun":        {long: "--sdk"},
	"chroot":       {operands: 1},
	"nsenter":      {short: "t:"},
	"flock":        {short: "sxnouw:E:", script: "-c --command", operands: 1},
	"script":       {short: "aqef", script: "-c --command", operands: 1},
	"strace":       {short: "fce:o:p:s:"},
	"xargs":        {short: "0oprtxa:d:E:I:J:L:n:P:R:S:s:", long: "--max-args --max-procs --delimiter --arg-file"},
	"parallel":     {short: "kj:n:", joins: true},
	"watch":        {short: "bcdegptxn:", long: "--interval", joins: true},
	"ssh":          {short: "46AaCfGgKkMNnqsTtVvXxYyB:b:c:D:E:e:F:I:i:J:L:l:m:O:o:P:p:Q:R:S:W:w:", operands: 1, joins: true},
	"sshpass":      {short: "ef:p:"},
	"wsl":          {short: "ed:u:", long: "--distribution --user --cd"},
	"npx":          {short: "yp:", long: "--package", script: "-c --call"},
	"uvx":          {long: "--from --with"},
	"npm exec":     {short: "yp:w:", long: "--package", script: "-c --call"},
	"uv run":       {long: "--with --python --project"},
	"conda run":    {short: "n:p:"},
	"direnv exec":  {operands: 1},
	"docker exec":  containerFlags,
	"docker run":   containerFlags,
	"kubectl exec": {short: "itqc:n:", long: "--container --namespace --context", operands: 1},
}

// plainWrappers have no flags that need to be known.
var plainWrappers = []string{
	"builtin", "noglob", "nocorrect", "-", "coproc", "call", "busybox", "nohup", "arch", "unshare", "fakeroot", "cross-env", "bunx",
	"pnpm exec", "yarn exec", "bundle exec", "poetry run", "pipenv run", "pdm run",
}

// clones take the arguments of another program.
var clones = map[string]string{"gtimeout": "timeout", "ltrace": "strace", "podman": "docker", "docker-compose": "docker"}

// maxGuesses bounds the readings of one wrapper whose flags are not known.
const maxGuesses = 8

// findWrapper returns the wrapper that a command is, and where its arguments start.
func findWrapper(name string, words []word) (w wrapper, start int, ok bool) {
	name = cmp.Or(clones[name], name)
	if w, ok := wrappers[name]; ok || slices.Contains(plainWrappers, name) {
		return w, 1, true
	}
	for i := 1; i < len(words); i++ {
		both := name + " " + words[i].text
		if w, ok := wrappers[both]; ok || slices.Contains(plainWrappers, both) {
			return w, i + 1, true
		}
		// The program's own flags and their values come before a subcommand.
		if words[i].text != "compose" && !strings.HasPrefix(words[i].text, "-") && !strings.HasPrefix(words[i-1].text, "-") {
			break
		}
	}
	return wrapper{}, 0, false
}

// An unwrapping reads one wrapper's arguments.
type unwrapping struct {
	*reading
	wrapper
	name    string
	outer   command
	guesses int
}

// from reads the arguments from i on. operands is how many of the wrapper's own are still to come.
func (u *unwrapping) from(i, operands int) {
	words := u.outer.words
	for ; i < len(words); i++ {
		w := words[i]
		switch {
		case w.splits && (operands > 0 || isFlag(w.text, shell.POSIX)):
			u.doubt(unknownArguments(u.name))
			operands = max(operands-1, 0)
		case w.text == "--" || w.text == "-" && (u.name == "env" || u.name == "su"):
		case isFlag(w.text, shell.POSIX):
			values, runs := u.flag(i, operands)
			if !runs {
				return
			}
			i += values
		case operands > 0:
			operands--
		case assignment.MatchString(w.text):
			u.disallow(setsVariable)
		default:
			u.run(i)
			return
		}
	}
	startsShell := slices.Contains([]string{"ssh", "su", "sudo"}, u.name)
	if startsShell && u.outer.input != nil && len(u.scripts) == 0 {
		u.scripts = append(u.scripts, script{*u.outer.input, shell.Bash, len(words)})
	}
}

// flag reads the flag at i. It returns how many more words that takes, and whether a command may follow.
func (u *unwrapping) flag(i, operands int) (values int, runs bool) {
	text := u.outer.words[i].text
	if name, value, hasValue := strings.Cut(text, "="); strings.HasPrefix(name, "--") {
		switch {
		case slices.Contains(strings.Fields(u.script), name):
			return u.scriptValue(i, value), true
		case !hasValue && slices.Contains(strings.Fields(u.long), name):
			return u.value(i), true
		case !hasValue:
			u.guess(i, operands)
		}
		return 0, true
	}
	for n := 1; n < len(text); n++ {
		letter, attached := text[n:n+1], text[n+1:]
		switch {
		case slices.Contains(strings.Fields(u.script), "-"+letter):
			return u.scriptValue(i, attached), true
		case strings.Contains(u.inert, letter):
			return 0, false
		case strings.Contains(u.short, letter+":") && attached == "":
			return u.value(i), true
		case strings.Contains(u.short, letter+":"):
			return 0, true
		case !strings.Contains(u.short, letter):
			u.guess(i, operands)
			return 0, true
		}
	}
	return 0, true
}

// value skips the word after the flag at i, and returns how many words that took.
func (u *unwrapping) value(i int) int {
	if i+1 < len(u.outer.words) && u.outer.words[i+1].splits {
		u.disallow(unknownArguments(u.name))
	}
	return 1
}

// guess reads the rest as if the unknown flag at i took a value. The caller goes on as if it took none.
func (u *unwrapping) guess(i, operands int) {
	u.disallow("a flag of " + u.name + " is not known")
	if i+1 == len(u.outer.words) || isFlag(u.outer.words[i+1].text, shell.POSIX) {
		return
	}
	if u.guesses++; u.guesses > maxGuesses {
		u.doubt("too many flags of " + u.name + " are not known")
	} else {
		u.from(i+2, operands)
	}
}

// scriptValue takes the value of the flag at i as a script, and returns how many more words that took.
func (u *unwrapping) scriptValue(i int, attached string) int {
	words, values := slices.Clone(u.outer.words[i:]), 0
	if attached != "" {
		words[0].text = attached
	} else {
		words, values = words[1:], 1
	}
	if u.name != "env" { // which adds its other arguments to the string
		words = words[:min(len(words), 1)]
	}
	u.scripts = append(u.scripts, script{join(words), shell.Bash, i + values})
	return values
}

// run notes the command that starts at i.
func (u *unwrapping) run(i int) {
	words := u.outer.words[i:]
	if u.name == "parallel" {
		u.doubt("parallel builds commands from its input")
	}
	switch {
	case u.joins:
		u.scripts = append(u.scripts, script{join(words), shell.Bash, i})
		if len(words) == 1 && u.outer.input != nil { // as in ssh host bash <<EOF
			u.add(command{words, u.outer.input, i})
		}
	case u.name == "xargs":
		u.add(command{words: withInput(words, u.outer.words[1:i]), at: i})
	default:
		u.add(command{words, u.outer.input, i})
	}
}

// withInput adds what xargs reads to a command: at its end, or wherever the string of -I stands.
func withInput(words, flags []word) []word {
	for i, flag := range flags {
		_, marker, replaces := strings.Cut(strings.Replace(flag.text, "J", "I", 1), "I")
		switch {
		case flag.text == "-i" || flag.text == "--replace":
			marker = "{}"
		case strings.HasPrefix(flag.text, "-i") || strings.HasPrefix(flag.text, "--replace="):
			marker = strings.TrimPrefix(flag.text[len("-i"):], "replace=")
		case !replaces || !strings.HasPrefix(flag.text, "-") || strings.HasPrefix(flag.text, "--"):
			continue
		case marker == "" && i+1 < len(flags):
			marker = flags[i+1].text
		}
		return replaced(words, marker, hole)
	}
	return append(slices.Clone(words), anything)
}

func replaced(words []word, marker, text string) []word {
	words = slices.Clone(words)
	for i := range words {
		if marker != "" {
			words[i].text = strings.ReplaceAll(words[i].text, marker, text)
		}
	}
	return words
}
