package decide

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/text/lazy"
	"termbridge/internal/text/screen"
)

// This file finds a far shell's own text in what a tmux or screen on the far side has drawn.

const (
	verticalBorder = "│├┤┼"
	// statusRows is the most rows that a multiplexer keeps for itself at the bottom.
	statusRows = 2
)

var (
	horizontalBorder = lazy.MustCompile(`^[─┬┴┼]{4,}$`)
	// statusRow matches the default of tmux, and a long row with a gap before its right end.
	statusRow = lazy.MustCompile(`^\[[^\]]+\] ?\d+:|^.{20,}\S {3,}\S.{20,}$`)
)

// InnerScreen returns the pane that has the cursor, as if it were a terminal of its own. If the
// alternate screen looks like a program's and not like a shell's, it is returned as it is.
func InnerScreen(outer terminal.Screen) terminal.Screen {
	if !outer.Alternate || len(outer.Rows) == 0 {
		return outer
	}
	c := outer.Cursor
	if c == nil {
		return withoutStatus(outer)
	}
	rows := slices.Concat(outer.Rows, make([]string, max(c.Row+1-len(outer.Rows), 0)))
	rows, left := columnsAround(rows, c.Row, c.Column)
	below := rows[c.Row+1:]
	if border := slices.IndexFunc(below, horizontalBorder.MatchString); border >= 0 {
		below = below[:border]
	} else {
		below = below[:max(len(below)-statusRows, 0)]
	}
	if strings.Join(below, "") != "" {
		return outer
	}
	rows = belowBorder(rows[:c.Row+1])
	inner := terminal.Screen{Rows: trimBlankRows(rows), Cursor: &terminal.Cursor{Row: len(rows) - 1, Column: c.Column - left}}
	if n := len(inner.Rows); n > 0 {
		inner.LastLine = inner.Rows[n-1]
	}
	return inner
}

// withoutStatus is InnerScreen where the cursor cannot be seen. It cannot tell which of several panes has it.
func withoutStatus(outer terminal.Screen) terminal.Screen {
	inner := terminal.Screen{Rows: outer.Rows, LastLine: outer.LastLine}
	if last := len(outer.Rows) - 1; statusRow.MatchString(outer.Rows[last]) {
		inner.Rows = trimBlankRows(outer.Rows[:last])
		inner.LastLine = LastRow(inner)
		if endsInSign(inner.LastLine) || isQuestion(inner.LastLine) {
			inner.LastLine += " " // which a row does not keep
		}
	}
	if LastRow(inner) == "~" || strings.HasSuffix(LastRow(inner), "│") || slices.ContainsFunc(inner.Rows, horizontalBorder.MatchString) {
		return outer
	}
	return inner
}

// columnsAround cuts every row to the columns between the borders on either side of one cell.
func columnsAround(rows []string, row, column int) (cut []string, left int) {
	right := screen.MaxCols
	for i, r := range rows[row] {
		if !strings.ContainsRune(verticalBorder, r) {
			continue
		}
		if at := ansi.StringWidth(rows[row][:i]); at < column {
			left = at + 1
		} else {
			right = min(right, at)
		}
	}
	for _, text := range rows {
		cut = append(cut, strings.TrimRight(ansi.Cut(text, left, right), " "))
	}
	return cut, left
}

func belowBorder(rows []string) []string {
	for i, row := range slices.Backward(rows) {
		if horizontalBorder.MatchString(row) {
			return rows[i+1:]
		}
	}
	return rows
}

func trimBlankRows(rows []string) []string {
	for len(rows) > 0 && rows[len(rows)-1] == "" {
		rows = rows[:len(rows)-1]
	}
	return rows
}

// A ShownCommand is what a screen shows of one command between its marks.
type ShownCommand struct {
	// Lines are its output, from the start mark if that is showing.
	Lines     []string
	ShowsMark bool // either one
	FromStart bool
	// MayLack is set when the start mark is not on the screen, so that lines may be missing.
	MayLack bool
	End     *shell.Mark
	Split   bool // other panes stand beside it
}

// CommandOnScreen finds a command on a screen, in whichever pane has its marks.
func CommandOnScreen(outer terminal.Screen, token string) ShownCommand {
	own := InnerScreen(outer)
	var split bool
	for i, row := range outer.Rows {
		if before, _, found := strings.Cut(row, "["+token); found {
			rows, _ := columnsAround(outer.Rows, i, ansi.StringWidth(before))
			_, _, ended := shell.EndIn(rows, token)
			if split = rows[i] != row; ended {
				own.Rows = rows
			}
		}
	}
	d := CommandInLines(own.Rows, token)
	d.Split = split
	return d
}

// CommandInLines finds a command's marks and output in the lines of one pane.
func CommandInLines(lines []string, token string) (d ShownCommand) {
	if end, _, ok := shell.EndIn(lines, token); ok {
		at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "["+token+" exit") })
		lines, d.End = lines[:max(at, 0)], &end
	}
	start := slices.IndexFunc(lines, func(line string) bool { return strings.HasSuffix(line, "["+token+"]") })
	d.Lines, d.FromStart, d.ShowsMark = lines[start+1:], start >= 0, start >= 0 || d.End != nil
	if d.MayLack = !d.FromStart; d.MayLack {
		d.Lines = belowBorder(d.Lines)
	}
	return d
}
