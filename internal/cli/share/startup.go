// Package share makes each new interactive terminal a shared session, from the user's startup file.
//
// The shell that the terminal started runs Code before any of the user's own. That has Start
// hold a session with a second shell, which reads the startup files in its place, and only then
// replaces the first shell with a viewer. So whatever fails before that leaves the plain shell.
package share

import (
	"fmt"
	"strings"

	"termbridge/internal/backend/holder"
	"termbridge/internal/files/home"
	"termbridge/internal/shell"
)

const (
	// Command is the hidden command that the startup code runs, with "start" and then "join".
	Command = "share"
	// marker ends the line in a startup file, and is how it is found again.
	marker = "# termbridge init --share; keep this line first"
)

// inBackground has sh start a holder, and pass on the name that it prints. Each shell's own &
// would not do: zsh lowers the job's priority, and fish neither waits for its output nor lets it leave its group.
const inBackground = `/bin/sh -c '{ "$@" & } | { read -r word name && [ "$word" = ` + holder.Held + ` ] && echo "$name"; }' sh`

// Code returns the startup code for a kind of shell. program is termbridge's path.
func Code(kind shell.Kind, program string, dirs home.Dirs) (string, error) {
	if !kind.Relaunches() {
		return "", fmt.Errorf("--share is for bash, zsh and fish, not %.40q; set your terminal to start `termbridge shell` instead", kind)
	}
	command := func(step string) string {
		return strings.Join([]string{shell.Quote(kind, program), Command, step, "--state", shell.Quote(kind, dirs.State)}, " ")
	}
	return shell.HandOver(kind, program, inBackground+" "+command("start"), command("join")), nil
}

// Line returns the line for a startup file, which reads Code from the file at path. Running
// init there instead would add a third to what sharing costs a new terminal.
func Line(kind shell.Kind, path string) string {
	return shell.SourceAtStartup(kind, path) + " " + marker
}

// IsLine reports whether text is a line that Line made, for any shell or program.
func IsLine(text string) bool { return strings.HasSuffix(strings.TrimSpace(text), marker) }
