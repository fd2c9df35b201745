package holder

import (
	"os"
	"time"

	"termbridge/internal/sys/ptyproc"
	"termbridge/internal/text/screen"
)

// Several people may have a session on their screens. This file decides whose size it has, and whose terminal answers its queries.

// lastTypist returns the viewer with a keyboard who last typed or joined, or nil. It needs s.mu.
func (s *session) lastTypist() (last *attachment) {
	for _, v := range s.attachments {
		if !v.ReadOnly && (last == nil || v.typedAt.After(last.typedAt)) {
			last = v
		}
	}
	return last
}

// answerer returns the viewer whose terminal answers programs' queries, or nil if the screen does.
// While another person's size is the session's, its answers would be wrong. It needs s.mu.
func (s *session) answerer() *attachment {
	for _, v := range s.attachments {
		fits := v.Size == ptyproc.Size{} || v.Size.Cells() == s.size.Cells()
		if v.Answers && !v.ReadOnly && fits {
			return v
		}
	}
	return nil
}

// answerQuery takes the screen's answer to a program's query. It needs s.mu.
func (s *session) answerQuery(answer []byte) {
	if cursorReport(answer) {
		for _, v := range s.attachments {
			v.filter.cursorQueries++
		}
	}
	if typist := s.lastTypist(); typist != nil {
		answer = typist.filter.colours.correct(answer)
	}
	if v := s.answerer(); v != nil && !v.needsSnapshot {
		v.fallback = append(v.fallback, answer...)
		return
	}
	s.keyboard.answer(answer)
}

// attachmentsChanged needs s.mu.
func (s *session) attachmentsChanged() {
	if s.hasEnded() {
		return
	}
	s.neededAt = time.Now()
	// If this fails, the session is still there by name; it just does not become the active one.
	if marker := s.folder.file(attendedFile); s.lastTypist() == nil {
		_ = os.Remove(marker)
	} else {
		_ = os.WriteFile(marker, nil, 0o600)
	}
	s.useTypistsSize()
}

// useTypistsSize gives the session its last typist's size. The agent's own session gets
// its first size back when people leave. It needs s.mu.
func (s *session) useTypistsSize() {
	var size ptyproc.Size
	if v := s.lastTypist(); v != nil {
		size = v.Size
	} else if s.spec.ForAgent {
		size = s.spec.Size
	}
	if size == (ptyproc.Size{}) || size == s.size || s.hasEnded() {
		return
	}
	s.setSize(size)
	s.console.Resize(size)
}

// setSize resizes the screen, and tells the viewers. It needs s.mu.
func (s *session) setSize(size ptyproc.Size) {
	s.size = size
	s.screen.Resize(size.Cols, size.Rows)
	s.broadcast(kindSize, jsonFrame(kindSize, size)[headerSize:])
}

// clampSize cuts a size down to our limits, and returns zero for a terminal that does not know its own.
func clampSize(size ptyproc.Size) ptyproc.Size {
	if size.Cols < 2 || size.Rows < 1 {
		return ptyproc.Size{}
	}
	size.Cols, size.Rows = min(size.Cols, screen.MaxCols), min(size.Rows, screen.MaxRows)
	return size
}
