package history

import (
	"cmp"
	"context"
	"math"
	"os"
	"time"

	"termbridge/internal/core/ledger"
	"termbridge/internal/core/monitor"
	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
	"termbridge/internal/text/transcript"
)

const (
	// maxScrollback is the most lines that are asked of a terminal.
	maxScrollback = 200_000
	// The pauses between reads of a terminal that has yet to draw what the shell has printed.
	shortestRedraw = 50 * time.Millisecond
	longestRedraw  = 200 * time.Millisecond
)

// userOutput opens the output of the user's line at index i of the entries. A holder has kept it as
// it was printed. Elsewhere it is looked for in the terminal's text, and kept from then on.
func (h *History) userOutput(ctx context.Context, i int) (Output, error) {
	line := h.entries[i].User
	dir := h.monitor.Info().Hook.OutputDir(line.Hook)
	if !transcript.Exists(dir, line.Number) && !transcript.Pruned(dir, line.Number) {
		return h.findOutput(ctx, i, dir)
	}
	settled, live := int64(math.MaxInt64), ""
	if line.Phase == shell.Running && !h.status.Closed {
		now, err := h.monitor.Output(ctx)
		if err != nil {
			return Output{}, err
		}
		if user := now.User; user != nil && user.Hook == line.Hook && user.Number == line.Number {
			settled, live = user.Settled, user.Text
		}
	}
	text, err := transcript.OpenLive(dir, line.Number, settled, live)
	return Output{Text: text, Gone: transcript.Pruned(dir, line.Number)}, err
}

func (h *History) findOutput(ctx context.Context, i int, dir string) (Output, error) {
	gone := Output{Text: transcript.Of(""), Gone: true}
	if h.status.Closed {
		return gone, nil
	}
	s, drawn, err := h.scrollback(ctx)
	if err != nil || s == nil {
		return gone, err
	}
	found, ok := s.find(h.entries, i)
	if !ok {
		return gone, nil
	}
	if !drawn && found.to == s.end && found.rest == "" {
		found.to = len(s.lines) // the last line may be output
	}
	text, line := s.text(found), h.entries[i].User
	if line.Phase == shell.Ended && drawn && h.unchanged(ctx) {
		storeOutput(dir, line.Number, text, found.cut)
	}
	o := Output{Text: transcript.Of(text)}
	o.Lost = found.cut
	return o, nil
}

// unchanged reports whether the shell has said nothing since the History was read.
func (h *History) unchanged(ctx context.Context) bool {
	st, err := h.monitor.Now(ctx)
	return err == nil && !st.Closed && st.Shell.Seq == h.status.Shell.Seq
}

// storeOutput stores output, so that its pages stay as they are when the terminal scrolls. If that fails, it is looked for again.
func storeOutput(dir string, number int, text string, cut bool) {
	err := os.MkdirAll(dir, 0o700)
	if err == nil && cut {
		err = transcript.MarkLost(dir, number)
	}
	if err == nil {
		_ = transcript.Replace(dir, number, text)
	}
}

// scrollback reads the terminal's text. It returns nil while a full-screen program hides that. A hook
// reports a prompt before it is drawn; drawn is false if the text does not end in one even after a while.
func (h *History) scrollback(ctx context.Context) (s *scrollback, drawn bool, err error) {
	atPrompt := h.atPrompt()
	if !atPrompt {
		screen, err := h.monitor.Screen(ctx)
		if err != nil || screen.Alternate {
			return nil, false, err
		}
	}
	for pause := shortestRedraw; ; pause *= 2 {
		lines, err := h.monitor.Tail(ctx, maxScrollback)
		if err != nil {
			return nil, false, err
		}
		s = newScrollback(lines, h.setup(), atPrompt)
		drawn = !atPrompt || s.endsInPrompt(h.entries[len(h.entries)-1].Text)
		if drawn || pause > longestRedraw {
			return s, drawn, nil
		}
		if err := monitor.Sleep(ctx, pause); err != nil {
			return nil, false, err
		}
	}
}

func (h *History) setup() terminalSetup {
	cols, _, _ := tty.Size(h.monitor.Info().TTY)
	return terminalSetup{shell: cmp.Or(h.status.Shell.Far.Kind, h.status.Shell.Kind), cols: cols, entries: h.entries}
}

// atPrompt goes by the history where it can, since an old bash does not report that a line has started.
func (h *History) atPrompt() bool {
	if n := len(h.entries); n > 0 && h.entries[n-1].User != nil && h.entries[n-1].User.Phase == shell.Running {
		return false
	}
	atFarPrompt := len(h.Commands) > 0 && h.Commands[len(h.Commands)-1].Host != "" && h.Commands[len(h.Commands)-1].State == ledger.Finished
	return h.status.Shell.AtPrompt || atFarPrompt
}

// LastOnScreen returns the terminal's text from the last line that was typed at a prompt, for a shell that
// records nothing. If no such line can be found, found is false and the text is all that the terminal has.
func (h *History) LastOnScreen(ctx context.Context, atPrompt bool) (text string, found bool, err error) {
	lines, err := h.monitor.Tail(ctx, maxScrollback)
	if err != nil {
		return "", false, err
	}
	s := newScrollback(lines, h.setup(), atPrompt)
	at, found := s.last()
	return s.text(outputRange{from: at, to: len(s.lines)}), found, nil
}
