package tab

import (
	"context"
	"maps"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"termbridge/internal/core/signals"
	"termbridge/internal/sys/tty"
)

// tmux drops these sequences unless the user has set allow-passthrough, and then still from a pane that is not showing.
// So they are written to the terminal of each client. tmux writes whole sequences there, unless it
// has more to send than the terminal takes at once; so a client is written to only while it is calm.

const (
	// A client is calm if tmux has given it under calmBytes in calmTime. A Mac's terminal device holds about that much.
	calmTime  = 20 * time.Millisecond
	calmBytes = 1024
	// tmuxLimit is far more than tmux needs to answer, unless it has been stopped.
	tmuxLimit = 5 * time.Second
)

// Tmux names a pane of a tmux server.
type Tmux struct {
	Program string `json:"program"`
	Socket  string `json:"socket"`
	Pane    string `json:"pane"` // such as %3
}

// id names the pane's record, since every pane shares the client's tab.
func (t Tmux) id() string { return signals.ID + "/" + strings.TrimPrefix(t.Pane, "%") }

type tmuxClient struct {
	control  bool // it is given the pane's bytes as they are, as iTerm2's integration is
	written  int
	leader   int // the first process on its terminal
	terminal signals.Terminal
}

// clients returns those that show the pane's session, by their device. A tmux that does not answer has none.
func (t Tmux) clients() map[string]tmuxClient {
	ctx, cancel := context.WithTimeout(context.Background(), tmuxLimit)
	defer cancel()
	const format = "#{client_control_mode}|#{client_written}|#{client_pid}|#{client_tty}|#{client_termname}|#{client_termtype}"
	cmd := exec.CommandContext(ctx, t.Program, "-S", t.Socket, "list-clients", "-t", t.Pane, "-F", format)
	cmd.WaitDelay = closeLimit
	out, _ := cmd.Output()
	clients := map[string]tmuxClient{}
	for line := range strings.Lines(string(out)) {
		if f := strings.SplitN(strings.TrimSpace(line), "|", 6); len(f) == 6 {
			written, _ := strconv.Atoi(f[1]) // a client that does not say counts as calm
			pid, _ := strconv.Atoi(f[2])
			clients[f[3]] = tmuxClient{
				control: f[0] == "1", written: written, leader: tty.SessionLeader(pid), terminal: TerminalOf(tty.Environ(pid), f[4], f[5]),
			}
		}
	}
	return clients
}

// tmuxClients is what has been sent to the clients of one pane.
type tmuxClients struct {
	unsent  map[string]*signals.Update // by device
	showing map[string]tmuxClient
	// control is the terminal that reads what is written to the pane itself. It is Mute if there is none.
	control signals.Terminal
}

func (c *tmuxClients) deliver(t Tmux, fresh *signals.Update) (done bool) {
	if c.unsent == nil {
		c.unsent, c.showing = map[string]*signals.Update{}, map[string]tmuxClient{}
	}
	if fresh == nil && len(c.unsent) == 0 {
		return true
	}
	before := t.clients()
	c.control = signals.Terminal{Mute: true}
	for device, client := range before {
		if client.control {
			c.control = client.terminal
		} else if fresh != nil {
			c.unsent[device] = merge(c.unsent[device], *fresh)
		}
	}
	maps.DeleteFunc(c.unsent, func(device string, _ *signals.Update) bool { _, there := before[device]; return !there })
	for device, client := range c.showing {
		if _, there := before[device]; there {
			continue
		}
		// The client has detached, or the pane has closed. If its terminal has closed too, the device may be another's by now.
		if delete(c.showing, device); tty.SessionLeader(client.leader) != 0 {
			_ = tty.Print(device, client.terminal.Sequences(t.id(), signals.Update{})) // there is no later chance
		}
	}
	if len(c.unsent) == 0 {
		return true
	}
	time.Sleep(calmTime)
	for device, client := range t.clients() {
		u, calm := c.unsent[device], client.written-before[device].written < calmBytes
		if u != nil && calm && !tty.Full(tty.Print(device, client.terminal.Sequences(t.id(), *u))) {
			delete(c.unsent, device)
			if c.showing[device] = client; u.State == "" {
				delete(c.showing, device)
			}
		}
	}
	return len(c.unsent) == 0
}
