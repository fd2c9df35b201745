package iterm

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"termbridge/applescript"
	"termbridge/internal/shell"
	"termbridge/internal/terminal"
	"termbridge/internal/tty"
)

// pruneAge is how long a closed pane's folder stays after its last change. The pane
// may be newer than the listing that lacks it, or a call may be reading its last output.
const pruneAge = 10 * time.Minute

func (b *backend) List(ctx context.Context) ([]terminal.Listing, error) {
	panes, err := b.bridge.Describe(ctx)
	if errors.Is(err, applescript.ErrStopped) {
		b.prune(nil)
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	b.prune(panes)
	focus, err := b.bridge.Focused(ctx)
	if err != nil {
		return nil, err
	}
	var list []terminal.Listing
	for _, p := range panes {
		if !isPaneID(p.ID) {
			continue
		}
		l := b.describe(ctx, p)
		if beside := b.folder(p.ID).record().Beside; l.Caller && p.ID == focus {
			focus = beside
		}
		list = append(list, l)
	}
	for i := range list {
		list[i].Active = list[i].ID == focus
	}
	return list, nil
}

func (b *backend) describe(ctx context.Context, p applescript.Pane) terminal.Listing {
	f := b.folder(p.ID)
	r := f.record()
	l := terminal.Listing{ID: p.ID, Title: p.Name, Caller: b.isCaller(p.ID, p.TTY)}
	if r.Name != "" {
		l.Title = strings.TrimSuffix(r.Name+": "+p.Name, ": ")
	}
	front := tty.Inspect(p.TTY, r.PID)
	if len(front.Job) != 1 || shell.Interactive(front.Job[0].Args) == "" {
		l.Program = front.Program()
	}
	j, _ := f.journal() // an unreadable one says nothing of the cwd
	if l.Cwd = cmp.Or(j.Shell.Cwd, front.Cwd); l.Cwd == "" {
		l.Cwd, _ = b.bridge.Variable(ctx, p.Address, "path") // nor does a pane that has just closed
	}
	return l
}

// named returns the ids of the panes, live or not, that were opened under this name.
func (b *backend) named(name string) (ids []string) {
	entries, _ := os.ReadDir(b.root) // no folder, no names
	for _, e := range entries {
		if name != "" && e.IsDir() && b.folder(e.Name()).record().Name == name {
			ids = append(ids, e.Name())
		}
	}
	return ids
}

// prune forgets the panes that are gone. One that is not listed may only be buried or
// floating, so its folder stays for as long as its first process lives.
func (b *backend) prune(listed []applescript.Pane) {
	entries, _ := os.ReadDir(b.root) // what cannot be listed cannot be pruned
	for _, e := range entries {
		id := e.Name()
		if !e.IsDir() || !isPaneID(id) || slices.ContainsFunc(listed, func(p applescript.Pane) bool { return p.ID == id }) {
			continue
		}
		f := b.folder(id)
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > pruneAge && !alive(f.record().PID) {
			_ = os.RemoveAll(string(f)) // the next prune tries again
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	maps.DeleteFunc(b.panes, func(_ string, p *pane) bool { return p.closed.Load() })
}
