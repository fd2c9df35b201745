package pane

import (
	"context"
	"os"
	"path/filepath"

	"termbridge/internal/backend/holder"
	"termbridge/internal/core/terminal"
	"termbridge/internal/sys/daemon"
)

// A Viewer is a back end that can show any of its panes, the one that this process runs in included.
type Viewer interface {
	View(ctx context.Context, id string) (Followable, error)
}

// A Followable is a session whose screen can be followed. Unless termbridge owns its pty, its viewers get only the output of the agent's commands.
type Followable interface {
	terminal.View
	Join(ctx context.Context, opts holder.JoinOptions) (*holder.Viewer, error)
}

// View implements Viewer.
func (b *backend) View(ctx context.Context, id string) (Followable, error) {
	p, err := b.find(ctx, id)
	if err != nil {
		return nil, err
	} else if p.shared != nil {
		return p.shared, nil
	}
	return p, nil
}

// Join implements Followable. The viewer's stream ends with the holder, which may be before the pane.
func (p *pane) Join(ctx context.Context, opts holder.JoinOptions) (v *holder.Viewer, err error) {
	err = p.withHolder(ctx, func(c *holder.Client) (err error) {
		if _, _, err = c.PaneStatus(ctx, 0, 0); err == nil {
			v, err = c.Join(ctx, opts)
		}
		return err
	})
	return v, err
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
			alive := daemon.Alive(r.PID)
			panes = append(panes, Known{ID: e.Name(), Name: r.Name, Dir: string(f), Alive: alive, Ended: r.PID > 0 && !alive})
		}
	}
	return panes
}
