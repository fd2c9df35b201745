package excerpt

import (
	"bytes"
	"slices"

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
	// The marks of JavaScript's tools, TAP, pytest's explanations, Elixir and Kotlin.
	failureMarks = []string{"✕", "✖", "✗", "✘", "×", "⨯", "❌", "● ", "not ok ", "E   ", "** (", "e: "}
	passMarks    = []string{"✓", "✔", "√", "ok ", "ok\t", "PASS", "--- PASS", "--- SKIP", "=== RUN", "=== PAUSE", "=== CONT", "=== NAME"}
	// systemdUnit starts with Jest's mark, and is healthy.
	systemdUnit = lazy.MustCompile(`^● \S+\.(?:service|socket|timer|target)\b`)
	// letterLevel matches the start of an error in Kubernetes' and Android's logs.
	letterLevel = lazy.MustCompile(`^(?:[EF]\d{4} \d\d:|E/\w+ *[(:])`)
	// serverFault matches what follows the method in an access log's line with a status of 5xx, and in gin's what precedes it.
	serverFault    = lazy.MustCompile(`^ +/\S*(?: HTTP/[\d.]+)?"? 5\d\d(?: |$)`)
	ginServerFault = lazy.MustCompile(`^\[GIN\] [^|]*\| 5\d\d \|`)
	badExit        = lazy.MustCompile(`^ with (?:exit )?(?:code|status) [1-9]`)
)

func bySymbol(text []byte) severity {
	switch {
	case hasAnyPrefix(text, "● ") && systemdUnit.Match(text):
		return ordinary
	case hasAnyPrefix(text, failureMarks...), hasAnyPrefix(text, "E0", "E1", "F0", "F1", "E/") && letterLevel.Match(text):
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
		return max(byClassName(before, word, after), when(reportsFault(before, word, after), failure))
	}
	if insideName(before, after) || countsNone(before, after) {
		return ordinary
	}
	quoted := hasAnySuffix(before, "'") && hasAnyPrefix(after, "'") // a value, as in a logged query
	if !quoted && (always || first || isUpper(word) || isLabel(before, after) || countsSome(before)) {
		return kind
	}
	return mention
}

// reportsFault knows the usual ways to tell of a failure that have no keyword.
func reportsFault(before, word, after []byte) bool {
	switch string(word) {
	case "SEVERE", "CRIT", "EMERG", "ERRO", "FATA", "FTL":
		return !insideName(before, after)
	case "crit", "emerg", "eror":
		return isLabel(before, after)
	case "level":
		return hasAnyPrefix(after, `":50,`, `":60,`) // pino's and Bunyan's numbers
	case "GET", "POST", "PUT", "PATCH", "DELETE":
		return serverFault.Match(after) || ginServerFault.Match(before)
	case "exited":
		return badExit.Match(after)
	case "address", "Address":
		return hasAnyPrefix(after, " already in use")
	case "Module":
		return hasAnyPrefix(after, " not found")
	case "core":
		return hasAnyPrefix(after, " dumped")
	case "terminate":
		return hasAnyPrefix(after, " called")
	}
	return false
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
	case "error", "errors", "fail", "failure", "failures", "failing", "exception", "critical", "aborted", "killed":
		return failure, false
	case "panic":
		return failure, hasAnyPrefix(after, " serving", " recovered")
	case "failed", "fatal", "panicked", "crashed", "traceback", "segmentation":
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

// byClassName knows the class of an exception, as in "TypeError: ...", and in Ruby's "... (TypeError)" and "TypeError (...):".
func byClassName(before, word, after []byte) severity {
	endsLine := string(after) == ")" && hasAnySuffix(before, " (", "::")
	fromRails := hasAnyPrefix(after, " (") && hasAnySuffix(after, "):") && bytes.IndexByte(before, ' ') < 0
	switch {
	case len(after) > 0 && !hasAnyPrefix(after, ":", " [") && !endsLine && !fromRails:
		return ordinary
	case hasAnySuffix(word, "Error", "Exception"), fromRails && hasAnySuffix(before, "::"):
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
	return string(after) == " 0" || hasAnyPrefix(after, ":", "=", `":`) && nothing.Match(after)
}

// total matches the end of "Found 2 " and "compiled with 1 ".
var total = lazy.MustCompile(`(?:[Ff]ound|with) [1-9]\d* $`)

// countsSome reports whether a word is what a compiler's summary counts.
func countsSome(before []byte) bool {
	const reach = 20
	n := len(before)
	return n > 1 && isDigit(before[n-2]) && total.Match(before[max(n-reach, 0):])
}

// code matches what follows the word in "error TS2322" and make's "Error 2".
var code = lazy.MustCompile(`^ [A-Z]*[0-9]+(:|$)`)

// isLabel reports whether a word is set off as in "error:", "[warn]", "error[E0308]" or "level=error".
func isLabel(before, after []byte) bool {
	isColumn := hasAnySuffix(before, "\t") && hasAnyPrefix(after, "\t")
	return hasAnySuffix(before, "npm ", "level=", "lvl=", `level":"`, `level": "`, `lvl":"`, "Internal Server ") ||
		hasAnyPrefix(after, ":", "[", "]", "!", " - ") || isColumn || code.Match(after)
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

func hasAnySuffix(text []byte, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(s string) bool { return len(text) >= len(s) && string(text[len(text)-len(s):]) == s })
}

func isLetter(b byte) bool { return (b|0x20)-'a' < 26 }
func isDigit(b byte) bool  { return b-'0' < 10 }

func isUpper(word []byte) bool {
	return !bytes.ContainsFunc(word, func(r rune) bool { return r >= 'a' })
}
