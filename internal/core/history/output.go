package history

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"

	"termbridge/internal/core/ledger"
	"termbridge/internal/text/transcript"
)

// An Output is what a command has printed so far. Its text is not masked. The caller closes it.
type Output struct {
	*transcript.Text
	// Gone is set when none of it is kept any longer, as opposed to there having been none.
	Gone bool
}

// Output opens the output of one of the Commands. For a pane, that may take a read of its text.
func (h *History) Output(ctx context.Context, id int) (Output, error) {
	i := slices.IndexFunc(h.entries, func(e ledger.Entry) bool { return e.ID == id })
	if i < 0 || id == 0 {
		return Output{}, fmt.Errorf("there is no command %d", id)
	}
	r := h.entries[i].Agent
	if r == nil {
		return h.userOutput(ctx, i)
	}
	text, _, err := h.monitor.Transcript(ctx, *r, h.status)
	if err != nil {
		return Output{}, err
	}
	return Output{Text: text, Gone: text.Size() == 0 && transcript.Pruned(h.monitor.Info().Dir, id)}, nil
}

// WriteOutput writes the whole of a command's output, masked.
// A line in brackets stands for any part that was not kept.
func (h *History) WriteOutput(ctx context.Context, id int, to io.Writer) error {
	o, err := h.Output(ctx, id)
	if err != nil {
		return err
	}
	defer o.Close()
	w := bufio.NewWriter(to) // it keeps the first error for Flush
	switch {
	case o.Gone:
		_, _ = w.WriteString("[This output is no longer kept.]\n")
	case o.Lost:
		_, _ = w.WriteString("[Part of this output was lost.]\n")
	case o.Bypassed:
		_, _ = w.WriteString("[Text written to /dev/tty may be missing.]\n")
	}
	next := 0
	command, _ := h.Find(id)
	for piece := range h.secrets.Masker().OutputOf(command.Text).Lines(o.Text) {
		if piece.Line > next {
			_, _ = fmt.Fprintf(w, "[Lines %d to %d were not kept.]\n", next+1, piece.Line)
		}
		text, _ := piece.Masked()
		if next = piece.Line; !piece.More {
			text, next = text+"\n", next+1
		}
		if _, err := w.WriteString(text); err != nil {
			return err
		}
	}
	return w.Flush()
}
