package ledger

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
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
