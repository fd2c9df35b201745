package session

import (
	"time"

	"github.com/charmbracelet/log"

	"termbridge/internal/audit"
	"termbridge/internal/mask"
	"termbridge/internal/shell"
)

// note adds an entry to the user's log. A log that cannot be written does not stop the work.
func (s *session) note(e audit.Entry) {
	e.Time, e.Session = time.Now(), s.ID
	if !s.m.opts.NoMask {
		e.Text, _ = mask.Secrets(e.Text)
	}
	if err := s.m.log.Append(e); err != nil {
		log.Warn("cannot write the log", "err", err)
	}
}

func (s *session) logEnd(r record) {
	if r.Mode == shell.ModeKeys {
		return // its keys were logged as they were typed
	}
	if r.state() != Finished {
		r.Exit = nil // it is the status of some other line
	}
	if ran := s.edited(r); ran != "" {
		s.note(audit.Entry{Tool: "edited by the user", Text: ran, Cwd: r.Cwd, State: string(r.state()), Exit: r.Exit})
	}
	s.note(audit.Entry{CommandID: r.ID, State: string(r.state()), Exit: r.Exit, Seconds: r.Took.Seconds()})
}
