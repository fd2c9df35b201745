package shell

import (
	"fmt"
	"strings"
	"unicode"
)

// Quote returns word as one argument that a shell of this kind takes literally. A plain word
// stays bare, so that the watcher can read the line.
//
// No shell can pass a NUL, and cmd cannot pass a line break or another control character:
// those become spaces. Callers for whom that matters refuse such words first.
func Quote(kind Kind, word string) string {
	word = strings.ReplaceAll(word, "\x00", " ")
	switch kind {
	case PowerShell, WindowsPS:
		return quotePowerShell(word)
	case Cmd:
		return quoteCmd(word)
	}
	// zsh expands =name at the start and, in an assignment, after = or : ("Filename Expansion"
	// in zshexpn). A leading % names a job.
	if madeOf(word, "_-+=:,./@%") && word[0] != '=' && word[0] != '%' &&
		!strings.Contains(word, "==") && !strings.Contains(word, ":=") {
		return word
	}
	switch {
	case kind == Fish:
		return quoteFish(word)
	case (kind == Bash || kind == Zsh) && strings.ContainsFunc(word, isControl):
		return quoteANSI(word)
	}
	return quotePOSIX(word)
}

// madeOf reports whether word is not empty and has only ASCII letters, digits and these marks.
func madeOf(word, marks string) bool {
	return word != "" && !strings.ContainsFunc(word, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(marks, r)
	})
}

// isControl spots what a line editor or the watcher's terminal would act on.
func isControl(r rune) bool { return r < ' ' || r == 0x7f }

// quotePOSIX never writes two quotes side by side within a word, which zsh's RC_QUOTES would join.
func quotePOSIX(word string) string {
	if word == "" {
		return "''"
	}
	runs := strings.Split(word, "'")
	for i, run := range runs {
		if run != "" {
			runs[i] = "'" + run + "'"
		}
	}
	return strings.Join(runs, `\'`)
}

// quoteANSI uses $'...'. History expansion misreads \' there, so quotes and ! go as numbers.
func quoteANSI(word string) string {
	return "$'" + escapeBytes(word, func(c byte) string {
		switch {
		case c == '\\':
			return `\\`
		case c == '\n':
			return `\n`
		case c == '\t':
			return `\t`
		case c == '\'' || c == '!' || isControl(rune(c)):
			return fmt.Sprintf(`\%03o`, c)
		}
		return ""
	}) + "'"
}

// quoteFish minds that \\ and \' are escapes even in single quotes ("Quotes" in fish-language).
func quoteFish(word string) string {
	return "'" + escapeBytes(word, func(c byte) string {
		switch {
		case c == '\\' || c == '\'':
			return `\` + string(rune(c))
		case isControl(rune(c)):
			return fmt.Sprintf(`'\x%02x'`, c)
		}
		return ""
	}) + "'"
}

// escapeBytes replaces each byte for which escape returns text.
func escapeBytes(word string, escape func(byte) string) string {
	var b strings.Builder
	for i := range len(word) {
		if s := escape(word[i]); s != "" {
			b.WriteString(s)
		} else {
			b.WriteByte(word[i])
		}
	}
	return b.String()
}

// quotePowerShell minds that curly quotes close a string too (about_Quoting_Rules).
func quotePowerShell(word string) string {
	if barePowerShell(word) {
		return word
	}
	var b strings.Builder
	if !strings.ContainsFunc(word, isControl) {
		for _, r := range word {
			if strings.ContainsRune("'‘’‚‛", r) {
				b.WriteRune(r)
			}
			b.WriteRune(r)
		}
		return "'" + b.String() + "'"
	}
	for _, r := range word {
		switch {
		case isControl(r):
			fmt.Fprintf(&b, "$([char]%d)", r) // 5.1 lacks `u{...}
		case strings.ContainsRune("`$\"“”„", r):
			b.WriteString("`" + string(r))
		default:
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}

// barePowerShell leaves out what PowerShell rewrites on the way to a script or a program: it
// drops --, splits -a.b and -a:b, and reads 1kb, 0x10 and 007 as numbers (about_Parsing).
func barePowerShell(word string) bool {
	switch {
	case !madeOf(word, `_-=:./\`):
		return false
	case strings.Trim(word, "0123456789") == "":
		return len(word) < 10 && (word == "0" || word[0] != '0')
	}
	name := strings.TrimLeft(word, `-./\`)
	if name == "" || !unicode.IsLetter(rune(name[0])) {
		return word == "."
	}
	return word[0] != '-' || !strings.ContainsAny(word, ".:")
}

// quoteCmd serves two readers, cmd and then the program's C runtime, and a batch file such as
// npm.cmd between them, which makes cmd read the word again. So special characters stay inside
// double quotes, which survive that, where a ^ would be used up. Only % works inside quotes,
// so it goes outside them as ^%: no variable has a name such as "PATH"^.
func quoteCmd(word string) string {
	if madeOf(word, `_-+:./\@`) {
		return word
	}
	if word == "" {
		return `""`
	}
	runs := strings.Split(word, "%")
	for i, run := range runs {
		between := i > 0 && i < len(runs)-1
		if run != "" && (between || !madeOf(run, "_-+./")) {
			runs[i] = quoteRuntime(run)
		}
	}
	return strings.Join(runs, "^%")
}

// quoteRuntime follows Microsoft's "Parsing C command-line arguments". A quote is doubled
// rather than escaped, since cmd would take \" for the end of the string.
func quoteRuntime(run string) string {
	var b strings.Builder
	b.WriteByte('"')
	slashes := 0
	for _, r := range run {
		if r == '"' {
			b.WriteString(strings.Repeat(`\`, slashes) + `"`)
		}
		if slashes++; r != '\\' {
			slashes = 0
		}
		if isControl(r) {
			r = ' '
		}
		b.WriteRune(r)
	}
	return b.String() + strings.Repeat(`\`, slashes) + `"`
}
