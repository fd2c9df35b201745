package pane

import (
	"context"
	"os"
	"path/filepath"

	"termbridge/internal/core/terminal"
)

// A Viewer is a back end that can show any of its panes, the one that this process runs in included.
type Viewer interface {
	View(ctx context.Context, id string) (terminal.View, error)
}

// View implements Viewer.
func (b *backend) View(ctx context.Context, id string) (terminal.View, error) {
	p, err := b.find(ctx, id)
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Known describes a pane from its folder alone.
type Known struct {
	ID, Name, Dir string
	// Alive and Ended speak of its first process. Neither is set if that is not known.
	Alive, Ended bool
}

// KnownIn returns the panes that have a folder under root. It asks no terminal program.
func KnownIn(root string) (panes []Known) {
	entries, _ := os.ReadDir(root) // missing until the first pane is used
	for _, e := range entries {
		f := folder(filepath.Join(root, e.Name()))
		r := f.record()
		if isPaneID(e.Name()) && r.Version > 0 {
			alive := Alive(r.PID)
			panes = append(panes, Known{ID: e.Name(), Name: r.Name, Dir: string(f), Alive: alive, Ended: r.PID > 0 && !alive})
		}
	}
	return panes
}
