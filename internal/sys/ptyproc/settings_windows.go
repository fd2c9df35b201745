package ptyproc

import (
	"os"

	"golang.org/x/term"
)

// Settings are what stty shows of a terminal. A console has nothing like them.
type Settings struct{}

// SettingsOf returns nil.
func SettingsOf(*os.File) *Settings { return nil }

// SizeOf returns the size of a console's output, in cells alone. It is zero if f is none.
func SizeOf(f *os.File) Size {
	cols, rows, _ := term.GetSize(int(f.Fd()))
	return Size{Cols: max(cols, 0), Rows: max(rows, 0)}
}
