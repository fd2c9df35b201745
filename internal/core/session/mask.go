package session

import (
	"strings"

	"termbridge/internal/core/decide"
	"termbridge/internal/guard/mask"
	"termbridge/internal/sys/tty"
	"termbridge/internal/text/excerpt"
	"termbridge/internal/text/screen"
	"termbridge/internal/text/transcript"
)

// fitRows masks rows that were read off the terminal, and cuts the last n of them to room characters.
func (s *session) fitRows(rows []string, n, room int) excerpt.Excerpt {
	rows, masked := s.m.secrets.Masker().Rows(rows, s.width(rows))
	s.m.secrets.Shown(masked)
	text := strings.Join(rows[max(len(rows)-n, 0):], "\n")
	e := excerpt.Cutter{Room: room, Masker: mask.Off}.Ends(transcript.Of(text), 0)
	e.Masked = masked
	return e
}

// learnEnvironment takes the secret variables of a program that has no hook to tell of them, where the system shows those.
func (s *session) learnEnvironment(o decide.Observation) {
	if o.Occupant != decide.Hooked && len(o.Front.Job) > 0 {
		s.m.secrets.Learn(s.Dir, tty.Environ(o.PID()))
	}
}

// width returns the terminal's columns or, if it cannot be asked, those of the widest row.
func (s *session) width(rows []string) int {
	cols, _, _ := tty.Size(s.TTY)
	if cols == 0 {
		for _, row := range rows {
			cols = max(cols, screen.Width(row))
		}
	}
	return cols
}
