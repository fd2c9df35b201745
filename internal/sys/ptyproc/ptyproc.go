// Package ptyproc runs a program on a pseudo-terminal. It holds all that differs
// between systems about one: starting, sizing, interrupting and ending it.
package ptyproc

import "termbridge/internal/sys/tty"

// A Size is a terminal's.
type Size struct {
	Cols int `json:"cols"`
	Rows int `json:"rows"`
	// Width and Height are in pixels, for programs that draw images. They are zero if unknown.
	Width  int `json:"width,omitempty"`
	Height int `json:"height,omitempty"`
}

// Cells returns the size without its pixels.
func (s Size) Cells() Size { return Size{Cols: s.Cols, Rows: s.Rows} }

// A Program is what a Console runs.
type Program struct {
	Path string
	Args []string // from argv[0]
	Env  []string
	Dir  string
	// Settings, if not nil, are those that its terminal starts with.
	Settings *Settings
}

// A Console is a pseudo-terminal with a program on it. One goroutine may read
// while others call the rest.
type Console interface {
	// Read returns io.EOF once the program has exited and its output is drained,
	// even if a background job still has the terminal.
	Read(p []byte) (int, error)
	// Write blocks while the terminal's input is full, until Close.
	Write(p []byte) (int, error)
	// TryWrite writes as much as it can without blocking, which may be nothing.
	TryWrite(p []byte) int
	// Interrupts reports whether the terminal now turns key into a signal and discards its input.
	Interrupts(key byte) bool
	// DiscardInput drops what was written and not yet read.
	DiscardInput()
	Resize(Size)

	// PID is the program's process id, and Device the terminal's path where it has one.
	PID() int
	Device() string
	// Modes is nil, and Front zero, where they cannot be seen.
	Modes() *tty.Modes
	Front() tty.Front
	// HasJobs reports whether the program has a child, in the foreground or not.
	HasJobs() bool

	// HangUp ends the program as closing its window would, so a job under nohup lives on.
	HangUp()
	// Kill ends the program and all its jobs, and waits for them.
	Kill()
	// Wait returns the program's exit status, which is 128 plus the signal that ended it, if one did.
	Wait() int
	Close() error
}

// Start runs p on a new pseudo-terminal.
func Start(p Program, size Size) (Console, error) { return start(p, size) }

// LoginShell returns the shell that the system has on record for this user.
func LoginShell() string { return loginShell() }
