package shell

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"termbridge/internal/text/lazy"
)

// lineLimit is the longest command that goes on the line. Line editors redraw and highlight
// a longer one for seconds, and it would push everything else out of the scrollback.
const lineLimit = 16 << 10

// ErrUnreviewable means that a command which the user must approve cannot be shown on the line.
var ErrUnreviewable = errors.New("the user cannot review a command that is past 16 KB or 400 lines, or holds control characters; shorten it, or make them with printf")

// A Fitting says how a command will reach its shell.
type Fitting struct {
	Hooked   bool // loaded by the hook, and not typed between marks
	Reviewed bool // shown to the user, who presses Enter
	Remote   bool // the shell cannot read our files
	// Cwd is the folder of a shell on this machine, if it is known.
	Cwd string

	byFile           bool
	hookRunsExitTrap bool
}

// Fitted is a command as it is to go on the line.
type Fitted struct {
	Text string
	// Forgets is set when it runs in a subshell, and so loses a change of folder or of variables.
	Forgets bool
}

// Fit returns what goes on the line for a command that Check has passed. That is the command itself, unless
// the line cannot hold it, or it could end the shell. Only a bare exit may do that: the shell is the user's.
func (h Hook) Fit(kind Kind, command string, where Fitting) (Fitted, error) {
	if where.Reviewed && !reviewable(command) {
		return Fitted{}, ErrUnreviewable
	}
	if isBareExit(command) {
		return Fitted{Text: strings.TrimSpace(command)}, nil
	}
	return kind.dialect().fit(h, command, where)
}

// fitsLine reports whether a line editor can show a command. fish would act on its escape sequences.
func fitsLine(command string) bool {
	return len(command) <= lineLimit && !strings.ContainsFunc(command, func(r rune) bool {
		return unicode.IsControl(r) && r != '\n' && r != '\t'
	})
}

func (f Fitting) needsFile(command string) bool { return !f.Remote && (f.byFile || !fitsLine(command)) }

// parsedWhole is for a shell that parses all of its line before it runs any.
func (f Fitting) parsedWhole(command string) Fitting {
	f.byFile = f.Hooked && !f.Reviewed && changesParsing(command)
	return f
}

// stow stores a command for the shell to read, and returns the file's path.
func (h Hook) stow(extension, command string) (string, error) {
	path := filepath.Join(h.Dir, "long-command"+extension)
	return path, os.WriteFile(path, []byte(command+"\n"), 0o600)
}

// describedWidth is how many characters of a stowed command's first line are shown.
const describedWidth = 60

// describe returns a comment that tells the user what a stowed command is: its first line and its size.
func describe(command string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(command), "\n")
	shown := []rune(strings.Join(strings.FieldsFunc(first, func(r rune) bool { return !unicode.IsPrint(r) }), " "))
	if len(shown) > describedWidth {
		// It is cut between words, since half a secret would not be masked.
		cut := string(shown[:describedWidth])
		shown = []rune(cut[:strings.LastIndexByte(cut, ' ')+1] + "...")
	}
	size := fmt.Sprintf("%d bytes", len(command))
	if lines := strings.Count(command, "\n") + 1; lines > 1 {
		size = fmt.Sprintf("%d lines, %s", lines, size)
	}
	return fmt.Sprintf(" # %s (%s)", string(shown), size)
}

var bareExit = lazy.MustCompile(`^\s*exit(?:[ \t]+-?\d+)?[ \t]*;?\s*$`)

func isBareExit(command string) bool { return bareExit.MatchString(command) }

// unquoted returns a command without its quoted strings and comments, for shells that we cannot parse.
func unquoted(command string, escape byte) string {
	var code strings.Builder
	var until byte // what ends the string or comment that we are in
	for i := 0; i < len(command); i++ {
		switch c := command[i]; {
		case c == escape && until != '\n':
			i++
		case until != 0 && c != until:
		case until != 0 && c != '\n':
			until = 0
		case c == '\'' || c == '"':
			until = c
			code.WriteByte('_')
		case c == '#' && (i == 0 || unicode.IsSpace(rune(command[i-1]))):
			until = '\n'
		default:
			until = 0
			code.WriteByte(c)
		}
	}
	return code.String()
}
