package holder

import (
	"os"
	"strings"
	"time"

	"termbridge/internal/backend/recorder"
	"termbridge/internal/core/terminal"
	"termbridge/internal/files/textfile"
	"termbridge/internal/shell"
	"termbridge/internal/text/transcript"
)

// A store gives a session's recorder the transcripts in its folder. Its methods run under the session's lock.
type store struct{ *session }

// resumeReach is how much of a transcript's end is used to find its place in the pane.
const resumeReach = 512 << 10

// A restoringTranscript makes the session's folder again before it closes, in case that was just deleted.
type restoringTranscript struct {
	*transcript.Writer
	session *session
}

func (k restoringTranscript) Close() error {
	k.session.restore()
	return k.Writer.Close()
}

func (s store) track(w *transcript.Writer) recorder.Transcript {
	s.restore()
	s.transcript = w
	return restoringTranscript{w, s.session}
}

func (s store) Create(id int) recorder.Transcript {
	s.capStderr()
	return s.track(transcript.Create(string(s.folder), id))
}

// capStderr keeps each file of splitStderr within its limit. The server cannot, since a command may outlive it.
func (s store) capStderr() {
	entries, _ := os.ReadDir(string(s.folder)) // what cannot be listed has no such file
	for _, e := range entries {
		if !strings.HasPrefix(e.Name(), terminal.StderrPrefix) {
			continue
		}
		if _, watched := s.capped.LoadOrStore(e.Name(), true); !watched {
			s.serving.Go(func() {
				textfile.Capped(s.folder.file(e.Name())).Watch(s.ended)
				s.capped.Delete(e.Name())
			})
		}
	}
}

func (s store) Reopen(id int) (_ recorder.Transcript, tail string, ok bool) {
	w, tail, err := transcript.Reopen(string(s.folder), id, resumeReach)
	return s.track(w), tail, err == nil
}

func (s store) CreateUser(hook string, number int) recorder.Transcript {
	s.restore()
	dir := s.info.Hook.OutputDir(hook)
	if os.MkdirAll(dir, 0o700) != nil || transcript.MarkKept(dir, number) != nil {
		return nil
	}
	return transcript.Create(dir, number)
}

func (s store) KeepFar(report shell.Report, now time.Time) { s.info.Hook.KeepFar(report, now) }
