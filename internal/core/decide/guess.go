package decide

import (
	"time"

	"termbridge/internal/core/terminal"
)

// MayBeAsking reports whether a silent job seems to want input. quiet is how long the screen has been the same.
// With no command under way behind ssh or in tmux, what looks like a question is a shell's prompt.
func MayBeAsking(o Observation, screen terminal.Screen, quiet time.Duration) bool {
	atFarPrompt := (o.Occupant == Remote || o.Occupant == Multiplexer) && !o.Ledger.Last.Open()
	return !atFarPrompt && Watch{display: screenDisplay(o, screen)}.mayBeAsking(o, quiet)
}
