//go:build unix

package ptyproc

import (
	"os"

	"termbridge/internal/sys/tty"

	"golang.org/x/sys/unix"
)

// Settings are what stty shows of a terminal.
type Settings = unix.Termios

// SettingsOf returns the settings of an open terminal, or nil if f is none.
func SettingsOf(f *os.File) *Settings {
	settings, err := unix.IoctlGetTermios(int(f.Fd()), tty.GetTermios)
	if err != nil {
		return nil
	}
	settings.Lflag &^= unix.FLUSHO | unix.PENDIN // these are its state at this moment, and FLUSHO discards output
	return settings
}

// SizeOf returns the size of an open terminal. It is zero if f is none, or does not know.
func SizeOf(f *os.File) Size {
	size, err := unix.IoctlGetWinsize(int(f.Fd()), unix.TIOCGWINSZ)
	if err != nil {
		return Size{}
	}
	return Size{Cols: int(size.Col), Rows: int(size.Row), Width: int(size.Xpixel), Height: int(size.Ypixel)}
}

// configure gives a new terminal these settings, or else the system's for UTF-8.
func configure(slave *os.File, settings *Settings) {
	if settings == nil {
		if settings = SettingsOf(slave); settings == nil {
			return
		}
		settings.Iflag |= unix.IUTF8 // so that Backspace in a cooked line takes all the bytes of a character
	}
	_ = unix.IoctlSetTermios(int(slave.Fd()), tty.SetTermios, settings) // the terminal works without them
}
