package holder

import (
	"os"

	"termbridge/internal/text/transcript"
)

// A userLine is the holder's part in a command of the user's: it keeps the output. The hook records the rest.
type userLine struct {
	hook   string
	number int
	output *transcript.Writer
}

// keepUserOutput starts on the output of the line that the hook has numbered. It needs s.mu.
func (s *session) keepUserOutput(hook string, number int) {
	if number <= 0 {
		s.finishUserOutput()
		return
	}
	if s.user != nil || s.output != nil {
		return // bash announces each command of a pasted text
	}
	dir := s.info.Hook.OutputDir(hook)
	if os.MkdirAll(dir, 0o700) != nil || transcript.MarkKept(dir, number) != nil {
		return // it can still be looked for on the screen
	}
	s.user = &userLine{hook: hook, number: number, output: transcript.Create(dir, number)}
	s.screen.StartCapture(s.user.output)
}

// finishUserOutput needs s.mu.
func (s *session) finishUserOutput() {
	if s.user == nil {
		return
	}
	s.screen.StopCapture()
	_ = s.user.output.Close() // the transcript itself records a loss
	s.user = nil
}

// liveUserOutput needs s.mu.
func (s *session) liveUserOutput() *userLive {
	if s.user == nil {
		return nil
	}
	text := s.screen.Live()
	return &userLive{Hook: s.user.hook, Number: s.user.number, Settled: s.user.output.Flush(), Text: text}
}
