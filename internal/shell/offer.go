package shell

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"
)

// LoadKey makes a hook take the offered command. It is Ctrl-Alt-Shift-F12, which
// fish 4 can bind and no program minds.
const LoadKey = "\x1b[24;8~"

// LoadKey returns the LoadKey for this kind of shell. On Unix, .NET takes a key with a
// semicolon in it for the cursor position that it has just asked for, so PowerShell gets F20.
func (k Kind) LoadKey() string {
	if k.IsPowerShell() && runtime.GOOS != "windows" {
		return "\x1b[34~"
	}
	return LoadKey
}

// lineLimit is the longest command that goes on the line. Line editors redraw and highlight
// a longer one for seconds, and it would push everything else out of the scrollback.
const lineLimit = 16 << 10

// FitsLine reports whether a line editor can show a command. fish would act on its escape sequences.
func FitsLine(command string) bool {
	return len(command) <= lineLimit && !strings.ContainsFunc(command, func(r rune) bool {
		return unicode.IsControl(r) && r != '\n' && r != '\t'
	})
}

// A Mode says what a hook does with an offered command, if the line is empty.
type Mode string

// The modes.
const (
	ModeRun     Mode = "run"     // load and accept it
	ModeConfirm Mode = "confirm" // load it, leave Enter to the user, and note what ran
	ModeKeys    Mode = "keys"    // load nothing: the agent will type this line key by key
)

// Offer leaves a command for the next LoadKey. A hook takes each token once.
func (h Hook) Offer(token string, mode Mode, command string) error {
	if mode == ModeConfirm {
		if err := os.WriteFile(h.ranFile(), nil, 0o600); err != nil {
			return err
		}
	}
	return h.overwrite(token + " " + string(mode) + "\n" + command)
}

// Withdraw makes sure that a LoadKey still on its way loads nothing.
func (h Hook) Withdraw() error { return h.overwrite("\n") }

// overwrite ends the text with a NUL instead of truncating, which costs a disk flush on ext4.
func (h Hook) overwrite(text string) error {
	f, err := os.OpenFile(filepath.Join(h.Dir, "command"), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text + "\x00")
	return errors.Join(err, f.Close())
}

func (h Hook) ranFile() string { return filepath.Join(h.Dir, "ran") }

// Ran returns what the user let run in place of a command offered with ModeConfirm.
func (h Hook) Ran() string {
	text, _ := os.ReadFile(h.ranFile()) // no file, nothing known
	return strings.TrimSpace(string(text))
}

// Stow stores a command that does not fit the line, and returns a short one that runs it in the same shell.
func (h Hook) Stow(kind Kind, command string) (string, error) {
	if kind.IsPowerShell() || kind == Cmd {
		return command, nil // the one's hook keeps it off the line, and the other takes a statement at a time
	}
	path, verb := filepath.Join(h.Dir, "long-command"), ". "
	if kind == Fish {
		verb = "source "
	}
	return verb + Quote(kind, path), os.WriteFile(path, []byte(command+"\n"), 0o600)
}
