package recorder

import (
	"hash/crc32"
	"slices"
	"strings"

	"termbridge/internal/core/decide"
	"termbridge/internal/text/screen"
)

const tabStop = 8

// A paneText is one read of a pane's contents: its scrollback, then its whole screen.
type paneText struct {
	// lines have their wraps joined, and no trailing spaces.
	lines  []string
	hashes []uint32
	top    int // how many lines are wholly above the screen
	filled int // how many there are without the blank ones at the bottom
	// spaces were printed after the last line that is not blank.
	spaces string
	// screen has a string for each row.
	screen []string
	modes  *ScreenModes
}

func newPaneText(text Text) *paneText {
	cols, rows := max(text.Cols, 1), max(text.Rows, 1)
	s := &paneText{lines: slices.Clone(text.Lines), modes: text.Modes}
	s.hashes = make([]uint32, len(s.lines))
	s.top = len(s.lines)
	for i, line := range slices.Backward(s.lines) {
		drawn := expandTabs(line, cols)
		if len(s.screen) < rows {
			s.screen, s.top = append(splitRows(drawn, cols), s.screen...), i
		}
		s.lines[i] = strings.TrimRight(line, " ")
		s.hashes[i] = crc32.ChecksumIEEE([]byte(strings.TrimRight(drawn, " ")))
		if s.filled == 0 && strings.TrimSpace(line) != "" {
			s.filled, s.spaces = i+1, line[len(s.lines[i]):]
		}
	}
	s.screen = s.screen[max(0, len(s.screen)-rows):]
	if s.cursorOnLastText() {
		s.spaces = strings.Repeat(" ", max(0, s.modes.Cursor.Column-screen.Width(s.screen[s.modes.Cursor.Row])))
	}
	return s
}

// cursorOnLastText reports whether the cursor is known to be on the last row that is not blank.
func (s *paneText) cursorOnLastText() bool {
	if s.modes == nil || s.modes.Cursor.Row >= len(s.screen) {
		return false
	}
	rows := s.screen[s.modes.Cursor.Row:]
	return rows[0] != "" && strings.Join(rows[1:], "") == ""
}

func expandTabs(line string, cols int) string {
	if !strings.Contains(line, "\t") {
		return line
	}
	var out strings.Builder
	width := 0
	for {
		text, rest, tab := strings.Cut(line, "\t")
		out.WriteString(text)
		if !tab {
			return out.String()
		}
		width += screen.Width(text)
		column := width % cols
		n := min(tabStop-column%tabStop, cols-1-column) // a tab never wraps
		out.WriteString(strings.Repeat(" ", n))
		width, line = width+n, rest
	}
}

// splitRows wraps a line as the terminal did.
func splitRows(line string, cols int) (rows []string) {
	start, width := 0, 0
	for i, c := range line {
		cells := screen.RuneWidth(c)
		if width+cells > cols && width > 0 {
			rows, start, width = append(rows, strings.TrimRight(line[start:i], " ")), i, 0
		}
		width += cells
	}
	return append(rows, strings.TrimRight(line[start:], " "))
}

// cursorAfterText reports whether the last line that is not blank is still open. Where
// the cursor is not known, it guesses.
func (s *paneText) cursorAfterText() bool {
	if s.modes != nil {
		return s.cursorOnLastText()
	}
	if s.filled == 0 {
		return false
	}
	return decide.LooksLikeQuestion(s.lines[s.filled-1] + s.spaces)
}

// liveText returns the text from a line on, with its last line left open if the cursor is after it.
func (s *paneText) liveText(from int) string {
	text := wholeLines(s.lines[from:max(from, s.filled)])
	if text != "" && s.cursorAfterText() {
		return strings.TrimSuffix(text, "\n") + s.spaces
	}
	return text
}
