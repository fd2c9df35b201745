package standin

import (
	"encoding/base64"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/parser"

	"termbridge/internal/text/screen"
)

// What a cell holds, other than text.
const (
	unwritten = ""
	covered   = "\x00" // by the wide character or the tab before it
)

const tabStop = 8

// A row's cells end at the last one that was written.
type row struct {
	cells   []string
	wrapped bool
}

// A grid is a small terminal emulator. It is not package screen, because iTerm2's
// text tells apart what that has no need to: printed spaces, unwritten cells and tabs.
type grid struct {
	mu      sync.Mutex
	parser  *ansi.Parser
	reply   func(string)
	history []string // rendered
	rows    []row
	hidden  []row // the normal screen, while the alternate one shows

	x, y           int // x is Columns when the next character will wrap
	savedX, savedY int
	top, bottom    int // the scrolling region
	noWrap         bool
	noStatus       bool
	last           rune
	userVariables  sync.Map // by their names, such as user.x
}

func newGrid(reply func(string)) *grid {
	g := &grid{parser: ansi.NewParser(), reply: reply, rows: make([]row, Rows), bottom: Rows - 1}
	g.parser.SetHandler(ansi.Handler{Print: g.print, Execute: g.control, HandleCsi: g.csi, HandleEsc: g.escape, HandleOsc: g.osc})
	return g
}

// osc knows SetUserVar, whose value is base64 of UTF-8.
func (g *grid) osc(_ int, data []byte) {
	setting, ok := strings.CutPrefix(string(data), "1337;SetUserVar=")
	name, encoded, _ := strings.Cut(setting, "=")
	if value, err := base64.StdEncoding.DecodeString(encoded); ok && err == nil && utf8.Valid(value) && !strings.Contains(name, ".") {
		g.userVariables.Store("user."+name, string(value))
	}
}

func (g *grid) Write(p []byte) (int, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, b := range p {
		// The parser would end a title at a byte of UTF-8 that is also a C1 control.
		if b < utf8.RuneSelf || g.parser.State() != parser.OscStringState {
			g.parser.Advance(b)
		}
	}
	return len(p), nil
}

func (g *grid) alternate() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.hidden != nil
}

// contents is the property of that name: the scrollback, then every row of the screen.
func (g *grid) contents() string {
	g.mu.Lock()
	defer g.mu.Unlock()
	var text strings.Builder
	for _, line := range g.history {
		text.WriteString(line)
	}
	for _, r := range g.rows {
		text.WriteString(r.render())
	}
	if len(g.rows[Rows-1].cells) == Columns {
		return strings.TrimSuffix(text.String(), "\n")
	}
	return text.String()
}

func (r row) render() string {
	var text strings.Builder
	for _, cell := range r.cells {
		if cell == unwritten {
			text.WriteByte(' ')
		} else if cell != covered {
			text.WriteString(cell)
		}
	}
	if r.wrapped {
		return text.String()
	}
	if len(r.cells) < Columns {
		text.WriteByte(' ')
	}
	return text.String() + "\n"
}

func (r *row) grow(n int) {
	r.cells = append(r.cells, make([]string, max(0, n-len(r.cells)))...)
}

// release turns a wide character or tab that is about to lose cell x into unwritten cells.
func (r *row) release(x int) {
	if x >= len(r.cells) {
		return
	}
	for i := x + 1; i < len(r.cells) && r.cells[i] == covered; i++ {
		r.cells[i] = unwritten
	}
	for ; x > 0 && r.cells[x] == covered; x-- {
		r.cells[x] = unwritten
	}
	r.cells[x] = unwritten
}

func (r *row) erase(from, to int) {
	for x := from; x < min(to, len(r.cells)); x++ {
		r.release(x)
	}
	for len(r.cells) > 0 && r.cells[len(r.cells)-1] == unwritten {
		r.cells = r.cells[:len(r.cells)-1]
	}
	r.wrapped = r.wrapped && to < Columns
}

func (r *row) put(x, width int, text string) {
	r.grow(x + width)
	for i := range width {
		r.release(x + i)
	}
	r.cells[x] = text
	for i := 1; i < width; i++ {
		r.cells[x+i] = covered
	}
}

func (g *grid) print(c rune) {
	width := screen.RuneWidth(c)
	if width == 0 {
		g.combine(c)
		return
	}
	if g.x+width > Columns {
		if g.noWrap {
			g.x = Columns - width
		} else {
			g.rows[g.y].wrapped, g.x = true, 0
			g.lineFeed()
		}
	}
	g.rows[g.y].put(g.x, width, string(c))
	g.x, g.last = g.x+width, c
}

func (g *grid) combine(c rune) {
	cells := g.rows[g.y].cells
	for x := min(g.x, len(cells)) - 1; x >= 0; x-- {
		if cells[x] != covered {
			cells[x] += string(c)
			return
		}
	}
}

func (g *grid) control(b byte) {
	switch b {
	case '\r':
		g.x = 0
	case '\n', '\v', '\f':
		g.lineFeed()
	case '\b':
		g.moveTo(min(g.x, Columns-1)-1, g.y)
	case '\t':
		stop := min((g.x/tabStop+1)*tabStop, Columns-1)
		if r := &g.rows[g.y]; len(r.cells) <= g.x && g.x < stop {
			r.put(g.x, stop-g.x, "\t")
		}
		g.x = max(g.x, stop)
	}
}

func (g *grid) moveTo(x, y int) {
	g.x, g.y = max(0, min(x, Columns-1)), max(0, min(y, Rows-1))
}

func (g *grid) lineFeed() {
	if g.y != g.bottom {
		g.y = min(g.y+1, Rows-1)
		return
	}
	if g.top == 0 { // from the alternate screen too, as in iTerm2's default profile
		g.keep(g.rows[0])
	}
	g.scroll(g.top, 1)
}

func (g *grid) keep(r row) {
	g.history = append(g.history, r.render())
	g.history = g.history[max(0, len(g.history)-Scrollback):]
}

// keepScreen puts the rows down to the last that was used into the scrollback, as iTerm2
// does before it erases either screen.
func (g *grid) keepScreen() {
	used := Rows
	for used > 0 && len(g.rows[used-1].cells) == 0 {
		used--
	}
	for _, r := range g.rows[:used] {
		g.keep(r)
	}
}

// screen returns the visible rows, without trailing spaces.
func (g *grid) screen() (rows []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, r := range g.rows {
		rows = append(rows, strings.TrimRight(r.render(), " \n"))
	}
	return rows
}

// scroll moves the rows from y to the end of the region up by n, or down if n is negative.
func (g *grid) scroll(y, n int) {
	if y > g.bottom {
		return
	}
	region := g.rows[y : g.bottom+1]
	if n > 0 {
		clear(region[copy(region, region[min(n, len(region)):]):])
		return
	}
	n = min(-n, len(region))
	copy(region[n:], region)
	clear(region[:n])
}

func (r *row) insert(x, n int) {
	if x < len(r.cells) {
		r.cells = slices.Insert(r.cells, x, make([]string, min(n, Columns))...)
		r.cells = r.cells[:min(len(r.cells), Columns)]
	}
}

func (r *row) delete(x, n int) {
	if x < len(r.cells) {
		r.cells = slices.Delete(r.cells, x, min(x+n, len(r.cells)))
	}
}
