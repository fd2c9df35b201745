package shell

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// posix is a Bourne shell without a hook, such as dash. bash and zsh build on it.
type posix struct{}

func (posix) traits() Traits { return Traits{NoEditor: true} }

// quote never writes two quotes side by side within a word, which zsh's RC_QUOTES would join.
func (posix) quote(word string) string {
	if plainWord(word) {
		return word
	} else if word == "" {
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

func (posix) prompts(args []string) bool {
	return onlyOptions(args, "--init-file", "--rcfile", "-o", "+o", "-O", "+O", "--emulate")
}

// onlyOptions reports whether args name neither a script nor a command. valued are the options that take a value.
func onlyOptions(args []string, valued ...string) bool {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case slices.Contains(valued, arg):
			i++
		case strings.HasPrefix(arg, "--command"):
			return false
		case strings.HasPrefix(arg, "--"):
		case !strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "+"), strings.Contains(arg, "c"):
			return false
		}
	}
	return true
}

// zshContexts are the words that zsh's default continuation prompt is made of.
const zshContexts = " for while repeat select until if then else elif math cond cmdor cmdand pipe errpipe foreach" +
	" case function subsh cursh array quote dquote bquote cmdsubst mathsubst elif-then heredoc heredocd brace braceparam always "

// continues knows the prompts of every Bourne shell and of common themes, since a shell behind ssh has no known kind at first.
func (posix) continues(prompt string) bool {
	words, arrow := strings.CutSuffix(prompt, ">")
	if !arrow {
		return slices.Contains([]string{"", "∙", "·", "…", "...", "→"}, prompt)
	}
	for word := range strings.FieldsSeq(words) {
		if strings.Trim(word, ">") != "" && !strings.Contains(zshContexts, " "+word+" ") {
			return false
		}
	}
	return true
}

func (posix) launch(_ Hook, path, _ string, env []string) (args, newEnv []string, err error) {
	return []string{loginName(path)}, env, nil
}

// loginName returns the argv[0] that makes a login shell.
func loginName(path string) string { return "-" + filepath.Base(path) }

const (
	// toLineStart moves a line editor's cursor to the start of the line, ready to insert, whether its keys
	// are emacs's or vi's. In emacs, Ctrl-A does that, and "Esc 0 i" inserts an i no times. In vi, "Esc 0 i"
	// does it, and the Ctrl-As join the text, from which the hook drops them. A pending Esc uses up the first.
	toLineStart = "\x01\x01\x1b0i"
	// asideEnd ends the here-document that holds the text put aside. It is harmless if it should run as a command.
	asideEnd = ":;:"
	// quoteNext is Ctrl-V, after which a line editor inserts a key instead of acting on it.
	quoteNext = "\x16"
	lineBreak = quoteNext + "\n"
)

// contact turns whatever is on the line into a here-document, which the file gives back at the next prompt.
// "&& :" keeps the status that the file returns, without tripping set -e. The leading space keeps the line
// out of most histories. It goes on in a row of its own, so that its height does not depend on the prompt.
func (p posix) contact(path string, editing bool) string {
	source := `\source ` + p.quote(path)
	if !editing {
		return " { " + source + " 3</dev/null && :; } 2>/dev/null\r" // behind any text, the braces are a syntax error
	}
	return toLineStart + " {" + lineBreak + source + " 3<<'" + asideEnd + "' && :; } 2>/dev/null" + lineBreak + "\r" + asideEnd + "\r"
}

// loadKey starts with a key that means nothing, for a line editor that is waiting for the second of two.
func (posix) loadKey() string { return selfErasing("\x1e" + LoadKey) }

func (posix) check(ctx context.Context, program func() string, command string) error {
	return checkBourne(command, func() (string, bool) { return askShell(ctx, program(), command) })
}

func (p posix) fit(h Hook, command string, where Fitting) (Fitted, error) {
	e := effectsOf(command)
	apart := e.needsSubshell(command, where)
	text := command
	// Without an exit, zsh runs a subshell's EXIT trap under its last redirection and its set -e. A script's has neither.
	keepsRedirection, keepsStrict := e.redirectsBlock && (e.traps || e.sources), e.trapsExit && e.ends
	if apart && (keepsRedirection || keepsStrict) {
		text += "\nexit $?"
	}
	var note string
	if where.needsFile(command) {
		path, err := h.stow("", text)
		if err != nil {
			return Fitted{}, err
		}
		text, note = ". "+p.quote(path), describe(command)
	}
	if apart {
		text = inSubshell(text)
	}
	return Fitted{Text: text + note, Forgets: apart && e.changes}, nil
}

func (p posix) cd(dir string) string { return "command cd " + p.quote(dir) }

// noPager is for a command that is typed, where each further variable would lengthen the line.
const noPager = "PAGER=cat GIT_PAGER=cat"

func (posix) marked(h Hook, c Typed) string { return betweenMarks(h, c, "", c.eval(), "") }

// eval uses "command" so that dash survives a syntax error.
func (c Typed) eval() string {
	return c.lastStatus() + noPager + " command eval " + c.bourneWord() + userStderr
}

// userStderr gives a command back the stderr that betweenMarks hides, so that set -x traces that command alone.
const userStderr = " 2>&9 9>&-"

// betweenMarks puts run between the marks, prelude ahead of them, and finish ahead of the last. Its braces make the whole line a syntax
// error if a key of the user's lands just ahead of it, so that we never run what they typed. The function
// keeps the status: for the prompt, and for a command that ends a shell which this one started.
func betweenMarks(h Hook, c Typed, prelude, run, finish string) string {
	var first, restore string
	if c.lastStatus() != "" {
		first = " _tb_was=$?;"
	}
	if effectsOf(c.Text).sources { // a set -e in that file would let a later failure end the shell, and pipefail change statuses
		first += ` case $- in *[eu]*) _tb_set=:;; *) _tb_set='set +eu';; esac;` +
			` case $(set +o) in *+o?pipefail*) _tb_set="$_tb_set;set +o pipefail";; esac;`
		restore = ` eval "$_tb_set";`
	}
	first += prelude
	return fmt.Sprintf(` {%s _tb(){%s printf %s $1 $2 "$PWD"; return $2; }; printf %s %s; %s; _tb %[5]s $?; } 9>&2 2>/dev/null`,
		first, restore+finish, h.endFormat(), h.beginFormat(), c.Token, run)
}

// endLine calls the function that the interrupted line has defined.
func (posix) endLine(_ Hook, token string) string { return " { _tb " + token + " $?; } 2>/dev/null" }

// lastStatus returns a command that puts back the $? which printing the mark has replaced, if the text needs it.
func (c Typed) lastStatus() string {
	if !strings.Contains(c.Text, "$?") {
		return ""
	}
	return "(exit $_tb_was) && :; "
}

func (c Typed) bourneWord() string { return c.word(`"$(printf %b '`, `')"`) }
