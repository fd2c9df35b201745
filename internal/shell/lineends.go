package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// PlainLineEnds turns the CRLFs that end a command's own lines into LFs, since a CR there would be an argument.
// Those inside a here-document or a string are data, and stay, unless the whole command is written with CRLF.
func PlainLineEnds(kind Kind, command string) string {
	ownCRLF := strings.HasSuffix(command, "\r\n")
	for strings.HasSuffix(command, "\n") {
		command = strings.TrimSuffix(command[:len(command)-1], "\r")
	}
	plain := strings.ReplaceAll(command, "\r\n", "\n")
	if plain == command || kind == Cmd {
		return plain
	}
	file, err := Parse(plain, syntax.LangBash)
	if err != nil || kind == Fish || kind.IsPowerShell() {
		if strings.Count(command, "\r\n") == strings.Count(command, "\n") {
			return plain
		}
		return command // fish and PowerShell take either line end
	}
	isData := dataLines(file, strings.Count(plain, "\n")+1)
	lines := strings.Split(command, "\n")
	ownLF := false
	for i, line := range lines[:len(lines)-1] {
		if !isData[i] {
			lines[i] = strings.TrimSuffix(line, "\r")
			ownLF, ownCRLF = ownLF || lines[i] == line, ownCRLF || lines[i] != line
		}
	}
	if ownLF || !ownCRLF {
		return strings.Join(lines, "\n")
	}
	return plain
}

// dataLines says for each of a file's n lines whether its end lies inside a here-document or a string.
func dataLines(file *syntax.File, n int) []bool {
	isData := make([]bool, n)
	mark := func(node syntax.Node) {
		for line := max(node.Pos().Line(), 1); line < node.End().Line(); line++ {
			isData[line-1] = true
		}
	}
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.SglQuoted, *syntax.DblQuoted:
			mark(node)
		case *syntax.Redirect:
			if node.Hdoc != nil {
				mark(node.Hdoc)
			}
		}
	}
	return isData
}
