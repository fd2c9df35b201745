package web

import (
	"context"
	"slices"
	"strings"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/history"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/text/lazy"
)

const (
	// A program may print this much between a Ctrl-C and its end, such as a stack trace.
	shutdownBytes, shutdownLines = 16 << 10, 200
	// paneStopsReach is how many of a pane's last commands are looked at, since each may cost a read of its scrollback.
	paneStopsReach = 3
)

// ctrlCEcho matches the tty's echo of a Ctrl-C, but not the words "Press ^C to quit" or "To quit, press ^C".
var ctrlCEcho = lazy.MustCompile(`(?m)^\^C|[^\s(\['"]\^C|[:?>] \^C`)

// noteUserStops finds the failed commands that the user stopped. A server that handles Ctrl-C
// exits with a code of its own, and no shell reports the key, so only the output can tell.
func (s *session) noteUserStops(ctx context.Context, m *monitor.Monitor, h *history.History) {
	if s.stoppedByUser == nil {
		s.stoppedByUser = map[int]bool{}
	}
	isPane := !m.Info().OwnsPTY
	for i, c := range h.Commands {
		later := len(h.Commands) - 1 - i
		if _, known := s.stoppedByUser[c.ID]; known || commandOf(c).State != failed || isPane && later >= paneStopsReach {
			continue
		}
		output, err := h.Output(ctx, c.ID)
		if err != nil {
			continue
		}
		end := output.Slice(max(output.Size()-shutdownBytes, 0), output.Size())
		output.Close()
		if isPane && c.By == history.Agent && later == 0 { // iTerm2 shows the echo, but it is not in the recorded output
			lines, _ := m.Tail(ctx, shutdownLines) // without them, the recorded output decides
			end = betweenLastMarks(lines) + "\n" + end
		}
		s.stoppedByUser[c.ID] = endedByKey(end)
	}
}

// endedByKey reports whether output has the echo of a Ctrl-C, or ends in a watcher's list of keys. A watcher echoes nothing.
func endedByKey(output string) bool {
	output = strings.TrimSpace(output)
	last := output[strings.LastIndexByte(output, '\n')+1:]
	return ctrlCEcho.MatchString(output) || decide.OffersShortcuts(terminal.Screen{Rows: []string{last}, LastLine: last})
}

// betweenLastMarks returns what a pane shows of the agent's last command, if that has ended.
func betweenLastMarks(lines []string) string {
	end := -1
	for i, line := range slices.Backward(lines) {
		switch mark, ok := shell.ParseMark(line); {
		case ok && end >= 0:
			return strings.Join(lines[i+1:end], "\n")
		case ok && !mark.End:
			return ""
		case ok:
			end = i
		}
	}
	return strings.Join(lines[:max(end, 0)], "\n")
}
