package session

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
)

// surveyLimit is how long a list waits for a session's state. One that takes longer is listed by its foreground job alone.
const surveyLimit = 3 * time.Second

// List describes every session, a line each.
func (m *Manager) List(ctx context.Context) (string, error) {
	ctx, stop := context.WithTimeout(ctx, m.opts.MaxWait+reportTime)
	defer stop()
	listings, err := m.backend.List(ctx)
	if err != nil {
		return "", err
	} else if len(listings) == 0 {
		return "No session is open; the first command opens one.", nil
	}
	var focus string
	if t, err := m.backend.Active(ctx, false); err == nil {
		focus = t.Info().ID
	}
	ctx, cancel := context.WithTimeout(ctx, surveyLimit)
	defer cancel()
	held := m.heldID()
	lines := make([]string, len(listings))
	var surveying sync.WaitGroup
	for i, l := range listings {
		surveying.Go(func() {
			v := m.survey(ctx, l)
			lines[i] = logfmtLine("session", label(l.ID, l.Name), "title", l.Title, "cwd", v.at.Cwd, "program", l.Program,
				"active", l.ID == focus, "held", l.ID == held && l.ID != focus, "caller", l.Caller,
				"state", v.state, "reason", v.reason, "exit", v.exit, "unread", v.unread, "host", v.at.Host)
		})
	}
	surveying.Wait()
	return m.Fit(strings.Join(lines, "\n"), ResultLimit).Text, nil
}

// listed returns the session of a listing, or nil for a pane that termbridge has never been in and knows nothing of.
func (m *Manager) listed(ctx context.Context, l terminal.Listing) *session {
	hasFolder := slices.ContainsFunc(m.opts.Dirs.SessionFolders(), func(dir string) bool { return filepath.Base(dir) == l.ID })
	if l.Caller || !hasFolder && m.known(l.ID) == nil {
		return nil
	}
	t, err := m.backend.Find(ctx, l.ID)
	if err != nil {
		return nil // it has just closed
	}
	return m.adopt(t)
}

// An overview is what a list says of a session's state.
type overview struct {
	state  State
	reason Reason
	exit   string
	at     shell.Location
	unread int
}

// survey leaves out what it cannot find out.
func (m *Manager) survey(ctx context.Context, l terminal.Listing) overview {
	v := overview{state: Idle, at: shell.Location{Cwd: l.Cwd}}
	if l.Program != "" {
		v.state = Running
	}
	s := m.listed(ctx, l)
	if s == nil {
		return v
	}
	st, command, err := s.current(ctx)
	if err != nil {
		return v
	}
	o, err := s.monitor.LookAt(ctx, st)
	if err != nil {
		return v
	}
	if r, err := s.activity(ctx, o); err == nil {
		v.state, v.reason = r.State, r.Reason
		if r.Host != "" {
			v.at = shell.Location{Host: r.Host, Cwd: r.Cwd}
		}
	}
	if exit := lastExit(o); exit != nil && v.state != Waiting {
		v.exit = strconv.Itoa(*exit)
	}
	if command.ID == 0 || command.EndReturned || command.ID == s.agentKnows().endedByKeys {
		return v
	}
	if text, err := s.output(ctx, command, st); err == nil {
		defer text.Close()
		if from := command.Returned.Resume(text.Text); from < text.Size() {
			v.unread = text.Count() - text.LineAt(from)
		}
	}
	return v
}

// lastExit returns the status of the session's last command, the user's or the agent's, if no other has started.
func lastExit(o decide.Observation) *int {
	switch last := o.Ledger.Last; {
	case last.Open():
		return nil
	case o.Occupant == decide.Hooked && o.Shell.AtPrompt:
		return o.Shell.Exit
	case last.Marked && last.State() == Finished && last.Shell == o.PID():
		return last.Exit
	}
	return nil
}
