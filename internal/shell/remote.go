package shell

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"

	"termbridge/internal/text/lazy"
)

// This file makes what is typed at a far shell. A connection can drop at any moment, and the local shell then
// gets our keys. So code and commands go as printable ASCII with no Enter, and end in Ctrl-U, which erases them.
const endOfData = "\x15"

// GreetingStart is how a Greeting's echo begins.
const GreetingStart = "eval '_tb="

// Greeting returns a line that has any Unix shell say what it is, for KindIn. A Bourne shell then reads
// an Introduction and runs it. In fish the first eval fails. Keys of the user's that come ahead of the Introduction
// are not run. bash and zsh answer in the prompt of that read, by when the tty neither echoes nor cuts
// a line. With -d, zsh would prompt too early for that, so it reads a number of characters.
func Greeting(id string) string {
	return strings.NewReplacer("ID", id, "SIZE", strconv.Itoa(zshIntroductionSize())).Replace(
		` ` + GreetingStart + `$?' 2>/dev/null||! echo ID\:fish "[ID $USER@$hostname/- in $PWD]"&&` +
			`eval 'case ${ZSH_NAME+z}${BASH+b} in z*)\read -skSIZE _tp\?ID\:zsh;;b)\read -t30 -rsd"$(printf \\25)" -pID\:bash _tp;;` +
			`*)stty -echo 2>&-;printf ID\:sh;read -r _tp;stty echo 2>&-;esac 2>&1;eval "${_tp#"${_tp%%_tq=*}"}"' 2>/dev/null&&:`)
}

// zshIntroductionSize leaves padding at the end, which is what keys of the user's push out of the read.
var zshIntroductionSize = sync.OnceValue(func() int {
	const padding = 200
	return len(Hook{}.introduction(Zsh, "0000", 0)) + padding
})

// KindIn finds the answer to a Greeting, and returns its row.
func KindIn(rows []string, id string) (kind Kind, row int, ok bool) {
	for i, text := range rows {
		for _, kind := range []Kind{Bash, Zsh, Fish, POSIX} {
			if strings.Contains(text, id+":"+string(kind)) {
				return kind, i, true
			}
		}
	}
	return "", 0, false
}

var greetingAnswer = lazy.MustCompile(`^[0-9a-f]{4}:(?:bash|zsh|sh)$`)

// AwaitsIntroduction reports whether the cursor's line is a shell's answer to some Greeting.
func AwaitsIntroduction(line string) bool { return greetingAnswer.MatchString(line) }

// giveBackKey is bound, in bash, to the keys that the user pressed during a greeting.
const giveBackKey = "\x1b[976~"

// Introduction returns the keys that follow the answer to a Greeting. The shell erases the greeting's
// rows, prints its name for FarIn, and loads the hook or else the function for FarLine. The keys in
// then go to its next prompt, ahead of any that the user has pressed meanwhile.
func (h Hook) Introduction(kind Kind, id string, rows int, then string) string {
	keys := h.introduction(kind, id, rows)
	switch kind {
	case Bash:
		return keys + "(exit $_tb)" + endOfData + then + selfErasing(giveBackKey)
	case Zsh:
		keys += "_tp=$(exit $_tb)"
		return keys + strings.Repeat("x", zshIntroductionSize()-len(keys)-1) + endOfData + then
	}
	// This is read as a plain line. It only defines functions, so its Enter does no harm elsewhere.
	return keys + "(exit $_tb)\r" + then
}

// introduction is the code of an Introduction, up to where it puts back $?.
func (h Hook) introduction(kind Kind, id string, rows int) string {
	erase := eraseBelow
	if rows > 0 {
		erase = fmt.Sprintf(`\033[%dA`, rows) + erase
	}
	key := `\e` + giveBackKey[1:] + strings.Repeat(`\177`, len(giveBackKey))
	fill := []string{"@ID@", id, "@NONCE@", h.farSignature(), "@ERASE@", erase, "@KEY@", key,
		"@VARIABLE@", farVariable, "@ENTRIES@", strconv.Itoa(farEntries), "@LONGEST@", strconv.Itoa(maxText)}
	name, marks := embedded("far.sh", fill...), embedded("marks.sh", fill...)
	if kind == POSIX {
		return "_tq=;" + oneLine(name+marks)
	}
	start := embedded("far."+string(kind), fill...) + defineFarEnv() +
		fmt.Sprintf(`__tb_start /dev/null "%s;%s/$_tb_name"`, h.farSignature(), id)
	parts := []string{name, hookText(kind, start), marks, embedded("greet."+string(kind), fill...)}
	for i, script := range parts {
		parts[i] = asData(strings.Join(codeLines(script), "\n"))
	}
	// screen drops what its program is slow to read, so the length is checked first.
	return fmt.Sprintf(`_tq='%s' _th='%s' _tm='%s' _tg='%s';((${#_tq}+${#_th}+${#_tm}+${#_tg}==%d))&&\builtin eval "$(\builtin printf %%b "$_tg")";`,
		parts[0], parts[1], parts[2], parts[3], len(strings.Join(parts, ""))) +
		"unset _tp _tq _th _tm _tg _tu _tb_name _tb_user _tb_host _tb_boot _tb_root;"
}

// codeLines returns a script's lines without its comments and indentation.
func codeLines(script string) (lines []string) {
	for line := range strings.Lines(script) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines
}

// oneLine joins a script that has a whole command on each line, apart from the { of a function.
func oneLine(script string) string {
	return strings.ReplaceAll(strings.Join(codeLines(script), ";")+";", "{;", "{ ")
}

// asData escapes text for printf %b, with no quote, and no | to end a field.
func asData(text string) string {
	return escapeBytes(text, func(c byte) string {
		switch {
		case c == '\n':
			return `\n`
		case c == '\\':
			return `\\`
		case c < ' ' || c > '~' || c == '\'' || c == '|':
			return fmt.Sprintf(`\0%03o`, c)
		}
		return ""
	})
}

// FarIn finds what a far shell printed in answer to an Introduction, or fish to a Greeting. The line
// may have wrapped, which takes a space with it. last is the row on which it ends.
func FarIn(rows []string, id string) (far Far, last int, ok bool) {
	m, last := findWrapped(rows, "["+id, nameLine)
	if m == nil {
		return far, 0, false
	}
	return Far{ID: id, Place: parsePlace(m[1]), Cwd: m[2]}, last, true
}

var (
	nameLine   = lazy.MustCompile(`^ ?([^$/]*@[^$/]*/[0-9a-f]*-[\d:]*) ?in ?(/.*)\]$`)
	wrappedEnd = lazy.MustCompile(`^ ?exit ?(\d+) ?in ?(.*)\]$`)
)

// EndIn finds a far command's end mark, which may have wrapped, and returns the row on which it ends.
func EndIn(rows []string, token string) (end Mark, last int, ok bool) {
	m, last := findWrapped(rows, "["+token, wrappedEnd)
	if m == nil {
		return end, 0, false
	}
	return Mark{Token: token, End: true, Exit: number(m[1]), Cwd: m[2]}, last, true
}

// findWrapped matches rest against what follows the last start, joined with as few rows as it takes.
func findWrapped(rows []string, start string, rest lazy.Regexp) (match []string, last int) {
	const reach = 8
	for first := len(rows) - 1; first >= 0; first-- {
		_, text, found := strings.Cut(rows[first], start)
		for last := first; found && last < min(first+reach, len(rows)); last++ {
			if last > first {
				text += rows[last]
			}
			if m := rest.FindStringSubmatch(text); m != nil {
				return m, last
			}
		}
	}
	return nil, 0
}

// NoteIn reports whether a far shell has printed a note such as [a3f1 typing].
func NoteIn(rows []string, token string, note Note) bool {
	return strings.Contains(strings.Join(rows, "\n"), "["+token+" "+string(note)+"]")
}

// A Note is what a far shell prints, behind a token, where a report might not reach us.
type Note string

// The notes.
const (
	NoteNoHook Note = "no hook" // behind the shell's id
	NoteTyping Note = "typing"  // the line was not empty
	NoteNotRun Note = "not run" // the shell found a syntax error, or the user declined
)

// A FarOffer is a command for a far hook.
type FarOffer struct {
	// Command has the hook print marks as text if it is Marked.
	Command
	Mode Mode
	Text string
	// MarksOnly is set where the hook is to send no more reports, and History lets the command into the shell's history.
	MarksOnly, History bool
}

// OfferFar returns the keys that give a command to a far hook, which takes it only if its id is far's and all of it
// has come. Behind the hook's key they are ID.LENGTH|TOKEN|MODE|MARKS|LINE|BODY|HISTORY. What a line cannot hold
// goes as the body, which the line evaluates.
func (h Hook) OfferFar(far Far, o FarOffer) (keys string, err error) {
	var marks, body, history string
	if o.MarksOnly {
		marks = "only"
	} else if o.Marked {
		marks = "marks"
	}
	if o.History {
		history = "history"
	}
	line := o.Text
	if !fitsLine(line) {
		line, body = `eval "$__tb_text"`+describe(strings.TrimLeft(line, "({\n")), line
	}
	if o.Mode == ModeConfirm {
		err = os.WriteFile(h.ranFile(), nil, 0o600)
	}
	line, body = asData(line), asData(body)
	fields := []string{far.ID + "." + strconv.Itoa(len(line)+len(body)), o.Token, string(o.Mode), marks, line, body, history}
	return far.Kind.dialect().loadKey() + strings.Join(fields, "|") + endOfData, err
}

// FarLine returns the keys that run a command between marks in a far shell without the hook, less the final
// Enter. Behind a key of the user's, its braces are a syntax error. With oneLine it avoids a line break.
func FarLine(far Far, token, text string, oneLine bool) string {
	word := strings.ReplaceAll(Quote(POSIX, text), "\n", "\r")
	if !typeable(text) || oneLine && strings.Contains(text, "\n") {
		word = escapedWord(text, oneLine)
	}
	return fmt.Sprintf(" { _tb_%s %s %s; }", far.ID, token, word)
}

// typeable reports whether text can be typed as it is. ssh acts on a ~ that starts a line. And it reads
// a long text in parts, so the local shell would run the last lines if the connection dropped meanwhile.
func typeable(text string) bool {
	awkward := func(r rune) bool { return r < ' ' && r != '\n' || r > '~' }
	return len(text) <= typedLine && !strings.Contains(text, "\n~") && !strings.ContainsFunc(text, awkward)
}

// escapedWord writes text for printf %b. Each typed line is a quoted string, which could not run by itself.
func escapedWord(text string, oneLine bool) string {
	named := map[byte]string{'\n': `\n`, '\t': `\t`, '\\': `\\`, '\'': `'\''`}
	var b strings.Builder
	lineStart := 0
	for _, c := range []byte(text) {
		if escape, ok := named[c]; ok {
			b.WriteString(escape)
		} else if c < ' ' || c > '~' || c == '!' {
			fmt.Fprintf(&b, `\0%03o`, c)
		} else {
			b.WriteByte(c)
		}
		if c == '\n' && !oneLine || b.Len()-lineStart > typedLine {
			b.WriteString("'\\\r'")
			lineStart = b.Len()
		}
	}
	return `"$(printf %b '` + b.String() + `')"`
}

// Leaves reports whether a command is a bare exit, and returns the status that it gives, if any.
func Leaves(command string) (status *int, ok bool) {
	if !isBareExit(command) {
		return nil, false
	}
	if n, err := strconv.Atoi(strings.Trim(command, "exit; \t\n")); err == nil {
		status = new(n & 0xff)
	}
	return status, true
}
