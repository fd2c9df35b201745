// Package screen renders a terminal's output stream the way a person sees it.
//
// A Screen is a grid of cells with a bounded history. It gives a command's
// output as plain text (StartCapture), says what is showing (Rows, Tail), answers
// the queries that programs wait on (Hooks.Reply), and brings a viewer who joins
// late up to date (Snapshot).
//
// It follows xterm, except at the right margin, where it follows tmux: after the
// last column is written the cursor stands past it, so the "erase to end of line"
// that grep and gcc send after each colour cannot eat a character.
package screen

import "runtime"

const (
	// A terminal that does not know its size reports zero.
	defaultCols, defaultRows = 80, 24
	// A wide character must fit on a row.
	minCols = 2
	// MaxCols and MaxRows are larger than any real window, and 8 MB of cells when full.
	MaxCols, MaxRows = 1000, 500
)

// Hooks are called from inside Write, and must not keep the bytes they are given.
// Either may be nil.
type Hooks struct {
	// Reply gets the answer to a terminal query, for the program's input.
	Reply func([]byte)
	// OSC gets the payload of each operating system command, cut to 8 KB, at its
	// place in the stream. It may call any method but Write.
	OSC func(payload []byte)
}

// Screen is an emulated terminal. It is not safe for concurrent use.
type Screen struct {
	hooks      Hooks
	cols, rows int

	primary, alternate grid
	grid               *grid // whichever of the two is showing
	top, bottom        int   // the scroll region, both ends included
	tabs               []bool
	pen                style
	charsets           charsets
	modes              modes
	title              string

	parser   parser
	clusters clusters
	history  history
	capture  capture

	lineLengths []int // skipFlood's, kept for its memory
	lastPrinted rune  // what REP repeats
	lastCSI     byte  // final byte of the previous control sequence
	noise       int   // meaningless control characters since the last CSI or OSC
	afterReturn bool  // the last byte written was a carriage return
	painting    painting
	tidied      bool // StartCapture undid settings that viewers still have
	// redrawnStream is set on Windows, whose pseudoconsole sends its own drawing of the
	// program's output. Spaces at the end of a row are then not the program's.
	redrawnStream bool
}

// New returns a blank screen. Its size is clamped as in Resize.
func New(cols, rows int, h Hooks) *Screen {
	s := &Screen{hooks: h, redrawnStream: runtime.GOOS == "windows"}
	s.cols, s.rows = clampSize(cols, rows)
	s.primary.rows = make([]row, s.rows)
	s.grid = &s.primary
	s.bottom = s.rows - 1
	return s
}

func clampSize(cols, rows int) (int, int) {
	if cols <= 0 {
		cols = defaultCols
	}
	if rows <= 0 {
		rows = defaultRows
	}
	return clamp(cols, minCols, MaxCols), min(rows, MaxRows)
}

func clamp(n, low, high int) int { return max(low, min(n, high)) }

// Size returns the size in cells.
func (s *Screen) Size() (cols, rows int) { return s.cols, s.rows }

// Cursor returns the cursor's cell, counted from 0.
func (s *Screen) Cursor() (row, col int) { return s.grid.y, min(s.grid.x, s.cols-1) }

// Alternate reports whether the alternate screen is showing.
func (s *Screen) Alternate() bool { return s.grid == &s.alternate }

// AppCursor reports whether the cursor keys should send ESC O A in place of ESC [ A.
func (s *Screen) AppCursor() bool { return s.modes.has(modeAppCursor) }

// Title returns the window title that a program last set.
func (s *Screen) Title() string { return s.title }
