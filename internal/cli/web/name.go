package web

import (
	"cmp"
	"fmt"
	"slices"

	"termbridge/internal/backend/holder"
	"termbridge/internal/backend/pane"
	"termbridge/internal/backend/tmux"
	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
)

// paneName is the name that the agent gave a pane, or else the shortest one that it has.
func paneName(known pane.Known) string {
	if tmux.IsID(known.ID) {
		return cmp.Or(known.Name, tmux.NameOf(known.ID))
	}
	return cmp.Or(known.Name, fmt.Sprintf("%.8s", known.ID))
}

// Find returns the id of the open session that has this name or id. For no name it returns none.
func Find(dirs home.Dirs, name string) (id string, err error) {
	if name == "" || slices.Contains(holder.Names(dirs), name) {
		return name, nil
	}
	for _, known := range pane.KnownIn(dirs.Panes()) {
		if !known.Ended && (name == known.ID || name == paneName(known)) {
			return known.ID, nil
		}
	}
	if err := holder.CheckName(name); err != nil && !tmux.IsID(name) {
		return "", err
	}
	return "", fmt.Errorf("%w: %s", terminal.ErrNotFound, name)
}
