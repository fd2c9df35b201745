package tmux

import (
	"context"
	"fmt"
	"strings"

	"termbridge/internal/core/terminal"
	"termbridge/internal/text/screen"
)

// ReadStyled implements pane.StyleReader, by drawing what capture-pane gives on a screen of our own.
func (h *handle) ReadStyled(ctx context.Context) (*screen.Screen, error) {
	out, err := h.ask(ctx,
		command{"capture-pane", "-p", "-e", "-N", "-t", h.target},
		display(h.target, identityFormat+"#{pane_width} #{pane_height} #{cursor_y} #{cursor_x} #{alternate_on} #{cursor_flag} "))
	if err != nil {
		return nil, orClosed(err)
	}
	expansions, around := splitFenced(out)
	if len(expansions) != 1 { // the server exited halfway
		return nil, terminal.ErrClosed
	}
	state, err := h.identified(expansions[0])
	if err != nil {
		return nil, err
	}
	var cols, rows, y, x int
	var alternate, cursorShown bool
	if _, err := fmt.Sscan(state, &cols, &rows, &y, &x, &alternate, &cursorShown); err != nil {
		return nil, fmt.Errorf("tmux described the pane as %.80q: %w; run `termbridge doctor`", state, err)
	}
	lines := strings.Split(around[0], "\n")
	stream := "\x1b)0" + strings.Join(lines[:min(rows, len(lines))], "\r\n") // tmux shifts to G1 for the lines of a box
	stream += fmt.Sprintf("\x1b[%d;%dH", y+1, x+1)
	if alternate {
		stream = "\x1b[?1049h" + stream
	}
	if !cursorShown {
		stream += "\x1b[?25l"
	}
	s := screen.New(cols, rows, screen.Hooks{})
	_, err = s.Write([]byte(stream))
	return s, err
}
