package web

import (
	"context"
	"slices"
	"strings"
	"time"

	"termbridge/internal/core/history"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/sys/tty"
)

// So many commands, and so much of the end of each one's output, stand in for a screen that was never seen.
const (
	reconstructedCommands = 50
	reconstructedBytes    = 32 << 10
)

// reconstructScreen makes up the screen of a session that ended before it could be followed.
func (s *session) reconstructScreen(ctx context.Context, remains *monitor.Monitor) (lines []string) {
	h, err := history.Read(ctx, remains, s.board.secrets)
	if err != nil {
		return nil
	}
	for _, c := range h.Commands[max(len(h.Commands)-reconstructedCommands, 0):] {
		text := "$ " + c.Text + "\n"
		if output, err := h.Output(ctx, c.ID); err == nil {
			end := output.Slice(max(output.Size()-reconstructedBytes, 0), output.Size())
			if output.Size() > reconstructedBytes {
				_, end, _ = strings.Cut(end, "\n") // half a secret would not be recognised
				text += "…\n"
			}
			text += end
			output.Close()
		}
		lines = append(lines, plainLines(text)...)
	}
	return lines
}

// lastCommands completes the list that was last seen with what an ended session has left. The user's
// commands are deleted with their session, so only seen has those.
func lastCommands(seen, left []command) []command {
	commands := slices.Clone(left)
	for _, c := range seen {
		if c.Open {
			c.Open, c.status = false, cutShort
		}
		if !slices.ContainsFunc(left, func(other command) bool { return other.ID == c.ID }) {
			commands = append(commands, c)
		}
	}
	slices.SortFunc(commands, func(a, b command) int { return a.ID - b.ID })
	return commands
}

// remains returns a Monitor for a session that has ended.
func (s *session) remains(final terminal.Status) *monitor.Monitor {
	info := terminal.Info{ID: s.id, Dir: s.folder()}
	info.Hook.Dir, final.Closed = info.Dir, true
	return s.board.monitor(endedView{info, final})
}

// An endedView is a session of which only the folder is left.
type endedView struct {
	info  terminal.Info
	final terminal.Status
}

func (v endedView) Info() terminal.Info { return v.info }

func (v endedView) Status(context.Context, uint64, time.Duration) (terminal.Status, error) {
	return v.final, nil
}

func (endedView) Front(context.Context) (tty.Front, error) { return tty.Front{}, terminal.ErrClosed }

func (endedView) Output(context.Context) (terminal.Live, error) {
	return terminal.Live{}, terminal.ErrClosed
}

func (endedView) Screen(context.Context) (terminal.Screen, error) {
	return terminal.Screen{}, terminal.ErrClosed
}

func (endedView) Tail(context.Context, int) ([]string, error) { return nil, terminal.ErrClosed }

func (endedView) Kill(context.Context) error { return nil }
