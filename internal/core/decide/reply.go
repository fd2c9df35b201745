package decide

import (
	"time"

	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/sys/tty"
)

// A Reply follows a program after keys, and says when its answer is whole.
type Reply struct {
	// Waits is set when the caller would rather wait than be told that the program is at work, and Until when for some text.
	Waits, Until bool
	// WasFullscreen is set when the keys went to a full-screen program, which takes keys even while it is at work.
	WasFullscreen bool
	// InJob is set when the keys went to a program, and Entered when they held an Enter.
	InJob, Entered bool
	// EndsInEscape is set when the last was Escape, after which a program waits a moment for more.
	EndsInEscape bool

	// Changed is set once the screen has differed from the one before the keys.
	Changed bool
	// Still is how long the screen has stayed the same, and Waited how long ago the keys were.
	Still, Waited time.Duration
}

// Whole reports whether to return what the program now shows. guess is as in a Verdict.
func (r Reply) Whole(o Observation, screen terminal.Screen, a Activity) (whole, guess bool) {
	switch {
	case a.State == ledger.Running && r.Waits:
		guess = Watch{Until: r.Until, display: screenDisplay(o, screen)}.mayBeAsking(o, r.Still)
		return guess, guess
	case a.Need == Fullscreen && r.Until && r.WasFullscreen:
		return false, false
	case r.Until && (a.Need == Fullscreen || a.Need == Input && !WorksByLines(o, screen)):
		return r.Still >= untilSilenceLimit, false
	}
	mayBeBrief := r.Waits && a.Need == Input && r.Still == 0 // one look is not enough to end a long wait
	return r.Still >= r.stillness(o, screen, a) || r.Waited >= redrawLimit && !mayBeBrief, false
}

// stillness is how long the screen must stay the same to have settled.
func (r Reply) stillness(o Observation, screen terminal.Screen, a Activity) time.Duration {
	switch running := a.State == ledger.Running; {
	case running && (o.Front.Input == tty.Working || o.inREPL() && r.Entered):
		return thinkTime
	case running:
		return 2 * stillTime
	case a.Need == Input && !r.Changed && o.Occupant == Remote: // the keys may still be on their way
		return thinkTime
	case a.Need == Input && r.Changed && r.Entered && PromptIsKnown(o, screen):
		return replyGap
	case r.Changed && !r.EndsInEscape && (a.State == ledger.Waiting || r.InJob):
		return redrawnTime
	}
	return stillTime
}

// Gap returns the time until the next look, after the one that Whole has just judged.
func (r Reply) Gap(o Observation, screen terminal.Screen, a Activity) time.Duration {
	poll := o.Terminal.Poll
	switch settlesIn := r.stillness(o, screen, a) - r.Still; {
	case 0 < settlesIn && settlesIn < replyGap:
		return settlesIn
	case r.Waited < 2*stillTime, r.Still == 0 && r.Waited < redrawLimit:
		return replyGap
	case r.Waited < redrawLimit:
		return max(poll/2, replyGap)
	}
	return max(poll, LookGap)
}
