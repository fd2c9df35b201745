package decide

import (
	"strings"

	"termbridge/internal/core/terminal"
	"termbridge/internal/text/lazy"
)

// A Reader says how likely it is that a shell would run a line that is typed into a job.
type Reader int

// The readers.
const (
	NoShell Reader = iota
	MaybeShell
	ShellPrompt
	// UsedPrompt is a shell's prompt that already has text typed at it.
	UsedPrompt
)

// MayHideShell reports whether keys for the job in front may reach a shell, so that ReaderOf has to say.
func (o Observation) MayHideShell() bool { return o.Occupant != Program || len(o.Front.Job) == 0 }

var (
	// shellSign and afterShellSign leave out the > of REPLs, unless it ends a path of Windows.
	shellSign      = lazy.MustCompile(`(?:[$#%❯➜λ»\x{e0b0}]|[\\/~][^>]*>) *$|` + ohMyZshPrompt + ` *$`)
	afterShellSign = lazy.MustCompile(`(?:[$#%❯λ»\x{e0b0}] +|[\\/~][^>]*> *|➜ +)\S`)
)

// ReaderOf goes by the line that the cursor is on, since nothing else can be seen behind ssh or tmux.
func ReaderOf(o Observation, screen terminal.Screen) Reader {
	line := PromptOf(screen).Text
	switch {
	case o.AsksPassword(screen):
		return NoShell
	case o.Occupant == Settling, shellSign.MatchString(line):
		return ShellPrompt
	case afterShellSign.MatchString(line) && !screen.Alternate && !isQuestion(strings.TrimSpace(line)):
		return UsedPrompt
	}
	return MaybeShell
}
