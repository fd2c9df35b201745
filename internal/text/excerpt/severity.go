package excerpt

import (
	"bytes"

	"termbridge/internal/text/lazy"
)

// severity is how much a line of output looks like a problem.
type severity int

const (
	ordinary severity = iota
	mention           // it has a word such as "error", but not as a label
	warning
	failure
)

// classify judges one line, and returns where the deciding word starts. It runs on every line
// of a flood, so it walks the words by hand and leaves regexes to the few lines that have a keyword.
func classify(line []byte) (worst severity, at int) {
	worst = bySymbol(bytes.TrimLeft(line, " \t"))
	first := true
	for start := 0; start < len(line) && worst != failure; start++ {
		if !isLetter(line[start]) {
			continue
		}
		end := start + 1
		for end < len(line) && isLetter(line[end]) {
			end++
		}
		if s := byWord(line[:start], line[start:end], line[end:], first); s > worst {
			worst, at = s, start
		}
		start, first = end, false
	}
	if worst == ordinary {
		worst = byLocation(line)
	}
	if worst != ordinary && passes(line) {
		return ordinary, 0
	}
	return worst, at
}

var (
	// The marks of JavaScript's test runners, TAP, and pytest's explanations.
	failureMarks = []string{"✕", "✖", "✗", "✘", "×", "❌", "● ", "not ok ", "E   "}
	passMarks    = []string{"✓", "✔", "√", "ok ", "ok\t", "PASS", "--- PASS", "--- SKIP", "=== RUN", "=== PAUSE", "=== CONT", "=== NAME"}
)

func bySymbol(text []byte) severity {
	switch {
	case hasAnyPrefix(text, failureMarks...):
		return failure
	case hasAnyPrefix(text, "⚠"):
		return warning
	}
	return ordinary
}

// passes reports whether a line tells of a test that passed, whose name may hold any word.
func passes(line []byte) bool {
	return hasAnyPrefix(bytes.TrimLeft(line, " \t"), passMarks...) ||
		bytes.HasSuffix(line, []byte("... ok")) || bytes.Contains(line, []byte(" PASSED"))
}

// byWord judges a word by the text before and after it.
func byWord(before, word, after []byte, first bool) severity {
	kind, always := keyword(word, after)
	if kind == ordinary {
		return byClassName(word, after)
	}
	if insideName(before, after) || countsNone(before, after) {
		return ordinary
	}
	if always || first || isUpper(word) || isLabel(before, after) {
		return kind
	}
	return mention
}

// keyword returns what a word stands for, and whether it does so wherever it stands in the line.
func keyword(word, after []byte) (kind severity, always bool) {
	var buf [len("segmentation")]byte
	lower := buf[:0]
	if len(word) <= len(buf) {
		for _, b := range word {
			lower = append(lower, b|0x20)
		}
	}
	switch string(lower) {
	case "error", "errors", "fail", "failure", "failures", "failing", "exception", "critical", "panic", "aborted", "killed":
		return failure, false
	case "failed", "fatal", "panicked", "traceback", "segmentation":
		return failure, true
	case "warning", "warnings", "deprecated", "deprecation":
		return warning, false
	case "warn":
		return warning, true
	case "err":
		return when(isUpper(word), failure), true
	case "undefined":
		return when(hasAnyPrefix(after, " reference", " symbol", ":"), failure), true
	case "no", "command", "permission", "connection":
		return when(hasAnyPrefix(after, " such file", " not found", " denied", " refused"), failure), true
	case "cannot", "unable", "invalid", "unexpected", "timed":
		return mention, true
	}
	return ordinary, false
}

// byClassName knows the class of an exception, as in "TypeError: ...".
func byClassName(word, after []byte) severity {
	switch {
	case len(after) > 0 && !hasAnyPrefix(after, ":", " ["):
		return ordinary
	case bytes.HasSuffix(word, []byte("Error")), bytes.HasSuffix(word, []byte("Exception")):
		return failure
	}
	return when(bytes.HasSuffix(word, []byte("Warning")), warning)
}

func when(condition bool, s severity) severity {
	if condition {
		return s
	}
	return ordinary
}

// insideName reports whether a word is part of a path, a flag or an identifier, as in "pkg/errors" or "error.c".
func insideName(before, after []byte) bool {
	joins := func(b byte) bool { return b == '/' || b == '\\' || b == '_' || b == '-' || b == '+' || isDigit(b) }
	if n := len(before); n > 0 && (joins(before[n-1]) || before[n-1] == '.' && n > 1 && isLetter(before[n-2])) {
		return true
	}
	return len(after) > 0 && joins(after[0]) || len(after) > 1 && after[0] == '.' && isLetter(after[1])
}

// nothing matches the value in "errors: 0", "failed=0" or `"error": null`.
var nothing = lazy.MustCompile(`^"?[:=] *(0|null|nil|<nil>|[Nn]one|false|"")([ ,;})]*$|[,;})]| +\w+[:=])`)

// countsNone reports whether a word only says that there were none, as in "0 failed".
func countsNone(before, after []byte) bool {
	before = bytes.TrimSuffix(before, []byte(" "))
	switch string(before[bytes.LastIndexAny(before, " \t(")+1:]) {
	case "0", "no", "No", "without":
		return true
	}
	return hasAnyPrefix(after, ":", "=", `":`) && nothing.Match(after)
}

// code matches what follows the word in "error TS2322" and make's "Error 2".
var code = lazy.MustCompile(`^ [A-Z]*[0-9]+(:|$)`)

// isLabel reports whether a word is set off as in "error:", "[warn]", "error[E0308]" or "level=error".
func isLabel(before, after []byte) bool {
	for _, key := range []string{"npm ", "level=", `level":"`, `level": "`} {
		if bytes.HasSuffix(before, []byte(key)) {
			return true
		}
	}
	return hasAnyPrefix(after, ":", "[", "]", "!") || code.Match(after)
}

// byLocation judges a line that starts with a place in a file. With a column, it is how Go's
// compiler and many linters report. Indented and without one, it is a Go test's complaint or its log.
func byLocation(line []byte) severity {
	text := bytes.TrimLeft(line, " \t")
	place, _, found := bytes.Cut(text, []byte(" "))
	if !found || !bytes.HasSuffix(place, []byte(":")) {
		return ordinary
	}
	file, numbers, _ := bytes.Cut(place, []byte(":"))
	extension := file[bytes.LastIndexByte(file, '.')+1:]
	isFile := len(extension) > 0 && len(extension) < len(file) && isLetter(extension[0])
	if !isFile || len(numbers) == 0 || len(bytes.Trim(numbers, "0123456789:")) > 0 {
		return ordinary
	}
	if bytes.Count(numbers, []byte(":")) == 2 && !bytes.Contains(text, []byte(": note:")) {
		return failure
	}
	return when(len(text) < len(line), mention)
}

func hasAnyPrefix(text []byte, prefixes ...string) bool {
	for _, p := range prefixes {
		if len(text) >= len(p) && text[0] == p[0] && string(text[:len(p)]) == p {
			return true
		}
	}
	return false
}

func isLetter(b byte) bool { return (b|0x20)-'a' < 26 }
func isDigit(b byte) bool  { return b-'0' < 10 }

func isUpper(word []byte) bool {
	return !bytes.ContainsFunc(word, func(r rune) bool { return r >= 'a' })
}
