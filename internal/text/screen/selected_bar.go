package screen

import (
	"slices"
	"strings"

	"termbridge/internal/text/lazy"
)

// A bar is a stretch of one row whose background sets it off from the rows above and below.
type bar struct {
	y, from, to int
	fill        style
}

func fillAt(cells []cell, x int) style {
	if x < 0 || x >= len(cells) {
		return 0
	}
	if st := cells[x].style; st&reverse != 0 {
		return st & (reverse | foreground)
	}
	return cells[x].style & background
}

// continues reports whether row y has the bar's background all along it, as within a dialog's box.
func (m menu) continues(b bar, y int) bool {
	if y < 0 || y >= m.rows {
		return false
	}
	cells := m.grid.row(y).cells
	for x := b.from; x < b.to; x++ {
		if fillAt(cells, x) != b.fill {
			return false
		}
	}
	return true
}

// barsIn returns the bars of a row. Those that only a little blank space parts are one, as a tag and its item are in dialog.
func (m menu) barsIn(y int) (bars []bar) {
	const widestGap = 2
	cells := m.lines[y]
	for from, to := 0, 0; from < len(cells); from = to {
		b := bar{y: y, from: from, fill: fillAt(cells, from)}
		for to < len(cells) && fillAt(cells, to) == b.fill {
			to++
		}
		b.to = to
		isGround := b.fill == 0 && (fillAt(cells, from-1) == 0 || fillAt(cells, to) == 0)
		if isGround || m.continues(b, y-1) || m.continues(b, y+1) {
			continue
		}
		if n := len(bars) - 1; n >= 0 && bars[n].fill == b.fill && from-bars[n].to <= widestGap && indent(cells[bars[n].to:from]) < 0 {
			bars[n].to = to
		} else {
			bars = append(bars, b)
		}
	}
	return bars
}

var (
	button = lazy.MustCompile(`^(?:<([^<>]+)>|\[ ([^\[\]]+) \])$`)
	// heading matches the titles of a table's columns, as top has them.
	heading = lazy.MustCompile(`^(?:[^\sa-z0-9]+ ){3}\D*$`)
)

// byBar returns the selection of a program that marks it with a background or in reverse video.
func (m menu) byBar() string {
	cursorRow, cursorColumn := m.Cursor()
	cursorInBox := cursorRow < len(m.lines) && slices.ContainsFunc(m.lines[cursorRow], func(c cell) bool { return isBorder(c.r) })
	var rows []string
	var options []bar
	for y, cells := range m.lines {
		bars := m.barsIn(y)
		for _, b := range bars {
			text := m.label(cells[b.from:b.to])
			hasCursor := y == cursorRow && b.from <= cursorColumn && cursorColumn < b.to
			name := button.FindStringSubmatch(text)
			switch {
			case !m.painted && !cursorInBox && isBoxed(cells, b): // a dialog that has ended, and left its box behind
			case y == cursorRow && isCheckbox(cells, b):
				return m.label(cells)
			case text == "", b.to-b.from == 1, strings.Contains(text, "___"): // a drawn cursor, or a field for text
			case name != nil && (hasCursor || len(bars) == 1 && !m.inEditor()):
				// A list's own row says more than the OK under it, but not more than Cancel.
				if isFirst := indent(cells) >= b.from; isFirst && len(rows) == 1 {
					return rows[0]
				}
				return strings.TrimSpace(name[1] + name[2])
			case m.pointedAt(b), hasCursor && isBoxed(cells, b):
				return text
			case (len(bars) == 1 || len(bars) == 2 && m.isPanelBeside(bars[0], bars[1])) && m.mayBeOption(b) && !heading.MatchString(text):
				rows, options = append(rows, text), append(options, b)
			}
		}
	}
	if list := slices.IndexFunc(options, m.isWide); list >= 0 {
		// A panel that has opened beside the list takes the keys, and the tab above the list does not.
		if panel := slices.IndexFunc(options, func(b bar) bool { return m.isPanelBeside(b, options[list]) }); panel >= 0 {
			return rows[panel]
		} else if !slices.ContainsFunc(options[list+1:], m.isWide) {
			return rows[list]
		}
	}
	if len(rows) != 1 {
		return ""
	}
	return rows[0]
}

func (m menu) isWide(b bar) bool { return b.to-b.from > m.cols/2 }

// isPanelBeside reports whether b fills the columns to the left of a list's row, as in htop's menu of signals.
func (m menu) isPanelBeside(b, row bar) bool {
	return b.from == 0 && b.to <= row.from && row.from-b.to <= 1 && m.isWide(row)
}

func isCheckbox(cells []cell, b bar) bool {
	return b.to-b.from == 1 && b.from > 0 && b.to < len(cells) && strings.ContainsRune("[(", cells[b.from-1].r) && strings.ContainsRune("])", cells[b.to].r)
}

// isBoxed reports whether a bar has a border at each side.
func isBoxed(cells []cell, b bar) bool {
	border := func(c cell) bool { return isBorder(c.r) }
	return slices.ContainsFunc(cells[:b.from], border) && slices.ContainsFunc(cells[b.to:], border)
}

// pointedAt reports whether a bar starts with a pointer, as fzf's does.
func (m menu) pointedAt(b bar) bool {
	cursorRow, _ := m.Cursor()
	isPrompt := m.cursorShown && b.y == cursorRow
	return !isPrompt && strings.ContainsRune(pointers+"▌", m.lines[b.y][b.from].r)
}

// mayBeOption tells a menu's row or button from a status line, a prompt's segment and a search's match.
func (m menu) mayBeOption(b bar) bool {
	cells := m.lines[b.y]
	cursorRow, _ := m.Cursor()
	aboveCommandLine := m.Alternate() && b.y == m.rows-2 && len(m.lines) == m.rows-1 // where tig and mutt have their status
	atEdge := b.y == 0 || b.y == m.rows-1 || aboveCommandLine
	switch fullWidth := b.to-b.from >= m.cols-1; {
	case isBoxed(cells, b):
		return true
	case m.inEditor(), fullWidth && atEdge, m.Alternate() && b.y == m.rows-1:
		return false
	case m.atLinePrompt():
		return b.y == cursorRow && b.from > 0 && b.fill&reverse != 0
	}
	return true
}
