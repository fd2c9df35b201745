package shell

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// LoadKey is the heart of the keys that make a hook take the offered command. It is
// Ctrl-Alt-Shift-F12, which fish 4 can bind and no program minds.
const LoadKey = "\x1b[24;8~"

// erasingHook ends the name of a hook that binds LoadKey together with its Backspaces.
const erasingHook = ".e"

// selfErasing follows keys with a Backspace for each byte. Should they miss the line editor and reach a
// prompt for a password, the tty's own line editing removes them again, and nothing else.
func selfErasing(keys string) string { return keys + strings.Repeat(Backspace, len(keys)) }

// LoadKeys returns the keys for the hook that last reported. A shell may still
// have an earlier release's hook, to which the Backspaces would be keys of their own.
func (s *State) LoadKeys() string {
	keys := s.Kind.dialect().loadKey()
	if strings.HasSuffix(keys, Backspace) && !strings.HasSuffix(s.Hook, erasingHook) {
		return LoadKey
	}
	return keys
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

// AdmitToHistory names the one command of the agent's that may enter the shell's own history. "" names none.
func (h Hook) AdmitToHistory(token string) error {
	return overwriteFile(filepath.Join(h.Dir, "history.keep"), token)
}

// Withdraw makes sure that a LoadKey still on its way loads nothing.
func (h Hook) Withdraw() error { return h.overwrite("\n") }

func (h Hook) overwrite(text string) error {
	return overwriteFile(filepath.Join(h.Dir, "command"), text)
}

// overwriteFile ends the text with a NUL instead of truncating, which costs a disk flush on ext4.
func overwriteFile(path, text string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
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
	return withoutReminder(strings.TrimSpace(string(text)))
}
