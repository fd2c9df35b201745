package scripts

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// translate replaces the first words of each command in the line, and keeps every other byte.
// A line that cannot be parsed is kept whole.
func (t table) translate(line string, d dialect) string {
	s := parse(line)
	var edits []word
	for _, words := range s.calls() {
		edits = append(edits, t.translateCall(s, words, d)...)
	}
	return s.replace(edits)
}

func (t table) translateCall(s source, words []word, d dialect) []word {
	r, n := t.match(words)
	text, ok := r.replacement(d)
	if !ok || !s.adjacent(words[:n]) {
		return nil
	}
	start, operands := words[0].start, words[n:]
	if text == "" { // dropped, as sudo is: what follows is a command too
		if len(operands) == 0 || isFlag(operands[0]) || !s.adjacent(words[:n+1]) {
			return nil
		}
		return append(t.translateCall(s, operands, d), word{"", start, operands[0].start})
	}
	for _, placeholder := range []string{"{each}", "{list}", "{sources}"} {
		if !strings.Contains(text, placeholder) {
			continue
		}
		if len(operands) > 0 && !slices.ContainsFunc(operands, isFlag) && s.adjacent(words) {
			return []word{{fill(text, placeholder, texts(operands)), start, words[len(words)-1].end}}
		}
		// What remains of a pipeline is its last command, and the operands follow as they are.
		text = strings.TrimSpace(strings.ReplaceAll(text[strings.LastIndex(text, "|")+1:], placeholder, ""))
	}
	return []word{{text, start, words[n-1].end}}
}

func isFlag(w word) bool { return strings.HasPrefix(w.text, "-") }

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

// forCmd mends what the table cannot: cmd separates commands with &, and its file commands
// take the / in dist/app for a switch.
func forCmd(line string) string {
	s := parse(line)
	var edits []word
	s.walk(func(n syntax.Node) {
		if stmt, ok := n.(*syntax.Stmt); ok && stmt.Semicolon.IsValid() {
			// Without a space after it, it is more likely part of a path list.
			if at := int(stmt.Semicolon.Offset()); at < len(line) && strings.HasPrefix(line[at:], "; ") {
				edits = append(edits, word{" &", at, at + 1})
			}
		}
	})
	for _, words := range s.calls() {
		if !slices.Contains(strings.Fields("copy del dir mkdir move rmdir type xcopy"), strings.ToLower(words[0].text)) {
			continue
		}
		for _, w := range words[1:] {
			if !strings.HasPrefix(w.text, "/") {
				edits = append(edits, word{strings.ReplaceAll(w.text, "/", `\`), w.start, w.end})
			}
		}
	}
	return s.replace(edits)
}

// withoutChains returns the edits that replace && and || for Windows PowerShell 5.1, which has neither. An if
// whose body is skipped leaves $? alone, so the line keeps the status of the last command run.
func withoutChains(s source) (edits []word) {
	s.walk(func(n syntax.Node) {
		chain, ok := n.(*syntax.BinaryCmd)
		if !ok || chain.Op != syntax.AndStmt && chain.Op != syntax.OrStmt {
			return
		}
		test := "; if ($?) { "
		if chain.Op == syntax.OrStmt {
			test = "; if (!$?) { "
		}
		left, right := s.word(chain.X), s.word(chain.Y)
		edits = append(edits, word{test, left.end, right.start}, word{" }", right.end, right.end})
	})
	return edits
}
