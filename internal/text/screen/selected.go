package screen

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// Selected returns the text of the menu row or button that Enter would take, or "" if none stands out.
// Programs mark it with a background (selected_bar.go), a pointer, a radio button or a colour.
func (s *Screen) Selected() string {
	m := menu{Screen: s, painted: s.Alternate() || s.Repainted(), cursorShown: s.modes.has(modeCursorVisible)}
	for y := range s.grid.height() {
		cells := s.grid.row(y).cells
		isEarlier := !m.painted && !s.grid.row(y).printedIn(0, len(cells))
		if isEarlier { // an earlier command's output, or a shell's prompt
			cells = nil
		}
		m.lines = append(m.lines, cells)
	}
	if text := m.byBar(); text != "" || m.atLinePrompt() || m.inEditor() {
		return text
	}
	// A wizard's question is the last thing on the screen, except for a line of help.
	const reach = 2
	for i, block := range m.blocks() {
		if i == reach && !m.painted {
			break
		}
		if text := cmp.Or(m.byPointer(block), m.byRadio(block), m.byUnderline(block), m.byColour(block)); text != "" {
			return text
		}
	}
	return ""
}

// A menu is the part of a screen in which to look for a selection.
type menu struct {
	*Screen
	lines       [][]cell // the rows, down to the last with text
	painted     bool     // one program draws all of the screen
	cursorShown bool
}

// atLinePrompt reports whether the cursor is at the end of the last line, as in a REPL. What is above is then old output.
func (m menu) atLinePrompt() bool {
	y, x := m.Cursor()
	return !m.painted && m.cursorShown && y == len(m.lines)-1 && x > 0
}

// inEditor reports whether the screen may show a file, whose text can look like any menu.
func (m menu) inEditor() bool {
	y, _ := m.Cursor()
	return m.Alternate() && m.cursorShown && (y >= m.rows-1 || len(m.lines) >= m.rows-1)
}

const pointers = "❯›>▸▶►→➜➤»"

func isBorder(r rune) bool { return r >= '─' && r <= '▟' } // box drawing and block elements

func isSpacing(c cell) bool { return c.r == ' ' || isBorder(c.r) }

func isWordCell(c cell) bool { return c.r < 0 || unicode.IsLetter(c.r) || unicode.IsDigit(c.r) }

// indent returns the column of the first cell that is neither blank nor a border, or -1.
func indent(cells []cell) int {
	return slices.IndexFunc(cells, func(c cell) bool { return !isSpacing(c) })
}

// label returns the text of cells with single spaces, and without borders and the pointer.
func (m menu) label(cells []cell) string {
	words := strings.FieldsFunc(string(m.clusters.appendPlain(nil, cells)), func(r rune) bool { return r == ' ' || isBorder(r) })
	return strings.TrimLeft(strings.Join(words, " "), pointers+" ")
}

// blocks returns the runs of rows with text, the lowest first.
func (m menu) blocks() (blocks [][][]cell) {
	end := len(m.lines)
	for y := end - 1; y >= -1; y-- {
		if y >= 0 && indent(m.lines[y]) >= 0 {
			continue
		}
		if y+1 < end {
			blocks = append(blocks, m.lines[y+1:end])
		}
		end = y
	}
	return blocks
}

// byPointer finds a row that starts with a pointer, beside one that is indented past it.
func (m menu) byPointer(block [][]cell) string {
	for y, cells := range slices.Backward(block) {
		x := indent(cells)
		passes := func(y int) bool { return y >= 0 && y < len(block) && indent(block[y]) > x }
		if strings.ContainsRune(pointers, cells[x].r) && (passes(y-1) || passes(y+1)) {
			return m.label(cells)
		}
	}
	return ""
}

// byRadio finds the one filled circle among empty ones, in a column or as in "○ Yes / ● No".
func (m menu) byRadio(block [][]cell) string {
	var filled []string
	empty := 0
	for _, cells := range block {
		for option := range strings.SplitSeq(m.label(cells), " / ") {
			switch mark, text, _ := strings.Cut(option, " "); mark {
			case "●", "◉", "(•)":
				filled = append(filled, text)
			case "○", "◯":
				empty++
			}
		}
	}
	if len(filled) != 1 || empty == 0 {
		return ""
	}
	return filled[0]
}

// byUnderline finds the underlined side of "No / Yes".
func (m menu) byUnderline(block [][]cell) string {
	cells := block[len(block)-1]
	text := m.label(slices.DeleteFunc(slices.Clone(cells), func(c cell) bool { return c.style&underline == 0 }))
	if line := m.label(cells); strings.Contains(line, text+" / ") || strings.Contains(line, " / "+text) {
		return text
	}
	return ""
}

// byColour finds the one option that is coloured among plain ones, or plain among faint ones.
func (m menu) byColour(block [][]cell) string {
	const dim, plain, marked = 0, 1, 2
	var options [marked + 1][][]cell
	column := slices.IndexFunc(block[len(block)-1], isWordCell)
	for _, cells := range slices.Backward(block) {
		text := m.label(cells)
		isQuestion := strings.HasSuffix(text, "?") || strings.HasSuffix(text, ":") || strings.HasPrefix(text, "? ")
		if column < 0 || slices.IndexFunc(cells, isWordCell) != column || isQuestion {
			break
		}
		first, last := cells[column].style, trimBlanks(cells)[len(trimBlanks(cells))-1].style
		weight := plain
		if first&faint != 0 {
			weight = dim
		} else if first&(foreground|bold|underline) != 0 && last != 0 {
			weight = marked
		}
		options[weight] = append(options[weight], cells)
	}
	switch {
	case len(options[marked]) == 1 && len(options[plain])+len(options[dim]) > 0:
		return m.label(options[marked][0])
	case len(options[marked]) == 0 && len(options[plain]) == 1 && len(options[dim]) > 0:
		return m.label(options[plain][0])
	}
	return ""
}
