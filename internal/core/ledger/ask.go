package ledger

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
)

func askPath(dir string) string { return filepath.Join(dir, "ask") }

// Asked returns the agent's message, masked, while it waits for the user to act in the session with this folder.
func Asked(dir string) string {
	message, _ := os.ReadFile(askPath(dir)) // no file, no message
	return string(message)
}

// SetAsked stores that message, or removes it if it is empty.
func SetAsked(dir, message string) error {
	if message != "" {
		return os.WriteFile(askPath(dir), []byte(message), 0o600)
	}
	if err := os.Remove(askPath(dir)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// NotePassword notes whether a command is at a password prompt. It reports whether the
// caller is the first of all processes to see it there, and so the one to ring the bell.
func NotePassword(dir string, command int, asking bool) (first bool) {
	path := passwordPath(dir, command)
	if !asking {
		_ = os.Remove(path) // mostly there is none
		return false
	}
	f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	return err == nil && f.Close() == nil
}

// AtPassword returns what was last noted.
func AtPassword(dir string, command int) bool {
	_, err := os.Stat(passwordPath(dir, command))
	return err == nil
}

func passwordPath(dir string, command int) string {
	return filepath.Join(dir, "rang."+strconv.Itoa(command))
}
