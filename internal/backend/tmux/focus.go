package tmux

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
)

// A client is one that is attached to the server.
type client struct {
	activity string // when it last typed, in seconds
	session  string
	device   string
	control  bool // such as iTerm2's tmux integration
	focused  bool // its terminal has the focus, or does not say
}

// clients returns those that people use. It leaves out any with the no-output flag, which is a program's.
func (d *driver) clients(ctx context.Context) (clients []client, _ error) {
	lines, err := d.list(ctx, "#{client_activity} #{session_id} #{client_flags} #{client_tty}", "list-clients")
	if err != nil {
		return nil, err
	}
	for _, line := range lines {
		fields := strings.SplitN(line, " ", 4)
		if len(fields) < 4 {
			continue
		}
		flags := strings.Split(fields[2], ",")
		if !slices.Contains(flags, "no-output") {
			clients = append(clients, client{
				activity: fields[0], session: fields[1], device: fields[3],
				control: slices.Contains(flags, "control-mode"), focused: slices.Contains(flags, "focused"),
			})
		}
	}
	return clients, nil
}

// personsClient returns the client that the person is at. It prefers, in this order: the one on the followed
// device, one that is not in control mode, one with the focus, the one last typed in, and the last in the list.
func personsClient(clients []client, followed string) (best client) {
	for i, c := range clients {
		order := cmp.Or(
			prefer(followed != "" && c.device == followed, followed != "" && best.device == followed),
			prefer(!c.control, !best.control), prefer(c.focused, best.focused), cmp.Compare(c.activity, best.activity),
		)
		if i == 0 || order >= 0 {
			best = c
		}
	}
	return best
}

// prefer compares two booleans, with true as the greater.
func prefer(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// session returns the session that the person is in or, with nobody attached, the one last used.
func (d *driver) session(ctx context.Context) (string, error) {
	clients, err := d.clients(ctx)
	if err != nil {
		return "", err
	}
	if len(clients) > 0 {
		var followed string
		if device := d.followed.Load(); device != nil {
			followed = *device
		}
		return personsClient(clients, followed).session, nil
	}
	lines, err := d.list(ctx, "#{session_activity} #{session_id}", "list-sessions")
	if err != nil {
		return "", err
	} else if len(lines) == 0 {
		return "", d.noServer()
	}
	_, session, _ := strings.Cut(slices.Max(lines), " ") // Unix times all have ten digits, so they compare as text
	return session, nil
}

func (d *driver) Focused(ctx context.Context) (string, error) {
	session, err := d.session(ctx)
	if err != nil {
		return "", err
	}
	line, err := d.expand(ctx, session+":", paneFormat)
	if err != nil {
		return "", err
	}
	p, ok := d.parsePane(line)
	if !ok {
		return "", errors.New("the user's tmux session has just ended; try again")
	}
	return p.ID, nil
}
