package session

import (
	"strings"

	"termbridge/internal/text/lazy"
)

var (
	printer = lazy.MustCompile(`(?i)^(?:sudo +)?(?:cat|bat|nl|head|tail|sed|jq|yq|diff|type|get-content|git(?: +-\S+(?: +[^-\s]\S*)?)* +(?:diff|show|blame))(?: |$)`)
	// framing matches what is often written around a file: a change of folder, or a title.
	framing      = lazy.MustCompile(`^(?:cd|echo|printf)(?: |$)|^$`)
	statementEnd = lazy.MustCompile(`&&|\|\||[;\n]`)
)

// printsFile guesses whether a command only prints files or diffs. Those are read from the top, and their
// middle is worth as much as their ends. A wrong guess only changes which part of a long output comes first.
func printsFile(command string) bool {
	const longest = 1000
	if len(command) > longest {
		return false
	}
	prints := false
	for _, statement := range statementEnd.Split(command, -1) {
		statement = strings.TrimSpace(statement)
		if printer.MatchString(statement) {
			prints = true
		} else if !framing.MatchString(statement) {
			return false
		}
	}
	return prints
}

// isDiff reports whether an output starts as a patch does, whichever program printed it.
func (o output) isDiff() bool {
	const reach = 1000
	start := o.Slice(0, reach)
	return (strings.HasPrefix(start, "diff ") || strings.HasPrefix(start, "--- ")) && strings.Contains(start, "\n@@ -")
}
