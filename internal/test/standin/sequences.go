package standin

import (
	"fmt"

	"github.com/charmbracelet/x/ansi"
)

func (g *grid) escape(cmd ansi.Cmd) {
	if cmd.Intermediate() != 0 {
		return
	}
	switch cmd.Final() {
	case '7':
		g.savedX, g.savedY = g.x, g.y
	case '8':
		g.x, g.y = g.savedX, g.savedY
	case 'D':
		g.lineFeed()
	case 'E':
		g.x = 0
		g.lineFeed()
	case 'M':
		if g.y == g.top {
			g.scroll(g.top, -1)
		} else {
			g.moveTo(g.x, g.y-1)
		}
	case 'c':
		g.rows, g.hidden, g.noWrap = make([]row, Rows), nil, false
		g.x, g.y, g.top, g.bottom = 0, 0, 0, Rows-1
	}
}

func (g *grid) csi(cmd ansi.Cmd, params ansi.Params) {
	first, _, _ := params.Param(0, 0)
	second, _, _ := params.Param(1, 0)
	switch final := cmd.Final(); {
	case cmd.Intermediate() != 0:
	case cmd.Prefix() == '?' && (final == 'h' || final == 'l'):
		params.ForEach(0, func(_, mode int, _ bool) { g.setMode(mode, final == 'h') })
	case cmd.Prefix() != 0:
	case final == 'c':
		g.reply("\x1b[?62;4c")
	case final == 'n' && first == 5 && !g.noStatus:
		g.reply("\x1b[0n")
	case final == 'n' && first == 6:
		g.reply(fmt.Sprintf("\x1b[%d;%dR", g.y+1, min(g.x+1, Columns)))
	case final == 'J':
		g.eraseScreen(first)
	case final == 'K':
		g.eraseRow(first)
	case final == 'r':
		if second == 0 || second > Rows {
			second = Rows
		}
		if first < second {
			g.x, g.y, g.top, g.bottom = 0, 0, max(first, 1)-1, second-1
		}
	default:
		g.move(final, max(first, 1), max(second, 1))
		g.edit(final, max(first, 1))
	}
}

func (g *grid) move(final byte, n, column int) {
	switch final {
	case 'A':
		g.moveTo(g.x, g.y-n)
	case 'B':
		g.moveTo(g.x, g.y+n)
	case 'C':
		g.moveTo(g.x+n, g.y)
	case 'D':
		g.moveTo(min(g.x, Columns-1)-n, g.y)
	case 'E':
		g.moveTo(0, g.y+n)
	case 'F':
		g.moveTo(0, g.y-n)
	case 'G':
		g.moveTo(n-1, g.y)
	case 'd':
		g.moveTo(g.x, n-1)
	case 'H', 'f':
		g.moveTo(column-1, n-1)
	}
}

func (g *grid) edit(final byte, n int) {
	switch r := &g.rows[g.y]; final {
	case '@':
		r.insert(g.x, n)
	case 'P':
		r.delete(g.x, n)
	case 'X':
		r.erase(g.x, g.x+n)
	case 'L':
		g.scroll(g.y, -n)
	case 'M':
		g.scroll(g.y, n)
	case 'S':
		g.scroll(g.top, n)
	case 'T':
		g.scroll(g.top, -n)
	case 'b':
		for range min(n, Columns*Rows) {
			g.print(g.last)
		}
	}
}

func (g *grid) eraseRow(part int) {
	switch r := &g.rows[g.y]; part {
	case 0:
		r.erase(g.x, Columns)
	case 1:
		r.erase(0, g.x+1)
	case 2:
		*r = row{}
	}
}

// eraseScreen ignores part 3, the scrollback: by default iTerm2 only asks the user about that.
func (g *grid) eraseScreen(part int) {
	switch part {
	case 0:
		g.eraseRow(0)
		clear(g.rows[g.y+1:])
	case 1:
		g.eraseRow(1)
		clear(g.rows[:g.y])
	case 2:
		g.keepScreen()
		clear(g.rows)
	}
}

func (g *grid) setMode(mode int, on bool) {
	switch {
	case mode == 7:
		g.noWrap = !on
	case mode != 47 && mode != 1047 && mode != 1049:
	case on && g.hidden == nil:
		g.rows, g.hidden, g.savedX, g.savedY = make([]row, Rows), g.rows, g.x, g.y
	case !on && g.hidden != nil:
		g.rows, g.hidden, g.x, g.y = g.hidden, nil, g.savedX, g.savedY
	}
}
