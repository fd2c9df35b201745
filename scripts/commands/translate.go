package commands

import (
	"slices"
	"strings"

	"termbridge/internal/shell"
)

// translate replaces the first words of each command in the line, and keeps every other byte.
// A line that cannot be parsed is kept whole.
func (t table) translate(line string, d column) string {
	s := shell.ParseSource(line)
	var edits []shell.Word
	for _, words := range s.Calls() {
		edits = append(edits, t.translateCall(s, words, d)...)
	}
	return s.Replace(edits)
}

func (t table) translateCall(s shell.Source, words []shell.Word, d column) []shell.Word {
	r, n := t.match(words)
	text, ok := r.replacement(d)
	if !ok || !s.Adjacent(words[:n]) {
		return nil
	}
	start, operands := words[0].Start, words[n:]
	if text == "" { // dropped, as sudo is: what follows is a command too
		if len(operands) == 0 || isFlag(operands[0]) || !s.Adjacent(words[:n+1]) {
			return nil
		}
		return append(t.translateCall(s, operands, d), shell.Word{Text: "", Start: start, End: operands[0].Start})
	}
	for _, placeholder := range []string{"{each}", "{list}", "{sources}"} {
		if !strings.Contains(text, placeholder) {
			continue
		}
		if len(operands) > 0 && !slices.ContainsFunc(operands, isFlag) && s.Adjacent(words) {
			return []shell.Word{{Text: fill(text, placeholder, shell.Texts(operands)), Start: start, End: words[len(words)-1].End}}
		}
		// What remains of a pipeline is its last command, and the operands follow as they are.
		text = strings.TrimSpace(strings.ReplaceAll(text[strings.LastIndex(text, "|")+1:], placeholder, ""))
	}
	return []shell.Word{{Text: text, Start: start, End: words[n-1].End}}
}

func isFlag(w shell.Word) bool { return strings.HasPrefix(w.Text, "-") }

func fill(text, placeholder string, operands []string) string {
	last := len(operands) - 1
	switch {
	case placeholder == "{each}":
		for i, operand := range operands {
			operands[i] = strings.ReplaceAll(text, placeholder, operand)
		}
		return strings.Join(operands, " && ")
	case placeholder == "{sources}" && last > 0:
		return strings.ReplaceAll(text, placeholder, strings.Join(operands[:last], ",")+" "+operands[last])
	}
	return strings.ReplaceAll(text, placeholder, strings.Join(operands, ","))
}
