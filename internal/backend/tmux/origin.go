package tmux

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"termbridge/internal/backend/pane"
)

// addressFile, in a pane's folder, holds its server's Address. Whoever has only the folder can then reach the pane.
const addressFile = "tmux.json"

func noteAddress(dir string, address Address) {
	data, _ := json.Marshal(address)
	// Without the file, only the default server is tried.
	if os.MkdirAll(dir, 0o700) == nil {
		_ = os.WriteFile(filepath.Join(dir, addressFile), data, 0o600)
	}
}

// AddressIn returns the server of the pane whose folder is dir.
func AddressIn(dir string) Address {
	var address Address
	data, err := os.ReadFile(filepath.Join(dir, addressFile))
	if err != nil || json.Unmarshal(data, &address) != nil {
		return Default(os.Environ())
	}
	return address
}

// NameOf returns tmux's own name for the pane with this id, such as %3.
func NameOf(id string) string { return "%" + numberOf(id) }

// View implements pane.Viewer.
func (b *Backend) View(ctx context.Context, id string) (pane.Followable, error) {
	return b.Backend.(pane.Viewer).View(ctx, id)
}
