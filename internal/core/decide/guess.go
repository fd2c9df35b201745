package decide

import (
	"time"

	"termbridge/internal/core/terminal"
)

// MayBeAsking is Verdict.Guess, for one who only looks on. The screen has been the same for quiet.
// With no command under way behind ssh or in tmux, what looks like a question is a shell's prompt.
func MayBeAsking(o Observation, screen terminal.Screen, quiet time.Duration) bool {
	atFarPrompt := (o.Occupant == Remote || o.Occupant == Multiplexer) && !o.Ledger.Last.Open()
	return !atFarPrompt && Watch{view: screenView(o, screen)}.mayBeAsking(o, quiet)
}
