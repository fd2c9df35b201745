package viewer

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"

	"termbridge/internal/core/decide"
	"termbridge/pty"
)

// WriteList writes a line for each session, in columns.
func WriteList(w io.Writer, sessions []pty.Session) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, s := range sessions {
		cells := []string{s.Name, activity(s), audience(s.Viewers), s.Cwd, s.Title}
		for i, cell := range cells {
			cells[i] = printable(cell)
		}
		if _, err := fmt.Fprintln(table, strings.TrimRight(strings.Join(cells, "\t"), "\t")); err != nil {
			return err
		}
	}
	return table.Flush()
}

func activity(s pty.Session) string {
	text := strings.TrimSpace(string(s.Inspection.State) + " " + s.Inspection.Program)
	switch {
	case s.Unresponsive:
		text = "unresponsive"
	case s.Inspection.Need == decide.Approval:
		text += " for approval"
	case s.Inspection.Need == decide.Password:
		text += " (password)"
	}
	if s.Paused {
		text += ", paused"
	}
	return text
}

func audience(viewers int) string {
	switch viewers {
	case 0:
		return "unwatched"
	case 1:
		return "1 viewer"
	}
	return fmt.Sprintf("%d viewers", viewers)
}

// printable keeps a folder's or a program's name from driving the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return '?'
		}
		return r
	}, text)
}
