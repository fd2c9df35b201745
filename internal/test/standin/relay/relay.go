// Package relay is the wire between the fake osascript and the stand-in iTerm2.
// It is apart from package standin so that the fake stays small and quick to start.
package relay

import "path/filepath"

// Socket returns where the stand-in listens, given the path its osascript was run by.
// Going by the path needs no variable, so one test process can have many stand-ins.
func Socket(osascript string) string { return filepath.Join(filepath.Dir(osascript), "socket") }

// A Message is one JSON line, in either direction.
type Message struct {
	// From osascript: first PID and Args, then its standard input.
	PID   int      `json:"pid,omitempty"`
	Args  []string `json:"args,omitempty"`
	Stdin []byte   `json:"stdin,omitempty"`
	EOF   bool     `json:"eof,omitempty"`
	// To osascript.
	Stdout string `json:"stdout,omitempty"`
	Stderr string `json:"stderr,omitempty"`
	Exit   *int   `json:"exit,omitempty"`
}
