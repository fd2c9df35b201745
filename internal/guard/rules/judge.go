package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"termbridge/internal/shell"
	"termbridge/internal/text/lazy"
)

const (
	// maxWrapping is how many commands may run each other, as in sudo env sh -c.
	maxWrapping = 16
	// maxWork bounds the bytes and words looked at for one line, which wrappers would multiply.
	maxWork = 5_000_000
)

// A judge collects the findings on the commands of one line.
type judge struct {
	*Set
	cwd  string // follows the line's own cd commands; "" if it is not known
	work int

	matched   Verdict  // the strictest rule that applies
	possible  Verdict  // a rule that applies if the unknown words turn out so
	unclear   string   // why a command may have been missed
	caveat    string   // why no allow rule holds, though every command was found
	allowedBy []string // the allow rules that matched
}

// historyReference matches !! and ^old^new, whatever quotes are around them.
var historyReference = lazy.MustCompile(`![^\s=]|^\s*\^`)

func (j *judge) line(line Line) {
	j.cwd, j.unclear = j.resolve(line.Cwd), line.Unknown
	bourne := line.Shell != shell.Fish && !ignoresCase(line.Shell)
	if line.Shell == "" {
		j.caveat = "it is not known which shell or program reads it"
	}
	switch {
	case line.Typed && strings.HasSuffix(line.Text, "\\\n") && !ignoresCase(line.Shell):
		j.unclear = "it goes on in the next line"
	case line.Typed && bourne && historyReference.MatchString(line.Text):
		j.unclear = "the shell may expand ! or ^ in it from history"
	case line.Typed && line.Shell == shell.Zsh && strings.Contains(line.Text, "#"):
		j.unclear = "zsh may not take # for a comment at its prompt"
	}
	j.script(script{text: word{text: line.Text}, shell: line.Shell}, 0, 0)
}

// spend reports whether the line is still within the limits.
func (j *judge) spend(work, depth int) bool {
	j.work += work
	if j.work > maxWork || depth > maxWrapping {
		j.unclear = cmp.Or(j.unclear, "it wraps too many commands in each other")
		return false
	}
	return true
}

// script judges text that a shell reads. covered is how many of its first words are part of an allow rule that
// matched the command around it: the rule "ssh web uptime" covers the script "uptime".
func (j *judge) script(s script, covered, depth int) {
	if !j.spend(len(s.text.text), depth) {
		return
	}
	text := s.text.text
	if depth > 0 {
		if !s.text.exact() {
			j.unclear = cmp.Or(j.unclear, "it runs text that is only known once the shell has expanded it")
		}
		text = strings.NewReplacer(hole, "$unknown", homeMark, "$HOME").Replace(text)
	}
	r := read(s.shell, text)
	if len(r.commands) > 1 {
		covered = 0
	}
	j.reading(r, s.shell, covered, depth)
}

func (j *judge) reading(r *reading, kind shell.Kind, covered, depth int) {
	j.unclear = cmp.Or(j.unclear, r.unclear)
	j.caveat = cmp.Or(j.caveat, r.caveat)
	for _, target := range r.written {
		if isDisk(target.text) {
			j.match(Verdict{Ask, ruleDisk, "it writes to " + display([]word{target})})
		}
	}
	for _, c := range r.commands {
		j.command(c, kind, covered-c.at, depth)
	}
	for _, s := range r.scripts {
		j.script(s, covered-s.at, depth)
	}
}

func (j *judge) command(c command, kind shell.Kind, covered, depth int) {
	if !j.spend(len(c.words), depth) {
		return
	}
	first := c.words[0]
	name := program(first.text)
	nameIsPattern := first.pattern && (name == "" || strings.ContainsAny(name, "*?[("))
	if first.splits || strings.Contains(name, hole) || nameIsPattern {
		j.unclear = cmp.Or(j.unclear, "a command's name is only known once the shell has expanded it")
	}
	j.applyStrict(c, kind)
	j.applyBuiltIn(c, kind)
	if isControlFlow(c.words, kind) {
		j.applyAllow(c, kind)
		return
	}
	covered = max(covered, j.applyAllow(c, kind))
	if covered <= 0 && j.caveat == "" {
		j.caveat = fmt.Sprintf("no rule matches %q", display(c.words))
	}
	inner := unwrap(c, kind)
	if len(inner.commands) == 0 && len(inner.scripts) == 0 {
		j.applyToArguments(c, kind, depth)
	}
	j.reading(inner, kind, covered, depth+1)
}

func (j *judge) match(v Verdict) {
	if v.Action > j.matched.Action {
		j.matched = v
	}
}

func (j *judge) applyStrict(c command, kind shell.Kind) {
	for _, r := range j.strict {
		if r.action <= j.matched.Action {
			continue
		}
		switch found := max(j.matches(r.words, c.words, kind), j.matches(sameProgram(r.words, kind), sameProgram(c.words, kind), kind)); {
		case found == yes:
			j.match(Verdict{r.action, r.text, fmt.Sprintf("it matches %q", display(c.words))})
		case found == maybe && j.possible.Action == Allow:
			j.possible = Verdict{Ask, r.text, fmt.Sprintf("it may match %q once the shell has expanded that", display(c.words))}
		}
	}
}

// applyAllow returns how many words the longest allow rule for the command names, or 0.
func (j *judge) applyAllow(c command, kind shell.Kind) int {
	var best rule
	named := 0
	for _, words := range [][]word{c.words, withoutHarmlessFlags(c.words, kind)} {
		for _, r := range j.allow {
			if n := len(r.words) + len(c.words) - len(words); n > named && startsWith(words, r, kind) {
				best, named = r, n
			}
		}
	}
	if best.text != "" && !slices.Contains(j.allowedBy, best.text) {
		j.allowedBy = append(j.allowedBy, best.text)
	}
	return named
}
