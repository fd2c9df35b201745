package pane

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"termbridge/internal/backend/holder"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/sys/daemon"
	"termbridge/internal/sys/tty"
)

// pruneAge is how long a closed pane's folder stays after its last change. The pane
// may be newer than the listing that lacks it, or a call may be reading its last output.
const pruneAge = 10 * time.Minute

func (b *backend) List(ctx context.Context) ([]terminal.Listing, error) {
	panes, err := b.driver.List(ctx)
	if err != nil {
		return nil, err
	}
	b.prune(panes)
	var list []terminal.Listing
	for _, p := range panes {
		if isPaneID(p.ID) {
			list = append(list, b.describe(ctx, p))
		}
	}
	return list, nil
}

func (b *backend) describe(ctx context.Context, p Info) terminal.Listing {
	f := b.folder(p.ID)
	r := f.record()
	p.PID = cmp.Or(p.PID, r.PID)
	known, _ := holder.LastKnown(string(f))
	if r.Shared {
		if c, err := holder.ConnectPane(ctx, string(f)); err == nil {
			defer c.Release()
			st, _ := c.Status(ctx, 0, 0) // one that does not answer says nothing of the cwd
			p.TTY, p.PID, known.Shell = c.Session().Device, c.Session().Shell, st.Shell
		}
	}
	l := terminal.Listing{ID: p.ID, Name: r.Name, Title: p.Title, TTY: p.TTY, Caller: b.isCaller(p)}
	if r.Name != "" {
		l.Title = strings.TrimSuffix(r.Name+": "+p.Title, ": ")
	}
	front := tty.Inspect(p.TTY, p.PID)
	if len(front.Job) != 1 || shell.Interactive(front.Job[0].Args) == "" {
		l.Program = front.Program()
	}
	l.Cwd = cmp.Or(known.Shell.Cwd, front.Cwd, p.Cwd)
	if asker, ok := b.driver.(CwdAsker); ok && l.Cwd == "" {
		l.Cwd = asker.Cwd(ctx, p.ID)
	}
	return l
}

// named returns the ids of the panes, live or not, that were opened under this name.
func (b *backend) named(name string) (ids []string) {
	entries, _ := os.ReadDir(b.Root) // no folder, no names
	for _, e := range entries {
		if name != "" && e.IsDir() && b.folder(e.Name()).record().Name == name {
			ids = append(ids, e.Name())
		}
	}
	return ids
}

// prune forgets the panes that a full listing lacks. One of those may only be hidden, so
// its folder stays for as long as its first process lives.
func (b *backend) prune(listed []Info) {
	b.forget(func(id string, r record) bool {
		return !daemon.Alive(r.PID) && !slices.ContainsFunc(listed, func(p Info) bool { return p.ID == id })
	})
}

// pruneEnded forgets the panes whose first process has ended, for a client that never lists.
func (b *backend) pruneEnded() {
	b.forget(func(_ string, r record) bool { return r.PID > 0 && !daemon.Alive(r.PID) })
}

// shellsEnded reports whether a pane has ended. One that no server has met is known only by the shells that its startup file hooked.
func (f folder) shellsEnded(r record) bool {
	if r.PID > 0 {
		return !daemon.Alive(r.PID)
	}
	hooks := f.hook().History(0).Hooks
	return len(hooks) > 0 && !slices.ContainsFunc(hooks, func(hook string) bool {
		state := shell.State{Hook: hook}
		return daemon.Alive(state.PID())
	})
}

func (b *backend) forget(gone func(id string, r record) bool) {
	entries, _ := os.ReadDir(b.Root) // what cannot be listed cannot be pruned
	for _, e := range entries {
		info, err := e.Info()
		if err != nil || !e.IsDir() || !isPaneID(e.Name()) {
			continue
		}
		f := b.folder(e.Name())
		r := f.record()
		if time.Since(info.ModTime()) > pruneAge && gone(e.Name(), r) {
			holder.RemovePane(string(f))
		} else if f.shellsEnded(r) {
			f.hook().ForgetHistory()
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	maps.DeleteFunc(b.panes, func(_ string, p *pane) bool {
		closed := p.closed.Load()
		if closed {
			p.disconnect(nil)
		}
		return closed
	})
}
